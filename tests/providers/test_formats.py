"""Anthropic, Responses, Azure, the presets and a user's function, against scripted endpoints."""

import json
import sys

import pytest
from aiohttp import web
from provider_calls import ASKED, ask

import promptward
from promptward.core.call import ToolCall, Usage
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.providers.settings import credentials, resolve

CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]
ARGUMENTS = '{"city":"苏州"}'

BLOCKS = [
    {"type": "thinking", "thinking": "Look it up.", "signature": "signed"},
    {"type": "text", "text": "稍等"},
    {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "苏州"}},
]
COUNTS = {"input_tokens": 5, "cache_read_input_tokens": 10, "cache_creation_input_tokens": 2}
MESSAGE = {"content": BLOCKS, "stop_reason": "tool_use", "usage": COUNTS | {"output_tokens": 7}}
ITEMS = [
    {"type": "reasoning", "summary": [{"text": "Look it up."}], "encrypted_content": "signed"},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "稍等"}]},
    {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": ARGUMENTS},
]
TOKENS = {"input_tokens": 17, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 10}}
RESPONSE = {"status": "completed", "error": None, "output": ITEMS, "usage": TOKENS}


def block(index, start, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)


MESSAGE_EVENTS = [
    {"type": "message_start", "message": {"content": [], "usage": COUNTS | {"output_tokens": 1}}},
    {"type": "ping"},
    *block(0, {"type": "thinking"}, {"thinking": "Look it up."}, {"signature": "signed"}),
    *block(1, {"type": "text", "text": ""}, {"text": "稍"}, {"text": "等"}),
    *block(2, BLOCKS[2] | {"input": {}}, {"partial_json": '{"city"'}, {"partial_json": ':"苏州"}'}),
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}},
    {"type": "message_stop"},
]
RESPONSE_EVENTS = [
    {"type": "response.output_text.delta", "delta": "稍"},
    {"type": "response.completed", "response": RESPONSE},
]


def answering(body):
    if isinstance(body, dict):
        return lambda seen: web.json_response(body)
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in body)
    return lambda seen: web.Response(text=text)


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("anthropic", MESSAGE),
        ("anthropic", MESSAGE_EVENTS),
        ("openai-responses", RESPONSE),
        ("openai-responses", RESPONSE_EVENTS),
    ],
)
def test_a_tool_turn_reads_alike_and_goes_back_signed(model, provider, body):
    model.reply, stream = answering(body), isinstance(body, list)
    reply = ask(model, provider, tools=TOOLS, stream=stream)
    assert (reply.text, reply.reasoning, reply.finish) == ("稍等", "Look it up.", "tool_calls")
    assert reply.tool_calls == [ToolCall("c1", "weather", ARGUMENTS)]
    assert reply.usage == Usage(input=17, output=7, cached=10)
    assert reply.message()["tool_calls"][0]["function"]["name"] == "weather"
    assert model.requests[0].get("stream", False) == stream

    result = {"role": "tool", "tool_call_id": "c1", "content": "晴"}
    ask(model, provider, [*ASKED, reply.message(), result], TOOLS)
    sent = model.requests[1]
    if provider == "anthropic":
        assert [turn["content"] for turn in sent["messages"][1:]] == [
            BLOCKS,
            [{"type": "tool_result", "tool_use_id": "c1", "content": "晴"}],
        ]
    else:
        output = {"type": "function_call_output", "call_id": "c1", "output": "晴"}
        assert sent["input"][2:] == [*ITEMS, output]


SHAPE = {"type": "json_schema", "json_schema": {"name": "output", "schema": CITY}}
SETTINGS = {"temperature": 0, "max_tokens": 9, "reasoning_effort": "low", "response_format": SHAPE}


