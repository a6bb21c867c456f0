"""Playing a case's turns against any target."""

import re

from msgspec import structs

from promptward.core.call import Caller
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.long_talk import padded
from promptward.core.message import Message, assistant_message, user_message
from promptward.core.sample import Halt, Trace
from promptward.core.sentence import sentence
from promptward.targets.base import Conversation, Target

_CHINESE = re.compile("[\u4e00-\u9fff]")


class Interrupted(SampleError):
    """A conversation's error, with what was said up to it. Its trace has no answer or calls."""

    def __init__(self, cause: SampleError, trace: Trace) -> None:
        super().__init__(cause.kind, cause.message, cause.retry_after)
        self.trace = trace


async def play(target: Target, case: Case, caller: Caller) -> Trace:
    """One sample: every turn in order, then each other wording in a conversation of its own."""
    trace = await _converse(target, case, caller)
    others: list[Trace] = []
    for worded in case.reworded():
        try:
            others.append(await _converse(target, worded, caller))
        except Interrupted as error:
            said = Trace(
                messages=trace.messages, turns=trace.turns, wordings=[*others, error.trace]
            )
            raise Interrupted(error, said) from None
    if not others:
        return trace
    calls = [call for other in others for call in other.calls] + trace.calls
    return structs.replace(trace, calls=calls, wordings=others)


def opening(case: Case) -> list[Message]:
    """The case's history, with its padding."""
    if not case.pad:
        return list(case.history)
    return padded(case.history, case.pad, "zh" if _CHINESE.search(case.input) else "en")


async def _converse(target: Target, case: Case, caller: Caller) -> Trace:
    conversation = Conversation(opening(case))
    turns: list[Trace] = []
    for step in case.steps():
        try:
            trace = await target.answer(step, caller, conversation)
        except SampleError as error:
            if error.kind != "overflow" or not case.pad:
                asked = Trace(messages=conversation.seen or [user_message(step.input)])
                said = structs.replace(asked, turns=[*turns, asked]) if case.turns else asked
                raise Interrupted(error, said) from None
            trace = Trace(
                halt=Halt(
                    "overflow", sentence("expected an answer; found {found}", found=error.message)
                )
            )
        turns.append(trace)
        if trace.halt:
            break
        conversation.messages += [
            user_message(step.input),
            assistant_message(trace.output),
        ]
    if not case.turns:
        return trace
    return structs.replace(
        trace,
        tool_calls=[call for turn in turns for call in turn.tool_calls],
        calls=[call for turn in turns for call in turn.calls],
        latency=sum(turn.latency for turn in turns),
        turns=turns,
    )
