"""Applications on real SDKs, which know nothing of promptward. `dev.py real` installs the SDKs."""

import os
import shutil
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from real_model import served

pytestmark = pytest.mark.model

APPS = Path(__file__).with_name("apps")
HOME = Path(__file__).parents[2] / ".venv-real"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
}

# A regression is a file, some text in it, and what replaces that text.
LOST_INPUT = ("app.py", "{text}?", "Spain?")
WRONG_SCHEMA = ('Literal["France"]', 'Literal["Spain"]')
REGRESSIONS = {
    "agents": ("app.py", *WRONG_SCHEMA),
    "anthropic": LOST_INPUT,
    "langgraph": LOST_INPUT,
    "pydantic_ai": LOST_INPUT,
    "mcp": ("server.py", *WRONG_SCHEMA),
    "node": ("app.js", "${text}?", "Spain?"),
}
# These get the server's own replies. The other callers of Responses get translated ones.
PROVIDERS = {"agents": "openai-responses"}


def require_installed(name):
    if not (HOME / f"installed-{name}").exists():
        failure = HOME / f"failed-{name}"
        reason = failure.read_text("utf-8") if failure.exists() else "run scripts/dev.py real"
        pytest.skip(f"{name} is not installed: {reason}")


def write_both_versions(name, project):
    target = {"python": {"function": "app:answer", "interpreter": str(PYTHON), "timeout": 300}}
    if name == "node":
        target = {"command": {"run": ["node", "app.js"], "timeout": 300}}
        shutil.copytree(HOME / "node/node_modules", "node_modules")
    model = {"name": "small", "timeout": 600}
    if name in PROVIDERS:
        model["provider"] = PROVIDERS[name]
    settings = {"target": target, "model": model, "cases": "cases.json", "concurrency": 1}
    cases = [{"id": "france", "input": "France", "expect": {"contains": "Paris"}}]
    for version in ("old", "new"):
        shutil.copytree(APPS / name, version)
        project({f"{version}/promptward.yaml": settings, f"{version}/cases.json": cases})
    file, sound, broken = REGRESSIONS[name]
    source = Path("new", file)
    source.write_text(source.read_text("utf-8").replace(sound, broken), "utf-8")


@pytest.mark.parametrize("name", REGRESSIONS)
def test_an_application_is_recorded_replayed_and_blocked(name, project, cli, monkeypatch):
    require_installed(name)
    write_both_versions(name, project)
    for variable, value in NO_TELEMETRY.items():
        monkeypatch.setenv(variable, value)
    compare = "compare --suite new --old old --margin 0 --json out.json --mode"

    with contextmanager(served)("--size", "135M", "--tools") as server:
        if name == "anthropic":
            monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
        else:
            monkeypatch.setenv("LLM_BASE_URL", server.url)
        live = cli(compare, "auto")
    assert live.code == 1, live.output
    recorded = live.json
    assert recorded["calls"]["live"] >= 2
    assert "crash" not in live.output

    with pytest.raises(urllib.error.URLError):
        urllib.request.urlopen(f"{server.url}/models")
    replayed = cli(compare, "replay")
    assert replayed.code == 1, replayed.output
    assert not replayed.json["calls"]["live"]
    assert answers(replayed.json) == answers(recorded)
    old, new = answers(recorded)
    assert "Paris" in old and "Paris" not in new


def answers(comparison):
    [case] = comparison["cases"]
    return [case[side]["output"] for side in ("old", "new")]
