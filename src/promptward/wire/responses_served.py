"""The server's side of the OpenAI Responses format."""

from collections.abc import Iterator
from typing import Any, cast

import msgspec
from msgspec import structs

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.message import Message, Part, is_instruction, tool_call, written_call
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.transport.http import Response
from promptward.wire.base import MISSHAPEN, JsonObject, Received, text_of
from promptward.wire.conversation import (
    ConversationFormat,
    content_of,
    named_events,
    pieces,
    text_part,
    unreadable,
)
from promptward.wire.openai_chat import INCIDENTAL, openai_error
from promptward.wire.openai_responses import OpenAIResponses, last_response

_NOT_PARAMETERS = ("model", "input", "instructions", "tools", "stream", "stream_options")
# What these refer to is kept by the provider, where no recording can see it.
_KEPT_ELSEWHERE = ("previous_response_id", "conversation", "background", "prompt")
_CUT_SHORT = {"length": "max_output_tokens", "content_filter": "content_filter"}


class _ResponsesHead(msgspec.Struct):
    input: str | list[JsonObject]
    model: str = ""
    instructions: str | None = None
    tools: list[JsonObject] | None = None
    stream: bool | None = None


class ServedResponses(OpenAIResponses, ConversationFormat):
    own_parameters = ("include", "reasoning", "text", "truncation", "max_tool_calls")

    def decode_request(self, body: bytes) -> Received:
        try:
            fields = msgspec.json.decode(body, type=JsonObject)
            _refuse_unseen_state(fields)
            head = msgspec.convert(fields, _ResponsesHead)
            items = input_items(head.input)
            if head.instructions:
                items.insert(0, {"role": "system", "content": head.instructions})
            if not (messages := _messages(items)):
                raise ValueError('"input" is empty')
            request = Request(messages, list(map(_tool, head.tools or [])), _parameters(fields))
        except MISSHAPEN as error:
            raise unreadable(self.path, error) from None
        return Received(head.model, request, bool(head.stream))

    def fields_of(self, model: Model, request: Request, written: JsonObject) -> JsonObject:
        first, *rest = request.messages
        if not (written.get("instructions") and is_instruction(first)):
            return self.encode_request(model, request)
        fields = self.encode_request(model, structs.replace(request, messages=rest))
        return fields | {"instructions": text_of(first.get("content"))}

    def assemble(self, response: Response) -> JsonObject:
        return last_response(response)

    def write_reply(self, received: Received, reply: Reply) -> JsonObject:
        cut, usage = _CUT_SHORT.get(reply.finish), reply.usage or Usage()
        return {
            "id": f"resp_{received.reply_id}",
            "object": "response",
            "created_at": 0,
            "model": reply.model or received.model,
            "status": "incomplete" if cut else "completed",
            "incomplete_details": {"reason": cut} if cut else None,
            "error": None,
            "output": _output(reply, received.reply_id),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": {"cached_tokens": usage.cached},
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": usage.reasoning},
                "total_tokens": usage.input + usage.output,
            },
        }

    def stream(self, received: Received, body: JsonObject) -> Iterator[bytes]:
        return named_events(
            {"type": f"response.{name}", "sequence_number": number, **fields}
            for number, (name, fields) in enumerate(_events(body))
        )

    def encode_error(self, status: int, code: str, message: str) -> Response:
        return openai_error(status, code, message)


def input_items(given: Any) -> list[JsonObject]:
    """A request's `input`, which may be plain text, as items."""
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given or [])


def _refuse_unseen_state(fields: JsonObject) -> None:
    used = [name for name in _KEPT_ELSEWHERE if fields.get(name)]
    if any(item.get("type") == "item_reference" for item in input_items(fields.get("input"))):
        used.append("item_reference")
    if used:
        problem = sentence(
            '"{field}" refers to something that the sandbox has not seen. Send it in "input"',
            field=used[0],
        )
        raise SampleError("request", problem)


def _messages(items: list[JsonObject]) -> list[Message]:
    """Items as messages. A function call joins the assistant's message before it."""
    messages: list[JsonObject] = []
    thought = ""
    for item in items:
        kind = item.get("type") or "message"
        if kind == "reasoning":
            thought += text_of(item.get("content") or item.get("summary"))
            continue
        if kind == "message":
            role = "system" if item["role"] == "developer" else msgspec.convert(item["role"], str)
            messages.append({"role": role, "content": _content(item["content"])})
        elif kind == "function_call":
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            call = tool_call(item["call_id"], item["name"], item.get("arguments"))
            messages[-1].setdefault("tool_calls", []).append(written_call(call))
        elif kind == "function_call_output":
            result = {"tool_call_id": item["call_id"], "content": _content(item["output"])}
            messages.append({"role": "tool", **result})
        else:  # such as a hosted tool's call, which the chat format lacks
            messages.append({"role": "assistant", "content": [item]})
        if thought and messages[-1]["role"] == "assistant":
            messages[-1]["reasoning_content"], thought = thought, ""
    return cast(list[Message], messages)


