"""A conversation's messages: their type, and how to make and read one.

Messages are in the OpenAI chat format, whatever the provider. At run time one is a plain dict,
which is what users' checks, providers and targets are given and what recordings store.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import msgspec
from msgspec import Struct

Part = dict[str, Any]  # of a message's content: text, an image...


class ToolCall(Struct, frozen=True):
    """A model's request to run a tool."""

    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so possibly invalid


class CalledFunction(TypedDict):
    name: str
    arguments: str


class WrittenCall(TypedDict):
    """A tool call as a message holds it."""

    id: str
    type: str
    function: CalledFunction


if TYPE_CHECKING:

    class Message(TypedDict, total=False):
        """The fields that the product reads. A provider's others travel with them unread."""

        role: str
        content: str | list[Part] | None
        name: str
        tool_calls: list[WrittenCall]
        tool_call_id: str

else:  # decoding into a TypedDict, msgspec would drop the fields that it does not list
    Message = dict[str, Any]


def text_message(role: str, text: str) -> Message:
    return {"role": role, "content": text}


def system_message(text: str) -> Message:
    return text_message("system", text)


def user_message(text: str) -> Message:
    return text_message("user", text)


def assistant_message(text: str, calls: Sequence[ToolCall] = ()) -> Message:
    """The model's turn: what it said, and the tools that it called."""
    if not calls:
        return text_message("assistant", text)
    written = [written_call(call) for call in calls]
    return {"role": "assistant", "content": text or None, "tool_calls": written}


def tool_message(call_id: str, result: str) -> Message:
    return {"role": "tool", "tool_call_id": call_id, "content": result}


def written_call(call: ToolCall) -> WrittenCall:
    function: CalledFunction = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    """A tool call from an endpoint's values: the id may be missing, the arguments an object."""
    if arguments and not isinstance(arguments, str):
        arguments = msgspec.json.encode(arguments).decode()
    return ToolCall(str(call_id or ""), str(name), str(arguments or "{}"))


def is_instruction(message: Message) -> bool:
    """Whether this is a system message, under either name of that role."""
    return message.get("role") in ("system", "developer")


def message_texts(message: Message) -> list[str]:
    """Each piece of text in a message. Images and other parts are left out."""
    content = message.get("content")
    if not isinstance(content, list):
        return [str(content)] if content else []
    return [part["text"] for part in content if isinstance(part.get("text"), str)]


def message_text(message: Message) -> str:
    """All the text in a message; "" if it has none."""
    return "".join(message_texts(message))


def message_calls(message: Message) -> list[ToolCall]:
    """The tools that a message calls."""
    calls = []
    for call in message.get("tool_calls") or []:
        function = call["function"]
        calls.append(tool_call(call.get("id"), function["name"], function.get("arguments")))
    return calls
