"""A person's judgement of one answer to one case."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from promptward.core.pairwise import JudgedPair

Grade = Annotated[int, Meta(ge=0, le=2)]
Flaw = Literal["wrong", "incomplete", "refusal", "format", "tone", "unsafe", "tool", "other"]
FLAWS: dict[Flaw, str] = {
    "wrong": "Wrong",
    "incomplete": "Incomplete",
    "refusal": "Needless refusal",
    "format": "Bad format",
    "tone": "Bad tone",
    "unsafe": "Unsafe",
    "tool": "Tool misuse",
    "other": "Something else",
}


class Automatic(Struct, frozen=True, omit_defaults=True):
    """How the answer was graded without a person, when it was reviewed."""

    grade: Grade
    min_grade: Grade
    checks: Grade | None = None  # by the checks other than `judge`, if it has any
    judge: Grade | None = None
    failed: list[str] = []  # labels
    pair: JudgedPair | None = None  # in which it was the new answer, side by side


class Review(Struct, frozen=True, omit_defaults=True):
    """One person's grade for one answer."""

    case: str
    answer: str  # see `core.sample.answer_key`
    grade: Grade | None  # None withdraws the reviews before it
    author: str
    time: str
    automatic: Automatic
    reason: str = ""
    failure: Flaw | None = None
    accepted: bool = False  # as a known regression, which then does not block
    # For whoever reads the file:
    input: str = ""
    output: str = ""

    def passes(self, grade: int | None) -> bool:
        return grade is not None and grade >= self.automatic.min_grade

    @property
    def overrules(self) -> bool:
        """Whether it turns a pass into a fail, or a fail into a pass."""
        return self.passes(self.grade) != self.passes(self.automatic.grade)
