"""The four modes, and what a recording belongs to."""

from itertools import cycle

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.core.call import Request
from promptward.store.recordings import request_key

KEY = "sk-very-secret-0123456789"


def outputs(**options):
    run = promptward.run(**options)
    return [sample.trace.output for case in run.cases for sample in case.samples]


def test_each_mode_calls_only_when_it_should(suite, model):
    suite(mock="scripted")
    model.reply = lambda seen: f"call {len(model.requests)}"
    modes = ["mock", "replay", "auto", "auto", "live", "replay"]
    said = [outputs(mode=mode)[0] for mode in modes]
    assert said == ["scripted", "", "call 1", "call 1", "call 2", "call 2"]
    assert len(model.requests) == 2


def test_repeats_are_recorded_apart_and_a_seed_varies_with_them(suite, model):
    suite(model={"seed": 7})
    letters = cycle("ABC")
    model.reply = lambda seen: next(letters)
    assert outputs(repeat=3, concurrency=1) == outputs(repeat=3, mode="replay") == list("ABC")
    assert [seen["seed"] for seen in model.requests] == [7, 8, 9]


def test_a_replay_needs_no_server_key_or_setting(suite, model, monkeypatch):
    suite(50)
    monkeypatch.setenv("LLM_API_KEY", KEY)
    model.reply = lambda seen: f"答 {seen.user}"
    recorded = outputs(concurrency=8)
    model.stop()
    monkeypatch.setenv("LLM_API_KEY", "another")
    assert outputs() == recorded
    for name in ("LLM_API_KEY", "LLM_BASE_URL", "LLM_MODEL"):
        monkeypatch.delenv(name)
    assert outputs(mode="replay") == recorded == [f"答 q{n}" for n in range(50)]


@pytest.mark.parametrize(
    "change",
    [{"tools": [{"name": "f"}]}, {"model": {"extra": {"top_k": 1}}}, {"model": "other"}],
)
def test_a_different_request_is_never_served_this_ones_reply(suite, model, change):
    model.reply = lambda seen: f"call {len(model.requests)}"
    said = []
    for prompt in ("Help.", change, "Help.", change):
        suite(prompt=prompt)
        said += outputs()
    assert said == ["call 1", "call 2"] * 2


def test_the_order_of_a_schemas_fields_is_part_of_the_request(suite, model, project):
    for name in ("ab", "ba"):
        suite(prompt={"schema": {"properties": {field: {} for field in name}}})
        (project({}) / "prompt.md").rename(f"{name}.md")
    promptward.compare("ab.md", "ba.md")
    sent = [seen["response_format"]["json_schema"]["schema"] for seen in model.requests]
    assert {"".join(schema["properties"]) for schema in sent} == {"ab", "ba"}


def test_two_endpoints_are_recorded_side_by_side(suite, model, servers):
    other = servers()
    other.reply, said = "other", []
    for server in (model, other, model, other):
        suite(model={"base_url": server.url})
        said += outputs()
    assert said == ["ok", "other"] * 2
    assert len(model.requests) == len(other.requests) == 1


def test_how_a_call_is_made_does_not_decide_its_recording(suite, model):
    suite(prompt="One.\nTwo.")
    outputs()
    settings = {"stream": True, "timeout": 9, "rpm": 99, "headers": {"x-team": "a"}}
    suite(prompt="One.\r\nTwo.", model=settings)
    assert promptward.run().calls.replayed == 1


def test_a_miss_shows_the_difference_and_calls_nobody(suite, model, cli):
    suite(prompt="七天内可退货。")
    cli("run")
    suite(prompt="十天内可退货。")
    ended = cli("run --mode replay")
    assert (ended.code, len(model.requests)) == (3, 1)
    assert "- 七天" in ended.output and "+ 十天" in ended.output


def test_a_failed_call_is_not_recorded(suite, model):
    suite()
    model.reply = lambda seen: web.Response(status=400)
    assert promptward.run().exit_code == 3
    model.reply = "ok"
    assert outputs() == ["ok"]


def test_any_case_id_and_model_name_give_portable_file_names(suite, model, project):
    folder = suite(model="org/模型:7b?")
    ids = ["退" * 200, "退款/超时:1?", "CON"]
    project({"cases.json": [{"id": i, "input": i, "expect": {"equals": "ok"}} for i in ids]})
    outputs()
    paths = [p.relative_to(folder).as_posix() for p in folder.glob(".promptward/recordings/*")]
    assert len(paths) == 1
    assert all(len(p) < 100 and p.isascii() and not set(p) & set(':?*"<>|') for p in paths)


@pytest.mark.parametrize("place", ["variable", "header", "query", "password"])
def test_a_key_reaches_no_file_or_screen_though_the_endpoint_repeats_it(
    suite, model, cli, monkeypatch, place
):
    monkeypatch.setenv("SECRET", KEY)
    settings = {
        "variable": {"api_key_env": "SECRET"},
        "header": {"headers": {"X-Auth": "Token ${SECRET}"}},
        "query": {"base_url": model.url + "?key=${SECRET}"},
        "password": {"base_url": model.url.replace("//", "//me:${SECRET}@")},
    }
    folder = suite(2, model=settings[place], case={"expect": {"contains": "never"}})
    refusal = {"error": {"message": f"bad {KEY}"}}
    model.reply = lambda seen: KEY if seen.user == "q0" else web.json_response(refusal, status=400)
    shown = "".join(cli(f"run --json out.json --mode {mode}").output for mode in ("auto", "live"))
    written = [path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()]
    assert "bad ***" in shown
    assert not [text for text in [shown, *written] if KEY in text]


TEXT = st.text(list('ab"退\n'), max_size=3)
MESSAGES = st.lists(st.fixed_dictionaries({"role": TEXT, "content": TEXT}), max_size=3)
PARAMETERS = st.dictionaries(TEXT, st.integers(0, 3) | TEXT, max_size=3)
REQUESTS = st.builds(Request, MESSAGES, st.just([]), PARAMETERS)


@given(REQUESTS, REQUESTS)
def test_keys_are_equal_only_for_equal_requests(one, other):
    for mixed in (other, Request(one.messages, [], other.parameters)):
        assert (request_key("m", one) == request_key("m", mixed)) == (one == mixed)


@given(REQUESTS, TEXT, TEXT)
def test_call_ids_signatures_and_the_order_of_parameters_leave_a_key_alone(request, one, other):
    def key(mark, order):
        call = {"id": mark, "function": {"name": "f", "arguments": "{}"}, "extra_content": mark}
        turn = [
            {"role": "assistant", "tool_calls": [call], "anthropic_content": mark},
            {"role": "tool", "tool_call_id": mark, "content": "晴"},
        ]
        parameters = dict(list(request.parameters.items())[::order])
        return request_key("m", Request(request.messages + turn, [], parameters))

    assert key(one, 1) == key(other, -1)


def test_keys_never_change_between_releases():
    request = Request([{"role": "user", "content": "你好"}], [], {"temperature": 0.5})
    assert request_key("m", request) == "56734639d493697146ec3166"
