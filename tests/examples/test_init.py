from pathlib import Path

import pytest

import promptward


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def suggested(output):
    """The commands that init prints, without the program's name."""
    lines = [line.strip() for line in output.splitlines()]
    return [line.removeprefix("promptward ") for line in lines if line.startswith("promptward ")]


def test_the_knowledge_base_example_replays_with_the_command_that_init_suggests(cli):
    offline, _ = suggested(cli("init").output)
    ended = cli(offline, "--json", "out.json")
    assert (ended.code, ended.json["mode"]) == (1, "replay")
    assert "error" not in {case["change"] for case in ended.cases.values()}


def test_blame_on_the_knowledge_base_example_writes_the_demos_repair(cli):
    promptward.init()
    ended = cli("blame --old prompts/old.md --new prompts/new.md --mode replay")
    assert ended.code == 0
    patch = Path(".promptward/repair.patch").read_text("utf-8")
    assert "\n-Our spring sale has 50% off selected helmets.\n" in patch


def test_the_chinese_example_runs_on_mocks_and_says_so(cli, monkeypatch):
    started = cli("init", "客服 测试", "--example", "support-zh")
    assert 'cd "客服 测试"' in started.output
    monkeypatch.chdir("客服 测试")
    ended = cli(suggested(started.output)[0], "--json", "out.json")
    changes = {name: case["change"] for name, case in ended.cases.items()}
    assert len(changes) >= 30
    regressed = {name for name, change in changes.items() if change == "regressed"}
    assert regressed == {"refund-late", "unknown-store", "complaint-pay"}
    assert list(changes.values()).count("improved") == 4
    assert "mocks" in ended.output


@pytest.mark.parametrize("example", ["knowledge-base", "support-zh"])
def test_each_example_runs_on_the_users_endpoint(cli, model, example):
    promptward.init(example=example)
    ended = cli("run --json out.json")
    assert ended.json["calls"]["live"] == len(ended.cases) >= 8
    assert "error" not in {case["status"] for case in ended.cases.values()}


@pytest.mark.parametrize("name", ["cases.yaml", "prompts/new.md", "prompts", "promptward.yml"])
def test_a_file_in_the_way_is_named_and_nothing_is_written(cli, project, name):
    before = files_in(project({name: "mine"}))
    ended = cli("init")
    assert ended.code == 2
    assert f"{name}: this file already exists" in ended.output
    assert files_in(Path.cwd()) == before


def test_other_files_in_the_folder_are_left_alone(project):
    mine = files_in(project({"prompts/mine.md": "mine", ".promptward/.gitignore": "*"}))
    written = promptward.init(Path.cwd())
    now = files_in(Path.cwd())
    assert set(now) == set(mine) | set(written)
    assert {path: now[path] for path in mine} == mine


def test_a_misspelt_example_gets_a_suggestion(project):
    with pytest.raises(promptward.InputError, match='Did you mean "support-zh"'):
        promptward.init(example="support_zh")
