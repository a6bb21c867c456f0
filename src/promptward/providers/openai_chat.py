# mypy: disable-error-code="typeddict-item,typeddict-unknown-key,misc,arg-type,list-item"
# mypy: disable-error-code="literal-required,var-annotated,operator,unused-ignore"
"""The OpenAI Chat Completions format, which most endpoints speak."""

from typing import Any

import msgspec

from promptward.core.call import Ask, Message, Reply, Usage
from promptward.core.errors import SampleError
from promptward.core.text import split_thinking
from promptward.providers.chat_format import calls_in, take_output_limit, text_of
from promptward.providers.hosted import CUT_STREAM, Hosted, chunks, is_whole
from promptward.transport.failures import failure
from promptward.transport.http import Response

_FAILED_FINISHES = ("insufficient_system_resource", "aborted", "error")
_STREAMED_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


class OpenAIChat(Hosted):
    def path(self, ask: Ask) -> str:
        return "/chat/completions"

    def body(self, ask: Ask) -> dict[str, Any]:
        streamed = {"stream": True, "stream_options": {"include_usage": True}}
        return (streamed if ask.model.stream else {}) | chat_body(ask)

    def reply(self, response: Response) -> Reply:
        data = msgspec.json.decode(response.body) if is_whole(response) else _assemble(response)
        if data.get("error") or not data.get("choices"):
            raise failure(response)
        return chat_reply(data)


class OlderChat(OpenAIChat):
    """For endpoints that know the output limit only as `max_tokens`, and ignore its newer name."""

    def body(self, ask: Ask) -> dict[str, Any]:
        body = super().body(ask)
        if limit := take_output_limit(body):
            body["max_tokens"] = limit
        return body


def chat_body(ask: Ask) -> dict[str, Any]:
    body: dict[str, Any] = {"model": ask.model.name, "messages": ask.request.messages}
    if ask.request.tools:
        body["tools"] = ask.request.tools
    return body | ask.request.parameters


def chat_reply(data: dict[str, Any]) -> Reply:
    choice = data["choices"][0]
    message, finish = choice["message"], str(choice.get("finish_reason") or "stop")
    if finish in _FAILED_FINISHES:
        raise SampleError("server", f'the endpoint gave up on the reply: "{finish}"')
    text, thought = split_thinking(text_of(message.get("content")))
    calls = calls_in(message)
    return Reply(
        text=text,
        reasoning=text_of(message.get("reasoning_content") or message.get("reasoning")) or thought,
        refusal=text_of(message.get("refusal")),
        tool_calls=calls,
        finish=finish,
        usage=_usage(data.get("usage") or {}),
        model=str(data.get("model") or ""),
        fingerprint=str(data.get("system_fingerprint") or ""),
        echo={"role": "assistant"} | message if calls else {},
    )


def _usage(usage: dict[str, Any]) -> Usage | None:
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


def _assemble(response: Response) -> dict[str, Any]:
    """A stream's chunks as the body that the endpoint would have sent whole."""
    whole: dict[str, Any] = {}
    deltas: list[Message] = []
    finish, done = None, False
    for chunk in chunks(response):
        if done := chunk.get("done") is True:
            break
        whole |= {key: value for key, value in chunk.items() if value}
        for choice in chunk.get("choices") or []:
            if not choice.get("index"):
                deltas.append(choice.get("delta") or {})
                finish = choice.get("finish_reason") or finish
    if not deltas or not (done or finish):
        raise SampleError("network", CUT_STREAM)
    message: Message = {"role": "assistant", "content": None}
    for key in _STREAMED_TEXTS:
        if text := "".join(text_of(delta.get(key)) for delta in deltas):
            message[key] = text
    if calls := _joined_calls(deltas):
        message["tool_calls"] = calls
    return whole | {"choices": [{"message": message, "finish_reason": finish}]}


def _joined_calls(deltas: list[Message]) -> list[dict[str, Any]]:
    calls: dict[int, dict[str, Any]] = {}
    for part in (part for delta in deltas for part in delta.get("tool_calls") or []):
        # Gemini sends each call whole, with no index.
        index = part.pop("index", None)
        empty = {"function": {"arguments": ""}}
        call = calls.setdefault(len(calls) if index is None else index, empty)
        function = part.pop("function", None) or {}
        call |= {key: value for key, value in part.items() if value}
        call["function"]["name"] = function.get("name") or call["function"].get("name", "")
        call["function"]["arguments"] += function.get("arguments") or ""
    return list(calls.values())
