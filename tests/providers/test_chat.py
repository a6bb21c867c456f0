"""The chat format's replies, as endpoints really send them."""

import asyncio
import json

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from provider_calls import ASKED, ask

from promptward.core.call import ToolCall, Usage
from promptward.core.errors import SampleError
from promptward.transport.http import MAX_REPLY_BYTES, Response
from promptward.wire.anthropic import Anthropic
from promptward.wire.openai_chat import OpenAIChat
from promptward.wire.openai_responses import OpenAIResponses


def event(delta=None, finish=None, **rest):
    choices = [{"delta": delta, "finish_reason": finish}] if delta or finish else []
    return f"data: {json.dumps({'choices': choices} | rest, ensure_ascii=False)}\n\n"


def trickling(text, size=1, pause=0.0):
    async def reply(seen):
        response, data = web.StreamResponse(), text.encode()
        await response.prepare(seen.http)
        for start in range(0, len(data), size):
            await response.write(data[start : start + size])
            await asyncio.sleep(pause)
        return response

    return reply


def test_only_what_the_user_set_is_sent(model):
    ask(model)
    ask(model, temperature=0, extra={"enable_thinking": False})
    bare = {"model": "m", "messages": ASKED}
    assert model.requests == [bare, bare | {"temperature": 0, "enable_thinking": False}]
    assert "authorization" not in model.requests[0].headers


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"content": "好", "reasoning_content": "想"}, "好", "想"),
        ({"content": "好", "reasoning": "想"}, "好", "想"),
        ({"content": "<think>想</think>\n好"}, "好", "想"),
        ({"content": "想</think>好"}, "好", "想"),
        ({"content": "<think>想"}, "", "想"),
        ({"content": "Use <think> and </think>."}, "Use <think> and </think>.", ""),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_reasoning_is_kept_apart_from_the_answer(model, message, text, reasoning, stream):
    model.reply = message
    reply = ask(model, stream=stream)
    assert (reply.text, reply.reasoning) == (text, reasoning)


@pytest.mark.parametrize("stream", [False, True])
def test_null_content_with_tool_calls_is_empty_text_and_goes_back_whole(model, stream):
    call = {"id": "c", "function": {"name": "f", "arguments": "{"}, "extra_content": {"sig": "x"}}
    model.reply = {"content": None, "tool_calls": [call], "reasoning_content": "想"}
    reply = ask(model, stream=stream)
    assert (reply.text, reply.tool_calls) == ("", [ToolCall("c", "f", "{")])
    assert reply.message() == {"role": "assistant"} | model.reply


def test_a_stream_is_joined_across_pings_comments_and_split_characters(model):
    parts = [{"index": 0, "id": "c", "function": {"name": "f", "arguments": '{"a"'}}]
    model.reply = trickling(
        ": keep-alive\r\n\r\n"
        + event()
        + event({"content": "你\u2028"})
        + "event: ping\ndata: alive\n\n"
        + event({"content": "好", "tool_calls": parts}).replace("data: ", "data:")
        + event({"tool_calls": [{"index": 0, "function": {"arguments": ":1}"}}]}, "tool_calls")
        + event(usage={"prompt_tokens": 5, "completion_tokens": 2, "cached_tokens": 1})
        + "data: [DONE]"
    )
    reply = ask(model, stream=True)
    assert (reply.text, reply.tool_calls) == ("你\u2028好", [ToolCall("c", "f", '{"a":1}')])
    assert reply.usage == Usage(5, 2, cached=1)
    assert model.requests[0]["stream_options"] == {"include_usage": True}


def test_thinking_that_only_the_total_counts_is_output(model):
    usage = {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 107}
    model.reply = trickling(event({"content": "好"}, "stop", usage=usage), 999)
    assert ask(model).usage == Usage(5, 102, reasoning=100)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (event({"content": "半"}), "ended before"),
        (event({"content": "半"})[:-9], "ended before"),
        (event({"content": "半"}) + event(error={"message": "overloaded"}), "overloaded"),
        (event({"content": "半"}, "insufficient_system_resource"), "gave up"),
        ('{"error": {"message": "no channel"}}', "no channel"),
        ("<html><title>Sign in</title></html>", "not a model's reply.*Sign in"),
        ("", "not a model's reply"),
    ],
)
def test_a_broken_reply_under_http_200_is_an_error(model, body, said):
    model.reply = trickling(body, 999)
    with pytest.raises(SampleError, match=said):
        ask(model)


def test_keep_alives_do_not_put_off_the_deadline(model):
    model.reply = trickling("\n" * 1000, pause=0.02)
    with pytest.raises(SampleError, match=r"within 0\.1 s"):
        ask(model, timeout=0.1)


def test_an_oversized_reply_is_refused(model):
    model.reply = trickling(" " * (MAX_REPLY_BYTES + 1), 2**20)
    with pytest.raises(SampleError, match="over 32 MiB"):
        ask(model)


@pytest.mark.parametrize(
    ("status", "said"),
    [(400, "content_filter"), (400, "DataInspectionFailed"), (451, "censorship_blocked")],
)
def test_a_content_filter_is_an_outcome(model, status, said):
    model.reply = web.json_response({"error": {"code": said}}, status=status)
    assert ask(model).finish == "content_filter"


@pytest.mark.parametrize(
    ("status", "said", "kind"),
    [
        (429, "rate_limit_exceeded", "rate_limit"),
        (429, "insufficient_quota", "quota"),
        (429, "insufficient_quota: Allocated quota exceeded", "rate_limit"),
        (429, "GenerateRequestsPerMinutePerProject", "rate_limit"),
        (429, "GenerateRequestsPerDayPerProject", "quota"),
        (400, "Arrearage, see aliyun", "quota"),
        (402, "Insufficient Balance", "quota"),
        (400, "API key not valid", "auth"),
        (400, "request exceeds the available context size", "overflow"),
        (400, "unsupported_value", "request"),
        (529, "overloaded_error", "server"),
        (308, "moved", "not_found"),
        (400, "/chat/completions: Invalid model name passed in model=absent.", "not_found"),
        (400, "Model Not Exist", "not_found"),
        (400, "absent is not a valid model ID", "not_found"),
        (400, "No connected db.", "auth"),
    ],
)
def test_an_error_is_told_by_its_status_and_words(model, status, said, kind):
    model.reply = web.json_response([{"error": {"message": said}}], status=status)
    with pytest.raises(SampleError, match=said) as caught:
        ask(model)
    assert caught.value.kind == kind


WORDS = st.sampled_from(
    [
        "choices",
        "message",
        "delta",
        "content",
        "text",
        "type",
        "tool_calls",
        "function",
        "name",
        "arguments",
        "usage",
        "index",
        "completion_tokens",
        "output_tokens",
        "output",
        "response",
        "response.completed",
        "message_stop",
    ]
)
JSON = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(JSON, st.sampled_from(["{}", "data: {}\n\n", '{{"choices": [{{"message": {}}}]}}']))
def test_any_json_is_a_reply_or_a_sample_error(data, frame):
    response = Response(200, {}, frame.format(json.dumps(data)).encode())
    for wire in (OpenAIChat, Anthropic, OpenAIResponses):
        try:
            assert isinstance(wire().read(response).text, str)
        except SampleError as error:
            assert error.kind in ("network", "server")
