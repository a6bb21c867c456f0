"""Responses and Messages in the sandbox, and the provider's own reply in every protocol."""

import json
import urllib.error
import urllib.request
from pathlib import Path

import openai
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward import open_sandbox
from promptward.core.call import Reply, Request, ToolCall
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.sandbox.routes import format_at
from promptward.transport.http import Response
from promptward.wire.base import Received

pytestmark = pytest.mark.usefixtures("project")

CHAT, RESPONSES, MESSAGES = PATHS = ("/chat/completions", "/responses", "/messages")
PROVIDER = {CHAT: "openai", RESPONSES: "openai-responses", MESSAGES: "anthropic"}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
FIND = {"name": "find", "description": "查天气"}
ARGUMENTS = '{"city":"苏州"}'
USE = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": ARGUMENTS}}
USER = {"role": "user", "content": "天气？"}

# One conversation, as each protocol writes it.
ASKED = {
    CHAT: {
        "messages": [
            {"role": "system", "content": "简短。"},
            USER,
            {"role": "assistant", "content": None, "tool_calls": [USE]},
            {"role": "tool", "tool_call_id": "c1", "content": "晴"},
        ],
        "tools": [{"type": "function", "function": FIND | {"parameters": CITY}}],
        "max_tokens": 9,
        "tool_choice": "required",
    },
    RESPONSES: {
        "instructions": "简短。",
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "天气？"}]},
            {"type": "function_call", "call_id": "c1", "name": "find", "arguments": ARGUMENTS},
            {"type": "function_call_output", "call_id": "c1", "output": "晴"},
        ],
        "tools": [{"type": "function", "parameters": CITY} | FIND],
        "max_output_tokens": 9,
        "tool_choice": "required",
    },
    MESSAGES: {
        "system": [{"type": "text", "text": "简短。", "cache_control": {"type": "ephemeral"}}],
        "messages": [
            USER,
            {
                "role": "assistant",
                "content": [
                    {"type": "tool_use", "id": "c1", "name": "find", "input": {"city": "苏州"}}
                ],
            },
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "晴"}],
            },
        ],
        "tools": [FIND | {"input_schema": CITY}],
        "max_tokens": 9,
        "tool_choice": {"type": "any"},
    },
}
SAID = "<think>想一想</think>苏州今天是晴天，适合出门。"
NOTES = [{"type": "url_citation", "url": "https://example.com"}]
ANSWERED = {
    CHAT: {
        "id": "own",
        "object": "chat.completion",
        "created": 5,
        "choices": [
            {
                "index": 0,
                "finish_reason": "tool_calls",
                "message": {
                    "role": "assistant",
                    "content": SAID,
                    "annotations": NOTES,
                    "reasoning_details": [{"data": "sealed"}],
                    "tool_calls": [USE],
                },
            }
        ],
        "usage": {"prompt_tokens": 3, "completion_tokens": 4, "cost": 0.5},
        "novel": 1,
    },
    RESPONSES: {
        "id": "own",
        "status": "completed",
        "output": [
            {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "sealed"},
            {
                "type": "message",
                "id": "m",
                "role": "assistant",
                "content": [{"type": "output_text", "text": SAID, "annotations": NOTES}],
            },
            ASKED[RESPONSES]["input"][1],
        ],
        "usage": {"input_tokens": 3, "output_tokens": 4, "cost": 0.5},
        "novel": 1,
    },
    MESSAGES: {
        "id": "own",
        "content": [
            {"type": "thinking", "thinking": "嗯", "signature": "sealed"},
            {"type": "text", "text": SAID, "citations": NOTES},
            *ASKED[MESSAGES]["messages"][1]["content"],
        ],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 3, "output_tokens": 4, "cost": 0.5},
        "novel": 1,
    },
}
APPLICATION = """
import json, os, urllib.request

def answer(text):
    body = {"model": "claude", "max_tokens": 9, "messages": [{"role": "user", "content": text}]}
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-beta": "new"}
    if token := os.environ.get("ANTHROPIC_AUTH_TOKEN"):
        headers["authorization"] = f"Bearer {token}"
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    sent = urllib.request.Request(url, json.dumps(body).encode(), headers)
    return json.load(urllib.request.urlopen(sent))["content"][-1].get("text", "tool")
"""


def post(url, path, body=None, **more):
    """The response's body, put together if it was streamed."""
    data = json.dumps({"model": "m", **(ASKED[path] if body is None else body), **more}).encode()
    with urllib.request.urlopen(url + path, data) as response:
        received = response.read()
        assert ("event-stream" in response.headers["content-type"]) == bool(more.get("stream"))
    if more.get("stream"):
        return format_at(path).assemble(Response(200, {}, received))
    return json.loads(received)


