# mypy: disable-error-code="typeddict-item,typeddict-unknown-key,misc,arg-type,list-item"
# mypy: disable-error-code="literal-required,var-annotated,operator,unused-ignore"
"""Pieces of the OpenAI chat format, in which the product keeps every conversation."""

from typing import Any

import msgspec

from promptward.core.call import Message, ToolCall


def text_of(content: Any) -> str:
    """A message's text. Half a character, which a provider function may return, becomes U+FFFD."""
    return _joined_text(content).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _joined_text(content: Any) -> str:
    """A message's content, be it text, null or a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return str(content or "")


def tool_call(call_id: Any, name: Any, arguments: Any) -> ToolCall:
    if not isinstance(arguments or "", str):
        arguments = msgspec.json.encode(arguments).decode()
    return ToolCall(str(call_id or ""), str(name), arguments or "{}")


def calls_in(message: Message) -> list[ToolCall]:
    return [
        tool_call(call.get("id"), call["function"]["name"], call["function"].get("arguments"))
        for call in message.get("tool_calls") or []
    ]


def calling_message(text: str, calls: list[ToolCall], **native: Any) -> Message:
    """Another format's tool-calling turn. `native` keeps what its provider wants back."""
    if not calls:
        return {}
    written = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for c in calls
    ]
    return {"role": "assistant", "content": text or None, "tool_calls": written, **native}


def take_output_limit(parameters: dict[str, Any]) -> Any:
    """Remove and return the output limit, under either of its names."""
    older = parameters.pop("max_tokens", None)
    return parameters.pop("max_completion_tokens", older)
