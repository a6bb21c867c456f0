import os
import subprocess
import sys
from pathlib import Path

import pytest

RUN = "run --prompt p.md --cases c.json"


@pytest.fixture
def suite(project, model):
    project({"p.md": "Help.", "c.json": [{"id": "a", "input": "hi", "expect": {"contains": "x"}}]})


def test_a_stored_comparison_is_reported_again_with_no_call(suite, project, cli, model):
    project({"old.md": "Say x."})
    model.reply = lambda seen: "x" if "x" in seen.system else "no"
    assert cli("compare --old old.md --new p.md --cases c.json --html first.html").code == 1
    calls = len(model.requests)
    ended = cli("report")
    page = Path(".promptward/runs/report.html").resolve()
    assert (ended.code, len(model.requests)) == (0, calls)
    assert page.as_uri() in ended.output
    assert page.read_bytes() == Path("first.html").read_bytes()
    assert "这次改动不能上线" in cli("report --lang zh").output


def test_a_report_of_nothing_says_what_to_do(cli):
    ended = cli("report")
    assert (ended.code, "Start with: promptward run" in ended.output) == (2, True)


@pytest.mark.parametrize(
    ("locale", "flag", "chinese"),
    [("zh_CN.UTF-8", "", True), ("zh_CN.UTF-8", "--lang en", False), ("C", "--lang ZH-cn", True)],
)
def test_the_language_is_the_flags_else_the_locales(suite, cli, monkeypatch, locale, flag, chinese):
    monkeypatch.setenv("LC_ALL", locale)
    output = cli(f"{RUN} {flag} --json out.json --html r.html").output
    assert ('应有 "x"；实际为 "ok"' in output) == chinese
    assert ('<html lang="zh-CN">' in Path("r.html").read_text("utf-8")) == chinese
    assert 'expected \\"x\\"' in Path("out.json").read_text("utf-8")


def test_an_unknown_language_is_refused_before_any_call(suite, cli, model):
    ended = cli(f"{RUN} --lang fr")
    assert (ended.code, "en, zh" in ended.output, model.requests) == (2, True, [])


def test_a_console_without_chinese_gets_english_and_the_page_stays_chinese(suite):
    command = [sys.executable, "-m", "promptward", *RUN.split(), "--lang", "zh", "--html", "r.html"]
    ended = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert b"0 of 1 passed" in ended.stdout
    assert "1 条用例中 0 条通过" in Path("r.html").read_text("utf-8")
