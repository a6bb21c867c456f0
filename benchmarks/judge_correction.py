"""How well a few grades correct a real judge's estimate.

    python benchmarks/judge_correction.py DATA/judge/pairs.jsonl

Each line of the file has `better` (1 or 2) and `judges`: each judge's recorded winner in both
orders. A trial draws 100 pairs and makes people's choice the new answer in 35% of them, a net loss
of about 30 points. People's labels then grade the pairs that `review` would queue.
"""

import json
import sys
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from promptward.core.judge_audit import ENOUGH_GRADES, corrected, most_telling
from promptward.core.pairwise import JudgedPair, Pairwise, Winner
from promptward.core.review import Automatic, Review

TRIALS, PAIRS, NEW_IS_BETTER = 300, 100, 0.35


def judged(name: str, votes: list[int], new: int) -> JudgedPair:
    """The pair in which answer number `new` is the new one."""
    old_first, new_first = votes if new == 2 else votes[::-1]
    winners: list[Winner] = ["B" if old_first == new else "A", "A" if new_first == new else "B"]
    return JudgedPair(name, f"old {name}", f"new {name}", winners)


def trial(rows: list[dict[str, Any]], judge: str, data: Random) -> tuple[float, float, float, bool]:
    """The judge's error, the corrected error, its interval's reach, and whether that held."""
    pairs, truth = [], {}
    for row in data.sample(rows, PAIRS):
        name, wins = f"{row['id']} {data.random()}", data.random() < NEW_IS_BETTER
        better = int(row["better"])
        votes = list(map(int, row["judges"][judge]))
        pairs.append(judged(name, votes, better if wins else 3 - better))
        truth[name] = 1 if wins else -1
    reviews = {}
    for pair in most_telling(pairs)[:ENOUGH_GRADES]:
        for answer, grade in ((pair.old, 1), (pair.new, 1 + truth[pair.case])):
            reviews[answer] = Review(pair.case, answer, grade, "", "", Automatic(2, 1))
    found = corrected(Pairwise("undecided", 0, 0, 0, 0, 0, 0, 0, "", "", pairs=pairs), reviews)
    assert found
    net, own = fmean(truth.values()), fmean(pair.value for pair in pairs)
    reach = (found.high - found.low) / 2
    return abs(own - net), abs(found.change - net), reach, found.low <= net <= found.high


def main(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for judge in rows[0]["judges"]:
        readable, data = [row for row in rows if all(row["judges"][judge])], Random(0)
        trials = [trial(readable, judge, data) for _ in range(TRIALS)]
        own, error, reach, held = (100 * fmean(column) for column in zip(*trials, strict=True))
        print(
            f"{judge}: off by {own:.0f} points alone, {error:.0f} corrected; "
            f"interval ±{reach:.0f}, which held in {held:.1f}%"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
