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
    """Drift asks for a person's look, so it is settled once each drifted case has had one."""
    changes = [change for change in changes if change.change != "removed"]
    seen = {change.id for change in changes if change.new.reviews}
    return [
        structs.replace(reason, verdict="pass")
        if reason.code == "drift" and seen.issuperset(reason.cases)
        else reason
        for reason in reasons
    ] + list(_reasons(changes))


def _reasons(changes: list[CaseChange]) -> Iterator[Reason]:
    def say(code: str, verdict: Verdict, found: list[CaseChange]) -> list[Reason]:
        cases = [change.id for change in found]
        return [Reason(code, verdict, _WORDINGS[code], cases=cases)] if cases else []

    yield from say("awaits_review", "review", [c for c in changes if c.new.awaits_review])
    yield from say("rejected", "review", list(filter(_rejected, changes)))
    accepted = [change for change in changes if change.new.acceptance]
    regressed = any(change.change == "regressed" for change in accepted)
    yield from say("accepted", "conditional" if regressed else "pass", accepted)
    disputed = [c for c in changes if any(r.disputed for r in (*c.old.reviews, *c.new.reviews))]
    yield from say("disputed", "review", disputed)
    overruled = [c for c in changes if any(review.overrules for review in c.new.reviews)]
    yield from say("overruled", "pass", overruled)


def _rejected(change: CaseChange) -> bool:
    """A model that words each answer anew never repeats the failed one often enough for proof."""
    if change.new.rejected:
        return change.change != "regressed"
    if change.change == "regressed" or change.new.acceptance or change.old.status == "fail":
        return False
    before = {review.answer for review in change.old.reviews}
    return any(
        review.overrules and not review.passes(review.grade) and review.answer not in before
        for review in change.new.reviews
    )