def test_the_anthropic_request(model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ant-key")
    model.reply = answering(MESSAGE)
    extra = {"tool_choice": "required"}
    ask(model, "anthropic", tools=TOOLS, stop=["END"], extra=extra, **SETTINGS)
    ask(model, "anthropic", base_url=model.url.replace("/v1", "/anthropic"))
    full, bare = model.requests
    closed = CITY | {"additionalProperties": False}
    assert full == {
        "model": "m",
        "system": "Help.",
        "messages": [{"role": "user", "content": [{"type": "text", "text": "天气?"}]}],
        "tools": [{"name": "weather", "input_schema": CITY}],
        "tool_choice": {"type": "any"},
        "temperature": 0,
        "max_tokens": 9,
        "stop_sequences": ["END"],
        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": closed}},
    }
    assert (full.path, bare.path) == ("/v1/messages", "/anthropic/v1/messages")
    assert (full.headers["x-api-key"], full.headers["anthropic-version"]) == (
        "ant-key",
        "2023-06-01",
    )
    assert (set(bare), bare["max_tokens"]) == ({"model", "system", "messages", "max_tokens"}, 4096)


def test_the_responses_request_asks_not_to_be_stored(model):
    model.reply = answering(RESPONSE)
    ask(model, "openai-responses", tools=TOOLS, **SETTINGS)
    assert model.requests[0].path == "/v1/responses"
    assert model.requests[0] == {
        "model": "m",
        "input": [{"type": "message"} | message for message in ASKED],
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "tools": [{"type": "function", "name": "weather", "parameters": CITY, "strict": False}],
        "temperature": 0,
        "max_output_tokens": 9,
        "reasoning": {"effort": "low"},
        "text": {
            "format": {"type": "json_schema", "name": "output", "schema": CITY, "strict": False}
        },
    }


def test_written_results_of_parallel_calls_share_one_anthropic_message(model):
    model.reply = answering(MESSAGE)
    calls = [{"id": n, "function": {"name": "weather", "arguments": ARGUMENTS}} for n in "ab"]
    results = [{"role": "tool", "tool_call_id": n, "content": "晴"} for n in "ab"]
    ask(model, "anthropic", [*ASKED, {"role": "assistant", "tool_calls": calls}, *results])
    _, called, answered = model.requests[0]["messages"]
    assert [use["input"] for use in called["content"]] == [{"city": "苏州"}] * 2
    assert [result["tool_use_id"] for result in answered["content"]] == ["a", "b"]


CUT = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}


@pytest.mark.parametrize(
    ("provider", "body", "finish"),
    [
        ("anthropic", {"content": [], "stop_reason": "max_tokens"}, "length"),
        ("anthropic", {"content": [], "stop_reason": "refusal"}, "content_filter"),
        ("openai-responses", CUT | {"output": []}, "length"),
    ],
)
def test_an_answer_cut_short_says_why(model, provider, body, finish):
    model.reply = answering(body)
    reply = ask(model, provider)
    assert (reply.text, reply.finish, reply.usage) == ("", finish, None)


BUSY = {"message": "Overloaded"}


@pytest.mark.parametrize(
    ("provider", "body", "said"),
    [
        ("anthropic", MESSAGE_EVENTS[:-1], "ended before"),
        ("anthropic", [*MESSAGE_EVENTS[:3], {"type": "error", "error": BUSY}], "Overloaded"),
        ("openai-responses", RESPONSE_EVENTS[:-1], "ended before"),
        ("openai-responses", [{"type": "error"} | BUSY], "Overloaded"),
        ("openai-responses", RESPONSE | {"status": "failed", "error": BUSY}, "Overloaded"),
    ],
)
def test_a_failure_under_http_200_is_no_answer(model, provider, body, said):
    model.reply = answering(body)
    with pytest.raises(SampleError, match=said):
        ask(model, provider)


