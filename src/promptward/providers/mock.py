"""Scripted replies in place of a model."""

from collections.abc import Mapping

from promptward.core.arguments import as_text
from promptward.core.call import Ask, Call, Reply, ToolCall
from promptward.core.errors import SampleError
from promptward.core.message import Message, message_text
from promptward.core.mock import Mock
from promptward.core.text import fold
from promptward.wire.base import echo_of


class Mocked:
    """Answers with the first mock that fits: the case's own, then the suite's."""

    def __init__(self, by_case: Mapping[str, list[Mock]], shared: list[Mock]) -> None:
        self._by_case = by_case
        self._shared = shared

    async def complete(self, ask: Ask) -> Call:
        messages = ask.request.messages
        last = fold(message_text(messages[-1]))
        system = fold(" ".join(message_text(m) for m in messages if m["role"] == "system"))
        answered = _just_answered(messages)
        for mock in [*self._by_case.get(ask.case, []), *self._shared]:
            due = mock.after in answered if mock.after else not (mock.tools and answered)
            if due and fold(mock.when) in last and fold(mock.system) in system:
                text = mock.reply[ask.draw.index % len(mock.reply)] if mock.reply else ""
                return Call(
                    "mock", ask.request, _reply(text, mock, len(messages)), "mocked", ask.role
                )
        raise SampleError("no_mock", 'no mock fits. Give "mock" in the case or the suite file')


def _just_answered(messages: list[Message]) -> list[str]:
    """The tools whose results end the conversation."""
    said = [message for message in messages if message["role"] != "tool"]
    calls = said[-1].get("tool_calls") if said and messages[-1]["role"] == "tool" else None
    return [call["function"]["name"] for call in calls or [] if call.get("function")]


def _reply(text: str, mock: Mock, step: int) -> Reply:
    if not mock.tools:
        return Reply(text)
    calls = [
        ToolCall(f"call_{step}_{number}", call.name, as_text(call.args))
        for number, call in enumerate(mock.tools)
    ]
    return Reply(text, tool_calls=calls, finish="tool_calls", echo=echo_of(text, calls))
