"""How often the text checks agree with IFEval's reference verdicts.

python benchmarks/ifeval.py DATA/ifeval/verdicts.jsonl
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from pathlib import Path

from promptward.checks import build_check
from promptward.core.case import Expectation
from promptward.core.sample import Trace


def holds(answer: str, name: str, **options: object) -> bool:
    check = build_check(Expectation(name, name, options))
    return asyncio.run(check.check(Trace(answer), None)).status == "pass"


def verdict(answer: str, kind: str, given: dict) -> bool:
    """The instruction as a user would write it with promptward's checks."""
    at_least = given.get("relation") == "at least"
    match kind.partition(":")[2]:
        case "existence":
            return holds(answer, "contains", text=given["keywords"])
        case "forbidden_words":
            return holds(answer, "not_contains", text=given["forbidden_words"], whole_word=True)
        case "frequency":
            times = given["frequency"]
            bound = {"min_count": times} if at_least else {"max_count": times - 1}
            return holds(answer, "contains", text=[given["keyword"].strip()], **bound)
        case "json_format":
            return holds(answer, "json", allow_fence=True)
        case "number_words":
            return holds(answer, "max_words", limit=given["num_words"] - 1) != at_least
        case "number_bullet_lists":
            bullet = r"(?m)^[ \t]*(-|\*(?!\*))"
            return holds(answer, "regex", pattern=[bullet], count=given["num_bullets"])
        case "end_checker":
            ending = re.escape(given["end_phrase"].strip()) + r'"?\s*$'
            return holds(answer, "regex", pattern=[ending], case_sensitive=False)
        case "response_language":
            return holds(answer, "language", code=[given["language"]])
        case "no_comma":
            return holds(answer, "not_contains", text=[","], width_sensitive=True)
    raise ValueError(kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verdicts", type=Path)
    total, agreed = Counter(), Counter()
    for line in parser.parse_args().verdicts.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        total[row["kind"]] += 1
        if verdict(row["response"], row["kind"], row["kwargs"]) == row["verdict"]:
            agreed[row["kind"]] += 1
        else:
            print(
                "differs:", row["kind"], row["kwargs"], row["verdict"], repr(row["response"][:80])
            )
    for kind in sorted(total):
        print(f"{kind:42} {agreed[kind]}/{total[kind]}")
    print(f"{'all':42} {agreed.total()}/{total.total()}")


if __name__ == "__main__":
    main()
