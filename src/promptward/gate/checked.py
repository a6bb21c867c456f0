"""What the checks did not cover. A verdict may only vouch for replies that were checked."""

from collections.abc import Iterator

from promptward.core.case import MODEL_WRITTEN, Case
from promptward.core.comparison import CaseChange
from promptward.core.rates import RATES
from promptward.core.run import CaseResult
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.core.verdict import Reason

_NOTHING_CHECKED = (
    "No check ran on a whole reply from both sides, so no regression could show. Give the cases "
    'checks under "expect", or see why the replies are missing.'
)
_NOTHING_ELSE_CHECKED = (
    "No check ran on a whole reply from both sides, so further regressions may be hidden."
)
_CRITICAL_UNCHECKED = "{count} critical case{s} had no check: {cases}."
_INCOMPLETE = {
    "truncated": (
        "{count} case{s} got a reply that the token limit cut off, which is no pass. Raise "
        'max_tokens, or add "truncated" to gate.tolerate: {cases}.'
    ),
    "empty": "{count} case{s} got an empty reply, which is no pass: {cases}.",
    "filtered": (
        "{count} case{s} got a reply that a content filter stopped, which is no pass: {cases}."
    ),
}


def unchecked_reasons(changes: list[CaseChange]) -> Iterator[Reason]:
    """Asks for review when no case was checked on both sides, or a critical one has no check."""
    played = [change for change in changes if change.new.samples]
    if not any(_checked(change.old) and _checked(change.new) for change in played):
        regressed = any(change.change == "regressed" for change in played)
        wording = _NOTHING_ELSE_CHECKED if regressed else _NOTHING_CHECKED
        yield Reason("nothing_checked", "review", wording)
    yield from result_reasons([change.new for change in played])


def result_reasons(results: list[CaseResult]) -> Iterator[Reason]:
    """Names one side's critical cases that have no check, and its truncated and empty replies."""
    if bare := [result.id for result in results if result.critical_unchecked]:
        yield Reason("critical_unchecked", "review", _CRITICAL_UNCHECKED, cases=bare)
    for kind, wording in _INCOMPLETE.items():
        if cases := [result.id for result in results if _has_incomplete_reply(result, kind)]:
            yield Reason(kind, "pass", wording, cases=cases)


def _has_incomplete_reply(result: CaseResult, kind: str) -> bool:
    return any(sample.incomplete == kind for sample in result.samples)


def unchecked_warnings(cases: list[Case]) -> list[str]:
    """Warnings that name the cases which have no check, and those that nobody has accepted."""
    warnings = unaccepted_warnings(cases)
    if bare := [case.id for case in cases if not (case.checks or case.review)]:
        warnings.append(
            sentence(
                "{count} case{s} had no check, so any answer passed: {cases}.",
                count=f"{len(bare):,}",
                cases=listed(bare),
            )
        )
    return warnings


def unaccepted_warnings(cases: list[Case]) -> list[str]:
    """A warning that names the model-written cases, if there are any."""
    if not (drafted := [case.id for case in cases if MODEL_WRITTEN in case.tags]):
        return []
    return [
        sentence(
            "A model wrote {count:,} case{s} that nobody has accepted: {cases}. Read each, then "
            'delete its "model-written" tag.',
            count=len(drafted),
            cases=listed(drafted, 3),
        )
    ]


def _checked(result: CaseResult) -> bool:
    """Whether one of the suite's checks, or a person, graded a whole reply of this side."""
    labels = {check.label for check in result.case.checks}
    for sample in result.samples:
        if sample.trace.halt or not sample.answered or (sample.incomplete and not sample.review):
            continue
        ran = {check.label for check in sample.checks if check.status in ("pass", "fail")}
        own_rates = sample.rates.keys() - RATES.keys()
        # A case that is marked for review holds the verdict until a person has graded it.
        if ran & labels or own_rates or result.case.review:
            return True
    return False