def refusal(url, path, body):
    with pytest.raises(urllib.error.HTTPError) as raised:
        post(url, path, body)
    with raised.value as response:
        return response.status, json.load(response)


def speaking(path, model, project):
    project({"promptward.yaml": {"model": {"provider": PROVIDER[path], "base_url": model.url}}})
    model.reply = lambda _: web.json_response(ANSWERED[path])


@pytest.mark.parametrize("path", PATHS)
def test_every_protocol_reaches_a_chat_endpoint_as_the_same_request(model, path):
    with open_sandbox() as url:
        post(url, path)
    [seen] = model.requests
    assert (seen.path, dict(seen)) == ("/v1/chat/completions", ASKED[CHAT] | {"model": "m"})


@pytest.mark.parametrize("path", PATHS)
def test_request_and_reply_pass_unchanged_where_the_provider_speaks_the_protocol(
    model, project, path
):
    speaking(path, model, project)
    streamed = {"stream": True, "stream_options": {"include_usage": True}} if path == CHAT else {}
    for mode in ("live", "replay"):
        with open_sandbox(mode=mode) as url:
            assert post(url, path) == ANSWERED[path]
    with open_sandbox(mode="replay") as url:
        assert post(url, path, **streamed or {"stream": True}) == ANSWERED[path]
    assert [dict(seen) for seen in model.requests] == [ASKED[path] | {"model": "m"}]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("spoken", PATHS)
@pytest.mark.parametrize("path", PATHS)
def test_a_tool_call_crosses_between_any_two_protocols(model, project, path, spoken, stream):
    speaking(spoken, model, project)
    with open_sandbox() as url:
        body = json.dumps(post(url, path, stream=stream)).encode()
    reply = format_at(path).read(Response(200, {}, body))
    assert (reply.text, reply.finish) == ("苏州今天是晴天，适合出门。", "tool_calls")
    assert [(c.id, json.loads(c.arguments)) for c in reply.tool_calls] == [("c1", {"city": "苏州"})]
    [seen] = model.requests
    sent = format_at(spoken).decode_request(json.dumps(seen).encode()).request
    assert (seen.path, sent.messages) == (f"/v1{spoken}", ASKED[CHAT]["messages"])


@pytest.mark.parametrize("path", [RESPONSES, MESSAGES])
def test_an_edit_to_a_request_changes_that_field_alone(path):
    wire, written = format_at(path), json.dumps(ASKED[path] | {"model": "m"}).encode()
    request = wire.decode_request(written).request
    edited = Request(
        [{"role": "system", "content": "详细。"}, *request.messages[1:]],
        request.tools,
        {"max_tokens": 9},
    )
    wanted = ASKED[path] | {
        "model": "new",
        "system" if path == MESSAGES else "instructions": "详细。",
    }
    del wanted["tool_choice"]
    assert wire.forward(Model("new"), edited, written) == wanted


@pytest.mark.parametrize("path", PATHS)
def test_each_mocked_reply_has_an_id_of_its_own_and_the_same_one_next_time(project, path):
    project({"promptward.yaml": "mock: [{reply: 好}]"})
    runs = []
    for stream in (False, True):
        with open_sandbox(mode="mock") as url:
            runs.append([post(url, path, stream=stream, temperature=t)["id"] for t in (0, 1, 1)])
    assert runs[0] == runs[1]
    assert len(set(runs[0])) == 3


def test_the_openai_sdk_streams_a_response_and_continues_it_by_its_id(model):
    model.reply = "你好，很高兴见到你。"
    for mode in ("live", "replay"):
        with open_sandbox(mode=mode) as url, openai.OpenAI(base_url=url, api_key="k") as sdk:
            with sdk.responses.stream(model="m", input="一") as stream:
                deltas = [e.delta for e in stream if e.type == "response.output_text.delta"]
                first = stream.get_final_response()
            assert "".join(deltas) == first.output_text == model.reply
            sdk.responses.create(model="m", input="二", previous_response_id=first.id)
            assert [listed.id for listed in sdk.models.list()] == ["test-model"]
            assert sdk.models.retrieve("test-model").id == "test-model"
    assert [m["content"] for m in model.requests[-1]["messages"]] == ["一", model.reply, "二"]
    assert len(model.requests) == 2


def test_responses_go_as_they_are_to_the_address_that_the_sdk_would_call(servers, monkeypatch):
    server = servers()
    server.reply = lambda _: web.json_response(ANSWERED[RESPONSES])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with open_sandbox() as url:
        assert post(url, RESPONSES) == ANSWERED[RESPONSES]
    assert server.requests[0].path == "/v1/responses"


