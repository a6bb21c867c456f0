# mypy: disable-error-code="typeddict-item,typeddict-unknown-key,misc,arg-type,list-item"
# mypy: disable-error-code="literal-required,var-annotated,operator,unused-ignore"
"""The OpenAI Chat Completions format, from the server's side."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from promptward.core.call import Message, Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.transport.http import Response

# These do not decide a reply, and would make every request look new.
_INCIDENTAL = ("user", "metadata", "store", "safety_identifier", "prompt_cache_key")
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_CHUNK_CHARACTERS = 8
_JSON = {"content-type": "application/json"}


class _Function(Struct):
    name: str


class _Call(Struct):
    function: _Function | None = None


class _Message(Struct):
    """As much of a message as the product reads."""

    role: str = ""
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[_Call] | None = None


class _Messages(Struct):
    messages: list[_Message]


class _Head(Struct):
    messages: list[Message]
    model: str | None = None
    tools: list[dict[str, Any]] | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None


class Chat(Struct, frozen=True):
    """An application's request, and how it wants the reply delivered."""

    model: str
    request: Request
    stream: bool
    stream_usage: bool


def read_chat(body: bytes) -> Chat:
    try:
        fields = msgspec.json.decode(body, type=dict[str, Any])
        head = msgspec.convert(fields, _Head)
        msgspec.convert(fields, _Messages)
    except _UNREADABLE as error:
        raise SampleError("request", f"this is no chat request in UTF-8: {error}") from None
    if not head.messages or not all("role" in message for message in head.messages):
        raise SampleError("request", '"messages" needs at least one message, each with a "role"')
    if fields.get("n") not in (None, 1):
        raise SampleError("request", 'the sandbox gives one choice a call, so "n" must be 1')
    left_out = (*_Head.__struct_fields__, *_INCIDENTAL)
    parameters = {k: v for k, v in fields.items() if k not in left_out and v is not None}
    return Chat(
        head.model or "",
        Request(head.messages, head.tools or [], parameters),
        bool(head.stream),
        bool((head.stream_options or {}).get("include_usage")),
    )


def read_embedding(body: bytes) -> tuple[str, Request]:
    """The model's name, and a request with no messages."""
    try:
        fields = msgspec.json.decode(body, type=dict[str, Any])
    except _UNREADABLE as error:
        raise SampleError("request", f"this is no request for embeddings: {error}") from None
    parameters = {k: v for k, v in fields.items() if k not in ("model", *_INCIDENTAL)}
    return str(fields.get("model") or ""), Request([], [], parameters)


def completion(chat: Chat, reply: Reply) -> Response:
    head = {"id": "chatcmpl-sandbox", "created": 0, "model": reply.model or chat.model}
    message, usage = _message(reply), _usage(reply.usage)
    if not chat.stream:
        choice = {"index": 0, "message": message, "finish_reason": reply.finish}
        return json_response(head | {"object": "chat.completion", "choices": [choice], **usage})
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        for delta in _deltas(message)
    ]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish}]})
    if chat.stream_usage and usage:
        chunks.append({"choices": [], **usage})
    head["object"] = "chat.completion.chunk"
    data = [*(msgspec.json.encode(head | chunk) for chunk in chunks), b"[DONE]"]
    body = b"".join(b"data: %s\n\n" % item for item in data)
    return Response(200, {"content-type": "text/event-stream; charset=utf-8"}, body)


def json_response(body: object) -> Response:
    return Response(200, _JSON, msgspec.json.encode(body))


def error_response(status: int, code: str, message: str) -> Response:
    """Clients that heed `retry-after-ms` retry at once, which keeps faults quick."""
    error = {"message": message, "type": code, "param": None, "code": code}
    return Response(status, _JSON | {"retry-after-ms": "1"}, msgspec.json.encode({"error": error}))


def _message(reply: Reply) -> Message:
    message: Message = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.refusal:
        message["refusal"] = reply.refusal
    if reply.tool_calls:
        message["content"] = reply.text or None
        # Some endpoints sign their tool calls, and want the signature back.
        signed = {call.get("id"): call for call in reply.echo.get("tool_calls") or []}
        message["tool_calls"] = [
            signed.get(call.id, {})
            | {
                "id": call.id or f"call_{number}",
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for number, call in enumerate(reply.tool_calls)
        ]
    return message


def _deltas(message: Message) -> Iterator[Message]:
    yield {"role": "assistant", "content": ""}
    for key in ("reasoning_content", "refusal", "content"):
        yield from ({key: piece} for piece in _pieces(message.get(key) or ""))
    for index, call in enumerate(message.get("tool_calls", [])):
        opening = {"index": index, "function": call["function"] | {"arguments": ""}}
        yield {"tool_calls": [call | opening]}
        for piece in _pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text: str) -> list[str]:
    return [text[at : at + _CHUNK_CHARACTERS] for at in range(0, len(text), _CHUNK_CHARACTERS)]


def _usage(usage: Usage | None) -> dict[str, Any]:
    if usage is None:
        return {}
    return {
        "usage": {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }
    }
