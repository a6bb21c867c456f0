"""The OpenAI Chat Completions format, which most endpoints speak."""

from collections.abc import Iterator
from sys import intern
from typing import Any, cast

import msgspec
from msgspec import Struct, structs

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.finish import is_filtered
from promptward.core.message import Message, message_calls, written_call
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.core.text import split_thinking
from promptward.transport.failures import failure
from promptward.transport.http import Response
from promptward.wire.base import (
    JsonObject,
    Received,
    is_stream,
    json_response,
    reported,
    text_of,
)
from promptward.wire.chat_stream import STREAMED_TEXTS, assemble_completion
from promptward.wire.conversation import ConversationFormat, pieces

# These do not decide a reply, and would make every request look new.
INCIDENTAL = ("user", "metadata", "store", "safety_identifier", "prompt_cache_key")
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_FAILED_FINISHES = ("insufficient_system_resource", "abort", "aborted", "error", "network_error")


class _NamedFunction(Struct):
    name: str


class _ChatCall(Struct):
    function: _NamedFunction | None = None


class _ChatMessage(Struct):
    """As much of a message as the product reads."""

    role: str = ""
    content: str | list[JsonObject] | None = None
    tool_calls: list[_ChatCall] | None = None


class _ChatMessages(Struct):
    messages: list[_ChatMessage]


class _ChatHead(Struct):
    messages: list[Message]
    model: str | None = None
    tools: list[JsonObject] | None = None
    stream: bool | None = None
    stream_options: JsonObject | None = None


class OpenAIChat(ConversationFormat):
    path = "/chat/completions"

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        streamed = {"stream": True, "stream_options": {"include_usage": True}}
        return (streamed if model.stream else {}) | chat_body(model, request)

    def decode_reply(self, response: Response) -> Reply:
        data = (
            assemble_completion(response)
            if is_stream(response)
            else msgspec.json.decode(response.body)
        )
        if data.get("error"):
            raise reported(response, data)
        if not data.get("choices"):
            raise failure(response)
        return chat_reply(data)

    def decode_request(self, body: bytes) -> Received:
        try:
            fields = msgspec.json.decode(body, type=JsonObject)
            head = msgspec.convert(fields, _ChatHead)
            msgspec.convert(fields, _ChatMessages)
        except UNREADABLE as error:
            raise SampleError(
                "request", sentence("this is no chat request in UTF-8: {error}", error=error)
            ) from None
        if not head.messages or not all("role" in message for message in head.messages):
            problem = sentence('"messages" needs at least one message, each with a "role"')
            raise SampleError("request", problem)
        if fields.get("n") not in (None, 1):
            raise SampleError(
                "request", sentence('the sandbox gives one choice a call, so "n" must be 1')
            )
        left_out = (*_ChatHead.__struct_fields__, *INCIDENTAL)
        parameters = {k: v for k, v in fields.items() if k not in left_out and v is not None}
        return Received(
            head.model or "",
            Request(head.messages, head.tools or [], parameters),
            bool(head.stream),
            bool((head.stream_options or {}).get("include_usage")),
        )

    def assemble(self, response: Response) -> JsonObject:
        return assemble_completion(response) | {"object": "chat.completion"}

    def write_reply(self, received: Received, reply: Reply) -> JsonObject:
        choice = {"index": 0, "message": _written_message(reply), "finish_reason": reply.finish}
        return {
            "id": f"chatcmpl-{received.reply_id}",
            "object": "chat.completion",
            "created": 0,
            "model": reply.model or received.model,
            "choices": [choice],
            **_written_usage(reply.usage),
        }

    def stream(self, received: Received, body: JsonObject) -> Iterator[bytes]:
        head = {"created": 0} | body | {"object": "chat.completion.chunk"}
        usage, choice = head.pop("usage", None), dict(body["choices"][0])
        parts = [delta_chunk(delta) for delta in _deltas(choice.pop("message", None) or {})]
        ending: JsonObject = {
            "index": 0,
            "delta": {},
            "finish_reason": choice.get("finish_reason") or "stop",
        }
        parts.append({"choices": [choice | ending]})
        if received.stream_usage and usage:
            parts.append({"choices": [], "usage": usage})
        for part in parts:
            yield chat_event(head | part)
        yield b"data: [DONE]\n\n"

    def encode_error(self, status: int, code: str, message: str) -> Response:
        return openai_error(status, code, message)


