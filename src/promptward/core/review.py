"""A person's judgement of one answer to one case."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from promptward.core.pairwise import JudgedPair
from promptward.core.text import fold

ReviewGrade = Annotated[int, Meta(ge=0, le=2)]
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

    grade: ReviewGrade
    min_grade: ReviewGrade
    checks: ReviewGrade | None = None  # by the checks other than `judge`, if it has any
    judge: ReviewGrade | None = None
    failed: list[str] = []  # labels
    pair: JudgedPair | None = None  # in which it was the new answer, side by side
    seen: list[str] | None = None  # see `core.sample.seen_in`; format 1 has none


class Review(Struct, frozen=True, omit_defaults=True):
    """One person's grade for one answer."""

    case: str
    answer: str  # see `core.sample.answer_key`
    grade: ReviewGrade | None  # None only withdraws those that it replaces
    author: str
    time: str
    automatic: Automatic
    reason: str = ""
    failure: Flaw | None = None
    accepted: bool = False  # as a known regression, which then does not block
    # For whoever reads the file:
    input: str = ""
    output: str = ""
    replaces: list[str] | None = None  # the ids of reviews of this answer; format 1 has none
    sheet: str = ""  # the name of the file that it was imported from
    disputed: bool = False  # set on a standing review, if reviewers differ on pass or fail

    @property
    def id(self) -> str:
        """What tells it from the other reviews of its answer."""
        return f"{self.time} {self.author}"

    def is_by(self, author: str) -> bool:
        return fold(self.author) == fold(author)

    def passes(self, grade: int | None) -> bool:
        return grade is not None and grade >= self.automatic.min_grade

    @property
    def overrules(self) -> bool:
        """Whether it turns a pass into a fail, or a fail into a pass."""
        return self.passes(self.grade) != self.passes(self.automatic.grade)
