"""Every speed figure beside its target, and the size of the recordings, in one run.

    python benchmarks/speed/targets.py [PROMPTFOO [PYTHON]] [--most 100000]

It first prints the tables of peers.py, which says how to install the peers, and of growth.py.
"""

import argparse
import re
import subprocess
import sys
from itertools import pairwise
from statistics import median

from growth import by_cases
from measuring import HERE, REPLAY, RUN, Used, endpoint, environment, measure, workplace
from peers import ROUNDS, beside_peers, side_by_side, tools

Figures = dict[tuple[str, str], Used]


def import_seconds(url: str) -> float:
    """The time that a replay of one case spends on imports, by `-X importtime`."""
    with workplace(1) as folder:
        measure(RUN, folder, url, 1)
        timed = environment(folder, url) | {"PYTHONPROFILEIMPORTTIME": "1"}
        totals = []
        for _ in range(ROUNDS):
            done = subprocess.run(REPLAY, cwd=folder, env=timed, capture_output=True, check=True)
            totals.append(sum(map(int, re.findall(rb"import time: +(\d+)", done.stderr))) / 1e6)
    return median(totals)


def row(what: str, form: str, measured: float | None, most: float) -> None:
    met = "not run" if measured is None else "yes" if measured <= most else "no"
    figure = "" if measured is None else form.format(measured)
    print(f"| {what} | {figure} | {form.format(most)} | {met} |")


def over_bare(used: Figures) -> float:
    return used["promptward", "work"].cpu / used["bare script", "work"].cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("promptfoo", nargs="?", default="")
    parser.add_argument("python", nargs="?", default="", help="one that has the other peers")
    parser.add_argument("--most", type=int, default=100_000, help="cases, at the largest size")
    given = parser.parse_args()
    sizes = [given.most // 100, given.most // 10, given.most]

    used = beside_peers(given.promptfoo, given.python)
    live = {name: tool._replace(replay=None, help=None) for name, tool in tools().items()}
    at_once = side_by_side(live, 0)
    print()
    with endpoint(0) as url:
        imports, grown = import_seconds(url), by_cases(url, sizes)
    steps = [step for job in zip(*grown, strict=True) for step in pairwise(job)]
    theirs = used.get(("promptfoo", "replay"))

    print("\n| | Measured | At most | Met |\n" + "|---" * 4 + "|")
    share = used["promptward", "replay"].wall / theirs.wall if theirs else None
    row("Replay, as a share of promptfoo's cached run", "{:.1%}", share, 1 / 25)
    row("`--help`", "{:.3f} s", used["promptward", "help"].wall, 0.11)
    row("Imports before the first case", "{:.3f} s", imports, 0.11)
    row("CPU of a live run, against the bare script", "{:.2f}×", over_bare(used), 1.15)
    row("The same, with a model that answers at once", "{:.2f}×", over_bare(at_once), 1.3)
    peak = max(job.mib for job in grown[-1])
    row(f"Peak memory at {given.most:,} cases", "{:.0f} MiB", peak, 200)
    row("CPU at ten times the cases", "{:.1f}×", max(b.cpu / a.cpu for a, b in steps), 11)
    row("Memory at ten times the cases", "{:.1f}×", max(b.mib / a.mib for a, b in steps), 3)
    print(flush=True)
    subprocess.run([sys.executable, HERE.parent / "recordings.py", "--current"], check=True)


if __name__ == "__main__":
    main()
