"""Cases whose checks prove nothing, or cannot all hold."""

from collections.abc import AsyncIterator
from itertools import product

from promptward.checks import build_check, check_traits, is_own_check
from promptward.checks.base import Context
from promptward.core.call import Call, Draw, Request
from promptward.core.case import Case, Expectation
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.suite.lint.problem import Problem

_NARROWING = ("whole_word", "case_sensitive", "width_sensitive", "per")


class _Offline:
    draw = Draw()

    async def call(self, model: Model, request: Request, role: str = "model") -> Call:
        raise SampleError("check", sentence("lint calls no model"))


async def check_problems(case: Case) -> AsyncIterator[Problem]:
    """Find whether the case has no check, passes an empty reply or can never pass."""
    if not case.checks:
        yield Problem("no-check", sentence("no check, so any reply passes."), case.where, case.id)
        return
    for turn in sorted({check.turn for check in case.checks}):
        if clash := await _contradiction(case, [c for c in case.checks if c.turn == turn]):
            yield Problem(
                "contradiction",
                sentence("no reply can satisfy every check: {clash}.", clash=clash),
                case.where,
                case.id,
                "error",
            )
    deciding = [check for check in case.checks if check.level == "expect" or case.min_grade == 2]
    if not deciding:
        message = sentence('only "prefer" checks, so any reply passes.')
        yield Problem("no-check", message, case.where, case.id)
    elif all([await _status(check, case, "") in ("pass", "skip") for check in deciding]):
        names = ", ".join(dict.fromkeys(check.name for check in deciding))
        message = sentence(
            'an empty reply passes {names}. Add "contains" or "clean_text".', names=names
        )
        yield Problem("empty-passes", message, case.where, case.id)


async def _status(check: Expectation, case: Case, reply: str) -> str:
    """How the check grades `reply`, or "unknown" if that takes a model or a user's code."""
    if check_traits(check.name).needs:
        return "unknown"
    try:
        return (await build_check(check).check(Trace(reply), Context(case, _Offline(), {}))).status
    except SampleError:
        return "unknown"


async def _contradiction(case: Case, checks: list[Expectation]) -> str:
    """Why no reply can pass all of `checks`; empty if one may."""
    built_in = [check for check in checks if not is_own_check(check)]
    for one, other in product(built_in, checks):
        if clash := await _clash(case, one, other):
            return clash
    return ""


async def _clash(case: Case, one: Expectation, other: Expectation) -> str:
    """Why what `one` wants fails `other`; empty if it may not."""
    check, other_kind = build_check(one), check_traits(other.name)
    reply = check.only_answer()
    if reply is not None and other_kind.basis == "text":
        spellings = {reply, reply.lower(), reply.upper(), reply.capitalize()}
        if {await _status(other, case, spelling) for spelling in spellings} == {"fail"}:
            return sentence(
                "{label} wants {reply}, which fails {other}",
                label=one.label,
                reply=quote(reply),
                other=other.label,
            )
    if check.keywords in ("all", "any") and other_kind.fails_longer:
        if any(key in other.options and key not in one.options for key in _NARROWING):
            return ""  # another spelling of the keyword may pass both
        texts = one.options["text"]
        failing = [text for text in texts if await _status(other, case, text) == "fail"]
        needed = failing and (check.keywords == "all" or failing == texts)
        if needed and await _status(one, case, "") == "fail":
            return sentence(
                "{label} wants {reply}, which fails {other}",
                label=one.label,
                reply=quote(failing[0]),
                other=other.label,
            )
    if is_own_check(other):
        return ""
    return check.contradiction(build_check(other), one.label, other.label)
