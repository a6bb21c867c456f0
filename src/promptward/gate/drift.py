"""Whether cases behave differently more often than one model's own randomness explains.

If the model is the same, it is chance which of a case's answers are the old ones. So dealing them
to the sides in every possible way gives the exact chance that the case looks changed, and those
chances give the chance of as many changed cases as were seen.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from promptward.core.policy import Policy
from promptward.core.verdict import Facts, Reason

T = TypeVar("T")

# Answers a side. More would make too many ways to deal them.
MOST_OLD, MOST_NEW = 3, 6
# A chance under this is worth more samples.
_DOUBT = 0.25

_DRIFTED = (
    "The requests are unchanged, but {count} of {total} cases ({share:.0%}; the limit is "
    "{limit:.0%}) behave differently, in {aspects}. The provider may have changed the model: "
    "{cases}."
)
_UNPROVEN = (
    "{count} of {total} cases behave differently, which the model's own randomness may explain: "
    "{cases}."
)
_STEADY = "No drift: {count} of {total} cases behave differently, and the limit is {limit:.0%}."


class Shift(NamedTuple):
    aspects: Sequence[str]  # in which the case's sides differ
    chance: float  # that it would look changed with no change of model


def shift(old: list[T], new: list[T], differ: Callable[[list[T], list[T]], Sequence[str]]) -> Shift:
    """Return how one case's sides differ, and the chance of a difference by luck alone.

    `differ` names the aspects in which two lists of answers differ.
    """
    answers = old + new
    deals = []  # the first is the real one
    for chosen in combinations(range(len(answers)), len(old)):
        as_old = [answers[number] for number in chosen]
        as_new = [answer for number, answer in enumerate(answers) if number not in chosen]
        deals.append(differ(as_old, as_new))
    return Shift(deals[0], sum(map(bool, deals)) / len(deals))


class Drift(NamedTuple):
    """The drift test over all cases. It may be run twice, so each run has half of `alpha`."""

    shifts: dict[str, Shift]
    policy: Policy

    @property
    def changed(self) -> list[str]:
        return [case for case, found in self.shifts.items() if found.aspects]

    @property
    def over_limit(self) -> bool:
        return len(self.changed) > self.policy.drift * len(self.shifts) + 1e-9

    @property
    def proven(self) -> bool:
        return self.over_limit and self._chance() <= self.policy.alpha / 2

    @property
    def in_doubt(self) -> bool:
        return self.over_limit and self.policy.alpha / 2 < self._chance() <= _DOUBT

    def reason(self) -> Reason:
        changed, total = self.changed, len(self.shifts)
        aspects = Counter(aspect for case in changed for aspect in self.shifts[case].aspects)
        facts: Facts = {
            "total": total,
            "share": len(changed) / total,
            "limit": self.policy.drift,
            "aspects": ", ".join(f"{name} ({count})" for name, count in aspects.most_common()),
        }
        if self.proven:
            return Reason("drift", "review", _DRIFTED, facts, changed)
        if self.over_limit:
            return Reason("drift_unproven", "pass", _UNPROVEN, facts, changed)
        return Reason("no_drift", "pass", _STEADY, facts, changed)

    def _chance(self) -> float:
        """Return the chance that luck alone makes at least this many cases look changed."""
        seen, at_least = len(self.changed), 0.0
        exactly = [1.0]  # exactly[n] is the chance of n changed cases among those so far
        for _, chance in self.shifts.values():
            if not chance:
                continue
            steps = zip([*exactly, 0], [0, *exactly], strict=True)
            exactly = [same * (1 - chance) + one_fewer * chance for same, one_fewer in steps]
            if len(exactly) > seen:
                at_least += exactly.pop()
        return at_least
