"""How far a verdict may lean on a judge, going by people's grades."""

from collections.abc import Iterator, Mapping

from promptward.core.comparison import CaseChange
from promptward.core.judge_audit import ENOUGH_GRADES, audit, graded_pairs, reviewed_pairs
from promptward.core.pairwise import Corrected, Pairwise
from promptward.core.review import Review
from promptward.core.verdict import Facts, Reason

_WORDINGS = {
    "unchecked": (
        "This verdict rests on an unchecked judge: people have graded {count} of its judgements, "
        "and it takes {enough}. Run promptward review."
    ),
    "agreement": (
        "Of the pairs in which reviewers prefer one answer, the judge agrees on {share}."
    ),
    "corrected": (
        "Corrected by reviewers' grades of {graded:,} pairs, the net is {change:+.0f} points "
        "({low:+.0f} to {high:+.0f})."
    ),
    "contradicted": "Reviewers' grades contradict the judge, so its finding is set aside.",
}
CONTRADICTED = Reason("judge_contradicted", "review", _WORDINGS["contradicted"])


def trust_reasons(
    changes: list[CaseChange], pairwise: Pairwise | None, reviews: Mapping[str, Review]
) -> Iterator[Reason]:
    """Yield reasons on how far people have checked the judges, and how often they agree."""
    grades = []  # for each judge that had a say, how many of its judgements people graded
    if any(map(_was_judged, changes)):
        grades.append(sum(review.automatic.judge is not None for review in reviews.values()))
    if pairwise and (judges := {pair.judge for pair in pairwise.pairs if pair.winners}):
        known = [*reviewed_pairs(reviews.values()), *pairwise.pairs]
        found = audit(graded_pairs((pair for pair in known if pair.judge in judges), reviews))
        if found.graded < ENOUGH_GRADES and not pairwise.corrected:
            grades.append(found.graded)
        elif found.agrees.total:
            facts = {"share": str(found.agrees)}
            yield Reason("judge_agreement", "pass", _WORDINGS["agreement"], dict(facts))
        if pairwise.corrected:
            yield _correction(pairwise.corrected)
    if grades and min(grades) < ENOUGH_GRADES:
        counts = {"count": min(grades), "enough": ENOUGH_GRADES}
        yield Reason("judge_unchecked", "pass", _WORDINGS["unchecked"], dict(counts))


def _was_judged(change: CaseChange) -> bool:
    checks = (check for sample in change.new.samples for check in sample.checks)
    return any(check.goes_by("opinion") and check.status in ("pass", "fail") for check in checks)


def _correction(corrected: Corrected) -> Reason:
    facts: Facts = {"graded": corrected.graded}
    facts |= {name: round(100 * getattr(corrected, name)) for name in ("change", "low", "high")}
    return Reason("judge_corrected", "pass", _WORDINGS["corrected"], facts)


def is_contradicted(pairwise: Pairwise, margin: float) -> bool:
    """Whether grades rule out the fall that the judge found, or show one that it missed."""
    if not (corrected := pairwise.corrected):
        return False
    if pairwise.finding == "worse":
        return corrected.low >= 0
    return corrected.high < 0 and corrected.change <= -margin
