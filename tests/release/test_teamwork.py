"""What a merge leaves unrecorded, and the history that a clone is given."""

import json
import re
import shutil
from pathlib import Path

import pytest

import promptward
from promptward.core.money import Money

PROMPT = "Help.\n\nBe brief.\n\n{% if input == '发票' %}Invoices are free.{% endif %}\n"
PRICED = "prompt: prompt.md\ncases: [cases.json]\nprices: {test-model: {input: $2, output: $8}}\n"


@pytest.fixture
def merged(cli, shop, git, project, model):
    """One branch edits what every case is sent, and another what q1 alone is. Both record."""
    project({"prompt.md": PROMPT, "promptward.yaml": PRICED})
    git.commit()
    for branch, old, new in (("all", "Help.", "Help us."), ("one", "are free", "cost nothing")):
        git(f"switch -q -c {branch} main")
        project({"prompt.md": PROMPT.replace(old, new)})
        assert cli("compare --old main").code == 0
        git.commit()
    git("merge all --no-edit")
    model.requests.clear()


@pytest.mark.parametrize("job", ["run", "compare --old main"])
def test_a_merge_of_two_edits_names_what_is_missing_and_pays_for_no_more(cli, merged, model, job):
    replayed = cli(f"{job} --mode replay --json out.json")
    [warning] = [text for text in replayed.json["warnings"] if "missing" in text]
    estimate = cli(f"{job} --dry-run --json out.json").json
    least, most = (Money(estimate["likely"][end]["cost"], "USD") for end in ("low", "high"))
    calls = estimate["calls"]["live"]
    assert (replayed.code, calls, model.requests) == (3, 1 if job == "run" else 2, [])
    assert warning.startswith("Recordings are missing for q1. ")
    assert f"({least} to {most})" in warning
    assert "Recordings are missing for q1." in estimate["notes"]
    assert "q1 缺少录制" in cli(f"{job} --mode replay --lang zh").output
    assert cli(job).code == 0
    assert {seen.user for seen in model.requests} == {"发票"}
    assert calls <= len(model.requests) <= estimate["likely"]["high"]["calls"]
    again = cli(f"{job} --mode replay")
    assert (again.code, "missing" in again.output) == (0, False)


def test_a_model_without_a_price_is_told_in_tokens(cli, shop):
    cli("run --id q0")
    [warning] = promptward.run(mode="replay", repeat=2).warnings
    assert re.search(r"q4, … \(\+5\)\. .* take 19 calls \([\d,]+ to [\d,]+ tokens\)", warning)


@pytest.mark.parametrize("prompt", ["Help us.", "Be rude."])
def test_a_replay_with_no_endpoint_prices_all_that_recording_takes(
    cli, shop, project, model, monkeypatch, prompt
):
    cli("run")
    project({"new.md": prompt})
    model.requests.clear()
    with monkeypatch.context() as keyless:
        keyless.delenv("LLM_BASE_URL")
        keyless.delenv("LLM_MODEL")
        [warning] = promptward.compare("prompt.md", "new.md", mode="replay").warnings
    assert not model.requests
    low, high = re.search(r"take ([\d,]+) to ([\d,]+) calls", warning.replace(",", "")).groups()
    assert 20 <= int(low) <= promptward.compare("prompt.md", "new.md").calls.live <= int(high)


def test_a_replay_that_lacks_only_judgements_prices_them(cli, shop, project, model):
    model.reply = lambda seen: f"{seen.user}{len(seen.system)}"
    project({"new.md": "Help us."})
    promptward.compare("prompt.md", "new.md", margin=0)
    found = promptward.compare("prompt.md", "new.md", margin=0, mode="replay", pairwise="Best?")
    assert any("Making them will likely take" in warning for warning in found.warnings)


def test_a_clone_sees_each_shared_version_and_each_cases_record(cli, shop, git, project):
    cli("run")
    assert not Path(".promptward/history").exists()
    assert "Shared 1 result." in cli("history --share").output
    git.commit()
    project({"prompt.md": "Be rude."})
    for line in ("compare --old HEAD", "compare --old HEAD", "blame --old HEAD", "run --id q0"):
        cli(line)
    git("add -A")
    assert len(git("status --porcelain .promptward").splitlines()) == 2
    git.commit()
    here = promptward.versions()
    git("clone -q . clone")
    there = promptward.versions(suite="clone")
    assert [(run.id, run.verdict, run.passed, run.shared) for run in there] == [
        (here[0].id, "none", 10, True),
        (here[1].id, "block", 7, True),
    ]
    assert (len(here), any(run.shared for run in here)) == (5, False)
    records = promptward.case_history("q0", suite="clone")
    assert [(r.status, r.change, r.failed_checks, r.output) for r in records] == [
        ("pass", "none", [], ""),
        ("fail", "regressed", ["contains"], ""),
    ]
    assert f"{here[1].id}~" in cli("history --suite clone --html out.html").output
    shared = "".join(path.read_text("utf-8") for path in Path(".promptward/history").iterdir())
    assert not [text for text in ("rude", "不清楚", "退款") if text in shared]


def test_a_replay_and_mocks_share_nothing(cli, shop, git, project):
    project({"cases.json": [case | {"mock": "ok"} for case in shop]})
    cli("run --repeat 2")
    shutil.rmtree(".promptward/runs")
    cli("history --share")
    git.commit()
    assert [cli(f"run --mode {mode}").code for mode in ("replay", "mock")] == [0, 1]
    assert git("status --porcelain") == ""
    cli("run")
    assert git("status --porcelain") == "?? .promptward/history/\n"


def test_shared_results_merge_and_outlive_a_torn_line_and_pruning(cli, shop, git, project):
    cli("run")
    cli("history --share")
    git.commit()
    project({".git/info/attributes": "* merge=text\n"})
    for branch in ("one", "two"):
        git(f"switch -q -c {branch} main")
        project({f"{branch}.md": branch})
        cli(f"run --prompt {branch}.md")
        git.commit()
    git("merge one --no-edit")
    file = max(Path(".promptward/history").iterdir())
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n") + b'{"run":{"id":"20')
    cli("history --prune --last 1 --yes")
    cli("history --json out.json")
    rows = json.loads(Path("out.json").read_bytes())["runs"]
    assert [(row["label"], row["shared"]) for row in rows] == [
        ("prompt.md", True),
        ("one.md", True),
        ("two.md", False),
    ]
