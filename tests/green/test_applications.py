"""An application passes only on calls that reached the model that it was said to use."""

import pytest

POST = """
import json, os, urllib.request

def post(variable, path, model="fixed", **more):
    body = {"model": model, "messages": [{"role": "user", "content": "hi"}], **more}
    url, key = os.environ[variable] + path, {"authorization": "Bearer vendor-secret"}
    urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), key)).read()

def answer(text):
    try:
        CALL
    except Exception:
        pass
    return "hello"
"""
SILENT = "pass"
FIXED = "post('LLM_BASE_URL', '/chat/completions')"
OBEDIENT = "post('LLM_BASE_URL', '/chat/completions', os.environ['LLM_MODEL'])"
CASES = [{"id": "hi", "input": "hi", "mock": "hello", "expect": {"contains": "hello"}}]


def application(call, folder=".", options=None, **settings):
    target = {"python": {"function": "app:answer", **(options or {})}}
    settings = {"concurrency": 1} | settings  # each sample in flight starts a process
    return {
        f"{folder}/app.py": POST.replace("CALL", call),
        f"{folder}/cases.json": CASES,
        f"{folder}/promptward.yaml": {"target": target, "cases": "cases.json", **settings},
    }


def said(ended):
    return " ".join(ended.output.split())


@pytest.mark.parametrize(
    ("variable", "path", "mode"),
    [
        ("ANTHROPIC_BASE_URL", "/v1/complete", "replay"),
        ("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/g:generateContent", "mock"),
        ("OLLAMA_HOST", "/api/chat", "auto"),
    ],
)
def test_another_protocol_is_refused_even_if_the_application_hides_it(
    project, cli, model, monkeypatch, variable, path, mode
):
    monkeypatch.setenv(variable, model.url)
    project(application(f"post({variable!r}, {path!r})"))
    ended = cli(f"run --mode {mode}")
    assert (ended.code, model.requests) == (3, [])
    assert f"not {path}" in said(ended)


@pytest.mark.parametrize(
    ("variable", "path"),
    [
        ("DEEPSEEK_API_BASE", "/chat/completions"),
        ("AZURE_OPENAI_ENDPOINT", "/openai/deployments/d/chat/completions?api-version=1"),
    ],
)
def test_a_vendors_chat_call_goes_to_the_suites_model_without_its_key(
    project, cli, model, servers, monkeypatch, variable, path
):
    vendor = servers()
    monkeypatch.setenv(variable, vendor.url)
    project(application(f"post({variable!r}, {path!r})"))
    assert (cli("run").code, len(model.requests), vendor.requests) == (0, 1, [])
    assert "authorization" not in model.requests[0].headers


@pytest.mark.parametrize(
    ("flags", "code"), [("--mode replay", 3), ("--model other", 3), ("--mode mock", 0), ("", 0)]
)
def test_a_run_without_a_model_call_says_so(project, cli, model, flags, code):
    project(application(SILENT))
    ended = cli(f"run {flags}")
    assert ended.code == code
    assert "No model call was seen" in said(ended)


def test_an_application_may_declare_that_it_calls_no_model(project, cli):
    project(application(SILENT, options={"calls_model": False}))
    ended = cli("run --mode replay")
    assert ended.code == 0
    assert "No model call" not in said(ended)


@pytest.mark.parametrize(
    ("call", "new", "flags", "cause"),
    [
        (SILENT, {"name": "a"}, "--mode replay", "No model call was seen"),
        (SILENT, {"name": "b"}, "", "No model call was seen"),
        (SILENT, {"name": "a", "base_url": "ELSEWHERE"}, "", "No model call was seen"),
        (OBEDIENT, {"name": "a", "temperature": 0.5}, "", "temperature=0.5 never reached"),
    ],
)
def test_a_difference_that_never_reached_the_model_is_no_pass(
    project, cli, model, servers, call, new, flags, cause
):
    if "base_url" in new:
        new = new | {"base_url": servers().url}
    project(application(call, "old", model="a") | application(call, "new", model=new))
    ended = cli(f"compare --old old --new new {flags}")
    assert ended.code == 3
    assert cause in said(ended)


@pytest.mark.parametrize("call", [OBEDIENT, FIXED])
def test_a_model_change_reaches_the_model_passes_and_replays(project, cli, model, call):
    project(application(call, "old", model="a") | application(call, "new", model="b"))
    assert cli("compare --old old --new new").code == 0
    assert cli("compare --old old --new new --mode replay").code == 0
    assert {seen["model"] for seen in model.requests} == {"a", "b"}


def test_a_stored_run_remembers_the_model_that_was_stated(project, cli, model, monkeypatch):
    project(application(FIXED))
    assert cli("run").code == cli("compare --old latest").code == 0
    monkeypatch.setenv("LLM_MODEL", "newer")
    ended = cli("compare --old latest")
    assert ended.code == 3
    assert "The model newer was never called" in said(ended)
    monkeypatch.setenv("LLM_MODEL", "newest")
    assert "模型 newest 从未被调用" in cli("compare --old latest --lang zh").output


def test_a_model_cannot_be_imposed_on_a_remote_service(project, cli, model):
    model.reply = "hello"
    body = {"model": "m", "messages": [{"role": "user", "content": "{{ input }}"}]}
    target = {"http": {"url": f"{model.url}/chat/completions", "body": body}}
    project({"cases.json": CASES, "promptward.yaml": {"target": target, "cases": "cases.json"}})
    assert cli("run").code == cli("run --mode replay").code == 0
    ended = cli("run --model other")
    assert ended.code == 3
    assert "The model other was not tested" in said(ended)


def test_a_matrix_replayed_without_a_model_call_is_no_pass(project, cli):
    project(application(SILENT) | application(SILENT, "rules", {"calls_model": False}))
    ended = cli("matrix --prompt promptward.yaml --prompt rules --mode replay")
    assert ended.code == 3
    assert "No model call was seen" in said(ended)


def test_junit_passes_no_case_of_a_run_that_reached_no_model(project, cli, model):
    folder = project(application(SILENT))
    assert cli("run --mode replay --junit out.xml").code == 3
    assert 'errors="1"' in (folder / "out.xml").read_text("utf-8")
