"""How often `shadow` raises a false alarm, and how often it finds 30 bad requests in 600.

    python benchmarks/segments.py DATA/repeats/cruxeval_output.csv

Each request passes its check at a rate that GPT-4 showed on one task, in production and in the new
version alike. Where the two answers agree on the check, their wording differs 30% of the time.
"""

import csv
import random
import sys
from pathlib import Path

from promptward.core.policy import Policy
from promptward.gate.drift import Shift
from promptward.gate.segments import ReplayedPair, judge

TRIALS = 300
CHECK = frozenset(["check"])
# Segments' sizes, and how many requests of the first are broken.
LAYOUTS = [([600], 30), ([30, 570], 30), ([200] * 3, 30), ([30] * 20, 30), ([12, 588], 12)]


def pair(name, rate, broken, rng):
    old, new = rng.random() < rate, not broken and rng.random() < rate
    if old != new:
        return ReplayedPair(name, fell=CHECK) if old else ReplayedPair(name, rose=CHECK)
    served, first, second = rng.choices("abcd", [83, 10, 5, 2], k=3)
    if served == first:
        return ReplayedPair(name)
    deals = [served != second, first != second]
    return ReplayedPair(name, shift=Shift(["meaning"] * deals[0], sum(deals) / 2))


def trial(sizes, broken, rates, rng):
    pairs = {
        str(s): [
            pair(f"{s}/{n}", rng.choice(rates), not s and n < broken, rng) for n in range(size)
        ]
        for s, size in enumerate(sizes)
    }
    found = judge(pairs, dict.fromkeys(pairs, 0), Policy())
    first, *others = (segment.alarm for segment in found.segments)
    return any(reason.verdict != "pass" for reason in found.reasons), first, any(others)


def main():
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["system"] == "gpt-4-0613_temp0.8"]
    rates = [rate for row in rows if (rate := int(row["passes"]) / int(row["trials"]))]
    rng = random.Random(0)
    print("| Segments | No change: any alarm | Broken | Its segment alarms | Another does |")
    for sizes, broken in LAYOUTS:
        quiet = [trial(sizes, 0, rates, rng) for _ in range(TRIALS)]
        harmed = [trial(sizes, broken, rates, rng) for _ in range(TRIALS)]
        false, found, other = (
            sum(outcome[index] for outcome in outcomes) / TRIALS
            for index, outcomes in enumerate([quiet, harmed, harmed])
        )
        print(f"| {sizes} | {false:.1%} | {broken} | {found:.1%} | {other:.1%} |", flush=True)


if __name__ == "__main__":
    main()
