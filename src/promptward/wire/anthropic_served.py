"""The server's side of the Anthropic Messages format."""

from collections.abc import Iterator
from typing import Any, cast

import msgspec

from promptward.core.call import Reply, Request, Usage
from promptward.core.message import Message, Part, tool_call, written_call
from promptward.transport.http import Response
from promptward.wire.anthropic import FAILED_TOOL, Anthropic, assemble_message, tool_input
from promptward.wire.base import MISSHAPEN, JsonObject, Received, json_response
from promptward.wire.conversation import (
    ConversationFormat,
    content_of,
    named_events,
    pieces,
    text_part,
    unreadable,
)

_NOT_PARAMETERS = ("model", "messages", "system", "tools", "stream", "metadata", "cache_control")
_STOP_REASONS = {"length": "max_tokens", "content_filter": "refusal"}
_ERROR_TYPES = {400: "invalid_request_error", 429: "rate_limit_error"}
_ENDING = ("stop_reason", "stop_sequence", "stop_details")


class _Turn(msgspec.Struct):
    role: str
    content: str | list[JsonObject]


class _MessagesHead(msgspec.Struct):
    messages: list[_Turn]
    model: str = ""
    system: str | list[JsonObject] | None = None
    tools: list[JsonObject] | None = None
    stream: bool | None = None


class ServedAnthropic(Anthropic, ConversationFormat):
    own_parameters = ("thinking", "top_k", "output_config", "context_management", "service_tier")

    def decode_request(self, body: bytes) -> Received:
        try:
            fields = msgspec.json.decode(body, type=JsonObject)
            head = msgspec.convert(fields, _MessagesHead)
            messages = _messages(_Turn("system", head.system)) if head.system else []
            for turn in head.messages:
                messages += _messages(turn)
            if not head.messages or not messages:
                raise ValueError('"messages" is empty')
            request = Request(messages, list(map(_tool, head.tools or [])), _parameters(fields))
        except MISSHAPEN as error:
            raise unreadable(self.path, error) from None
        return Received(head.model, request, bool(head.stream))

    def assemble(self, response: Response) -> JsonObject:
        return assemble_message(response)

    def write_reply(self, received: Received, reply: Reply) -> JsonObject:
        blocks: list[JsonObject] = []
        if reply.reasoning and "thinking" in received.request.parameters:
            blocks.append({"type": "thinking", "thinking": reply.reasoning, "signature": ""})
        if reply.text or not reply.tool_calls:
            blocks.append(text_part(reply.text or reply.refusal))
        for number, call in enumerate(reply.tool_calls):
            use = {"id": call.id or f"toolu_{received.reply_id}{number}", "name": call.name}
            blocks.append({"type": "tool_use", **use, "input": tool_input(call.arguments)})
        ordinary = "refusal" if reply.refusal else "tool_use" if reply.tool_calls else "end_turn"
        usage = reply.usage or Usage()
        return {
            "id": f"msg_{received.reply_id}",
            "type": "message",
            "role": "assistant",
            "model": reply.model or received.model,
            "content": blocks,
            "stop_reason": _STOP_REASONS.get(reply.finish, ordinary),
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.input - usage.cached,
                "cache_read_input_tokens": usage.cached,
                "output_tokens": usage.output,
            },
        }

    def stream(self, received: Received, body: JsonObject) -> Iterator[bytes]:
        return named_events(_events(body))

    def encode_error(self, status: int, code: str, message: str) -> Response:
        error = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
        return json_response({"type": "error", "error": error}, status)


def _blocks(content: Any) -> list[JsonObject]:
    return [text_part(content)] if isinstance(content, str) else list(content or [])


