"""Made-up outcomes that are as flaky as a suite is known to be."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from promptward.core.case import Case
from promptward.gate.subject import WHOLE, Outcome

MOST_FLAKY = 0.35  # the share of samples that go against their case's habit, at worst
MOST_PLAYS = 40
_LEAST_PLAYS = 4
_ENOUGH_SAMPLES = 80_000  # over all plays; a large suite varies little from one to the next
_PRIOR_SAMPLES = 2  # the suite's flakiness weighs as much as so many samples of a case


class Scenario(NamedTuple):
    flakiness: float
    broken: frozenset[str]  # the cases that always fail on the new side


class Chance:
    """Draws scenarios, and outcomes within them. The same suite always gets the same ones."""

    def __init__(self, cases: list[Case], known: dict[str, list[Outcome]]) -> None:
        self.random = Random(0)
        self.drawn = 0  # samples that the plays have asked for so far
        self._labels = {case.id: case.checks[0].label for case in cases if case.checks}
        self._tallies = {case: _tally(outcomes) for case, outcomes in known.items()}
        repeated = [(failed, count) for failed, count, _ in self._tallies.values() if count > 1]
        self.repeated_cases = len(repeated)
        self._odd = sum(min(failed, count - failed) for failed, count in repeated)
        self.repeated_samples = sum(count for _, count in repeated)

    @property
    def flakiness(self) -> float:
        """The share of known samples that went against their case's habit."""
        return self._odd / (self.repeated_samples or 1)

    def scenarios(self, most_broken: int) -> Iterator[Scenario]:
        """The calmest and the flakiest that fit what is known, then others between them."""
        odd, usual = self._odd + 0.5, self.repeated_samples - self._odd + 2
        mean = odd / (odd + usual)
        spread = 2 * math.sqrt(mean * (1 - mean) / (odd + usual + 1))
        calm, flaky = max(0.0, mean - spread), mean + spread
        first = [(calm, 0), (flaky, 0), (flaky, most_broken), (calm, 1)]
        for number in range(MOST_PLAYS):
            if number >= _LEAST_PLAYS and self.drawn > _ENOUGH_SAMPLES:
                return
            broken = self.random.randint(1, most_broken) if number % 3 == 0 else 0
            other = self.random.betavariate(odd, usual), broken
            flakiness, broken = first[number] if number < len(first) else other
            chosen = self.random.sample(list(self._labels), min(broken, len(self._labels)))
            yield Scenario(min(flakiness, MOST_FLAKY), frozenset(chosen))

    def failures(self, case: str, flakiness: float, broken: bool) -> frozenset[str]:
        """What one more sample of a case fails. A case without checks fails nothing."""
        if case not in self._labels:
            return frozenset()
        failed, count, labels = self._tallies.get(case, (0, 0, frozenset()))
        prior = 1 - flakiness if 2 * failed > count else flakiness
        rate = (failed + _PRIOR_SAMPLES * prior) / (count + _PRIOR_SAMPLES)
        if broken or self.random.random() < rate:
            return labels or frozenset((WHOLE, self._labels[case]))
        return frozenset()


def _tally(outcomes: list[Outcome]) -> tuple[int, int, frozenset[str]]:
    """How many failed, how many there are, and what the first failure failed."""
    failures = [outcome.failed for outcome in outcomes if outcome.failed]
    return len(failures), len(outcomes), failures[0] if failures else frozenset()
