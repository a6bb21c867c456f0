"""Playing a case's turns against any target."""

import re
from functools import partial

from msgspec import structs

from promptward.core.call import Caller
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.long_talk import padded
from promptward.core.message import Message, assistant_message, user_message
from promptward.core.model import Model
from promptward.core.sample import Halt, Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.targets.base import Conversation, Target
from promptward.targets.simulated_user import next_message

_CHINESE = "[\u4e00-\u9fff]"  # slow to compile, and seldom needed


class Interrupted(SampleError):
    """A conversation's error, with what was said up to it. Its trace has no answer or calls."""

    def __init__(self, cause: SampleError, trace: Trace) -> None:
        super().__init__(cause.kind, cause.message, cause.retry_after)
        self.trace = trace


async def play(target: Target, case: Case, caller: Caller, simulator: Model | None) -> Trace:
    """One sample: every turn in order, then each other wording in a conversation of its own.

    `simulator` plays a simulated user. Its calls are no part of the trace.
    """
    trace = await _converse(target, case, caller, simulator)
    others: list[Trace] = []
    for worded in case.reworded():
        try:
            others.append(await _converse(target, worded, caller, simulator))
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
    return padded(case.history, case.pad, "zh" if re.search(_CHINESE, case.question) else "en")


async def _converse(target: Target, case: Case, caller: Caller, simulator: Model | None) -> Trace:
    conversation = Conversation(opening(case))
    try:
        if case.simulated_user:
            turns = await _simulated_turns(target, case, caller, conversation, simulator)
        else:
            turns = []
            for step in case.steps():
                turns.append(await _turn(target, step, caller, conversation, turns))
                if turns[-1].halt:
                    break
    finally:
        conversation.end()
    if not case.converses:
        return turns[0]
    return structs.replace(
        turns[-1],
        tool_calls=[call for turn in turns for call in turn.tool_calls],
        calls=[call for turn in turns for call in turn.calls],
        latency=sum(turn.latency for turn in turns),
        turns=turns,
    )


async def _simulated_turns(
    target: Target, case: Case, caller: Caller, conversation: Conversation, simulator: Model | None
) -> list[Trace]:
    user = case.simulated_user
    assert user
    listen = partial(next_message, user, conversation.messages, simulator, caller)
    said = case.input or await listen()
    if said is None:
        raise SampleError("check", sentence("the simulated user was done before saying anything"))
    turns: list[Trace] = []
    while said is not None and len(turns) < user.max_turns:
        step = structs.replace(case, input=said, images=[] if turns else case.images)
        trace = await _turn(target, step, caller, conversation, turns)
        turns.append(trace)
        is_last = len(turns) == user.max_turns and not user.must_finish
        said = None if trace.halt or is_last else await listen()
    if said is not None:
        reason = sentence(
            "expected the user to be done within {count} turn{s}; they went on: {text}",
            count=user.max_turns,
            text=quote(said),
        )
        turns[-1] = structs.replace(turns[-1], halt=Halt("turn_limit", reason))
    return turns


async def _turn(
    target: Target, step: Case, caller: Caller, conversation: Conversation, earlier: list[Trace]
) -> Trace:
    try:
        trace = await target.answer(step, caller, conversation)
    except SampleError as error:
        if error.kind != "overflow" or not step.pad:
            asked = Trace(messages=conversation.seen or [user_message(step.input)])
            said = structs.replace(asked, turns=[*earlier, asked]) if step.converses else asked
            raise Interrupted(error, said) from None
        reason = sentence("expected an answer; found {found}", found=error.message)
        return Trace(halt=Halt("overflow", reason))
    conversation.messages += [user_message(step.input), assistant_message(trace.output)]
    return trace
