"""What people's reviews add to a verdict, beyond the grades that they change."""

from collections.abc import Iterator

from msgspec import structs

from promptward.core.comparison import CaseChange
from promptward.core.verdict import Reason, Verdict

_WORDINGS = {
    "awaits_review": "A person must grade {count} case{s}. Run promptward review: {cases}.",
    "rejected": (
        "A reviewer failed a new answer to {count} case{s}. Fix it, add a check, or accept it: "
        "{cases}."
    ),
    "accepted": "{count} known regression{s}, accepted by a reviewer: {cases}.",
    "disputed": (
        "Reviewers disagree on {count} case{s}, and the lowest grade counts. Settle it in "
        "promptward review: {cases}."
    ),
    "overruled": "Reviewers overruled the checks on {count} case{s}: {cases}.",
}


def with_reviews(reasons: list[Reason], changes: list[CaseChange]) -> list[Reason]:
    """Return `reasons` and those that reviews add. Drift passes once its cases are reviewed."""
    changes = [change for change in changes if change.change != "removed"]
    seen = {change.id for change in changes if change.new.reviews}
    updated = []
    for reason in reasons:
        settled = reason.code == "drift" and seen.issuperset(reason.cases)
        updated.append(structs.replace(reason, verdict="pass") if settled else reason)
    return [*updated, *_reasons(changes)]


def _reasons(changes: list[CaseChange]) -> Iterator[Reason]:
    def say(code: str, verdict: Verdict, found: list[CaseChange]) -> list[Reason]:
        cases = [change.id for change in found]
        return [Reason(code, verdict, _WORDINGS[code], cases=cases)] if cases else []

    yield from say("awaits_review", "review", [c for c in changes if c.new.awaits_review])
    yield from say("rejected", "review", list(filter(_rejected, changes)))
    accepted = [change for change in changes if change.new.acceptance]
    regressed = any(change.change == "regressed" for change in accepted)
    yield from say("accepted", "conditional" if regressed else "pass", accepted)
    yield from say("disputed", "review", list(filter(_disputed, changes)))
    yield from say("overruled", "pass", list(filter(_overruled, changes)))


def _disputed(change: CaseChange) -> bool:
    return any(review.disputed for review in (*change.old.reviews, *change.new.reviews))


def _overruled(change: CaseChange) -> bool:
    return any(review.overrules for review in change.new.reviews)


def _rejected(change: CaseChange) -> bool:
    """Whether a reviewer failed a new answer of a case that is not already ruled regressed.

    It takes no proof: a model that words each answer anew never repeats the failed one.
    """
    if change.new.rejected:
        return change.change != "regressed"
    if change.change == "regressed" or change.new.acceptance or change.old.status == "fail":
        return False
    before = {review.answer for review in change.old.reviews}
    return any(
        review.overrules and not review.passes(review.grade) and review.answer not in before
        for review in change.new.reviews
    )