def _messages(turn: _Turn) -> list[Message]:
    """A turn as messages: one for each tool result, and one for all the rest."""
    messages: list[JsonObject] = []
    parts, calls, thought = [], [], ""
    for block in _blocks(turn.content):
        if block["type"] == "tool_result":
            content = content_of([_part(inner) for inner in _blocks(block.get("content"))])
            result = {"role": "tool", "tool_call_id": block["tool_use_id"], "content": content}
            messages.append(result | ({"name": FAILED_TOOL} if block.get("is_error") else {}))
        elif block["type"] == "tool_use":
            calls.append(written_call(tool_call(block["id"], block["name"], block.get("input"))))
        elif block["type"] in ("thinking", "redacted_thinking"):
            thought += block.get("thinking") or ""
        else:
            parts.append(_part(block))
    if parts or calls:
        message: JsonObject = {"role": turn.role, "content": content_of(parts) if parts else None}
        if calls:
            message["tool_calls"] = calls
        if thought:
            message["reasoning_content"] = thought
        messages.append(message)
    return cast(list[Message], messages)


def _part(block: JsonObject) -> Part:
    """A content block as a part of a message. One that the chat format lacks stays as it is."""
    match block:
        case {"type": "text"}:
            return text_part(block["text"])
        case {"type": "image", "source": {"type": "url", "url": url}}:
            return {"type": "image_url", "image_url": {"url": url}}
        case {"type": "image", "source": {"media_type": kind, "data": data}}:
            return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
    return block


def _tool(tool: JsonObject) -> JsonObject:
    """A tool in the chat format, unless it is one that Anthropic defines."""
    if "input_schema" not in tool:
        return tool
    function = {k: v for k, v in tool.items() if k not in ("type", "cache_control")}
    function["parameters"] = function.pop("input_schema")
    return {"type": "function", "function": function}


def _parameters(fields: JsonObject) -> JsonObject:
    """A request's parameters, under the chat format's names where it has them."""
    given = {k: v for k, v in fields.items() if k not in _NOT_PARAMETERS and v is not None}
    if stop := given.pop("stop_sequences", None):
        given["stop"] = stop
    output = dict(given.pop("output_config", {}))
    if effort := output.pop("effort", None):
        given["reasoning_effort"] = effort
    if shape := output.pop("format", None):
        named = {"name": "output", "schema": shape["schema"]}
        given["response_format"] = {"type": "json_schema", "json_schema": named}
    if choice := given.get("tool_choice"):
        if choice.get("disable_parallel_tool_use"):
            given["parallel_tool_calls"] = False
        if choice["type"] == "tool":
            given["tool_choice"] = {"type": "function", "function": {"name": choice["name"]}}
        else:
            given["tool_choice"] = "required" if choice["type"] == "any" else choice["type"]
    return given | ({"output_config": output} if output else {})


def _events(body: JsonObject) -> Iterator[JsonObject]:
    ending = {name: body[name] for name in _ENDING if name in body}
    usage = body.get("usage") or {"input_tokens": 0, "output_tokens": 0}
    opening: JsonObject = {"content": [], "usage": usage | {"output_tokens": 0}} | dict.fromkeys(
        ending
    )
    yield {"type": "message_start", "message": body | opening}
    for index, block in enumerate(body["content"]):
        empty, deltas = _block_deltas(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending |= {"container": body["container"]} if "container" in body else {}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _block_deltas(block: JsonObject) -> tuple[JsonObject, list[JsonObject]]:
    """The fields of a block that start empty, and the deltas that fill them."""
    if block["type"] == "text":
        cited = [{"type": "citations_delta", "citation": c} for c in block.get("citations") or []]
        said = [{"type": "text_delta", "text": p} for p in pieces(block["text"])]
        return {"text": ""} | ({"citations": []} if cited else {}), cited + said
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": p} for p in pieces(block["thinking"])]
        deltas.append({"type": "signature_delta", "signature": block.get("signature") or ""})
        return {"thinking": "", "signature": ""}, deltas
    if "input" in block:
        given = block["input"]
        text = given if isinstance(given, str) else msgspec.json.encode(given).decode()
        return {"input": {}}, [
            {"type": "input_json_delta", "partial_json": piece} for piece in pieces(text)
        ]
    return {}, []
