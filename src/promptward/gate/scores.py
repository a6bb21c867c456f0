"""Scores that fell, although the same answers may pass or fail on both sides."""

from collections.abc import Iterator
from statistics import fmean

from promptward.core.comparison import CaseChange, score_summaries
from promptward.core.policy import Policy
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.gate.e_values import sign_chance
from promptward.gate.mean_change import MeanChange
from promptward.gate.subject import Subject, twins

_FELL = "{count} case{s} got a lower score from {check}, and {rose} a higher one: {cases}."
_PROVEN = (
    "The mean score from {check} fell by {fall:.2g}, which is beyond the margin of {margin:.2g}."
)


class ScoreFall:
    """The pooled test that one check's mean score fell by more than the margin."""

    def __init__(self, label: str, subjects: list[Subject], margin: float, alpha: float) -> None:
        self._label = label
        self._margin = margin
        self._alpha = alpha
        screen = [o for subject in subjects for o in subject.old + subject.new]
        self._scale = _scale([o.scores[label] for o in screen if label in o.scores])

    def suspected(self, subjects: list[Subject]) -> bool:
        return self._change(subjects, 1, False).mean < -self._margin

    def proof(self, subjects: list[Subject], pairs: int, fresh: bool) -> Reason | None:
        change = self._change(subjects, pairs, fresh)
        if change.evidence(-self._margin, above=False) * self._alpha < 1:
            return None
        sizes = {"fall": -change.mean * self._scale, "margin": self._margin * self._scale}
        return Reason("score_worse", "block", _PROVEN, {"check": self._label, **sizes})

    def futile(self, subjects: list[Subject], pairs: int) -> bool:
        return self._change(subjects, pairs, True).mean >= -self._margin

    def _change(self, subjects: list[Subject], pairs: int, fresh: bool) -> MeanChange:
        """New scores less old ones, as shares of the scale, over the cases that have the score."""
        groups = twins(s for s in subjects if s.comparable and self._label in s.old[0].scores)
        change = MeanChange()
        for number in range(pairs if groups else 0):
            change.add([self._mean_move(group, number, fresh) for group in groups])
        return change

    def _mean_move(self, group: list[Subject], number: int, fresh: bool) -> float:
        return fmean(self._move(subject, number, fresh) for subject in group)

    def _move(self, subject: Subject, number: int, fresh: bool) -> float:
        old, new = (side[number].scores.get(self._label) for side in subject.sides(fresh))
        if old is None or new is None:
            return 0.0
        return max(-1.0, min(1.0, (new - old) / self._scale))


def score_labels(subjects: list[Subject]) -> list[str]:
    """The labels of the checks that gave a score in the screen."""
    return sorted({label for s in subjects if s.comparable for label in s.old[0].scores})


def _scale(scores: list[float]) -> float:
    """The span from 0 to the furthest of these scores, and at least 1."""
    return max(1.0, max([0.0, *scores]) - min([0.0, *scores]))


def score_reasons(changes: list[CaseChange], policy: Policy) -> Iterator[Reason]:
    """Name the cases whose score fell. A large and common fall asks for review even unproven."""
    summaries = score_summaries([change for change in changes if not change.new.acceptance])
    for summary in summaries:
        if summary.fell:
            chance = sign_chance(len(summary.fell), len(summary.rose)) * len(summaries)
            margin = policy.score_margin * _scale([summary.old, summary.new])
            large = summary.old - summary.new > margin + 1e-9
            verdict: Verdict = "review" if large and chance <= policy.alpha else "pass"
            facts: Facts = {
                "check": summary.label,
                "rose": len(summary.rose),
            }
            yield Reason("score_fell", verdict, _FELL, facts, summary.fell)
