"""The same 1,000 cases through promptward, its peers and a bare script.

Install promptfoo, and inspect-ai, openai, pydantic-evals and pydantic-ai-slim[openai] in a Python
of their own. Their telemetry is switched off; to be sure, leave them only loopback:

    unshare -rn sh -c 'ip link set lo up && python benchmarks/speed/peers.py PROMPTFOO PYTHON'

With no arguments, only promptward and the bare script run.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from measuring import (
    BARE,
    EXPECT,
    HERE,
    PROMPT,
    PROMPTWARD,
    REPLAY,
    RUN,
    Used,
    endpoint,
    measure,
    middle,
    question,
    workplace,
)

CASES, ROUNDS = 1000, 5
JOBS = ("work", "replay", "help")


class Tool(NamedTuple):
    work: list[str | Path]
    replay: list[str | Path] | None
    help: list[str | Path] | None
    rounds: int = ROUNDS  # fewer for those that take long


def tools(promptfoo: str = "", python: str = "") -> dict[str, Tool]:
    found = {
        "promptward": Tool(RUN, REPLAY, [PROMPTWARD, "--help"]),
        "bare script": Tool(BARE, BARE, None),
    }
    if promptfoo:
        evaluate = [promptfoo, "eval", "-j", "64", "--no-table", "--no-progress-bar"]
        found["promptfoo"] = Tool(evaluate, evaluate, [promptfoo, "--help"], 3)
    if python:
        task = [python, HERE / "with_inspect.py"]
        found["inspect-ai"] = Tool(task, task, [Path(python).with_name("inspect"), "--help"], 1)
        found["pydantic-evals"] = Tool([python, HERE / "with_pydantic.py"], None, None, 1)
    return found


def write_promptfoo_config(folder: Path) -> None:
    checks = [{"type": name.replace("_", "-"), "value": value} for name, value in EXPECT.items()]
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": "{{input}}"}]
    config = {
        "prompts": ["file://messages.json"],
        "providers": ["openai:chat:bench"],
        "tests": [{"vars": {"input": question(n)}, "assert": checks} for n in range(CASES)],
    }
    (folder / "messages.json").write_text(json.dumps(messages))
    (folder / "promptfooconfig.json").write_text(json.dumps(config))


def side_by_side(chosen: dict[str, Tool], delay: float) -> dict[tuple[str, str], Used]:
    """Return the median of what each tool uses for each job, taking the tools in turn."""
    used: dict[tuple[str, str], list[Used]] = {}
    with endpoint(delay) as url:
        for turn in range(ROUNDS):
            for name, tool in chosen.items():
                with workplace(CASES) as folder:
                    write_promptfoo_config(folder)
                    for job in JOBS:
                        if turn < tool.rounds and (command := getattr(tool, job)):
                            measured = measure(command, folder, url, CASES * (job == "work"))
                            used.setdefault((name, job), []).append(measured)
    return {key: middle(measures) for key, measures in used.items()}


def beside_peers(promptfoo: str = "", python: str = "") -> dict[tuple[str, str], Used]:
    """Print and return the figures against an endpoint that answers in 200 ms."""
    used = side_by_side(chosen := tools(promptfoo, python), 0.2)
    print("| | CPU s | Wall s | Peak MiB | Replay, CPU s | Replay, wall s | `--help`, wall s |")
    print("|---" * 7 + "|")
    for name in chosen:
        work, replay, helped = (used.get((name, job)) for job in JOBS)
        cpu, wall, mib = work
        cells = [name, f"{cpu:.2f}", f"{wall:.2f}", f"{mib:.0f}"]
        cells += [f"{seconds:.2f}" for seconds in replay[:2]] if replay else ["", ""]
        cells += [f"{helped.wall:.3f}" if helped else ""]
        print("|", " | ".join(cells), "|", flush=True)
    return used


if __name__ == "__main__":
    beside_peers(*sys.argv[1:])
