"""Whatever release 0.1 (commit da70aa6) offered is still offered.

offered.yaml and fixtures/store-1-mocks/store were written by that commit. Never regenerate them:
a later release may add to what they hold, and may take nothing away.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
import yaml
from aiohttp import web
from released import surface

import promptward

HERE = Path(__file__).parent
FIXTURE = HERE.parent / "fixtures/store-1-mocks"
OFFERED = yaml.safe_load((HERE / "offered.yaml").read_bytes())
REQUESTS = yaml.safe_load((HERE / "requests.yaml").read_bytes())


def assert_still_offered(section, now):
    lost = []
    for owner, names in OFFERED[section].items():
        if owner not in now:
            lost.append(owner)
        lost += [f"{owner}: {name}" for name in names.split() if name not in now.get(owner, [])]
    assert lost == []


def scripted(seen):
    """The mock model and judge."""
    if seen["model"] == "mock-judge":
        return '{"reason": "A mock grade.", "grade": 2}'
    if seen["messages"][-1]["content"] == "Track order A1001":
        function = {"name": "get_order", "arguments": '{"number": "A1001"}'}
        return {"tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    return "Who knows?" if "vague" in str(seen["messages"]) else "At 12 Mill Lane."


def fetch(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"}), timeout=30) as response:
        return response.read()


@pytest.fixture
def old_project(project, model, monkeypatch):
    model.reply = scripted
    monkeypatch.setenv("LLM_MODEL", "mock-model")
    monkeypatch.delitem(sys.modules, "shop_rules", raising=False)
    return shutil.copytree(FIXTURE, project({}), dirs_exist_ok=True)


@pytest.fixture
def offline(old_project, monkeypatch):
    monkeypatch.delenv("LLM_BASE_URL")


def test_public_names_keep_their_parameters():
    assert_still_offered("signatures", surface.signatures())
    assert issubclass(promptward.InputError, promptward.PromptwardError)


def test_results_keep_their_attributes():
    now = {}
    for path in OFFERED["results"]:
        now[path] = [name for owner in surface.classes_at(path) for name in surface.members(owner)]
    assert_still_offered("results", now)


def test_commands_keep_their_flags():
    assert_still_offered("commands", surface.commands())


def test_suite_and_case_files_keep_their_keys():
    assert_still_offered("file keys", surface.file_keys())


def dify_app(text):
    model = {"provider": "openai", "name": "gpt-4o", "mode": "chat", "completion_params": {}}
    config = {"pre_prompt": text, "model": model}
    return {"kind": "app", "version": "0.3.0", "app": {"mode": "chat"}, "model_config": config}


ASKED = [{"role": "user", "content": "Where is the shop?"}]
INPUTS = {
    "a.yml": dify_app("Give the address."),
    "b.yml": dify_app("Be vague about {{nothing}}."),
    "log.jsonl": json.dumps({"input": "Where is the shop?", "output": "At 12 Mill Lane."}),
    "weak.yaml": "- {id: weak, input: Hello}",
    "skipped.yaml": "- {id: skipped, input: Hello, expect: {contains: Mill, skipped: By hand.}}",
    "unrecorded.yaml": "- {id: unrecorded, input: Hello, expect: {contains: Hi}}",
    "java/application.yml": "app: {prompt: Give the address.}",
    "java/application-prod.yml": "app: {prompt: Be vague.}",
}


def outcome(cli, command):
    """A command's exit code and the keys of the JSON that it writes."""
    Path("out.json").unlink(missing_ok=True)
    ended = cli(command, "--json", "out.json")
    keys = surface.json_keys(ended.json) if Path("out.json").exists() else {}
    return keys | {"exit code": [str(ended.code)]}


@pytest.mark.parametrize("command", [name[2:] for name in OFFERED if name.startswith("$ ")])
def test_a_command_keeps_its_exit_code_and_json_keys(old_project, project, cli, request, command):
    if "--mode replay" in command:
        request.getfixturevalue("offline")
    project(INPUTS)
    assert_still_offered(f"$ {command}", outcome(cli, command))


def recording_keys(folder, body):
    """Send a request through the sandbox, and return the keys under which it is recorded."""
    shutil.rmtree(folder / ".promptward", ignore_errors=True)
    with promptward.open_sandbox(mode="live") as url:
        fetch(f"{url}/chat/completions", {"model": "test-model", **body})
    packs = folder.glob(".promptward/recordings/*")
    lines = [json.loads(line) for pack in packs for line in pack.read_bytes().splitlines()]
    return [line[0] for line in lines if len(line) > 2]


