"""The finding on the suite as a whole: worse, better, cleared or undecided."""

import math
from collections.abc import Iterator

from promptward.core.comparison import Overall, OverallFinding
from promptward.core.policy import Policy
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.gate.mean_change import MeanChange
from promptward.gate.subject import Subject, Want, pairs_up_to, twins, up_to

# A suite that fell by the margin is cleared at most this often.
CLEARING_ALPHA = 0.04
_PAIRS_A_ROUND = 8  # a smaller suite takes several sweeps at once
_SCREEN_PAIRS = 2
_SURE_ENOUGH = 3.5  # standard errors that settle the question, for the estimate of its cost
_LEAST_VARIANCE = 0.1

_WORDINGS = {
    "better": (
        "The suite as a whole is better: its mean score moved by {change:+.0f} points "
        "({low:+.0f} to {high:+.0f})."
    ),
    "cleared": (
        "The suite as a whole is cleared: a fall of {margin:g} points is ruled out. Its mean "
        "score moved by {change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "undecided": (
        "The suite as a whole is undecided: its mean score may have fallen by up to {fall:.0f} "
        "points. About {calls:,} more calls would settle it."
    ),
    "unmeasured": (
        "The suite as a whole is undecided: its mean score may have fallen by up to {fall:.0f} "
        "points."
    ),
    "clearing_calls": "The question of the whole suite took {calls:,} further calls.",
}


class Sweeps:
    """The suite's pairs, one for every case at a time: first the screen's, then fresh ones.

    Untouched and excused cases count as unchanged. Cases that nothing checks do not count at all.
    """

    def __init__(self, subjects: list[Subject], excused: set[Subject], policy: Policy) -> None:
        self._policy = policy
        checked = [s for s in subjects if s.paired and s.checked]
        self._complete = bool(checked) and not any(subject.errors for subject in checked)
        self.moving = [s for s in checked if s.comparable and s not in excused and not _settled(s)]
        self._groups = twins(self.moving)
        # What a move of the touched cases' mean is worth in the whole suite's.
        self._weight = len(self._groups) / (len(twins(checked)) or 1)
        self._change = MeanChange()
        self._screen_pairs = self.fresh_pairs = 0
        self._fresh_total = 0.0
        self.take_in()

    def take_in(self) -> None:
        """Add the sweeps that have become complete."""
        if not self.moving:
            return
        screen = min(subject.screen_pairs for subject in self.moving)
        for number in range(self._screen_pairs, screen):
            self._change.add([_difference(group, number, False) for group in self._groups])
        fresh = min(subject.pairs for subject in self.moving)
        for number in range(self.fresh_pairs, fresh):
            sweep = [_difference(group, number, True) for group in self._groups]
            self._change.add(sweep)
            self._fresh_total += sum(sweep)
        self._screen_pairs, self.fresh_pairs = screen, fresh

    def wants(self) -> list[Want]:
        """The cheapest samples that complete another sweep. Empty if a side cannot be sampled."""
        if any(s.errors or s.stored_new or not s.old_drawable for s in self.moving):
            return []
        if self._screen_pairs < _SCREEN_PAIRS:  # the screen's second new sample lacks a partner
            wants = [up_to(s, side, _SCREEN_PAIRS) for s in self.moving for side in ("old", "new")]
        else:
            more = math.ceil(_PAIRS_A_ROUND / len(self._groups))
            wants = [pairs_up_to(subject, self.fresh_pairs + more) for subject in self.moving]
        return [want for own in wants for want in own]

    @property
    def change(self) -> float:
        """The change in the whole suite's mean score, between -1 and 1."""
        return self._weight * self._change.mean

    @property
    def may_prove_a_fall(self) -> bool:
        """Whether the fresh pairs are worth weighing. No bet on a fall wins unless their sum fell.

        A case that has had an error is left out of that bet, and so changes the sum.
        """
        return bool(self.fresh_pairs) and (
            self._fresh_total < 0 or any(subject.errors for subject in self.moving)
        )

    @property
    def better(self) -> bool:
        """Whether a rise in the mean score is proven."""
        return self._complete and self._change.evidence(0.0) * CLEARING_ALPHA >= 1

    @property
    def cleared(self) -> bool:
        """Whether a fall as large as the margin is ruled out."""
        return self._complete and self.answered_are_cleared

    @property
    def answered_are_cleared(self) -> bool:
        """Whether a fall as large as the margin is ruled out in the cases without errors."""
        if not (margin := self._policy.margin):
            return False
        if self._weight < margin:  # the touched cases could all fail, and the fall still be less
            return True
        return self._change.evidence(-margin / self._weight) * CLEARING_ALPHA >= 1

    def overall(self, worse: bool, broke: int, fixed: int, calls: int) -> Overall:
        """Return the finding, with its interval. The caller says whether `worse` is proven."""
        low = self._weight * self._change.limit(CLEARING_ALPHA, lower=True)
        high = self._weight * self._change.limit(CLEARING_ALPHA, lower=False)
        finding: OverallFinding = "undecided"
        if worse:
            finding, high = "worse", max(self.change, min(high, 0.0))
        elif self.better:
            finding, low = "better", max(low, 0.0)
        elif self.cleared:
            finding, low = "cleared", max(low, -self._policy.margin)
        elif not self._complete:
            low, high = -1.0, 1.0
        to_settle = self._calls_to_settle() if finding == "undecided" else 0
        change, low, high = (round(value, 4) + 0.0 for value in (self.change, low, high))
        margin = self._policy.margin
        return Overall(finding, change, low, high, broke, fixed, margin, calls, to_settle)

    def _calls_to_settle(self) -> int:
        """Roughly the further calls that would prove a fall or rule one out; 0 if none could."""
        if not (self._complete and self._policy.margin and self._groups):
            return 0
        mean, margin = self._change.mean, self._policy.margin / self._weight
        gap = max(mean + margin, -mean)
        needed = _SURE_ENOUGH**2 * max(self._change.variance, _LEAST_VARIANCE) / gap**2 / 2
        sweeps = max(1, math.ceil((needed - self._change.count) / len(self._groups)))
        return sweeps * sum(first.old[0].calls + first.new[0].calls for first, *_ in self._groups)


def _settled(subject: Subject) -> bool:
    """Whether the case repeats a stored run's request and scored the same, so cannot differ."""
    return subject.repeated and subject.old[0].score == subject.new[0].score


def _difference(group: list[Subject], number: int, fresh: bool) -> float:
    """New score less old in one pair. Cases that send the same request share one difference."""
    total = 0.0
    for subject in group:
        old, new = subject.sides(fresh)
        total += new[number].score - old[number].score
    return total / len(group)


def overall_reasons(overall: Overall, policy: Policy) -> Iterator[Reason]:
    """Yield the reasons that state the finding. That for "worse" comes from `pooled.MeanDrop`."""
    facts: Facts = {
        **overall.points(),
        "margin": 100 * overall.margin,
        "fall": max(0, math.ceil(-100 * overall.low)),
        "calls": overall.calls_to_settle,
    }
    if overall.finding == "undecided":
        verdict: Verdict = policy.undecided if policy.margin else "pass"
        wording = _WORDINGS["undecided" if overall.calls_to_settle else "unmeasured"]
        yield Reason("undecided", verdict, wording, facts)
    elif overall.finding != "worse":
        yield Reason(overall.finding, "pass", _WORDINGS[overall.finding], facts)
    if overall.calls:
        yield Reason(
            "clearing_calls", "pass", _WORDINGS["clearing_calls"], {"calls": overall.calls}
        )
