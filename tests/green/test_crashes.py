"""A crash never reads as a block, and half a character never stops a run."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web

from promptward.cli import COMMANDS, promptward

REPORTS = "--json out.json --html out.html --markdown out.md --junit out.xml"


def crash_with(monkeypatch, name, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(promptward.get_command(None, name), "parse_args", fail)


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_a_crash_in_any_command_exits_70_with_a_short_message(cli, monkeypatch, name):
    monkeypatch.delenv("PROMPTWARD_TRACEBACK", raising=False)
    crash_with(monkeypatch, name, KeyError("sk-secret"))
    ended = cli(name)
    assert ended.code == 70
    [line] = ended.output.splitlines()
    assert "KeyError" in line and "PROMPTWARD_TRACEBACK=1" in line and "sk-secret" not in line


def test_the_traceback_is_printed_when_asked_for(cli, monkeypatch):
    monkeypatch.setenv("PROMPTWARD_TRACEBACK", "1")
    crash_with(monkeypatch, "run", asyncio.CancelledError())
    ended = cli("run")
    assert ended.code == 70 and "Traceback (most recent call last)" in ended.output


def test_a_crash_of_the_action_exits_70(tmp_path):
    script = Path(__file__).parents[2] / "scripts/action/gate.py"
    env = os.environ | {"GITHUB_EVENT_PATH": str(tmp_path / "missing.json")}
    done = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True)
    assert done.returncode == 70 and "::error::" in done.stdout


def suite(project, settings, expect):
    cases = [{"id": "a", "input": "hi", "expect": expect}]
    project(
        {"p.md": "Help.", "cases.json": cases, "promptward.yaml": f"cases: cases.json\n{settings}"}
    )


@pytest.mark.parametrize("stream", ["true", "false"])
def test_a_reply_with_half_a_character_is_checked_stored_and_shown(project, cli, model, stream):
    suite(project, f"prompt: p.md\nmodel: {{stream: {stream}}}", {"equals": "other"})
    model.reply = "好 \ude00 😀 \\ud83d \ud83d"
    for mode in ("auto", "replay"):
        ended = cli(f"run --mode {mode} {REPORTS}")
        assert ended.code == 1, ended.output
        for report in ("out.json", "out.html", "out.md", "out.xml"):
            assert "好 \ufffd 😀" in Path(report).read_text("utf-8")
        assert "好 \ufffd 😀 \\ud83d \ufffd" in ended.output
    assert len(model.requests) == 1


def test_a_character_split_between_chunks_is_joined(project, cli, model):
    suite(project, "prompt: p.md", {"equals": "a😀b"})
    chunks = [{"choices": [{"delta": {"content": text}}]} for text in ("a\ud83d", "\ude00b")]
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    model.reply = lambda seen: web.Response(text=body, content_type="text/event-stream")
    assert cli("run").code == 0


def test_a_provider_function_may_return_half_a_character(project, cli):
    suite(project, "prompt: p.md\nmodel: {name: m, provider: 'halves:ask'}", {"equals": "a\ufffd"})
    project({"halves.py": "def ask(body):\n    return 'a\\ud83d'\n"})
    assert cli("run").code == 0
