"""What reviewers accepted or overruled, and what still waits for one."""

from promptward.core.comparison import Comparison, Result
from promptward.core.review import Review
from promptward.core.run import CaseResult
from promptward.core.text import excerpt
from promptward.reports.sections import Section


def accepted(result: Result) -> Section | None:
    rows = [[case.id, *_signed(review)] for case in _cases(result) if (review := case.acceptance)]
    return Section(["Accepted regression", "Reviewer", "Date", "Reason"], rows) if rows else None


def overruled(result: Result) -> Section | None:
    rows = [
        [case.id, f"{review.automatic.grade} → {review.grade}", *_signed(review)]
        for case in _cases(result)
        for review in case.reviews
        if review.overrules
    ]
    columns = ["Overruled case", "Grade", "Reviewer", "Date", "Reason"]
    return Section(columns, rows) if rows else None


def awaiting(result: Result) -> Section | None:
    """Return a run's cases that await review. A comparison names them among its reasons."""
    cases = [] if isinstance(result, Comparison) else result.cases
    rows = [[case.id, excerpt(case.case.question)] for case in cases if case.awaits_review]
    return Section(["Awaiting review", "Input"], rows) if rows else None


def _cases(result: Result) -> list[CaseResult]:
    return (result.new if isinstance(result, Comparison) else result).cases


def _signed(review: Review) -> list[str]:
    return [review.author, review.time[:10], excerpt(review.reason, 200)]
