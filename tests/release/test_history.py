import shutil
from pathlib import Path

import promptward

SUITE = "prompt: prompt.md\ncases: [cases.json]\n"


def recorded():
    return "".join(p.read_text("utf-8") for p in Path(".promptward/recordings").rglob("*.jsonl"))


def test_the_version_table_and_a_cases_record(cli, compare, shop, git, project):
    assert "No run is stored" in cli("history").output
    git.commit()
    cli("run")
    cli("accept")
    project({"prompt.md": "---\nversion: v2\n---\nBe rude."})
    compare("--old baseline")
    first, second = promptward.versions()
    commit = git("rev-parse HEAD").strip()
    assert (first.commit, first.edited, first.baseline, first.passed) == (commit, False, True, 10)
    assert (second.version, second.edited, second.model) == ("v2", True, "test-model")
    assert (second.verdict, second.regressions) == ("block", ["q0", "q1", "q2"])
    assert f"{commit[:7]}+" in cli("history --last 1").output
    records = cli("history --id q0 --json out.json").json["records"]
    assert [(r["status"], r["change"], r["failed_checks"]) for r in records] == [
        ("pass", "none", []),
        ("fail", "regressed", ["contains"]),
    ]
    assert 'Did you mean "q0"' in cli("history --id q00").output


def test_any_two_stored_runs_are_compared_without_a_call(cli, compare, shop, project, model):
    cli("run --repeat 8")
    project({"prompt.md": "Be rude."})
    cli("run --repeat 8")
    model.stop()
    old, new = promptward.versions()
    assert compare(f"--old {old.id} --new {new.id}").code == 1


def test_pruning_leaves_all_that_is_needed_to_replay(cli, compare, shop, project, model):
    project({"promptward.yaml": SUITE + "model: {seed: 7}", "prompt.md": "Accepted."})
    cli("run")
    cli("accept")
    for text in ("Abandoned.", "Be rude."):
        project({"prompt.md": text})
        compare("--old baseline")
    listing = cli("history --prune --last 1").output
    assert "Found 1 old run and 10 unused recordings" in listing
    assert "Abandoned." in recorded()
    cli("history --prune --last 1 --yes")
    assert "Abandoned." not in recorded()
    assert [run.verdict for run in promptward.versions()] == ["none", "block"]
    model.stop()
    assert compare("--old baseline --mode replay").code == 1


def test_pruning_to_no_runs_is_refused_by_the_flags_name(cli, shop):
    ended = cli("history --prune --last 0")
    assert ended.code == 2
    assert '"last" must be at least 1' in ended.output


def test_pruning_keeps_what_the_current_prompt_sends(cli, shop, project):
    cli("run")
    project({"trial.md": "Trial."})
    cli("run --prompt trial.md")
    cli("history --prune --last 1 --yes")
    assert cli("run --mode replay").code == 0


def test_no_recording_is_pruned_on_the_word_of_a_few_runs(cli, shop, project):
    cli("run")
    shutil.rmtree(".promptward/runs")
    project({"prompt.md": "Other."})
    before = recorded()
    assert "Every recording stays" in cli("history --prune --yes").output
    cli("run --id q0")
    assert "q1, q2" in cli("history --prune --yes").output
    assert len(recorded()) > len(before)


def test_the_version_table_tells_mocks_and_errors_from_a_model_s_answers(cli, shop, project):
    shop[0]["mock"] = "退款"
    project({"cases.json": shop})
    cli("run --mode mock")
    assert "(mock) 1/10 9" in " ".join(cli("history").output.split())
