"""Against a mock of the Service API, scripted from Dify's API reference."""

import json
from pathlib import Path

import pytest
from aiohttp import web

KEY = "app-Zq81mT0vXw4Lr7Yb2Nc5"
END = {"event": "message_end", "metadata": {"usage": {"prompt_tokens": 9, "completion_tokens": 2}}}


def stream(*events):
    text = "".join(f"event: ping\n\ndata: {json.dumps(event)}\n\n" for event in events)
    return web.Response(text=text, content_type="text/event-stream")


def message(text, event="message"):
    return {"event": event, "answer": text, "conversation_id": "c1"}


def finished(status="succeeded", event="workflow_finished", **data):
    return {"event": event, "data": {"status": status} | data}


def refusal(status, code):
    return web.json_response({"code": code, "message": f"no: {KEY}"}, status=status)


@pytest.fixture
def dify(servers, project, cli, monkeypatch):
    server = servers()
    monkeypatch.setenv("DIFY_API_KEY", KEY)

    def run(reply, case=None, flags="", **options):
        server.reply = reply if callable(reply) else lambda _: reply
        suite = {"target": {"dify": {"url": server.url} | options}, "cases": "cases.json"}
        case = (
            {"id": "a"} | ({} if "turns" in (case or {}) else {"input": "怎么退款"}) | (case or {})
        )
        project({"promptward.yaml": suite, "cases.json": [case]})
        return cli(f"run --json out.json {flags}")

    run.requests = server.requests
    return run


@pytest.mark.parametrize(
    "events",
    [
        [message("七天"), message("内"), END, finished()],
        [message("七天内", "agent_message"), message("七天内"), END],
        [message("脏话"), message("七天内", "message_replace"), END],
        [message("<think>想</think>"), message("七天内"), END],
        [
            finished("failed", "node_finished"),
            message("七天内"),
            END,
            finished("partial-succeeded"),
        ],
    ],
)
def test_a_streamed_answer_is_put_together(dify, events):
    assert dify(stream(*events), {"vars": {"shop": "云杉"}}).cases["a"]["output"] == "七天内"
    [seen] = dify.requests
    assert (seen.path, seen.headers["authorization"]) == ("/v1/chat-messages", f"Bearer {KEY}")
    assert (seen["query"], seen["inputs"]) == ("怎么退款", {"shop": "云杉"})


def test_a_completion_app_may_answer_whole(dify):
    ended = dify(web.json_response({"answer": "好"}), mode="completion", stream=False)
    [seen] = dify.requests
    assert ended.cases["a"]["output"] == "好"
    assert (seen.path, seen["response_mode"]) == ("/v1/completion-messages", "blocking")
    assert seen["inputs"] == {"query": "怎么退款"}


@pytest.mark.parametrize(
    ("outputs", "name", "output"),
    [
        ({"a": "好"}, None, "好"),
        ({"a": 1, "b": 2}, "b", "2"),
        ({"a": 1, "b": 2}, None, '{"a":1,"b":2}'),
    ],
)
def test_a_workflows_outputs_are_its_answer(dify, outputs, name, output):
    ended = dify(stream(finished(outputs=outputs)), mode="workflow", output=name)
    assert ended.cases["a"]["output"] == output


def test_turns_are_one_conversation_that_replays_with_no_key(dify, monkeypatch):
    case = {"turns": ["你好", "怎么退款"]}
    assert dify(lambda seen: stream(message(seen["query"]), END), case).code == 0
    assert [seen["conversation_id"] for seen in dify.requests] == ["", "c1"]
    monkeypatch.delenv("DIFY_API_KEY")
    assert dify(None, case, "--mode replay").cases["a"]["output"] == "怎么退款"
    assert len(dify.requests) == 2


def test_an_app_is_called_afresh_unless_it_has_a_version(dify):
    for version in (None, None, "v1", "v1"):
        dify(lambda _: stream(END), version=version)
    assert len(dify.requests) == 3


def test_an_agents_tool_calls_are_checked(dify):
    thought = {
        "event": "agent_thought",
        "id": "1",
        "tool": "find",
        "tool_input": '{"find":{"n":7}}',
    }
    for number, status in ((7, "pass"), (8, "fail")):
        case = {"expect": {"tools": [{"name": "find", "args": {"n": number}}]}}
        assert dify(stream(thought, thought, END), case).cases["a"]["status"] == status