def chat_body(model: Model, request: Request) -> JsonObject:
    """A request's body, without the fields that ask for a stream."""
    body: JsonObject = {"model": model.name, "messages": request.messages}
    if request.tools:
        body["tools"] = request.tools
    return body | request.parameters


def chat_reply(data: JsonObject) -> Reply:
    """The reply in a chat completion's first choice."""
    choice = data["choices"][0]
    finish = str(choice.get("finish_reason") or "stop")
    if finish.startswith("content_filter:"):  # Gemini adds the cause
        finish = "content_filter"
    if finish in _FAILED_FINISHES:
        problem = sentence("the endpoint gave up on the reply: {finish}", finish=f'"{finish}"')
        raise SampleError("server", problem)
    filtered = is_filtered(Reply(finish=finish))
    message: Any = (choice.get("message") or {}) if filtered else choice["message"]
    text, thought = split_thinking(text_of(message.get("content")))
    calls = message_calls(message)
    return Reply(
        text=text,
        reasoning=text_of(message.get("reasoning_content") or message.get("reasoning")) or thought,
        refusal=text_of(message.get("refusal")),
        tool_calls=calls,
        finish=intern(finish),
        usage=_usage(data.get("usage") or {}),
        model=intern(str(data.get("model") or "")),
        fingerprint=str(data.get("system_fingerprint") or ""),
        echo=cast(Message, {"role": "assistant"} | message if calls else {}),
    )


def _usage(usage: JsonObject) -> Usage | None:
    if usage.get("completion_tokens") is None:
        return None
    cached = (
        (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        or usage.get("cached_tokens")
        or usage.get("prompt_cache_hit_tokens")
    )
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    counts = (usage.get("prompt_tokens"), usage["completion_tokens"], usage.get("total_tokens"))
    sent, output, total = (int(count or 0) for count in counts)
    # Some endpoints count thinking in the total alone, and charge for it as output.
    hidden = max(0, total - sent - output) if sent else 0
    return Usage(sent, output + hidden, int(cached or 0), int(reasoning or hidden))


def openai_error(status: int, code: str, message: str) -> Response:
    """An error in the shape that all of OpenAI's protocols share."""
    error = {"message": message, "type": code, "param": None, "code": code}
    return json_response({"error": error}, status)


def _written_message(reply: Reply) -> JsonObject:
    """A reply as the message of a chat completion."""
    message: JsonObject = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.refusal:
        message["refusal"] = reply.refusal
    if reply.tool_calls:
        message["content"] = reply.text or None
        # Some endpoints sign their tool calls, and want the signature back.
        signed = {call.get("id"): call for call in reply.echo.get("tool_calls") or []}
        message["tool_calls"] = []
        for number, call in enumerate(reply.tool_calls):
            written = written_call(structs.replace(call, id=call.id or f"call_{number}"))
            message["tool_calls"].append({**signed.get(call.id, {}), **written})
    return message


def chat_event(chunk: JsonObject) -> bytes:
    return b"data: %s\n\n" % msgspec.json.encode(chunk)


def delta_chunk(delta: JsonObject) -> JsonObject:
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}


def _deltas(message: JsonObject) -> Iterator[JsonObject]:
    """A message in the small pieces in which it is streamed. What is not text comes first."""
    texts = {key: message[key] for key in STREAMED_TEXTS if isinstance(message.get(key), str)}
    rest = {k: v for k, v in message.items() if v and k not in (*texts, "tool_calls")}
    yield {"role": "assistant", "content": ""} | rest
    for key, text in texts.items():
        yield from ({key: piece} for piece in pieces(text))
    calls = zip(message.get("tool_calls") or [], message_calls(cast(Message, message)), strict=True)
    for index, (written, call) in enumerate(calls):
        opening = {"index": index, "function": written["function"] | {"arguments": ""}}
        yield {"tool_calls": [written | opening]}
        for piece in pieces(call.arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _written_usage(usage: Usage | None) -> JsonObject:
    if usage is None:
        return {}
    counts = {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }
    return {"usage": counts}
