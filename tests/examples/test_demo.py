import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from rich.cells import cell_len

import promptward
from promptward.jobs import init
from promptward.jobs.demo import demo_blame

STALE = "The recordings no longer fit. Run: python scripts/dev.py record"
CULPRIT = "Our spring sale has 50% off selected helmets."


@pytest.fixture(autouse=True)
def temp(tmp_path, monkeypatch):
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def rows(text):
    """The rows that text takes in a window of 80 columns."""
    return sum(max(1, -(-cell_len(line) // 80)) for line in text.splitlines())


def test_the_function_returns_the_block_and_leaves_no_file(temp):
    comparison = promptward.demo()
    assert comparison.verdict == "block", STALE
    assert [change.id for change in comparison.regressions] == ["student-discount"]
    assert comparison.calls.live == comparison.calls.mocked == 0
    assert list(temp.iterdir()) == []


def test_one_edit_is_to_blame_and_the_others_are_cleared():
    blame = demo_blame()
    assert [culprit.edit.new_text for culprit in blame.culprits] == [CULPRIT], STALE
    assert (len(blame.edits), blame.unexplained, blame.warnings) == (4, {}, [])
    repaired = blame.repair.comparison
    assert (repaired.verdict, repaired.overall.finding) == ("pass", "cleared"), STALE
    assert "friendly" in blame.repair.prompt.system.text


@pytest.mark.parametrize(
    ("lang", "block", "safe"),
    [("en", "Do not ship.", "Safe to ship"), ("zh", "不能上线", "可以发布")],
)
def test_the_story_fits_one_screen(cli, temp, lang, block, safe):
    ended = cli("demo --lang", lang)
    assert ended.code == 0, STALE
    assert rows(ended.output) <= 40
    [page] = temp.glob("*/*")
    story = [CULPRIT, block, "50% discount", "prompts/new.md:13", CULPRIT, safe, page.as_uri()]
    assert re.search(".*".join(map(re.escape, story)), ended.output, re.DOTALL)
    assert ended.output.endswith("promptward generate --from prompt.txt\n")
    assert CULPRIT in page.read_text("utf-8")


def test_the_demo_exits_0_and_names_the_model_whatever_surrounds_it(
    cli, project, model, monkeypatch
):
    monkeypatch.setenv("LLM_BASE_URL", "not a url")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    folder = project({"promptward.yaml": "not: [a suite"})
    before = set(folder.rglob("*"))

    ended = cli("demo --json out.json --html out.html")

    assert (ended.code, ended.json["verdict"]) == (0, "block"), STALE
    assert "a real model, SmolLM2-360M-Instruct" in ended.output
    assert "promptward-demo-" not in ended.output + Path("out.html").read_text("utf-8")
    assert model.requests == []
    assert set(folder.rglob("*")) - before == {folder / "out.json", folder / "out.html"}


def test_a_demo_that_cannot_replay_does_not_exit_0(cli, tmp_path, monkeypatch):
    examples = Path(shutil.copytree(init.EXAMPLES, tmp_path / "examples"))
    (examples / "knowledge-base/prompts/new.md").write_text("Never recorded.")
    monkeypatch.setattr(init, "EXAMPLES", examples)
    ended = cli("demo")
    assert ended.code == 3
    assert "Safe to ship" not in ended.output


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_demo_fits_too_and_offers_to_open_its_report(temp):
    ours, theirs = os.openpty()
    browser = f"sh -c 'echo \"$0\" > {temp}/opened' %s"
    settings = {"BROWSER": browser, "TMPDIR": str(temp), "COLUMNS": "80", "TERM": "xterm"}
    os.write(ours, b"\n")
    command = [sys.executable, "-m", "promptward", "demo"]
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, env=os.environ | settings, **terminal) as demo:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    text = re.sub(r"\x1b\[[\d;]*m", "", shown.decode()).strip()
    assert text.endswith("Open the report in your browser? [Y/n]:")
    assert rows(text) <= 40
    [page] = temp.glob("promptward-*/demo.html")
    assert (demo.returncode, (temp / "opened").read_text().strip()) == (0, page.as_uri())