@pytest.mark.parametrize(
    ("reply", "options"),
    [
        (stream(message("七"), {"event": "error", "code": "invalid_param", "message": "坏了"}), {}),
        (stream(message("七天"), END, finished("failed", error="坏了")), {}),
        (
            web.json_response({"data": {"status": "failed", "error": "坏了"}}),
            {"mode": "workflow", "stream": False},
        ),
    ],
)
def test_a_failure_under_http_200_fails_the_case_and_is_not_recorded(dify, reply, options):
    ended = dify(reply, **options)
    assert (ended.code, ended.cases["a"]["status"]) == (1, "fail")
    assert "坏了" in ended.output
    assert not list(Path().rglob("recordings/**/*.jsonl"))


def agent_log(number, label, status="success", **data):
    fields = {"id": number, "label": label, "status": status, "node_execution_id": "n"}
    return {"event": "agent_log", "data": fields | {"data": data}}


REFUND = {"tool_call_name": "refund", "tool_call_input": {"id": "A7"}, "tool_response": "done"}


@pytest.mark.parametrize(
    "logged",
    [{"output": REFUND}, {"tool_name": "refund", "tool_call_args": {"id": "A7"}, "output": "done"}],
    ids=["function calling", "ReAct"],
)
def test_an_agent_nodes_tool_call_counts_once(dify, logged):
    events = [
        agent_log("r1", "ROUND 1", "start"),
        agent_log("c1", "CALL refund", "start"),
        agent_log("c1", "CALL refund", **logged),
        agent_log("r1", "ROUND 1", output={"tool_responses": [REFUND]}),
    ]
    for calls, status in (([], "fail"), ([{"name": "refund", "args": {"id": "A7"}}], "pass")):
        case = {"expect": {"tools": {"calls": calls, "forbid": ["refund"]}}}
        assert dify(stream(*events, message("好"), END), case).cases["a"]["status"] == status


STATUS = "[models] Error: API request failed with status code {}: no"
TONGYI = '[tongyi] Error: PluginInvokeError: {"args":{},"error_type":"ServiceUnavailableError"}'
RAISED = "Traceback (most recent call last):\nConnectionError: status code 503"
NO_ORDER = "Failed to invoke tool: ToolInvokeError: Request failed with status code 404"


@pytest.mark.parametrize(
    ("said", "node_type", "code", "requests"),
    [
        (STATUS.format(503), "llm", 3, 4),
        (STATUS.format(503), None, 3, 4),
        (STATUS.format(429), "agent", 3, 4),
        (STATUS.format(401), "llm", 3, 1),
        (STATUS.format(400), "llm", 1, 1),
        (TONGYI, None, 3, 4),
        ("[models] Bad Request Error, The read operation timed out", "llm", 3, 4),
        (RAISED, "code", 1, 1),
        ("Request failed with status code 503", "http-request", 1, 1),
        ("Request timed out.", "question-classifier", 3, 4),
        ("Model bge-reranker credentials is not initialized.", "knowledge-retrieval", 3, 1),
        ("Model provider langgenius/openai/openai quota exceeded.", "llm", 3, 1),
        ("[tongyi] Error: Arrearage", "parameter-extractor", 3, 1),
        ("Request to Plugin Daemon Service failed-500", "llm", 3, 4),
        (NO_ORDER, "tool", 1, 1),
    ],
)
def test_a_models_outage_is_told_from_the_apps_own_failure(dify, said, node_type, code, requests):
    events = [
        {"event": "error", "code": "completion_request_error", "status": 400, "message": said}
    ]
    if node_type:
        node = finished("failed", "node_finished", title="步", node_type=node_type, error=said)
        events = [node, finished("failed", error=said)]
    assert (dify(lambda _: stream(*events)).code, len(dify.requests)) == (code, requests)


def step(node_type, status="succeeded", title="步", **data):
    return finished(status, "node_finished", title=title, node_type=node_type, **data)


@pytest.mark.parametrize(
    ("node", "run", "code"),
    [
        (step("llm", "exception", error=STATUS.format(503)), "partial-succeeded", 3),
        (step("agent", "exception", error=STATUS.format(401)), "partial-succeeded", 3),
        (step("llm", "failed", error=TONGYI), "succeeded", 3),  # an iteration went on
        (step("llm", "exception", error=STATUS.format(400)), "partial-succeeded", 0),
        (step("code", "exception", error=RAISED), "partial-succeeded", 0),
        (step("tool", "exception", error=NO_ORDER), "partial-succeeded", 0),
        (step("llm", error=STATUS.format(503)) | {"event": "node_retry"}, "succeeded", 0),
    ],
)
@pytest.mark.parametrize("mode", ["chat", "workflow"])
def test_a_fallback_is_an_answer_unless_it_covers_an_outage(dify, node, run, code, mode):
    events = node, message("请稍后再试"), END, finished(run, outputs={"text": "请稍后再试"})
    ended = dify(lambda _: stream(*events), {"expect": {"not_contains": "密码"}}, mode=mode)
    assert (ended.code, 'the node "步" failed' in ended.output) == (code, bool(code))


