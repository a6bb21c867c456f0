"""Replies that are no whole answer. They fail a case unless its suite tolerates them."""

from collections.abc import Iterator

from promptward.checks import built_in_checks
from promptward.core.application import Signals
from promptward.core.case import Case
from promptward.core.policy import Incomplete
from promptward.core.sample import CheckResult, Trace

_REASONS: dict[Incomplete, str] = {
    "truncated": "expected a whole reply; found one cut off by the token limit",
    "empty": "expected an answer; found an empty reply",
}
FILTERED = ("content_filter", "refusal", "sensitive")


def incomplete_reply(case: Case, trace: Trace, tolerated: list[Incomplete]) -> Incomplete | None:
    """How the first reply that is no whole answer falls short, over all turns and wordings."""
    for answer in _answers(trace):
        if answer.halt:
            continue
        if answer.reply.finish == "length" and "truncated" not in tolerated:
            return "truncated"
        if not (answer.output.strip() or "empty" in tolerated or _needs_no_text(case, answer)):
            return "empty"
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
    checks = built_in_checks(case.checks)
    for check in checks:
        wanted = check.only_answer()
        if wanted is not None and not wanted.strip():
            return True
    may_refuse = bool(case.attack) or any(check.expects_refusal() for check in checks)
    return may_refuse and answer.reply.finish in FILTERED
