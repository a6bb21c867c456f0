import asyncio
import itertools
import os
import subprocess
import sys

import pytest
from aiohttp import web

import promptward

RUN = "run --prompt prompt.txt --cases cases.json --json out.json"


@pytest.fixture
def one_case(project):
    case = {"id": "a", "input": "hi", "expect": {"contains": "yes"}, "prefer": {"max_chars": 5}}
    project({"prompt.txt": "Help.", "cases.json": [case]})
    return case


def in_turn(*replies):
    cycle = itertools.cycle(replies)
    return lambda seen: next(cycle)


@pytest.mark.parametrize(
    ("answer", "critical", "status", "score", "code"),
    [
        ("yes", False, "pass", 1.0, 0),
        ("yes, of course", False, "pass", 0.5, 0),
        ("yes, of course", True, "fail", 0.5, 1),
        ("no", False, "fail", 0.0, 1),
    ],
)
def test_grades(cli, model, project, one_case, answer, critical, status, score, code):
    project({"cases.json": [one_case | {"critical": critical}]})
    model.reply = answer
    ended = cli(RUN)
    case = ended.cases["a"]
    assert (case["status"], case["score"], case["output"]) == (status, score, answer)
    assert ended.code == code


def test_a_case_that_passes_on_a_retry_is_flaky(cli, model, one_case):
    model.reply = in_turn("no", "yes")
    ended = cli(RUN, "--retry-failed", 3)
    assert (ended.code, ended.cases["a"]["status"], len(model.requests)) == (0, "flaky", 2)


@pytest.mark.parametrize(
    ("replies", "status"),
    [(["yes", "no", "yes"], "pass"), (["no", "yes", "no"], "fail"), (["yes", "no"], "fail")],
)
def test_the_majority_decides_among_repeats(cli, model, one_case, replies, status):
    model.reply = in_turn(*replies)
    assert cli(RUN, "--repeat", len(replies)).cases["a"]["status"] == status


def test_errors_stay_in_the_total_and_never_exit_0(cli, model, project, one_case):
    project({"cases.json": [{"id": n, "input": str(n)} for n in range(10)]})
    model.reply = lambda seen: "ok" if int(seen.user) < 2 else web.Response(status=400, text="no")
    ended = cli(RUN)
    assert ended.code == 3
    assert "2 of 10 passed · 8 with errors" in ended.output


def test_cases_takes_several_files(cli, model, project, one_case):
    project({"b.yaml": "- {id: b, input: x}", "c.jsonl": '{"id": "c", "input": "y"}'})
    ended = cli("run --cases cases.json b.yaml c.jsonl --prompt prompt.txt --json out.json")
    assert list(ended.cases) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--concurrency 0", "at least 1"),
        ("--repeat 2 --retry-failed 1", "Choose one"),
        ("--mode replya", "replay"),
        ("--prompt absent.txt", "absent.txt"),
        ("--suite absent.yaml", "absent.yaml"),
    ],
)
def test_bad_usage_exits_2_before_any_call(cli, model, one_case, flags, message):
    ended = cli(f"{RUN} {flags}")
    assert (ended.code, model.requests) == (2, [])
    assert message in ended.output


def test_no_endpoint_says_what_to_set(cli, one_case):
    ended = cli(RUN)
    assert ended.code == 2
    assert "LLM_BASE_URL" in ended.output


def test_an_answer_cannot_steer_the_terminal(cli, model, one_case):
    model.reply = "[bold]x[/nope] \x1b[2J\x1b]0;title\x07"
    ended = cli(RUN)
    assert "[bold]x[/nope]" in ended.output
    assert "\x1b" not in ended.output and "\x07" not in ended.output


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_a_console_that_lacks_characters_changes_nothing_else(model, one_case, encoding):
    model.reply = "好的🙂"
    ended = subprocess.run(
        [sys.executable, "-m", "promptward", *RUN.split()],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
    )
    assert (ended.returncode, ended.stderr) == (1, b"")
    assert "好的?".encode(encoding, "replace") in ended.stdout


def test_the_api_works_inside_a_running_loop(model, one_case):
    model.reply = "yes"

    async def handler():
        return [
            promptward.run("prompt.txt", cases="cases.json"),
            await promptward.run_async("prompt.txt", cases=["cases.json"]),
        ]

    first, second = asyncio.run(handler())
    assert (first.exit_code, first.calls.live, second.calls.replayed) == (0, 1, 1)
    assert promptward.compare(first, "prompt.txt", cases="cases.json").verdict == "pass"


def test_a_misspelt_option_is_refused(model, one_case):
    with pytest.raises(promptward.InputError, match='Did you mean "concurrency"'):
        promptward.run("prompt.txt", cases="cases.json", concurency=2)


def test_production_code_renders_the_request_that_the_tests_send(model, project):
    project(
        {
            "promptward.yaml": "prompt: p.md\ncases: c.yaml\nvars: {shop: 云杉}",
            "p.md": "---\nmodel: {temperature: 0}\n---\n你是{{ shop }}的{{ role }}。",
            "c.yaml": "- {input: 怎么退款, context: 七天内, vars: {role: 客服}}",
        }
    )
    promptward.run()
    assert [promptward.load_prompt().request("怎么退款", "七天内", role="客服")] == model.requests