def test_a_setting_that_the_format_lacks_is_refused_not_dropped(cli, suite, model):
    suite(model={"provider": "anthropic", "base_url": model.url, "seed": 1})
    ended = cli("run")
    assert (ended.code, model.requests) == (2, [])
    assert "promptward.yaml:" in ended.output and 'no "seed"' in ended.output


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("/", "/openai/v1/chat/completions"),
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("?api-version=1", "/openai/deployments/m/chat/completions?api-version=1"),
        ("/openai/deployments/d/chat/completions?api-version=1", None),
    ],
)
def test_azure_takes_its_url_as_the_portal_shows_it(model, monkeypatch, given, path):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url.removesuffix("/v1") + given)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "az-key")
    assert ask(model, "azure", base_url=None, stream=True).text == "ok"
    [seen] = model.requests
    assert (seen.path, seen.headers["api-key"]) == (path or given, "az-key")
    assert "authorization" not in seen.headers


@pytest.mark.parametrize(
    ("provider", "host", "variable"),
    [
        ("anthropic", "api.anthropic.com", "ANTHROPIC_API_KEY"),
        ("deepseek", "api.deepseek.com", "DEEPSEEK_API_KEY"),
        ("qwen", "dashscope.aliyuncs.com", "DASHSCOPE_API_KEY"),
        ("stepfun", "api.stepfun.com", "STEP_API_KEY"),
        ("gemini", "generativelanguage.googleapis.com", "GEMINI_API_KEY"),
        ("ollama", "localhost:11434", "OLLAMA_API_KEY"),
        ("vllm", "localhost:8000", "VLLM_API_KEY"),
    ],
)
def test_a_preset_has_its_own_endpoint_and_never_another_vendors_key(
    monkeypatch, provider, host, variable
):
    for name in ("LLM_API_KEY", "OPENAI_API_KEY", "LLM_BASE_URL"):
        monkeypatch.setenv(name, "http://other")
    model = resolve(Model("m", provider))
    assert model.base_url.split("/")[2] == host
    assert (credentials(model).key, credentials(model).variable) == ("", variable)


def test_ollama_gets_the_output_limit_under_the_name_it_obeys(model):
    ask(model, "ollama", max_completion_tokens=9)
    assert model.requests[0] == {"model": "m", "messages": ASKED, "max_tokens": 9}


OWN = """
class Busy(Exception):
    status_code = 503

calls = []

def text(body):
    calls.append(body)
    if len(calls) == 1:
        raise Busy("later")
    return body["messages"].pop()["content"] + "!"

async def whole(body):
    usage = {"prompt_tokens": 3, "completion_tokens": 4}
    return {"choices": [{"message": {"content": "q0!"}}], "usage": usage}

import threading
crowd = threading.Barrier(40)

def slow(body):
    if body["messages"][-1]["content"] == "q40":
        threading.Event().wait()
    return str(crowd.wait(5))

def broken(body):
    return 1 / 0

def wrong(body):
    return 5
"""


@pytest.fixture
def own(project, suite, request, monkeypatch):
    """Makes a function in OWN the provider, in a module that no other test has imported."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def name(function, count=1, **settings):
        module = f"own_{abs(hash(request.node.name))}"
        project({f"{module}.py": OWN})
        suite(count, model={"provider": f"{module}:{function}"} | settings)

    return name


@pytest.mark.parametrize("function", ["text", "whole"])
def test_a_function_is_a_provider_with_retries_and_recordings(own, function):
    own(function)
    first, again = promptward.run(), promptward.run(mode="replay")
    assert [run.cases[0].output for run in (first, again)] == ["q0!", "q0!"]
    assert (first.calls.live, again.calls.replayed) == (1, 1)


@pytest.mark.parametrize(
    ("function", "code", "said"),
    [("broken", 3, "ZeroDivisionError"), ("wrong", 3, "must return text"), ("txet", 2, '"text"')],
)
def test_a_faulty_function_is_named(own, cli, function, code, said):
    own(function)
    ended = cli("run")
    assert ended.code == code
    assert said in ended.output


def test_plain_functions_run_side_by_side_and_a_hung_one_is_left_behind(own):
    own("slow", 41, timeout=1, retries=0)
    statuses = [case.status for case in promptward.run(concurrency=41).cases]
    assert statuses == ["pass"] * 40 + ["error"]
