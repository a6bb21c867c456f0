"""How the `tools` check's verdicts agree with tau-bench's rewards on real trajectories.

    python benchmarks/tools.py DATA/trajectories.jsonl

Each trajectory becomes a case whose mock makes the agent's own tool calls, in their order.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import promptward

# The airline's tools that change its database, which is what the reward looks at.
WRITES = ("book_reservation", "cancel_reservation", "send_certificate", "update_reservation_")
RULES = ("every expected action, in order", "expected writes", "expected writes, and no others")


def as_case(row):
    made = [call["function"] for m in row["messages"] for call in m.get("tool_calls") or []]
    calls = [{"name": call["name"], "args": json.loads(call["arguments"])} for call in made]
    actions = [{"name": a["name"], "args": a["kwargs"]} for a in row["expected_actions"]]
    writes = {"calls": [a for a in actions if a["name"].startswith(WRITES)] or None}
    writes["ordered"] = False
    checks = [{"calls": actions or None}, writes, writes | {"forbid": [f"{w}*" for w in WRITES]}]
    return {
        "id": f"task {row['task_id']}, trial {row['trial']}",
        "input": row["messages"][1]["content"],
        "mock": [{"tools": calls}],
        "expect": [{"tools": check} for check in checks],
    }


def main(path):
    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    with TemporaryDirectory() as name:
        prompt, cases = Path(name, "prompt.md"), Path(name, "cases.json")
        prompt.write_text("Help the customer.", encoding="utf-8")
        cases.write_text(json.dumps([as_case(row) for row in rows]), encoding="utf-8")
        run = promptward.run(prompt, cases=cases, suite=name, mode="mock")
    for number, rule in enumerate(RULES):
        checks = [result.samples[0].checks[number] for result in run.cases]
        pairs = [(c.status == "pass", r["reward"] == 1) for c, r in zip(checks, rows, strict=True)]
        counts = Counter(pairs)
        print(
            f"{rule}: agrees on {counts[True, True] + counts[False, False]} of {len(rows)}; "
            f"passes {counts[True, False]} unrewarded, fails {counts[False, True]} rewarded"
        )
    for result, check, (passed, rewarded) in zip(run.cases, checks, pairs, strict=True):
        if passed != rewarded:
            print(f"  {result.id}: {check.reason or 'passes, with no reward'}")


if __name__ == "__main__":
    main(sys.argv[1])
