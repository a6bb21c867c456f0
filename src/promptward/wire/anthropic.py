"""The Anthropic Messages format."""

from contextlib import suppress
from typing import Any, ClassVar, cast

import msgspec
from msgspec import structs

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.message import Message, is_instruction, message_calls, tool_call
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.core.text import split_thinking
from promptward.transport.http import Response
from promptward.wire.anthropic_schema import accepted_schema
from promptward.wire.base import (
    CUT_STREAM,
    JsonObject,
    WireFormat,
    chunks,
    echo_of,
    is_stream,
    reported,
    take_output_limit,
    text_of,
)

FAILED_TOOL = "error"  # the name on a tool message whose result is marked as an error

_REQUIRED_LIMIT = 4096
_FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_CHOICES = {"auto": "auto", "none": "none", "required": "any"}


class Anthropic(WireFormat):
    unsupported = ("seed", "presence_penalty", "frequency_penalty")
    path = "/messages"
    # Later versions refuse `temperature` and `top_p` for every model.
    headers: ClassVar = {"anthropic-version": "2023-06-01"}

    def adapted(self, model: Model, request: Request) -> Request:
        match request.parameters.get("response_format"):
            case {"type": "json_schema", "json_schema": {"schema": schema}}:
                shape = {"type": "json_schema", "json_schema": {"schema": accepted_schema(schema)}}
                parameters = request.parameters | {"response_format": shape}
                return structs.replace(request, parameters=parameters)
        return request

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        messages = request.messages
        body: JsonObject = {"model": model.name, "messages": _turns(messages)}
        if system := [text_of(m.get("content")) for m in messages if is_instruction(m)]:
            body["system"] = "\n\n".join(system)
        if request.tools:
            body["tools"] = [_tool(tool) for tool in request.tools]
        if model.stream:
            body["stream"] = True
        return body | _parameters(dict(request.parameters))

    def decode_reply(self, response: Response) -> Reply:
        data = (
            assemble_message(response)
            if is_stream(response)
            else msgspec.json.decode(response.body)
        )
        if data.get("error"):
            raise reported(response, data)
        blocks = data["content"]
        text, thought = split_thinking(text_of(blocks))
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [tool_call(use.get("id"), use["name"], use.get("input")) for use in uses]
        finish = str(data.get("stop_reason") or "stop")
        return Reply(
            text=text,
            reasoning="".join(block.get("thinking") or "" for block in blocks) or thought,
            tool_calls=calls,
            finish=_FINISHES.get(finish, finish),
            usage=_usage(data.get("usage") or {}),
            model=str(data.get("model") or ""),
            echo=echo_of(text, calls, anthropic_content=blocks),
        )


def _parameters(given: JsonObject) -> JsonObject:
    """Parameters in the chat format, under this format's names."""
    given["max_tokens"] = take_output_limit(given) or _REQUIRED_LIMIT
    if stop := given.pop("stop", None):
        given["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    output = dict(given.get("output_config") or {})
    if effort := given.pop("reasoning_effort", None):
        output["effort"] = effort
    shape = given.pop("response_format", None) or {"type": "text"}
    if shape.get("type") == "json_schema":
        output["format"] = {"type": "json_schema", "schema": shape["json_schema"]["schema"]}
    elif shape.get("type") != "text":
        raise SampleError("request", sentence("Anthropic needs a schema in order to promise JSON"))
    match given.get("tool_choice"):
        case str(choice):
            given["tool_choice"] = {"type": _CHOICES.get(choice, choice)}
        case {"function": {"name": name}}:
            given["tool_choice"] = {"type": "tool", "name": name}
    if given.pop("parallel_tool_calls", None) is False:
        chosen = given.get("tool_choice") or {"type": "auto"}
        given["tool_choice"] = chosen | {"disable_parallel_tool_use": True}
    return given | ({"output_config": output} if output else {})


def _tool(tool: JsonObject) -> JsonObject:
    if "function" not in tool:  # one that Anthropic defines
        return tool
    function = dict(tool["function"])
    schema = function.pop("parameters", None) or {"type": "object", "properties": {}}
    return function | {"input_schema": schema}


def _turns(messages: list[Message]) -> list[JsonObject]:
    """Messages as turns. Neighbours of one role are joined, as a turn's tool results must be."""
    turns: list[JsonObject] = []
    for message in messages:
        if is_instruction(message) or not (blocks := _blocks(message)):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    return turns


def _blocks(message: Message) -> list[JsonObject]:
    """A message's content blocks."""
    if "anthropic_content" in message:  # thinking is signed, and must go back unchanged
        return list(cast(JsonObject, message)["anthropic_content"])
    content = message.get("content")
    if isinstance(content, list):
        content = [_block(part) for part in content]
    if message["role"] == "tool":
        result: JsonObject = {"tool_use_id": message.get("tool_call_id"), "content": content or ""}
        if message.get("name") == FAILED_TOOL:
            result["is_error"] = True
        return [{"type": "tool_result", **result}]
    said = [{"type": "text", "text": content}] if isinstance(content, str) else content
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": tool_input(call.arguments)}
        for call in message_calls(message)
    ]
    return [*said, *uses] if content and said else uses


def _block(part: JsonObject) -> JsonObject:
    """A part of a message as a content block. Only images are written differently."""
    if part.get("type") != "image_url":
        return part
    url = part["image_url"]["url"]
    source = {"type": "url", "url": url}
    if url.startswith("data:"):
        kind, _, data = url.removeprefix("data:").partition(";base64,")
        source = {"type": "base64", "media_type": kind, "data": data}
    return {"type": "image", "source": source}


def tool_input(arguments: str) -> Any:
    """Arguments as an object; as the text itself where a limit cut them short."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(arguments or "{}")
    return arguments


def _usage(usage: JsonObject) -> Usage | None:
    if usage.get("output_tokens") is None:
        return None
    fresh, written, cached = (
        int(usage.get(f"{kind}input_tokens") or 0)
        for kind in ("", "cache_creation_", "cache_read_")
    )
    thinking = (usage.get("output_tokens_details") or {}).get("thinking_tokens")
    return Usage(fresh + written + cached, int(usage["output_tokens"]), cached, int(thinking or 0))


def assemble_message(response: Response) -> JsonObject:
    """A stream's events as the body that the endpoint would have sent whole."""
    whole: JsonObject = {}
    blocks: dict[int, JsonObject] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in chunks(response):
        match event.get("type"):
            case "message_start":
                whole = event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                for field in ("text", "thinking", "signature", "partial_json"):
                    if piece := event["delta"].get(field):
                        pieces.setdefault((event["index"], field), []).append(piece)
                if citation := event["delta"].get("citation"):
                    block = blocks[event["index"]]
                    block["citations"] = [*(block.get("citations") or []), citation]
            case "message_delta":
                counts = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
                whole |= event["delta"] | {"usage": (whole.get("usage") or {}) | counts}
            case "message_stop":
                break
    else:
        raise SampleError("network", CUT_STREAM)
    for (index, field), parts in pieces.items():
        if field == "partial_json":
            blocks[index]["input"] = tool_input("".join(parts))
        else:
            blocks[index][field] = (blocks[index].get(field) or "") + "".join(parts)
    return whole | {"content": list(blocks.values())}
