"""LangChain's messages and generations, as they are serialised, in the chat format."""

from typing import Any

from promptward.core.message import Message
from promptward.traffic.logs.messages import answer_messages, request_messages

_SPEAKERS = ("system", "human", "user", "ai", "assistant", "tool", "function", "chat")


def asked_of_model(inputs: dict[str, Any]) -> list[Message]:
    """The messages that a model was sent, through LangChain or a provider's own client."""
    match inputs:
        case {"messages": messages}:
            return request_messages(inputs | {"messages": unwrapped(messages)})
        case {"prompts": [prompt, *_]} | {"prompt": prompt}:
            return request_messages(prompt)
    return request_messages(inputs) if "input" in inputs else []


def said_by_model(outputs: dict[str, Any]) -> list[Message]:
    """What a model answered."""
    match outputs:
        case {"generations": [[first, *_], *_] | [first, *_]}:
            return answer_messages(unwrapped(first.get("message") or first.get("text")))
        case {"output": value} if "object" not in outputs:
            return answer_messages(unwrapped(value))
    return answer_messages(unwrapped(outputs.get("messages") or outputs.get("message") or outputs))


def unwrapped(value: Any) -> Any:
    """A message or a list of them, each with a `role`. Any other value is left as it is."""
    match value:
        case [[dict(), *_] as messages, *_]:  # a batch, of which a run holds one
            return unwrapped(messages)
        case [str(role), str(content)] if role in _SPEAKERS:
            return {"role": role, "content": content}
        case list():
            return list(map(unwrapped, value))
        case {"lc": _, "id": [*_, str(kind)], "kwargs": dict(fields)}:
            return _with_role(kind, fields) or value
        case {"type": str(kind), "data": dict(fields)}:
            return _with_role(kind, fields) or value
        case {"type": str(kind), "content": _}:
            return _with_role(kind, value) or value
    return value


def _with_role(kind: str, fields: dict[str, Any]) -> dict[str, Any] | None:
    speaker = kind.lower().removesuffix("chunk").removesuffix("message")
    if speaker not in _SPEAKERS:
        return None
    calls = fields.get("tool_calls") or (fields.get("additional_kwargs") or {}).get("tool_calls")
    return {
        "role": fields.get("role") or speaker,
        "content": fields.get("content"),
        "tool_calls": calls,
        "tool_call_id": fields.get("tool_call_id"),
    }
