"""Scores that fell, although the same answers may pass or fail on both sides."""

from collections.abc import Iterator

from promptward.core.comparison import CaseChange
from promptward.core.verdict import Reason, Verdict
from promptward.gate.evidence import sign_chance

_FELL = "{count} case{s} got a lower score from {check}, and {rose} a higher one: {cases}."


def score_reasons(changes: list[CaseChange], alpha: float) -> Iterator[Reason]:
    """Names each check whose score fell. It asks for review if falls clearly outnumber rises."""
    fell: dict[str, list[str]] = {}
    rose: dict[str, int] = {}
    for change in changes:
        for score in [] if change.new.acceptance else change.scores:
            fell.setdefault(score.label, []).extend([change.id] if score.fell else [])
            rose[score.label] = rose.get(score.label, 0) + score.rose
    for label, cases in fell.items():
        if cases:
            beyond_chance = sign_chance(len(cases), rose[label]) * len(fell) <= alpha
            verdict: Verdict = "review" if beyond_chance else "pass"
            yield Reason("score_fell", verdict, _FELL, {"check": label, "rose": rose[label]}, cases)
