"""Where services differ. The mocks' bodies have the shapes that each service documents."""

import json

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from provider_calls import ask

from promptward import open_sandbox
from promptward.core.call import Ask, Draw, Reply, Request, WrittenRequest
from promptward.core.errors import SampleError
from promptward.core.finish import is_filtered
from promptward.core.model import Model
from promptward.providers import PROVIDERS
from promptward.providers.protocols import outgoing
from promptward.store.recordings import Recordings
from promptward.suite.loading import load_suite

TOOLS = [{"name": "find", "parameters": {"type": "object", "properties": {}}}]
SCHEMA = {"type": "object", "properties": {"days": {"type": "integer", "minimum": 1}}}
ASKED = [{"role": "user", "content": "退款"}]


def shape(schema=SCHEMA, **more):
    return {"type": "json_schema", "json_schema": {"name": "output", "schema": schema} | more}


def stream(*chunks):
    text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return web.Response(text=text, content_type="text/event-stream")


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def sent(provider, response_format, messages=ASKED, url="", written=None):
    """The body that would be posted. Nothing is."""
    request = Request(messages, [], {"response_format": response_format})
    return outgoing(Ask(Model("m", provider, url), request, written=written))[1]


def embedding_or_answer(seen):
    if "input" not in seen:
        return "ok"
    if len(seen["input"]) > 10:
        message = "batch size is invalid, it should not be larger than 10"
        return web.json_response({"error": {"message": message}}, status=400)
    vectors = [[1, 0] if text in ("ok", "near") else [0, 1] for text in seen["input"]]
    return web.json_response({"data": [{"embedding": vector} for vector in vectors]})


@pytest.fixture
def vendor(servers, monkeypatch):
    """`vendor("qwen")` puts a mock at that preset's address, and its key in the environment."""

    def start(name):
        server = servers()
        server.reply = embedding_or_answer
        monkeypatch.setitem(PROVIDERS, name, PROVIDERS[name]._replace(url=server.url))
        monkeypatch.setenv(PROVIDERS[name].keys[-1], f"{name}-key")
        return server

    return start


@pytest.mark.parametrize("name", ["qwen", "gemini", "ollama", "azure"])
def test_embeddings_go_to_the_providers_address_with_its_key(suite, cli, vendor, name):
    server, openai = vendor(name), vendor("openai")
    suite(
        case={"expect": {"similar": "near"}}, model={"provider": name, "name": "m"}, embeddings="e"
    )
    assert cli("run").code == 0
    seen = server.requests[-1]
    assert (seen.path, seen["input"], openai.requests) == ("/v1/embeddings", ["ok", "near"], [])
    assert seen.headers[PROVIDERS[name].key_header or "authorization"].endswith(f"{name}-key")


def test_an_applications_embeddings_go_to_the_provider_in_its_own_way(suite, vendor):
    import openai

    server = vendor("azure")
    suite(model={"provider": "azure", "name": "m", "base_url": f"{server.url[:-3]}?api-version=1"})
    with open_sandbox() as url, openai.OpenAI(base_url=url, api_key="x") as sdk:
        assert sdk.embeddings.create(model="e", input=["ok"]).data[0].embedding == [1, 0]
    [seen] = server.requests
    assert seen.path == "/openai/deployments/e/embeddings?api-version=1"
    assert seen.headers["api-key"] == "azure-key"


@pytest.mark.parametrize("other", ["qwen", "openai"])
def test_another_providers_embeddings_get_its_own_key(suite, cli, vendor, monkeypatch, other):
    main, server = vendor("deepseek"), vendor(other)
    monkeypatch.setenv("OURS", "our-key")
    model = {"provider": "deepseek", "name": "m", "api_key_env": "OURS", "base_url": main.url}
    embeddings = {"provider": other, "name": "e"}
    suite(case={"expect": {"similar": "near"}}, model=model, embeddings=embeddings)
    assert cli("run").code == 0
    [seen] = server.requests
    assert (seen.path, seen.headers["authorization"]) == ("/v1/embeddings", f"Bearer {other}-key")


