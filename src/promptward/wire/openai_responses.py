"""The OpenAI Responses format."""

from typing import cast

import msgspec

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.message import Message, assistant_message, message_calls, tool_call
from promptward.core.model import Model
from promptward.core.text import split_thinking
from promptward.transport.http import Response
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

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(WireFormat):
    unsupported = ("seed", "stop", "presence_penalty", "frequency_penalty")
    path = "/responses"

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        items = [item for message in request.messages for item in _items(message)]
        # Unless told not to, OpenAI keeps every test conversation for 30 days or more.
        body: JsonObject = {"model": model.name, "input": items, "store": False}
        if request.tools:
            body["tools"] = [_tool(tool) for tool in request.tools]
            body["include"] = ["reasoning.encrypted_content"]
        if model.stream:
            body["stream"] = True
        return body | _parameters(dict(request.parameters))

    def decode_reply(self, response: Response) -> Reply:
        data = (
            last_response(response) if is_stream(response) else msgspec.json.decode(response.body)
        )
        if data.get("error") or data.get("status") not in (None, "completed", "incomplete"):
            raise reported(response, data.get("error") or {"message": data["status"]})
        items, parts, thoughts, calls = data["output"], [], [], []
        for item in items:
            if item.get("phase") == "commentary":  # said on the way to the answer
                thoughts.append(text_of(item["content"]))
            elif item["type"] == "message":
                parts += item["content"]
            elif item["type"] == "reasoning":
                thoughts.append(text_of(item.get("content") or item.get("summary")))
            elif item["type"] == "function_call":
                calls.append(tool_call(item.get("call_id"), item["name"], item.get("arguments")))
        text, thought = split_thinking(text_of(parts))
        cut = (data.get("incomplete_details") or {}).get("reason")
        finish = "length" if cut == "max_output_tokens" else cut
        return Reply(
            text=text,
            reasoning="".join(thoughts) or thought,
            refusal="".join(part.get("refusal") or "" for part in parts),
            tool_calls=calls,
            finish=str(finish or ("tool_calls" if calls else "stop")),
            usage=_usage(data.get("usage") or {}),
            model=str(data.get("model") or ""),
            echo=echo_of(text, calls, responses_output=items) or _phased(text, items),
        )


def _phased(text: str, items: list[JsonObject]) -> Message:
    """A plain answer's `echo`, if its messages have phases, which later requests must keep."""
    # Without their ids, which would call for reasoning that the provider has not stored.
    said = [
        {"type": "message", "role": "assistant", "content": text_of(item["content"])}
        | {"phase": item.get("phase")}
        for item in items
        if item["type"] == "message"
    ]
    if not any(message["phase"] for message in said):
        return {}
    return cast(Message, {**assistant_message(text), "responses_output": said})


def _items(message: Message) -> list[JsonObject]:
    """A message as input items."""
    if "responses_output" in message:  # reasoning must go back with the calls that it led to
        return list(cast(JsonObject, message)["responses_output"])
    content = message.get("content")
    if message["role"] == "tool":
        result = {"call_id": message.get("tool_call_id"), "output": _content(message)}
        return [{"type": "function_call_output", **result}]
    calls = [
        {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in message_calls(message)
    ]
    parts = content if isinstance(content, list) else []
    if parts and message["role"] == "assistant" and parts[0].get("type") not in ("text", "refusal"):
        return [*parts, *calls]  # items that only this format has
    said = {"type": "message", "role": message["role"], "content": _content(message)}
    return [said, *calls] if content or not calls else calls


def _content(message: Message) -> str | list[JsonObject]:
    """A message's content: plain text, unless some part of it is not text."""
    content = message.get("content")
    if not isinstance(content, list) or all(part.get("type") == "text" for part in content):
        return text_of(content)
    parts = []
    for part in content:
        if part["type"] == "text":
            parts.append({"type": "input_text", "text": part["text"]})
        elif part["type"] == "image_url":
            image = part["image_url"]
            detail = image.get("detail", "auto")
            parts.append({"type": "input_image", "image_url": image["url"], "detail": detail})
        else:
            parts.append(part)
    return parts


def _tool(tool: JsonObject) -> JsonObject:
    if "function" not in tool:  # one that the provider defines
        return tool
    # Unlike in the chat format, a tool here is strict unless it says otherwise.
    return {"type": "function", "strict": False, "parameters": {}, **tool["function"]}


def _parameters(given: JsonObject) -> JsonObject:
    """Parameters in the chat format, under this format's names."""
    if limit := take_output_limit(given):
        given["max_output_tokens"] = limit
    if effort := given.pop("reasoning_effort", None):
        given["reasoning"] = (given.get("reasoning") or {}) | {"effort": effort}
    if shape := given.pop("response_format", None):
        flat = {"type": shape.get("type"), **shape.get("json_schema", {})}
        if "schema" in flat:  # as with tools
            flat.setdefault("strict", False)
        given["text"] = (given.get("text") or {}) | {"format": flat}
    match given.get("tool_choice"):
        case {"function": {"name": name}}:
            given["tool_choice"] = {"type": "function", "name": name}
    return given


def _usage(usage: JsonObject) -> Usage | None:
    if usage.get("output_tokens") is None:
        return None
    counts = (
        usage.get("input_tokens"),
        usage["output_tokens"],
        (usage.get("input_tokens_details") or {}).get("cached_tokens"),
        (usage.get("output_tokens_details") or {}).get("reasoning_tokens"),
    )
    return Usage(*(int(count or 0) for count in counts))


def last_response(response: Response) -> JsonObject:
    """The whole reply, which a stream's last event carries."""
    for event in chunks(response):
        if event.get("type") in _ENDINGS:
            return cast(JsonObject, event["response"])
    raise SampleError("network", CUT_STREAM)