@pytest.mark.parametrize(
    ("variable", "headers"),
    [
        ("ANTHROPIC_API_KEY", ["sk-ant-mine", None]),
        ("ANTHROPIC_AUTH_TOKEN", [None, "Bearer sk-ant-mine"]),
    ],
)
def test_messages_go_to_the_users_anthropic_address_and_replay_without_it(
    suite, servers, monkeypatch, variable, headers
):
    server = servers()
    server.reply = lambda _: web.json_response(ANSWERED[MESSAGES])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
    monkeypatch.setenv(variable, "sk-ant-mine")
    suite(APPLICATION, ["hi"])
    assert promptward.run().cases[0].output == "tool"
    [seen] = server.requests
    assert [seen.headers.get(name) for name in ("x-api-key", "authorization")] == headers
    assert (seen.path, seen.headers["anthropic-beta"]) == ("/v1/messages", "new")
    for name in (variable, "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name)
    assert promptward.run(mode="replay").cases[0].output == "tool"
    stored = [path for path in Path().rglob("*") if path.is_file()]
    assert not any(b"sk-ant-mine" in path.read_bytes() for path in stored)


@pytest.mark.parametrize("variable", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
def test_an_anthropic_key_is_not_sent_to_the_suites_other_endpoint(
    suite, model, servers, monkeypatch, variable
):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", servers().url)
    monkeypatch.setenv(variable, "sk-ant-mine")
    suite(APPLICATION, ["hi"])
    assert promptward.run().cases[0].output == "ok"
    assert "sk-ant-mine" not in str(model.requests[0].headers)


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        (MESSAGES, {"messages": []}, "messages"),
        (MESSAGES, {"messages": [USER], "tools": [{"type": "web_search_1"}]}, "web_search_1"),
        ("/messages/count_tokens", {"messages": [USER]}, "count_tokens"),
        (RESPONSES, {"input": [{"type": "function_call"}]}, "call_id"),
        (RESPONSES, {"input": "a", "previous_response_id": "unseen"}, "previous_response_id"),
        (RESPONSES, {"input": "a", "conversation": "c"}, "conversation"),
        (RESPONSES, {"input": "a", "tools": [{"type": "web_search"}]}, "web_search"),
    ],
)
def test_what_cannot_be_served_is_refused_in_its_protocols_shape(model, path, body, named):
    with open_sandbox() as url:
        status, answer = refusal(url, path, body)
    assert (status, model.requests) == (400, [])
    assert named in answer["error"]["message"]
    if path == RESPONSES:
        assert answer.keys() == {"error"}
    else:
        assert (answer["type"], answer["error"]["type"]) == ("error", "invalid_request_error")


@pytest.mark.parametrize("path", PATHS)
def test_faults_spoil_a_providers_own_reply_too(model, project, path):
    speaking(path, model, project)
    with open_sandbox(fault="truncated") as url:
        body = json.dumps(post(url, path, stream=True)).encode()
    reply = format_at(path).read(Response(200, {}, body))
    assert (reply.text, reply.finish) == ("苏州今天是晴", "length")
    with open_sandbox(fault="rate_limit", fault_call=2) as url:
        post(url, path)
        assert refusal(url, path, None)[0] == 429


WORDS = st.text('ab 你好\n"\\😀', min_size=1, max_size=30).filter(lambda t: t == t.strip())


@given(st.sampled_from(PATHS), WORDS, st.lists(WORDS, max_size=3), st.booleans())
def test_a_written_reply_reads_back_the_same(path, text, values, stream):
    wire = format_at(path)
    calls = [ToolCall(f"c{n}", "find", json.dumps({"v": v})) for n, v in enumerate(values)]
    received = Received("m", Request([USER]), stream)
    read = wire.read(wire.encode_reply(received, Reply(text, tool_calls=calls)))
    assert (read.text, [json.loads(c.arguments)["v"] for c in read.tool_calls]) == (text, values)


KEYS = ["type", "role", "content", "text", "input", "messages", "tools", "tool_choice", "system"]
LEAVES = st.sampled_from([None, 1, "text", "user", "message", "tool_use", "function"])
ANY_JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner)
)


@given(st.sampled_from([RESPONSES, MESSAGES]), st.sampled_from(KEYS), ANY_JSON)
def test_any_json_is_a_request_or_a_clear_refusal(path, key, value):
    try:
        received = format_at(path).decode_request(json.dumps(ASKED[path] | {key: value}).encode())
    except SampleError as error:
        assert error.kind == "request"
    else:
        assert all(isinstance(message["role"], str) for message in received.request.messages)
