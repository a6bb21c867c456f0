"""Which edits broke a case: a search that tolerates noise, then a proof of what it found.

Edits are numbers. A mixture is the old version with a set of them applied.
"""

from collections.abc import Generator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from promptward.gate.e_values import fall_evidence, stakes_after

Mixture = frozenset[int]
T = TypeVar("T")

# Yields mixtures to sample afresh, and is sent whether the case held on each.
Trials = Generator[list[Mixture], list[bool], T]

_SURE = 0.9  # of the search, which only proposes; the proof bounds the mistakes
_SEARCH_SAMPLES = 80
_ALONE = 0.7  # the starting belief that the edits found so far need no partner
_LARGEST_GROUP = 4
_MOST_GROUPS = 6
_MOST_MISSES = 3
_PROOF_PAIRS = 30
_FUTILE = 0.05
_CHECK_ODDS, _CHECK_SAMPLES = 20, 24


class SideCounts(NamedTuple):
    """How often the case held and failed on each side of the comparison."""

    old_held: int
    old_failed: int
    new_held: int
    new_failed: int


class Tracing(NamedTuple):
    groups: list[Mixture]  # each is enough to break the case, and needs all its edits to do so
    complete: bool  # the case held again with all of them reverted


class Search:
    """The search for one regressed case. `groups` holds what is proven so far."""

    def __init__(self, edits: int, tally: SideCounts, alpha: float) -> None:
        self.groups: list[Mixture] = []
        self._all = frozenset(range(edits))
        self._good = min(0.95, (tally.old_held + 0.5) / (tally.old_held + tally.old_failed + 1))
        self._bad = max(0.05, (tally.new_held + 0.5) / (tally.new_held + tally.new_failed + 1))
        self._stakes = stakes_after(*tally)
        self._alpha = alpha
        self._proofs = 0

    def run(self, hints: Sequence[Mixture] = ()) -> Trials[Tracing]:
        """Find and prove the groups of edits that break the case.

        `hints` are groups that broke other cases. They are tried before any search.
        """
        left, misses, complete = self._all, 0, False
        for hint in hints:
            if complete or not hint <= left or (yield from self.holds(hint)):
                continue
            if group := (yield from self._prove(hint)):
                self.groups.append(group)
                left -= group
                complete = not left or (yield from self.holds(left))
        while not complete and misses < _MOST_MISSES and len(self.groups) < _MOST_GROUPS:
            proposed = yield from self._propose(sorted(left))
            if group := (yield from self._prove(proposed)):
                self.groups.append(group)
                left -= group
            else:
                misses += 1
            if self.groups:
                complete = not left or (yield from self.holds(left))
        if complete and len(self.groups) > 1:
            # A group can hurt the old version and yet be made good by another edit of the new one.
            for group in list(self.groups):
                if len(self.groups) > 1 and (yield from self.holds(left | group)):
                    self.groups.remove(group)
                    left |= group
        return Tracing(self.groups, complete)

    def _propose(self, edits: list[int]) -> Trials[Mixture]:
        """Find the edit that tips the case over, then any earlier ones that it needs."""
        found: Mixture = frozenset()
        while edits:
            alone = _ALONE if found else 0.0
            count = yield from self._tipping_point(found, edits, alone)
            if count == 0:
                break
            if count is None or len(found) == _LARGEST_GROUP:
                return frozenset()
            found |= {edits[count - 1]}
            edits = edits[: count - 1]
        return found

    def _tipping_point(self, base: Mixture, edits: list[int], alone: float) -> Trials[int | None]:
        """Return how many of `edits`, added to `base` in order, it takes to break the case.

        This is a bisection for noisy answers: each one shifts the belief in every count, and rules
        none out. `alone` is the starting belief in 0. Returns None if no count becomes likely
        enough.
        """
        belief = [alone] + [(1 - alone) / len(edits)] * len(edits)
        for _ in range(_SEARCH_SAMPLES):
            if max(belief) >= _SURE:
                return belief.index(max(belief))
            below = list(accumulate(belief[:-1]))
            count = min(range(len(below)), key=lambda k: abs(below[k] - 0.5))
            [held] = yield [base | frozenset(edits[:count])]
            if_bad, if_good = self._chances(held)
            belief = [b * (if_bad if k <= count else if_good) for k, b in enumerate(belief)]
            total = sum(belief)
            belief = [b / total for b in belief]
        return None

    def _prove(self, group: Mixture) -> Trials[Mixture]:
        """Return the part of `group` in which every edit is proven necessary for the break."""
        for edit in sorted(group):
            if not (yield from self._worse(group - {edit}, group)):
                return (yield from self._prove(group - {edit}))
        return group

    def _worse(self, without: Mixture, within: Mixture) -> Trials[bool]:
        """Whether fresh pairs prove that the case fails more often on `within` than `without`."""
        self._proofs += 1
        bar = self._proofs * (self._proofs + 1) / self._alpha  # these shares add up to alpha
        before = after = 0
        for pairs in range(1, _PROOF_PAIRS + 1):
            held = yield [without, within]
            before, after = before + (not held[0]), after + (not held[1])
            evidence = fall_evidence(pairs, before, after, self._stakes)
            if not _FUTILE <= evidence < bar:
                return evidence >= bar
        return False

    def holds(self, mixture: Mixture) -> Trials[bool]:
        """Whether the case behaves more as it did on the old side than on the new."""
        odds = 1.0
        for _ in range(_CHECK_SAMPLES):
            [held] = yield [mixture]
            if_bad, if_good = self._chances(held)
            odds *= if_good / if_bad
            if not 1 / _CHECK_ODDS < odds < _CHECK_ODDS:
                break
        return odds > 1

    def _chances(self, held: bool) -> tuple[float, float]:
        """The chance of this result from a broken mixture, and from a sound one."""
        return (self._bad, self._good) if held else (1 - self._bad, 1 - self._good)