@pytest.mark.parametrize(
    ("main", "role", "own", "shared"),
    [
        ({"provider": "qwen"}, "judge", "deepseek", False),
        ({"provider": "qwen"}, "judge", "qwen", True),
        ({}, "judge", "anthropic", False),
        ({}, "judge", "openai-responses", True),
        ({"base_url": "http://127.0.0.1/v1"}, "judge", "anthropic", True),
        ({"provider": "anthropic"}, "embeddings", None, False),
    ],
)
def test_a_key_is_shared_within_one_service_only(suite, main, role, own, shared):
    helper = {"name": "h"} | ({"provider": own} if own else {})
    suite(model=main | {"api_key_env": "OURS", "headers": {"a": "b"}}, **{role: helper})
    model = load_suite().models[role]
    assert (model.api_key_env == "OURS", bool(model.headers)) == (shared, shared)


def test_embeddings_are_recorded_under_their_format_whatever_the_provider(suite, cli, vendor):
    vendor("qwen")
    model = {"provider": "qwen", "name": "m"}
    folder = suite(case={"expect": {"similar": "near"}}, model=model, embeddings="e")
    cli("run")
    sources = Recordings(folder / ".promptward").sources()
    assert [source.provider for source in sources if source.model == "e"] == ["openai-embeddings"]


def test_qwen_embeds_ten_texts_a_call(suite, cli, model):
    model.reply = embedding_or_answer
    references = [*(f"far {n}" for n in range(19)), "near"]
    suite(case={"expect": {"similar": references}}, embeddings="text-embedding-v4")
    assert cli("run").code == 0
    assert [len(seen["input"]) for seen in model.requests[1:]] == [10, 10, 3]


@pytest.mark.parametrize(("provider", "back"), [("deepseek", ["", "想"]), ("vllm", [None, None])])
def test_deepseek_alone_gets_every_answers_reasoning_back(
    project, suite, cli, model, provider, back
):
    model.reply = {"content": "好", "reasoning_content": "想"}
    suite(prompt={"tools": TOOLS}, model={"provider": provider, "base_url": model.url})
    history = [*ASKED, {"role": "assistant", "content": "请讲"}]
    project({"cases.json": [{"history": history, "turns": ["一", "二"]}]})
    assert cli("run").code == 0
    answers = [m for m in model.requests[-1]["messages"] if m["role"] == "assistant"]
    assert [answer.get("reasoning_content") for answer in answers] == back
    assert cli("run --mode replay").code == 0


@pytest.mark.parametrize("provider", ["deepseek", "qwen", "stepfun"])
def test_a_schema_goes_into_the_prompt_but_is_recorded_as_written(suite, cli, model, provider):
    model.reply = '{"days": 7}'
    folder = suite(prompt={"schema": SCHEMA}, model={"provider": provider, "base_url": model.url})
    assert cli("run").code == 0
    [seen] = model.requests
    own, _, told, schema = seen.system.splitlines()
    assert (own, "JSON" in told, json.loads(schema)) == ("Help.", True, SCHEMA)
    assert seen["response_format"] == {"type": "json_object"}
    recordings = Recordings(folder / ".promptward")
    [request] = recordings.requests(*recordings.sources(), most=9)
    assert request.parameters == {"response_format": shape()}


def test_a_dialect_is_told_from_the_address_and_spares_an_application():
    url, chinese = PROVIDERS["deepseek"].url, [{"role": "system", "content": "你是客服。"}, *ASKED]
    assert "只回复 JSON" in sent("openai", shape(), chinese, url)["messages"][0]["content"]
    assert "response_format" not in sent("deepseek", shape({"type": "array"}))
    assert sent("qwen", shape(strict=True))["response_format"] == shape(strict=True)
    own = sent("deepseek", shape(), written=WrittenRequest("/chat/completions", b""))
    assert (own["response_format"], own["messages"]) == (shape(), ASKED)


@pytest.mark.parametrize(
    ("refusal", "advised"),
    [
        ("This response_format type is unavailable now", True),
        ("The `reasoning_content` in the thinking mode must be passed back to the API.", True),
        ("Invalid temperature value", False),
    ],
)
def test_a_gateways_refusal_says_how_to_name_the_provider(
    suite, cli, model, monkeypatch, refusal, advised
):
    def gateway(seen):
        if seen["response_format"] == {"type": "json_object"}:
            return '{"days": 7}'
        return web.json_response({"error": {"message": refusal}}, status=400)

    model.reply = gateway
    monkeypatch.setenv("LLM_API_KEY", "gateway-key")
    suite(prompt={"schema": SCHEMA})
    ended = cli("run")
    assert (ended.code, '"api_key_env"' in ended.output) == (3, advised)
    named = {"provider": "deepseek", "base_url": "${LLM_BASE_URL}", "api_key_env": "LLM_API_KEY"}
    suite(prompt={"schema": SCHEMA}, model=named)
    assert cli("run").code == 0
    assert model.requests[-1].headers["authorization"] == "Bearer gateway-key"


