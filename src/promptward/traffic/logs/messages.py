"""Messages as providers and tracers write them, in the one chat format."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from promptward.core.arguments import as_text
from promptward.core.call import ToolCall
from promptward.core.message import (
    Message,
    WrittenCall,
    assistant_message,
    text_message,
    tool_message,
    user_message,
    written_call,
)

# Stands for an image, a sound or a file.
MEDIA = "\ufffc"

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "bot": "assistant",
    "developer": "system",
    "function": "tool",
}
_TEXTS = (None, "text", "input_text", "output_text", "refusal")
_CALLS = ("tool_call", "tool_use", "function_call")
_RESULTS = ("tool_call_response", "tool_result", "function_call_output")
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")


def parsed(value: Any) -> Any:
    """The object or list that a string holds as JSON; any other value as it is."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(value)
    return value


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else as_text(value)


def request_messages(value: Any) -> list[Message]:
    """The messages in a list or a request's body. Any other value is what the user said."""
    data = parsed(value)
    if isinstance(data, dict) and ("messages" in data or {"input", "model"} <= data.keys()):
        system = data.get("system") or data.get("instructions")
        opening = _messages({"role": "system", "content": system}) if system else []
        return [*opening, *request_messages(data.get("messages") or data.get("input"))]
    if found := _listed(data, "user"):
        return found
    return [] if data in (None, "", [], {}) else [user_message(text_of(value))]


def answer_messages(value: Any) -> list[Message]:
    """The messages in a list or a response's body. Any other value is the answer itself."""
    data = parsed(value)
    if isinstance(data, dict):
        if data.get("object") == "response":
            data = data.get("output")
        elif (choices := data.get("choices")) and isinstance(choices, list):
            data = choices[0]
            if isinstance(data, dict) and ("message" in data or "text" in data):
                data = data.get("message") or {"role": "assistant", "content": data.get("text")}
    if found := _listed(data, "assistant"):
        return found
    return [] if data in (None, {}) else [assistant_message(text_of(value))]


def _listed(data: Any, role: str) -> list[Message]:
    if isinstance(data, str):
        return []
    items = data if isinstance(data, list) else [data]
    if not all(map(_is_message, items)):
        return []
    return [message for item in items for message in _messages({"role": role} | item)]


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and (
        ("role" in item and not item.keys().isdisjoint(("content", "parts", "tool_calls")))
        or item.get("type") in (*_CALLS, *_RESULTS, *_THOUGHTS)
    )


def _messages(item: dict[str, Any]) -> Iterator[Message]:
    """One logged message in the chat format, with each tool result as a message of its own."""
    role = str(item["role"]).lower()
    role, content = _ROLES.get(role, role), item.get("parts") or item.get("content")
    if item.get("type") in (*_CALLS, *_RESULTS, *_THOUGHTS):
        role, content = "assistant", [item]
    if role == "tool" and "parts" not in item:
        yield _result(item.get("tool_call_id") or item.get("id"), content)
        return
    texts, calls = [], list(map(_call, item.get("tool_calls") or []))
    for part in content if isinstance(content, list) else [content or item.get("refusal")]:
        if not isinstance(part, dict) or part is content:
            texts.append(text_of(part))
        elif (kind := (part := _typed(part)).get("type")) in _TEXTS:
            texts.append(text_of(_first(part, "text", "content", "refusal")))
        elif kind in _CALLS:
            calls.append(_call(part))
        elif kind in _RESULTS:
            call_id = _first(part, "call_id", "tool_use_id", "id")
            yield _result(call_id, _first(part, "response", "result", "content", "output"))
        elif kind not in _THOUGHTS:
            texts.append(MEDIA)
    if texts or calls:
        message = text_message(role, "\n".join(filter(None, texts)))
        yield message | {"tool_calls": calls} if calls else message


def _typed(part: dict[str, Any]) -> dict[str, Any]:
    """A part with its type, which Bedrock's format, as Strands logs it, gives as the only key."""
    match part:
        case {"type": _}:
            return part
        case {"toolUse": dict(call)}:
            return {"type": "tool_use", "id": call.get("toolUseId"), **call}
        case {"toolResult": dict(result)}:
            return {"type": "tool_result", "id": result.get("toolUseId"), **result}
        case {"reasoningContent": _}:
            return {"type": "reasoning"}
    return part if part.keys().isdisjoint(("image", "document", "video")) else {"type": "file"}


def _call(call: dict[str, Any]) -> WrittenCall:
    function = call.get("function") or call
    arguments = text_of(_first(function, "arguments", "input", "args")) or "{}"
    call_id = text_of(_first(call, "call_id", "id"))
    return written_call(ToolCall(call_id, text_of(function.get("name")), arguments))


def _result(call_id: Any, content: Any) -> Message:
    match content:
        case [{"text": str(text)} as part] if part.get("type") == "text" or len(part) == 1:
            content = text
    return tool_message(text_of(call_id), text_of(content))


def _first(mapping: dict[str, Any], *keys: str) -> Any:
    return next((mapping[key] for key in keys if mapping.get(key) is not None), None)
