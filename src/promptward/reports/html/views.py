"""Cases and samples as the plain data that the page's scripts show."""

from promptward.checks import check_traits
from promptward.core.case import Case
from promptward.core.review import FLAWS
from promptward.core.sample import REVIEW, CheckResult, Sample
from promptward.locale import Words
from promptward.reports.html.plain import View, filled, pairs
from promptward.reports.html.traces import Pointers, call_view, trace_view


def case_view(case: Case) -> View:
    """Return a case for the page's `caseFacts` and `answerPair`."""
    return filled(
        id=case.id,
        input=case.question,
        context=case.context,
        vars=pairs(
            {name: value for name, value in case.vars.items() if name not in case.only_vars}
        ),
        category=case.category,
        kind=case.kind,
        tags=case.tags,
        critical=case.critical,
        skip=case.skip,
        variantOf=case.variant_of,
        where=str(case.where),
    )


def sample_view(sample: Sample, words: Words, case: Case | None = None) -> View:
    """Return a sample for the page's `answerPair`, `checkList` and `traceView`.

    With `case`, the places that its checks point to are marked.
    """
    return trace_view(sample.trace, Pointers(sample, case)) | filled(
        status=sample.status,
        grade=sample.grade,
        failure=sample.failure and words.translate(sample.failure.message),
        checks=[
            filled(
                label=check.label,
                asks=_asks(check, words),
                status=check.status,
                reason=words.translate(check.reason),
                prefer=check.level == "prefer",
                score=check.score is not None and f"{check.score:.2f}",
            )
            for check in (*sample.checks, *_reviewed(sample, words))
        ],
        checkCalls=[call_view(call, []) for call in sample.check_calls],
    )


def _asks(check: CheckResult, words: Words) -> str:
    """What the check asks, for readers who never open a case file."""
    if check.name == REVIEW:
        return words.say("Human review")
    return words.translate(check_traits(check.name).title)


def _reviewed(sample: Sample, words: Words) -> list[CheckResult]:
    """A person's grade, shown beside the checks that it stands over."""
    if not (review := sample.review):
        return []
    flaw = review.failure and words.say(FLAWS[review.failure])
    accepted = words.say("accepted as known") * review.accepted
    facts = [f"{review.grade}/2", accepted, flaw, review.author, review.reason]
    said = " · ".join(filter(None, facts))
    return [CheckResult(REVIEW, REVIEW, "pass" if review.passes(review.grade) else "fail", said)]
