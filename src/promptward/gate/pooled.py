"""Tests over the whole suite, each case weighing the same: its score, rates and growth."""

import math
from collections.abc import Iterator
from typing import Protocol

from promptward.core.comparison import Growth
from promptward.core.intervals import t_quantile
from promptward.core.policy import Direction
from promptward.core.verdict import Facts, Reason
from promptward.gate.e_values import pooled_evidence
from promptward.gate.subject import Outcome, Subject, twins

# How many standard errors the screen must show before fresh pairs are spent on every case.
SUSPICIOUS = 1.75
_FUTILE = 0.7
# A change in a rate that is followed up even in a suite too small to show it in the screen.
_LARGE_CHANGE = 0.2

_QUANTITIES = {"length": "answer length"}


class PooledTest(Protocol):
    """A test of the whole suite that can block.

    The screen only decides whether it is worth running; sweeps of pairs prove it.
    """

    def suspected(self, subjects: list[Subject]) -> bool:
        """Whether the screen shows enough to spend fresh pairs on this test."""

    def proof(self, subjects: list[Subject], pairs: int, fresh: bool) -> Reason | None:
        """Return what the first `pairs` sweeps show, if anything. Only "block" is a full proof."""

    def futile(self, subjects: list[Subject], pairs: int) -> bool:
        """Whether further sweeps are unlikely to bring a proof."""


class _Bet:
    """The part that pooled tests share: an e-value from the harm done in each pair."""

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def harm(self, old: Outcome, new: Outcome) -> float:
        """Return how much worse `new` is, from -1 to 1. It averages 0 if nothing changed."""
        raise NotImplementedError

    def evidence(self, subjects: list[Subject], pairs: int, fresh: bool) -> float:
        return pooled_evidence(list(self._harms(subjects, pairs, fresh)))

    def _harms(self, subjects: list[Subject], pairs: int, fresh: bool) -> Iterator[float]:
        for group in twins(subject for subject in subjects if subject.comparable):
            sides = [subject.sides(fresh) for subject in group]
            by_twin = [map(self.harm, old[:pairs], new[:pairs]) for old, new in sides]
            for harms in zip(*by_twin, strict=True):
                yield sum(harms) / len(harms)


class MeanDrop(_Bet):
    """The test that the mean score fell, as by many drops too small to prove alone."""

    def harm(self, old: Outcome, new: Outcome) -> float:
        return old.score - new.score

    def screen_harms(self, subjects: list[Subject]) -> list[float]:
        """Return the mean harm in the screen, for each group of twins."""
        means = []
        for group in twins(subject for subject in subjects if subject.comparable):
            # Only the first old sample: a second is taken because the first one failed.
            harms = [self.harm(subject.old[0], new) for subject in group for new in subject.new]
            means.append(_mean(harms))
        return means

    def suspected(self, subjects: list[Subject]) -> bool:
        harms = self.screen_harms(subjects)
        return sum(harms) > SUSPICIOUS * math.hypot(*harms)

    def proof(
        self, subjects: list[Subject], pairs: int, fresh: bool, among: int = 0
    ) -> Reason | None:
        """Return a reason to block if a fall is proven.

        `among` is the size of the suite, if `subjects` are only those that may have moved.
        """
        if self.evidence(subjects, pairs, fresh) * self.alpha < 1:
            return None
        touched = [subject.sides(fresh) for subject in subjects if subject.comparable]
        harm = sum(self.harm(old[k], new[k]) for old, new in touched for k in range(pairs))
        return self.reason(100 * harm / pairs / (among or len(subjects)))

    def reason(self, points: float) -> Reason:
        wording = "The suite as a whole is worse: its mean score fell by {points:.0f} points."
        return Reason("suite_worse", "block", wording, {"points": points})

    def futile(self, subjects: list[Subject], pairs: int) -> bool:
        return self.evidence(subjects, pairs, True) < _FUTILE


class RateTest(MeanDrop):
    """The test that a rate, such as that of fallbacks, moved in the wrong direction."""

    def __init__(self, name: str, worse: Direction, alpha: float) -> None:
        super().__init__(alpha)
        self._name = name
        self._worse = worse

    def harm(self, old: Outcome, new: Outcome) -> float:
        if self._name not in old.values or self._name not in new.values:
            return 0.0
        rise = new.values[self._name] - old.values[self._name]
        return rise if self._worse == "rise" else -rise

    def suspected(self, subjects: list[Subject]) -> bool:
        return super().suspected(subjects) or _mean(self.screen_harms(subjects)) >= _LARGE_CHANGE

    def reason(self, points: float) -> Reason:
        code, moved = ("rate_rose", "rose") if self._worse == "rise" else ("rate_fell", "fell")
        wording = f"The {{rate}} rate {moved} by {{points:.0f}} points."
        facts: Facts = {"rate": self._name.replace("_", " "), "points": points}
        return Reason(code, "block", wording, facts)