def test_requests_keep_their_recording_keys(project, model):
    now = {name: recording_keys(project({}), body) for name, body in REQUESTS.items()}
    assert_still_offered("recording keys", now)


def test_old_recordings_replay_tools_turns_a_judge_and_a_check_of_ones_own(offline):
    comparison = promptward.compare("old.md", "new.md", mode="replay")
    assert (comparison.old.exit_code, comparison.verdict, comparison.exit_code) == (0, "block", 1)
    assert {change.id for change in comparison.regressions} == {"shop", "turns"}
    assert comparison.reasons
    for reason in comparison.reasons:
        assert (type(reason.code), isinstance(reason.text, str)) == (str, True)
    [tool_case] = [case for case in comparison.new.cases if case.id == "tool"]
    messages = tool_case.samples[0].trace.messages
    assert [message["role"] for message in messages[-3:]] == ["assistant", "tool", "assistant"]
    assert messages[-3]["tool_calls"][0]["function"]["name"] == "get_order"
    assert promptward.run(suite="app.yaml", mode="replay").exit_code == 0


def leaves(data, path="$"):
    """Every (path, plain value) pair in some JSON."""
    if not isinstance(data, dict | list):
        return {(path, data)}
    found = set()
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        found |= leaves(value, f"{path}.{key}")
    return found


@pytest.mark.parametrize("report", sorted(FIXTURE.glob("reports/*")), ids=lambda path: path.stem)
def test_an_old_result_reports_all_that_it_did(old_project, cli, report):
    ended = cli(f"report {report.stem} --json out.json --html out.html")
    assert leaves(json.loads(report.read_bytes())) - leaves(ended.json) == set()


def test_an_old_baseline_and_review_still_apply(offline):
    assert promptward.compare("baseline", "new.md", mode="replay").verdict == "block"
    [review] = promptward.review_queue(author="test").reviews().values()
    assert (review.grade, review.reason) == (0, "没有地址")


def test_the_sandbox_keeps_its_routes(project, model):
    embedded = web.json_response({"data": [{"index": 0, "embedding": [0.5, 0.5]}]})
    model.reply = lambda seen: embedded if "input" in seen else "ok"
    with promptward.open_sandbox(mode="live") as url:
        assert json.loads(fetch(f"{url}/models"))["object"] == "list"
        chat = fetch(f"{url}/chat/completions", {"model": "m", "messages": ASKED})
        assert json.loads(chat)["choices"][0]["message"]["role"] == "assistant"
        vectors = fetch(f"{url}/embeddings", {"model": "m", "input": "shop"})
        assert json.loads(vectors)["data"][0]["embedding"]


def review_server_keys():
    """Call each route of the review server, and return the JSON keys of the replies."""
    answer = promptward.review_queue(author="test").items[-1].answer
    code = "from promptward.cli import main; main()"
    command = [sys.executable, "-uc", code, "review", "--no-browser", "--author", "test"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            addresses = (re.search(r"http://\S+/", line) for line in server.stdout)
            url = next(filter(None, addresses))[0]
            assert fetch(url).startswith(b"<!doctype html>")
            grade = {"grade": 1, "seen": "", "reason": "vague", "failure": None, "accept": False}
            replies = {
                "state": fetch(url + "state"),
                "grade": fetch(url + "grade", {"answer": answer, **grade}),
                "finding": fetch(url + "finding", {"answer": answer, "expect": {"max_chars": 5}}),
            }
        finally:
            server.terminate()
    return {route: list(json.loads(reply)) for route, reply in replies.items()}


def test_the_review_server_keeps_its_routes(old_project):
    assert_still_offered("review routes", review_server_keys())


def test_the_pytest_plugin_keeps_its_options(old_project):
    with Path("promptward.yaml").open("a", encoding="utf-8") as suite:
        suite.write("groups: {visits: {category: visits}}\n")
    options = "--promptward --promptward-mode live --promptward-group visits"
    command = [sys.executable, "-m", "pytest", *options.split(), "--promptward-old", "old.md"]
    ended = subprocess.run([*command, "-m", "promptward"], capture_output=True, encoding="utf-8")
    assert (ended.returncode, "2 passed" in ended.stdout) == (0, True), ended.stdout