def test_anthropic_gets_the_subset_of_a_schema_that_it_accepts():
    items = {"type": "array", "minItems": 2, "items": {"oneOf": [SCHEMA, {"$ref": "#/$defs/a"}]}}
    schema = {"$schema": "x", "properties": {"minimum": items}, "$defs": {"a": SCHEMA}}
    closed = {
        "type": "object",
        "properties": {"days": {"type": "integer", "description": '{"minimum":1}'}},
        "additionalProperties": False,
    }
    listed = {"type": "array", "items": {"anyOf": [closed, {"$ref": "#/$defs/a"}]}}
    assert sent("anthropic", shape(schema))["output_config"]["format"]["schema"] == {
        "properties": {"minimum": listed | {"description": '{"minItems":2}'}},
        "$defs": {"a": closed},
        "additionalProperties": False,
    }
    with pytest.raises(SampleError, match='needs "properties"'):
        sent("anthropic", shape({"type": "object"}))


@pytest.mark.parametrize(("more", "strict"), [({}, False), ({"strict": True}, True)])
def test_a_responses_schema_is_strict_only_if_it_says_so(more, strict):
    assert sent("openai-responses", shape(**more))["text"]["format"]["strict"] is strict


FLAGGED = {"code": 403, "message": "no", "metadata": {"reasons": ["hate"], "flagged_input": "x"}}
INSPECTED = {"error": {"code": "data_inspection_failed", "message": "Inappropriate content."}}
PROHIBITED = {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
FILTERS = {
    "OpenRouter": lambda _: web.json_response({"error": FLAGGED}, status=403),
    "OpenRouter, late": lambda _: web.json_response({"error": FLAGGED}),
    "Qwen": lambda _: stream(delta(content="先"), INSPECTED),
    "Gemini": lambda _: web.json_response(PROHIBITED),
    "Gemini, streamed": lambda _: stream(PROHIBITED),
}


@pytest.mark.parametrize("service", FILTERS)
def test_a_content_filter_is_an_empty_answer_and_is_not_retried(model, service):
    model.reply = FILTERS[service]
    reply = ask(model, retries=3)
    assert (reply.text, reply.finish, len(model.requests)) == ("", "content_filter", 1)


@pytest.mark.parametrize("service", FILTERS)
def test_a_content_filter_reaches_an_application_that_streams(model, project, service):
    import openai

    model.reply = FILTERS[service]
    with open_sandbox() as url, openai.OpenAI(base_url=url, api_key="x") as sdk:
        *_, last = sdk.chat.completions.create(model="m", messages=ASKED, stream=True)
    assert is_filtered(Reply(finish=last.choices[0].finish_reason))


def test_a_content_filter_behind_a_users_provider_is_an_answer(project, suite, cli):
    code = "class No(Exception):\n    status_code = 400\ndef answer(body):\n    raise No('{}')"
    project({"filtering.py": code.format("Content Exists Risk")})
    suite(case={"expect": {"refuses": True}}, model={"provider": "filtering:answer"})
    ended = cli("run")
    assert ended.code == 0, ended.output


@pytest.mark.parametrize(
    ("body", "status", "kind"),
    [
        ({"error": {"message": "Blocked by the company's content_filter"}}, 403, "auth"),
        ({"choices": [], "prompt_filter_results": [{"content_filter_results": {}}]}, 200, "server"),
    ],
)
def test_a_mention_of_a_filter_is_no_answer(model, body, status, kind):
    model.reply = web.json_response(body, status=status)
    with pytest.raises(SampleError) as raised:
        ask(model)
    assert raised.value.kind == kind


def test_commentary_is_no_part_of_the_answer_and_phases_go_back(project, suite, cli, model):
    said = [("commentary", "Let me look."), ("final_answer", '{"ok":true}')]
    output = [
        {"type": "message", "id": "m", "phase": p, "content": [{"type": "output_text", "text": t}]}
        for p, t in said
    ]
    model.reply = lambda _: web.json_response({"status": "completed", "output": output})
    suite(model={"provider": "openai-responses"})
    project({"cases.json": [{"id": "a", "turns": ["一", "二"]}]})
    assert cli("run --json out.json").cases["a"]["output"] == '{"ok":true}'
    assert [(item["phase"], item["content"]) for item in model.requests[1]["input"][2:4]] == said


def call(name, arguments, **fields):
    return {"function": {"name": name, "arguments": arguments}} | fields


@pytest.mark.parametrize(
    "parts",
    [
        [call("f", "[1]", index=0, id="a"), call("g", "[2]", index=0, id="b")],
        [call("f", "[1", id="a"), call("", "]"), call("g", "[2]", id="b")],
        [
            call("f", "[1", index=0, id="a"),
            call("f", "]", index=0, id="a"),
            call("g", "[2]", index=1, id="b"),
        ],
        [
            call("f", "[1", index=0, id="a"),
            call("g", "[2]", index=1, id="b"),
            call("", "]", index=0, id=""),
        ],
    ],
)
def test_parallel_calls_stay_apart(model, parts):
    model.reply = stream(*(delta(tool_calls=[part]) for part in parts), delta("tool_calls"))
    calls = [(each.id, each.name, each.arguments) for each in ask(model).tool_calls]
    assert calls == [("a", "f", "[1]"), ("b", "g", "[2]")]


def test_streamed_reasoning_details_go_back_whole_with_the_call(model):
    text, sealed = (
        {"type": "reasoning.text", "index": 0},
        {"type": "reasoning.encrypted", "data": "x"},
    )
    parts = [
        text | {"text": "想"},
        text | {"text": "好"},
        text | {"signature": "s"},
        sealed,
        sealed,
    ]
    ending = delta("tool_calls", tool_calls=[call("f", "{}", index=0, id="a")])
    model.reply = stream(*(delta(reasoning_details=[part]) for part in parts), ending)
    whole = text | {"text": "想好", "signature": "s"}
    assert ask(model).message()["reasoning_details"] == [whole, sealed, sealed]


def test_an_application_gets_a_streams_logprobs_and_function_call(model, project):
    import openai

    chunks = [
        delta(function_call={"name": "f", "arguments": "[1"}),
        delta("stop", function_call={"arguments": "]"}),
    ]
    for chunk, token in zip(chunks, "ab", strict=True):
        chunk["choices"][0]["logprobs"] = {"content": [{"token": token}]}
    model.reply = stream(*chunks)
    with open_sandbox() as url, openai.OpenAI(base_url=url, api_key="x") as sdk:
        [choice] = sdk.chat.completions.create(model="m", messages=ASKED).choices
    assert [each.token for each in choice.logprobs.content] == ["a", "b"]
    assert choice.message.function_call.to_dict() == {"name": "f", "arguments": "[1]"}


@pytest.mark.parametrize("finish", ["abort", "aborted", "network_error"])
def test_half_an_answer_is_asked_for_again(model, finish):
    replies = iter([{"content": "七", "finish_reason": finish}, "七天"])
    model.reply = lambda _: next(replies)
    assert ask(model, retries=1).text == "七天"


@pytest.mark.parametrize(("setting", "value"), [("seed", 1), ("frequency_penalty", 0.5)])
def test_what_gemini_rejects_is_not_sent_unless_under_extra(suite, cli, model, setting, value):
    gemini = {"provider": "gemini", "base_url": model.url}
    suite(model=gemini | {setting: value})
    ended = cli("run")
    assert (ended.code, model.requests) == (3, [])
    assert f'Gemini rejects "{setting}"' in ended.output
    suite(model=gemini | {"extra": {setting: value}})
    assert (cli("run").code, model.requests[0][setting]) == (0, value)
    suite(model=gemini | {setting: value})
    assert cli("run").code == 0  # what is recorded still replays


@given(st.integers(0, 2**31 - 1), st.integers(0, 63), st.sampled_from(["", "ffffff", "000001"]))
def test_a_varied_seed_stays_within_32_bits(seed, index, series):
    def varied(seed, draw):
        return (
            Ask(Model(), Request([], [], {"seed": seed}), draw).seeded().request.parameters["seed"]
        )

    assert varied(seed, Draw()) == seed
    assert 0 <= varied(seed | 2**30, Draw(index, series)) < 2**31
    assert varied(seed, Draw(index, series)) != varied(seed, Draw(index + 1, series))
