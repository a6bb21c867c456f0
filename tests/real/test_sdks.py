"""Applications on real SDKs, which know nothing of promptward. `dev.py real` installs the SDKs."""

import shutil
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from real_model import served
from real_parts import installed, program

pytestmark = pytest.mark.model

APPS = Path(__file__).with_name("apps")
NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
}

# An edit is a file, some text in it, and what replaces that text.
LOST_INPUT = ("{text}?", "Spain?")
REGRESSIONS = {
    "agents": ("app.py", '"France", "Spain"]', '"Spain"]'),
    "anthropic": ("app.py", *LOST_INPUT),
    "langgraph": ("app.py", *LOST_INPUT),
    "pydantic_ai": ("app.py", *LOST_INPUT),
    "mcp": ("server.py", 'Literal["France"]', 'Literal["Spain"]'),
    "node": ("app.js", "${text}?", "Spain?"),
}
FIVE_EDITS = [
    ("prompts.py", "an atlas.", "a world atlas."),
    ("prompts.py", "Be brief.", "Be brief. Be polite."),
    ("prompts.py", *LOST_INPUT),
    ("app.py", "Give a capital.", "Give a country's capital."),
    ("app.py", "max_tokens=40", "max_tokens=48"),
]
# These get the server's own replies. The other callers of Responses get translated ones.
PROVIDERS = {"agents": "openai-responses"}


@pytest.fixture(autouse=True)
def no_telemetry(project, monkeypatch):
    for variable, value in NO_TELEMETRY.items():
        monkeypatch.setenv(variable, value)


def commit():
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b.c commit -qm change"):
        subprocess.run(["git", *words.split()], check=True)


def commit_two_versions(name, edits, project):
    """A repository of an application and its suite, whose last commit makes these edits."""
    home = installed(name)
    python = program(home, "python")
    shutil.copytree(APPS / name, ".", dirs_exist_ok=True)
    target = {"python": {"function": "app:answer", "interpreter": python, "timeout": 300}}
    if name == "node":
        target = {"command": {"run": ["node", "app.js"], "timeout": 300}}
        shutil.copytree(home / "node_modules", "node_modules")
    model = {"name": "small", "timeout": 600}
    if name in PROVIDERS:
        model["provider"] = PROVIDERS[name]
    settings = {"target": target, "model": model, "cases": "cases.json", "concurrency": 1}
    settings["gate"] = {"margin_calls": 0}
    cases = [{"id": "france", "input": "France", "expect": {"contains": "Paris"}}]
    project({"promptward.yaml": settings, "cases.json": cases, ".gitignore": "node_modules"})
    commit()
    for file, before, after in edits:
        source = Path(file).read_text("utf-8")
        assert before in source
        Path(file).write_text(source.replace(before, after), "utf-8")
    commit()


def recorded_and_replayed(name, job, cli, monkeypatch):
    """How a command ends with a real model, and then in a replay with its server stopped."""
    command = f"{job} --old HEAD~1 --json out.json --mode"
    size = "360M" if name in ("agents", "mcp") else "135M"  # the smaller one calls no tool
    with contextmanager(served)("--size", size, "--tools", "--threads", "1") as server:
        if name == "anthropic":
            monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
        else:
            monkeypatch.setenv("LLM_BASE_URL", server.url)
        yield cli(command, "auto")
    with pytest.raises(urllib.error.URLError):
        urllib.request.urlopen(f"{server.url}/models")
    yield cli(command, "replay")


@pytest.mark.parametrize("name", REGRESSIONS)
def test_an_application_is_recorded_replayed_and_blocked(name, project, cli, monkeypatch):
    commit_two_versions(name, [REGRESSIONS[name]], project)
    results = []
    for ended in recorded_and_replayed(name, "compare", cli, monkeypatch):
        assert ended.code == 1 and "crash" not in ended.output, ended.output
        results.append(ended.json)
    recorded, replayed = results
    assert recorded["calls"]["live"] >= 2 and not replayed["calls"]["live"]
    assert answers(replayed) == answers(recorded)
    old, new = answers(recorded)
    assert "Paris" in old and "Paris" not in new
    [change] = recorded["wire_changes"]
    assert "Spain" in change["new_text"]


def test_blame_names_the_one_of_five_edits_by_file_and_line(project, cli, monkeypatch):
    commit_two_versions("agents", FIVE_EDITS, project)
    for ended in recorded_and_replayed("agents", "blame", cli, monkeypatch):
        assert ended.code == 0, ended.output
        [culprit] = ended.json["culprits"]
        assert (culprit["file"], culprit["line"], culprit["cases"]) == ("prompts.py", 2, ["france"])
        assert (len(ended.json["edits"]), ended.json["repair"]["verdict"]) == (5, "pass")


def answers(comparison):
    [case] = comparison["cases"]
    return [case[side]["output"] for side in ("old", "new")]