def test_a_covered_outage_is_asked_again(dify):
    covered = step("llm", "exception", error=STATUS.format(503)), message("请稍后再试")
    replies = iter([stream(*covered, END), stream(message("七天"), END)])
    assert dify(lambda _: next(replies)).cases["a"]["output"] == "七天"


def test_an_outage_stays_one_when_the_error_branch_then_fails(dify):
    events = step("llm", "exception", error=STATUS.format(401)), step("code", "failed")
    assert dify(stream(*events, finished("failed", error=RAISED))).code == 3


def test_a_blocking_reply_that_hides_why_a_node_failed_is_no_answer(dify):
    run = {"status": "partial-succeeded", "outputs": {"text": "请稍后再试"}}
    ended = dify(web.json_response({"data": run}), mode="workflow", stream=False)
    assert (ended.code, 'remove "stream: false"' in ended.output) == (3, True)


def test_tool_nodes_are_calls_in_their_order_among_an_agents(dify):
    events = [
        step("tool", title="查单", id="1", inputs={"id": "A7"}) | {"event": "node_retry"},
        step("tool", title="查单", id="1", inputs={"id": "A7"}),
        agent_log("c1", "CALL refund", output=REFUND),
        step("http-request", id="2"),
        step("tool", "exception", title="通知", id="3", inputs=None, error=NO_ORDER),
    ]
    made = [{"name": "查单", "args": {"id": "A7"}}, "refund", "通知"]
    for calls, status in ((made, "pass"), (made[1:], "fail"), (made[::-1], "fail")):
        case = {"expect": {"tools": {"calls": calls, "forbid": ["*"]}}}
        assert dify(stream(*events, message("好"), END), case).cases["a"]["status"] == status


def test_a_code_nodes_exception_fails_the_case_in_a_blocking_reply(dify):
    reply = web.json_response({"data": {"status": "failed", "error": RAISED}})
    assert dify(reply, mode="workflow", stream=False).code == 1


def test_the_node_that_failed_is_named(dify):
    events = finished("failed", "node_finished", title="查单"), finished("failed", error="timeout")
    assert 'the node "查单" failed' in dify(stream(*events), mode="workflow").output


@pytest.mark.parametrize(
    ("reply", "requests", "said"),
    [
        (lambda _: refusal(401, "unauthorized"), 1, "Check the app's key"),
        (lambda _: refusal(400, "not_chat_app"), 1, '"mode"'),
        (lambda _: refusal(429, "rate_limit_error"), 1, "rate_limit_error"),
        (lambda _: refusal(429, "too_many_requests"), 4, "too_many_requests"),
        (lambda _: stream({"event": "error", "code": "provider_quota_exceeded"}), 1, "quota"),
        (lambda _: stream({"event": "error", "code": "internal_server_error"}), 4, "internal"),
        (lambda _: stream(message("七")), 4, "broke off"),
        (lambda _: web.Response(text="<html>"), 4, "not a whole reply"),
    ],
)
def test_an_outage_is_an_error_and_leaks_no_key(dify, reply, requests, said):
    ended = dify(reply)
    assert (ended.code, len(dify.requests)) == (3, requests)
    assert said in ended.output
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert KEY.encode() not in stored + ended.output.encode()


@pytest.mark.parametrize(
    ("case", "options", "said"),
    [
        ({}, {"api_key_env": "UNSET_KEY"}, "set UNSET_KEY"),
        ({"turns": ["hi", "bye"]}, {"mode": "workflow"}, "has no conversation"),
        ({"history": [{"role": "user", "content": "hi"}]}, {}, "takes no history"),
        ({}, {"inputs": {"a": "{{ unset }}"}}, "not defined"),
        ({"expect": {"tools": {"forbid": ["refund"]}}}, {"stream": False}, "only in a stream"),
        ({"turns": [{"input": "a", "expect": {"tools": []}}, "b"]}, {"stream": False}, "a stream"),
    ],
)
def test_what_cannot_be_played_is_refused_before_any_call(dify, case, options, said):
    ended = dify(None, case, **options)
    assert (ended.code, dify.requests) == (2, [])
    assert said in ended.output


def test_the_url_may_be_pasted_with_its_route(dify, servers):
    server = servers()
    server.reply = lambda _: stream(message("ok"), END)
    assert dify(None, url=f"{server.url}/chat-messages").code == 0
    assert server.requests[0].path == "/v1/chat-messages"