class Limit(_Bet):
    """A quantity grows past its limit.

    The bet proves that it grew at all, which keeps the gate's promise for any distribution;
    the interval then shows that it grew by more than the limit. While it gives a reason, `cited`
    holds the growth that the reason states.
    """

    def __init__(self, name: str, limit: float, alpha: float, cited: dict[str, Growth]) -> None:
        super().__init__(alpha)
        self._cited = cited
        self._name = name
        self._limit = limit

    def harm(self, old: Outcome, new: Outcome) -> float:
        if self._name not in old.values or self._name not in new.values:
            return 0.0
        before, after = old.values[self._name], new.values[self._name]
        return max(-1.0, min(1.0, 4 * (after - before) / (after + before or 1)))

    def suspected(self, subjects: list[Subject]) -> bool:
        found = growth(subjects, self._name, self._limit)
        return found is not None and found.ratio > 1 + self._limit

    def proof(self, subjects: list[Subject], pairs: int, fresh: bool) -> Reason | None:
        found = growth(subjects, self._name, self._limit, pairs, fresh)
        if found is None or found.low <= 1 + self._limit:
            self._cited.pop(self._name, None)
            return None
        self._cited[self._name] = found
        quantity = _QUANTITIES.get(self._name, self._name.replace("_", " "))
        facts: Facts
        facts = {"quantity": quantity, "growth": found.ratio - 1, "limit": self._limit}
        wording = "Growth in {quantity} is {growth:.0%}, past the limit of {limit:.0%}"
        if self.evidence(subjects, pairs, fresh) * self.alpha >= 1:
            return Reason("limit", "block", wording + ".", facts)
        wording += ", but too few samples show it for a proof."
        return Reason("limit_unproven", "review", wording, facts)

    def futile(self, subjects: list[Subject], pairs: int) -> bool:
        found = growth(subjects, self._name, self._limit, pairs, True)
        return found is None or (found.high if pairs < 2 else found.ratio) <= 1 + self._limit


def growth(
    subjects: list[Subject],
    name: str,
    limit: float | None,
    pairs: int | None = None,
    fresh: bool = False,
) -> Growth | None:
    """New over old for one quantity, paired by case, from the screen or from fresh pairs."""
    rows: list[tuple[list[float], list[float]]] = []
    for subject, *_ in twins(s for s in subjects if s.paired and not s.errors):
        old_outcomes, new_outcomes = subject.sides(fresh and not subject.untouched)
        old, new = _values(old_outcomes[:pairs], name), _values(new_outcomes[:pairs], name)
        if old and new:
            rows.append((old, old) if subject.untouched else (old, new))
    means = [(_mean(old), _mean(new)) for old, new in rows]
    before, after = sum(old for old, _ in means), sum(new for _, new in means)
    if not before:
        return None
    ratio = after / before
    touched = [(old, new) for old, new in rows if old is not new]
    if all(len(old) > 1 and len(new) > 1 for old, new in touched):
        # The cases are the population, so only their repeats vary.
        spread = sum(
            _variance(new) / len(new) + ratio**2 * _variance(old) / len(old) for old, new in touched
        )
        freedom = sum(len(new) - 1 for _, new in touched) or 1
    else:
        freedom = len(rows) - 1
        spread = sum((new - ratio * old) ** 2 for old, new in means) * len(rows) / (freedom or 1)
    margin = t_quantile(freedom) * math.sqrt(spread) / before if freedom else ratio
    count = len(rows)
    return Growth(
        name, before / count, after / count, max(0.0, ratio - margin), ratio + margin, limit
    )


def _values(outcomes: list[Outcome], name: str) -> list[float]:
    return [outcome.values[name] for outcome in outcomes if name in outcome.values]


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _variance(values: list[float]) -> float:
    """The sample variance, exactly 0 for equal values. That of `statistics` is far slower."""
    shifted = [value - values[0] for value in values]
    mean = _mean(shifted)
    return sum((value - mean) ** 2 for value in shifted) / (len(values) - 1)
