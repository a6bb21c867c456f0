"""Verdicts and the reasons given for them."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from promptward.core.sentence import sentence
from promptward.core.text import listed

Verdict = Literal["pass", "conditional", "review", "inconclusive", "block"]

Facts = dict[str, str | int | float]  # the values that fill a reason's wording

EXIT_CODES: dict[Verdict, int] = {
    "pass": 0,
    "conditional": 0,
    "review": 4,
    "inconclusive": 3,
    "block": 1,
}
_MILDEST_FIRST = list(EXIT_CODES)


class Reason(Struct, frozen=True):
    """A sentence, and the verdict that it alone would give.

    The wording is kept apart from its facts so that a report can translate it.
    """

    code: str
    verdict: Verdict
    wording: str
    facts: dict[str, str | int | float] = {}
    cases: list[str] = []

    @property
    def text(self) -> str:
        return sentence(self.wording, **self.all_facts)

    @property
    def all_facts(self) -> dict[str, str | int | float]:
        """Its facts, with {count}, {s} and {cases} to describe its cases."""
        plural = "" if len(self.cases) == 1 else "s"
        return {"count": len(self.cases), "s": plural, "cases": listed(self.cases), **self.facts}


MOCKED = Reason("mock", "pass", "These replies are mocks: the prompt itself was not tested.")


def severity(verdict: Verdict) -> int:
    return _MILDEST_FIRST.index(verdict)


def gravest(reasons: Iterable[Reason]) -> Verdict:
    verdicts: list[Verdict] = ["pass", *(reason.verdict for reason in reasons)]
    return max(verdicts, key=severity)
