from pathlib import Path

import pytest

import promptward

COMPARE = "compare --old old.txt --new new.txt --cases cases.json --json out.json"
BREAKS, IMPROVES = ["q0", "q1", "q2"], ["q3", "q4", "q5", "q6"]


def friendly(seen):
    wrong = BREAKS if "friendly" in seen.system else IMPROVES
    return "不清楚" if seen.user in wrong else "可退款"


@pytest.fixture
def cases(project, model):
    model.reply = friendly
    cases = [
        {"id": f"q{n}", "input": f"q{n}", "category": "退款" if n < 5 else "shipping"}
        | {"expect": {"contains": "退款"}}
        for n in range(12)
    ]
    project({"old.txt": "Help.", "new.txt": "Help. Be friendly.", "cases.json": cases})
    return cases


def changed(ended, change):
    return [name for name, case in ended.cases.items() if case["change"] == change]


def test_three_breaks_block_although_four_cases_improve(cli, cases):
    ended = cli(COMPARE)
    assert (ended.code, ended.json["verdict"]) == (1, "block")
    assert changed(ended, "regressed") == BREAKS
    assert changed(ended, "improved") == IMPROVES
    for text in (
        "BLOCK",
        "3 regressed",
        "4 improved",
        "→ 0/",
        'expected "退款"',
        "不清楚",
        "可退款",
    ):
        assert text in ended.output


def test_a_second_comparison_pays_for_nothing_and_replays_without_an_endpoint(
    cli, cases, model, monkeypatch
):
    first = cli(COMPARE).json
    assert first["calls"]["live"] == len(model.requests)
    assert cli(COMPARE).json["calls"]["live"] == 0
    model.stop()
    monkeypatch.delenv("LLM_BASE_URL")
    monkeypatch.delenv("LLM_MODEL")
    replayed = cli(COMPARE, "--mode", "replay").json
    assert replayed["cases"] == first["cases"]
    assert replayed["calls"]["replayed"] == first["calls"]["live"]


def test_identical_versions_share_their_replies(cli, cases, model):
    ended = cli(COMPARE.replace("new.txt", "old.txt"))
    assert (ended.code, len(model.requests)) == (0, len(cases))
    assert "failed the one sample taken: q3, q4, q5, q6" in ended.output


def test_a_replay_miss_is_inconclusive_and_shows_the_difference(cli, cases):
    cli("run --prompt old.txt --cases cases.json")
    ended = cli(COMPARE, "--mode", "replay")
    assert (ended.code, ended.json["verdict"]) == (3, "inconclusive")
    assert "+ Help. Be friendly." in ended.output
    assert "at least 24 more samples" in ended.output


@pytest.mark.parametrize("name", ["latest", "run.json", "id", "file"])
def test_a_stored_run_serves_as_the_old_side(cli, cases, name):
    run = promptward.run("old.txt", cases="cases.json")
    promptward.report(run, "run.json")
    Path("old.txt").unlink()
    name = {"id": run.id, "file": f".promptward/runs/{run.id}.jsonl"}.get(name, name)
    ended = cli(COMPARE.replace("old.txt", name))
    assert (ended.code, changed(ended, "regressed")) == (1, BREAKS)


def test_cases_removed_since_a_stored_run_need_review(cli, cases, project):
    cli("run --prompt old.txt --cases cases.json")
    project({"cases.json": [*cases[1:], {"id": "fresh", "input": "hello"}]})
    ended = cli("compare --old latest --new old.txt --cases cases.json --json out.json")
    assert (ended.code, changed(ended, "removed"), changed(ended, "added")) == (
        4,
        ["q0"],
        ["fresh"],
    )


def test_changing_the_prompt_and_a_parameter_at_once_is_warned_of(cli, cases, project):
    assert "More than one" not in cli(COMPARE).output
    project({"new.txt": "---\nmodel: {temperature: 0}\n---\nHelp them."})
    assert "More than one thing changed (prompt, parameters)" in cli(COMPARE).output


def test_a_mock_verdict_says_that_the_prompt_was_not_tested(cli, cases, project, model):
    project({"promptward.yaml": "mock: 可退款"})
    ended = cli(COMPARE, "--mode", "mock")
    assert (ended.code, model.requests) == (0, [])
    assert "the prompt itself was not tested" in ended.output


def test_a_skipped_case_needs_review(cli, cases, project):
    project({"cases.json": [cases[8], cases[9] | {"skip": "later"}]})
    ended = cli(COMPARE)
    assert (ended.code, changed(ended, "skipped")) == (4, ["q9"])
