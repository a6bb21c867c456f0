"""Answers that wait for a person, and how far people agree with the automatic grades."""

from typing import Literal

from msgspec import Struct

from promptward.core.case import Case
from promptward.core.grades import Concord, concords, holding, standing
from promptward.core.judge_audit import JudgeAudit, Proportion, audit, graded_pairs, reviewed_pairs
from promptward.core.pairwise import JudgedPair
from promptward.core.review import Automatic, Review
from promptward.core.sample import Sample, mark, seen_in

# Why an answer is in the queue, the most pressing first.
Why = Literal[
    "disputed", "marked", "critical", "production", "regressed", "failed", "drifted",
    "judged", "flaky", "unchecked", "overruled", "sampled",
]  # fmt: skip


class Item(Struct, frozen=True):
    """One answer to grade."""

    answer: str  # see `core.sample.answer_key`
    run: str
    why: Why
    case: Case
    sample: Sample
    traffic: bool = False
    other: Sample | None = None  # the answer shown beside it: in a comparison, the old one
    letter: str = ""  # its name among its case's answers, where the sides are hidden
    pair: JudgedPair | None = None  # in which it was the new answer, side by side

    @property
    def automatic(self) -> Automatic:
        """The grades that the checks and the judge gave this answer."""
        ran = [check for check in self.sample.checks if check.status in ("pass", "fail")]
        judged = [check for check in ran if check.goes_by("opinion")]
        others = [check for check in ran if not check.goes_by("opinion")]
        return Automatic(
            mark(ran),
            self.case.min_grade,
            checks=mark(others) if others else None,
            judge=mark(judged) if judged else None,
            failed=[check.label for check in ran if check.status == "fail"],
            pair=self.pair,
            seen=seen_in(self.case, self.sample.checks),
        )


class Tally(Struct, frozen=True):
    """One grader against reviewers, on whether answers pass."""

    agreed: int
    too_lenient: int  # it passed what a reviewer failed
    too_strict: int

    @property
    def total(self) -> int:
        return self.agreed + self.too_lenient + self.too_strict

    @property
    def share(self) -> Proportion:
        return Proportion(self.agreed, self.total)


class Agreement(Struct, frozen=True):
    """How far the checks and the judge agree with reviewers, and they with each other."""

    checks: Tally  # those other than `judge`
    judge: Tally
    disagreements: list[Review]  # those that a reviewer failed come first
    pairwise: JudgeAudit | None = None  # None until both answers of a judged pair have a grade
    reviewers: list[Concord] = []  # each two who graded the same answers
    conflicts: list[list[Review]] = []  # the grades of each answer that one passes and one fails


def agreement(history: list[Review]) -> Agreement:
    """Tally the automatic grades against the standing reviews, and reviewers against each other."""
    held = holding(history)
    reviews = list(standing(held).values())

    def tally(grades: list[int | None]) -> Tally:
        pairs = [
            (review.passes(grade), review.passes(review.grade))
            for review, grade in zip(reviews, grades, strict=True)
            if grade is not None
        ]
        lenient, strict = pairs.count((True, False)), pairs.count((False, True))
        return Tally(len(pairs) - lenient - strict, lenient, strict)

    def differs(review: Review) -> bool:
        grades = (review.automatic.grade, review.automatic.checks, review.automatic.judge)
        return any(review.passes(g) != review.passes(review.grade) for g in grades if g is not None)

    graded = graded_pairs(reviewed_pairs(reviews), {review.answer: review for review in reviews})
    return Agreement(
        tally([review.automatic.checks for review in reviews]),
        tally([review.automatic.judge for review in reviews]),
        sorted(filter(differs, reviews), key=lambda r: (r.passes(r.grade), r.case)),
        audit(graded) if graded else None,
        concords(history),
        [held[review.answer] for review in reviews if review.disputed],
    )
