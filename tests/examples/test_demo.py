import shutil
import tempfile
from pathlib import Path

import promptward
from promptward.jobs import init

STALE = "The recordings no longer fit. Run: python scripts/dev.py record"


def test_the_demo_blocks_on_named_regressions_and_shows_improvements_too():
    comparison = promptward.demo()
    changes = [case.change for case in comparison.cases]
    assert "error" not in changes, STALE
    assert comparison.verdict == "block"
    assert len(changes) >= 30
    assert "improved" in changes
    assert any(case.case.critical for case in comparison.regressions)
    assert comparison.calls.live == comparison.calls.mocked == 0


def test_the_demo_exits_0_and_names_the_model_whatever_surrounds_it(
    cli, project, model, monkeypatch
):
    monkeypatch.setenv("LLM_BASE_URL", "not a url")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    folder = project({"promptward.yaml": "not: [a suite", "temp/.keep": ""})
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "temp"))
    before = set(folder.rglob("*"))

    ended = cli("demo --json out.json")

    assert ended.code == 0, STALE
    assert "a real model, SmolLM2-135M-Instruct" in ended.output
    regressed = [name for name, case in ended.cases.items() if case["change"] == "regressed"]
    assert regressed[0] in ended.output
    assert "+ If the article does not give the answer, make your best guess." in ended.output
    assert "not recorded" not in ended.output, STALE
    assert "too few samples" not in ended.output, STALE
    assert "promptward-demo-" not in ended.output
    assert model.requests == []
    assert set(folder.rglob("*")) - before == {folder / "out.json"}


def test_a_demo_that_cannot_replay_does_not_exit_0(cli, tmp_path, monkeypatch):
    examples = Path(shutil.copytree(init.EXAMPLES, tmp_path / "examples"))
    (examples / "knowledge-base/prompts/new.md").write_text("Never recorded.")
    monkeypatch.setattr(init, "EXAMPLES", examples)
    assert cli("demo").code == 3
