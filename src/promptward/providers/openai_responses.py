# mypy: disable-error-code="typeddict-item,typeddict-unknown-key,misc,arg-type,list-item"
# mypy: disable-error-code="literal-required,var-annotated,operator,unused-ignore"
"""The OpenAI Responses format."""

from typing import Any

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
from promptward.providers.hosted import CUT_STREAM, Hosted, chunks, is_whole, reported
from promptward.transport.http import Response

Item = dict[str, Any]

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(Hosted):
    unsupported = ("seed", "stop", "presence_penalty", "frequency_penalty")

    def path(self, ask: Ask) -> str:
        return "/responses"

    def body(self, ask: Ask) -> dict[str, Any]:
        items = [item for message in ask.request.messages for item in _items(message)]
        # Unless told not to, OpenAI keeps every test conversation for 30 days or more.
        body: dict[str, Any] = {"model": ask.model.name, "input": items, "store": False}
        if ask.request.tools:
            # Unlike in the chat format, a tool here is strict unless it says otherwise.
            body["tools"] = [
                {"type": "function", "strict": False, "parameters": {}, **tool["function"]}
                for tool in ask.request.tools
            ]
            body["include"] = ["reasoning.encrypted_content"]
        if ask.model.stream:
            body["stream"] = True
        return body | _parameters(dict(ask.request.parameters))

    def reply(self, response: Response) -> Reply:
        data = msgspec.json.decode(response.body) if is_whole(response) else _ending(response)
        if data.get("error") or data.get("status") not in (None, "completed", "incomplete"):
            raise reported(response, data.get("error") or {"message": data["status"]})
        items = data["output"]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        text, thought = split_thinking(text_of(parts))
        thoughts = [
            text_of(item.get("content") or item.get("summary"))
            for item in items
            if item["type"] == "reasoning"
        ]
        calls = [
            tool_call(item.get("call_id"), item["name"], item.get("arguments"))
            for item in items
            if item["type"] == "function_call"
        ]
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
            echo=calling_message(text, calls, responses_output=items),
        )


def _items(message: Message) -> list[Item]:
    if "responses_output" in message:  # reasoning must go back with the calls that it led to
        return list(message["responses_output"])
    content = message.get("content")
    if message["role"] == "tool":
        result = {"call_id": message.get("tool_call_id"), "output": text_of(content)}
        return [{"type": "function_call_output", **result}]
    calls = [
        {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in calls_in(message)
    ]
    if isinstance(content, list) and any(part.get("type") != "text" for part in content):
        raise SampleError("request", "the openai-responses provider sends text only")
    said = {"type": "message", "role": message["role"], "content": text_of(content)}
    return [said, *calls] if content or not calls else calls


def _parameters(given: dict[str, Any]) -> dict[str, Any]:
    if limit := take_output_limit(given):
        given["max_output_tokens"] = limit
    if effort := given.pop("reasoning_effort", None):
        given["reasoning"] = (given.get("reasoning") or {}) | {"effort": effort}
    if shape := given.pop("response_format", None):
        flat = {"type": shape.get("type"), **shape.get("json_schema", {})}
        given["text"] = (given.get("text") or {}) | {"format": flat}
    match given.get("tool_choice"):
        case {"function": {"name": name}}:
            given["tool_choice"] = {"type": "function", "name": name}
    return given


def _usage(usage: dict[str, Any]) -> Usage | None:
    if usage.get("output_tokens") is None:
        return None
    counts = (
        usage.get("input_tokens"),
        usage["output_tokens"],
        (usage.get("input_tokens_details") or {}).get("cached_tokens"),
        (usage.get("output_tokens_details") or {}).get("reasoning_tokens"),
    )
    return Usage(*(int(count or 0) for count in counts))


def _ending(response: Response) -> Any:
    """A stream's last event carries the whole reply."""
    for event in chunks(response):
        if event.get("type") in _ENDINGS:
            return event["response"]
    raise SampleError("network", CUT_STREAM)
