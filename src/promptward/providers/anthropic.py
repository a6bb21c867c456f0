# mypy: disable-error-code="typeddict-item,typeddict-unknown-key,misc,arg-type,list-item"
# mypy: disable-error-code="literal-required,var-annotated,operator,unused-ignore"
"""The Anthropic Messages format."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec

from promptward.core.call import Ask, Message, Reply, Usage
from promptward.core.errors import SampleError
from promptward.core.text import split_thinking
from promptward.providers.chat_format import (
    calling_message,
    calls_in,
    take_output_limit,
    text_of,
    tool_call,
)
from promptward.providers.hosted import CUT_STREAM, Hosted, chunks, is_whole
from promptward.transport.failures import failure
from promptward.transport.http import Response

Block = dict[str, Any]

# Later versions refuse `temperature` and `top_p` for every model.
_VERSION = "2023-06-01"
_REQUIRED_LIMIT = 4096
_SYSTEM_ROLES = ("system", "developer")
_FINISHES = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_CHOICES = {"auto": "auto", "none": "none", "required": "any"}


class Anthropic(Hosted):
    unsupported = ("seed", "presence_penalty", "frequency_penalty")

    def path(self, ask: Ask) -> str:
        versioned = urlsplit(ask.model.base_url or "").path.endswith("/v1")
        return "/messages" if versioned else "/v1/messages"

    def headers(self, ask: Ask, key: str) -> dict[str, str]:
        return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})

    def body(self, ask: Ask) -> dict[str, Any]:
        messages = ask.request.messages
        body: dict[str, Any] = {"model": ask.model.name, "messages": _turns(messages)}
        if system := [text_of(m.get("content")) for m in messages if m["role"] in _SYSTEM_ROLES]:
            body["system"] = "\n\n".join(system)
        if ask.request.tools:
            body["tools"] = [_tool(tool) for tool in ask.request.tools]
        if ask.model.stream:
            body["stream"] = True
        return body | _parameters(dict(ask.request.parameters))

    def reply(self, response: Response) -> Reply:
        data = msgspec.json.decode(response.body) if is_whole(response) else _assemble(response)
        if data.get("error"):
            raise failure(response)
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
            echo=calling_message(text, calls, anthropic_content=blocks),
        )


def _parameters(given: dict[str, Any]) -> dict[str, Any]:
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
        raise SampleError("request", "Anthropic needs a schema in order to promise JSON")
    match given.get("tool_choice"):
        case str(choice):
            given["tool_choice"] = {"type": _CHOICES.get(choice, choice)}
        case {"function": {"name": name}}:
            given["tool_choice"] = {"type": "tool", "name": name}
    return given | ({"output_config": output} if output else {})


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    function = dict(tool["function"])
    schema = function.pop("parameters", None) or {"type": "object", "properties": {}}
    return function | {"input_schema": schema}


def _turns(messages: list[Message]) -> list[Message]:
    """Neighbours of one role are joined: all results of one turn's calls must share a message."""
    turns: list[Message] = []
    for message in messages:
        if message["role"] in _SYSTEM_ROLES or not (blocks := _blocks(message)):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    return turns


def _blocks(message: Message) -> list[Block]:
    if "anthropic_content" in message:  # thinking is signed, and must go back unchanged
        return list(message["anthropic_content"])
    content = message.get("content")
    if message["role"] == "tool":
        result = {"tool_use_id": message.get("tool_call_id"), "content": text_of(content)}
        return [{"type": "tool_result", **result}]
    said = [{"type": "text", "text": content}] if isinstance(content, str) else content
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": _input(call.arguments)}
        for call in calls_in(message)
    ]
    return [*(said if content else []), *uses]  # type: ignore[misc]


def _input(arguments: str) -> Any:
    """Arguments as an object; as the text itself where a limit cut them short."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(arguments or "{}")
    return arguments


def _usage(usage: dict[str, Any]) -> Usage | None:
    if usage.get("output_tokens") is None:
        return None
    fresh, written, cached = (
        int(usage.get(f"{kind}input_tokens") or 0)
        for kind in ("", "cache_creation_", "cache_read_")
    )
    thinking = (usage.get("output_tokens_details") or {}).get("thinking_tokens")
    return Usage(fresh + written + cached, int(usage["output_tokens"]), cached, int(thinking or 0))


def _assemble(response: Response) -> dict[str, Any]:
    """A stream's events as the body that the endpoint would have sent whole."""
    whole: dict[str, Any] = {}
    blocks: dict[int, Block] = {}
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
            case "message_delta":
                counts = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
                whole |= event["delta"] | {"usage": (whole.get("usage") or {}) | counts}
            case "message_stop":
                break
    else:
        raise SampleError("network", CUT_STREAM)
    for (index, field), parts in pieces.items():
        if field == "partial_json":
            blocks[index]["input"] = _input("".join(parts))
        else:
            blocks[index][field] = (blocks[index].get(field) or "") + "".join(parts)
    return whole | {"content": list(blocks.values())}
