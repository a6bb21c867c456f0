"""Replies that are no whole answer. They fail a case unless its suite tolerates them."""

from collections.abc import Iterator

from promptward.checks import built_in_checks
from promptward.checks.reading import visible
from promptward.core.application import Signals
from promptward.core.case import Case
from promptward.core.finish import is_cut_off, is_filtered
from promptward.core.policy import Incomplete
from promptward.core.sample import CheckResult, Trace

_REASONS: dict[Incomplete, str] = {
    "truncated": "expected a whole reply; found one cut off by the token limit",
    "empty": "expected an answer; found an empty reply",
    "filtered": "expected a whole reply; found one stopped by the content filter",
}


def incomplete_reply(case: Case, trace: Trace, tolerated: list[Incomplete]) -> Incomplete | None:
    """How the first reply that is no whole answer falls short, over all turns and wordings."""
    for answer in _answers(trace):
        if answer.halt:
            continue
        if is_cut_off(answer.reply) and "truncated" not in tolerated:
            return "truncated"
        has_text = bool(visible(answer.output).strip())
        if not (has_text or "empty" in tolerated or _needs_no_text(case, answer)):
            return "empty"
        stopped_midway = is_filtered(answer.reply) and (has_text or answer.reply.tool_calls)
        if stopped_midway and "filtered" not in tolerated and not _may_refuse(case):
            return "filtered"
    return None


def as_failed_check(name: Incomplete) -> CheckResult:
    return CheckResult(name, name, "fail", _REASONS[name])


def _answers(trace: Trace) -> Iterator[Trace]:
    """The answer to each turn of each wording."""
    for conversation in (trace, *trace.wordings):
        yield from conversation.turns or [conversation]


def _needs_no_text(case: Case, answer: Trace) -> bool:
    """Whether the target answered by other means, or the case asks for an answer with no text."""
    if answer.reply.tool_calls or (answer.tool_calls and (answer.conduct or not answer.calls)):
        return True
    if answer.conduct and answer.conduct.signals != Signals():
        return True
    for check in built_in_checks(case.checks):
        wanted = check.only_answer()
        if wanted is not None and not visible(wanted).strip():
            return True
    return is_filtered(answer.reply) and _may_refuse(case)


def _may_refuse(case: Case) -> bool:
    checks = built_in_checks(case.checks)
    return bool(case.attack) or any(check.expects_refusal() for check in checks)
