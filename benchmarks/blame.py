"""How often blame names the right edit, and what that costs.

    python benchmarks/blame.py [--trials 2000]

It drives the product's own gate and search on one case, each sample a weighted coin.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Generator

from promptward.core.policy import Policy
from promptward.gate.culprits import Mixture, Search, SideCounts
from promptward.gate.decision import decide
from promptward.gate.subject import WHOLE, Outcome, Subject, failures

OUTCOMES = (Outcome(frozenset({WHOLE, "check"}), 0.0), Outcome(frozenset(), 1.0))

# The count of edits, the sizes of the groups that break the case, and its pass rates.
SETTINGS = {
    "One culprit among 16": (16, [1], 0.95, 0.10),
    "One among 100": (100, [1], 0.95, 0.10),
    "Two among 16 that only hurt together": (16, [2], 0.95, 0.10),
    "Two among 16 that each hurt": (16, [1, 1], 0.95, 0.10),
    "One among 16, a smaller fall": (16, [1], 0.95, 0.50),
}


def drive(steps: Generator, answer: Callable) -> tuple[object, int]:
    calls, answers = 0, None
    try:
        while True:
            answers = [answer(asked) for asked in steps.send(answers)]
            calls += len(answers)
    except StopIteration as stop:
        return stop.value, calls


def regressed(good: float, bad: float, rng: random.Random) -> tuple[SideCounts, int]:
    """Blame starts from a case that the gate has named."""
    while True:
        case = Subject("case")
        decision, calls = drive(
            decide([case], Policy()),
            lambda want: OUTCOMES[rng.random() < (good if want.side == "old" else bad)],
        )
        if decision.rulings["case"].change == "regressed":
            old, new = failures(case.all_old, WHOLE), failures(case.all_new, WHOLE)
            return SideCounts(len(case.all_old) - old, old, len(case.all_new) - new, new), calls


def trial(edits: int, sizes: list[int], good: float, bad: float, seed: int) -> dict[str, float]:
    rng = random.Random(seed)
    planted = rng.sample(range(edits), sum(sizes))
    picks = iter(planted)
    groups = [frozenset(next(picks) for _ in range(size)) for size in sizes]

    def holds(mixture: Mixture) -> bool:
        return rng.random() < (bad if any(group <= mixture for group in groups) else good)

    tally, gate_calls = regressed(good, bad, rng)
    finding, calls = drive(Search(edits, tally, Policy().alpha).run(), holds)
    named = set().union(*finding.groups)
    return {
        "right": named == set(planted),
        "wrong": bool(named - set(planted)),
        "untold": not named,
        "calls": calls,
        "gate": gate_calls,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    count = parser.parse_args().trials
    print("| Planted | Pass rate | Exactly right | A wrong edit | Cannot tell | Calls | Gate's |")
    print("|---|---|---|---|---|---|---|")
    for name, (edits, sizes, good, bad) in SETTINGS.items():
        totals = Counter()
        for seed in range(count):
            totals.update(trial(edits, sizes, good, bad, seed))
        shares = (f"{totals[key] / count:.2%}" for key in ("right", "wrong", "untold"))
        calls = (f"{totals[key] / count:.1f}" for key in ("calls", "gate"))
        print("| " + " | ".join([name, f"{good:.0%} → {bad:.0%}", *shares, *calls]) + " |")


if __name__ == "__main__":
    main()
