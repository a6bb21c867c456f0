"""Which answers a check grades: one turn's, or the last under every wording."""

import asyncio

from msgspec import structs

from promptward.checks import build_check, check_traits, is_own_check
from promptward.checks.base import Context, Finding, fails
from promptward.checks.pinning import RUNNING_PIN
from promptward.core.case import Expectation
from promptward.core.errors import SampleError
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, quote
from promptward.user_code import PIN_OPTION


class AsksAModel(BaseException):
    """Stops a check where no model can be called. Not an Exception, which a check might catch."""


async def apply(expectation: Expectation, trace: Trace, context: Context) -> Finding:
    """Return what one check finds in a trace. With several wordings, each must pass."""
    if not (trace.wordings or context.case.converses):
        return await _run(expectation, trace, context)
    if trace.wordings:  # a limit on tokens or cost holds for each wording, not for their sum
        theirs = sum(len(other.calls) for other in trace.wordings)
        trace = structs.replace(trace, calls=trace.calls[theirs:])
    finding = await _on_turn(expectation, trace, context)
    for case, other in zip(context.case.reworded(), trace.wordings, strict=False):
        if finding.status == "fail":
            break
        found = await _on_turn(expectation, other, structs.replace(context, case=case))
        if found.status == "fail":
            finding = fails(
                sentence(
                    "worded as {input}: {reason}", input=quote(case.input), reason=found.reason
                )
            )
    return finding


async def _on_turn(expectation: Expectation, trace: Trace, context: Context) -> Finding:
    """Run a check on the turn that it names, or else on the last answer."""
    turn = expectation.turn
    if context.case.simulated_user and check_traits(expectation.name).keywords:
        # Which answer is the last is up to the simulated user, so keywords are sought in all.
        trace = structs.replace(trace, output="\n\n".join(each.output for each in trace.turns))
    if not turn or not context.case.turns:
        return await _run(expectation, trace, context)
    if turn > len(trace.turns):
        return fails("the conversation ended before this turn")
    step = context.case.steps()[turn - 1]
    return await _run(expectation, trace.turns[turn - 1], structs.replace(context, case=step))


async def _run(expectation: Expectation, trace: Trace, context: Context) -> Finding:
    """Run one check. Whatever goes wrong in a user's code is a SampleError."""
    if not is_own_check(expectation):
        return await build_check(expectation).check(trace, context)
    earlier = RUNNING_PIN.set(expectation.options.get(PIN_OPTION, ""))
    try:
        found: object = await build_check(expectation).check(trace, context)
    except (SampleError, AsksAModel, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        problem = sentence(
            "{name} raised {type}: {error}",
            name=expectation.name,
            type=type(error).__name__,
            error=error,
        )
        raise SampleError("check", problem) from None
    finally:
        RUNNING_PIN.reset(earlier)
    match found:
        case Finding(status="pass" | "fail" | "skip", reason=str()):
            return found
    raise SampleError(
        "check",
        sentence(
            "{name} returned {found}, not a Finding",
            name=expectation.name,
            found=excerpt(repr(found)),
        ),
    )