def _content(given: Any) -> str | list[Part]:
    return given if isinstance(given, str) else content_of([_part(part) for part in given])


def _part(part: JsonObject) -> Part:
    if part["type"] in ("input_text", "output_text", "text"):
        return text_part(part["text"])
    if part["type"] == "input_image" and part.get("image_url"):
        detail = {} if part.get("detail") in (None, "auto") else {"detail": part["detail"]}
        return {"type": "image_url", "image_url": {"url": part["image_url"], **detail}}
    return part


def _tool(tool: JsonObject) -> JsonObject:
    """A tool in the chat format, unless it is one that the provider defines."""
    if tool["type"] != "function":
        return tool
    function = {k: v for k, v in tool.items() if k != "type" and v is not None}
    return {"type": "function", "function": function}


def _parameters(fields: JsonObject) -> JsonObject:
    """A request's parameters, under the chat format's names where it has them."""
    left_out = (*_NOT_PARAMETERS, *_KEPT_ELSEWHERE, *INCIDENTAL)
    given = {k: v for k, v in fields.items() if k not in left_out and v not in (None, [])}
    if limit := given.pop("max_output_tokens", None):
        given["max_tokens"] = limit
    reasoning, text = dict(given.pop("reasoning", {})), dict(given.pop("text", {}))
    if effort := reasoning.pop("effort", None):
        given["reasoning_effort"] = effort
    shape = dict(text.pop("format", None) or {"type": "text"})
    if (kind := shape.pop("type")) != "text":
        given["response_format"] = {"type": kind} | ({"json_schema": shape} if shape else {})
    match given.get("tool_choice"):
        case {"type": "function", "name": name}:
            given["tool_choice"] = {"type": "function", "function": {"name": name}}
    return given | {k: v for k, v in (("reasoning", reasoning), ("text", text)) if v}


def _output(reply: Reply, reply_id: str) -> list[JsonObject]:
    """A reply as output items."""
    items: list[JsonObject] = []
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        items.append({"type": "reasoning", "id": f"rs_{reply_id}", "summary": summary})
    if reply.text or not reply.tool_calls:
        part: JsonObject = {"type": "output_text", "text": reply.text, "annotations": []}
        if reply.refusal:
            part = {"type": "refusal", "refusal": reply.refusal}
        said = {"role": "assistant", "status": "completed", "content": [part]}
        items.append({"type": "message", "id": f"msg_{reply_id}", **said})
    for number, call in enumerate(reply.tool_calls):
        ids = {"id": f"fc_{reply_id}{number}", "call_id": call.id or f"call_{reply_id}{number}"}
        made = {"name": call.name, "arguments": call.arguments, "status": "completed"}
        items.append({"type": "function_call", **ids, **made})
    return items


def _events(body: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    """Each event's name, less "response.", and its fields."""
    opening: JsonObject = body | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": opening}
    yield "in_progress", {"response": opening}
    for index, item in enumerate(body["output"]):
        empty, filling = _item_events(item)
        yield "output_item.added", {"output_index": index, "item": item | empty}
        for name, fields in filling:
            yield name, {"output_index": index, "item_id": item.get("id"), **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "incomplete" if body.get("status") == "incomplete" else "completed", {"response": body}


def _item_events(item: JsonObject) -> tuple[JsonObject, list[tuple[str, JsonObject]]]:
    """The fields of an item that start empty, and the events that fill them."""
    if item["type"] == "message":
        return {"content": []}, list(_part_events(item["content"], "content"))
    if item["type"] == "reasoning":
        return {"summary": []}, list(_part_events(item.get("summary") or [], "summary"))
    if item["type"] == "function_call":
        name, arguments = "function_call_arguments", item["arguments"]
        events = [(f"{name}.delta", {"delta": piece}) for piece in pieces(arguments)]
        events.append((f"{name}.done", {"name": item["name"], "arguments": arguments}))
        return {"arguments": ""}, events
    return {}, []


def _part_events(parts: list[JsonObject], holder: str) -> Iterator[tuple[str, JsonObject]]:
    """The events for a message's "content" or for reasoning's "summary"."""
    for index, part in enumerate(parts):
        frame, name = "content_part", part["type"]
        if holder == "summary":
            frame, name = "reasoning_summary_part", "reasoning_summary_text"
        field, place = "refusal" if name == "refusal" else "text", {f"{holder}_index": index}
        yield f"{frame}.added", place | {"part": part | {field: ""}}
        for piece in pieces(part[field]):
            yield f"{name}.delta", place | {"delta": piece, "logprobs": []}
        yield f"{name}.done", place | {field: part[field], "logprobs": []}
        yield f"{frame}.done", place | {"part": part}
