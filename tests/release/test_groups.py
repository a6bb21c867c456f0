from pathlib import Path

import pytest

SUITE = """\
prompt: prompt.md
cases: [cases.json]
groups:
  core: {tag: core, mode: replay}
  cheap: {model: {name: small, temperature: 0}}
  full: {mode: live}
"""
MOCKS = "mock: [{when: 退款, reply: 退款}]\n"


@pytest.fixture(autouse=True)
def groups(shop, project):
    project({"promptward.yaml": SUITE})


def test_a_group_sets_cases_and_mode_and_flags_stand_over_it(cli, model):
    ended = cli("run --group core --json out.json")
    assert (ended.code, len(ended.cases), model.requests) == (3, 4, [])
    assert cli("run --group CORE --mode auto --id q1").code == 0
    assert len(model.requests) == 1
    assert 'Did you mean "core"' in cli("run --group cor").output


def test_a_verdict_from_a_stand_in_says_so(cli, compare, model):
    notice = "stand-in, small: test-model itself was not tested"
    assert notice in compare("--old prompt.md --group cheap").reasons["stand_in"]["text"]
    assert {(seen["model"], seen["temperature"]) for seen in model.requests} == {("small", 0)}
    assert notice in cli("run --model small").output
    assert "stand-in" not in cli("run --group cheap --model test-model").output
    assert "stand-in" not in cli("run --group full").output


def test_a_group_with_its_own_model_needs_its_own_baseline(cli, compare):
    cli("run")
    cli("accept")
    assert compare("--old baseline --group core --mode auto").code == 0
    assert "promptward run --group cheap" in compare("--old baseline --group cheap").output
    cli("run --group cheap")
    cli("accept")
    assert Path(".promptward/baseline-cheap.json").exists()
    assert compare("--old baseline --group cheap").code == 0


@pytest.mark.parametrize("old", ["main", "baseline"])
def test_a_case_that_leaves_its_group_asks_for_review(cli, compare, shop, git, project, old):
    cli("run --group core --mode auto")
    assert cli("accept").code == 0
    git.commit()
    project({"cases.json": [shop[0] | {"tags": []}, *shop[1:]]})
    ended = compare(f"--old {old} --group core --mode auto")
    assert (ended.code, ended.reasons["left_group"]["cases"]) == (4, ["q0"])


def test_a_failed_mock_stops_the_stages_before_any_call(cli, project, model):
    project({"promptward.yaml": SUITE + "mock: wrong"})
    ended = cli("stages")
    assert (ended.code, model.requests) == (1, [])
    assert "Stage mock: failed.\nNot run: replay, live." in ended.output


def test_an_edited_prompt_passes_on_to_the_live_stage(cli, git, project, model):
    project({"promptward.yaml": SUITE + MOCKS})
    git.commit()
    project({"prompt.md": "Be rude."})
    ended = cli("stages --old main --json out.json")
    assert (ended.code, ended.json["mode"]) == (1, "live")
    assert "Stage replay: open" in ended.output
    model.requests.clear()
    ended = cli("stages --old main")
    assert (ended.code, model.requests) == (1, [])
    assert "Stage replay: failed" in ended.output


def test_stages_may_be_groups_and_an_open_last_one_is_no_pass(cli, model):
    assert cli("stages mock replay").code == 3
    assert (cli("stages cheap ful").code, model.requests) == (2, [])
    assert cli("stages cheap full").code == 0
    assert [seen["model"] for seen in model.requests] == ["small"] * 10 + ["test-model"] * 10


def test_a_matrix_is_one_table_of_stored_runs(cli, compare, project, model):
    project({"rude.md": "Be rude."})
    ended = cli(
        "matrix --prompt prompt.md --prompt rude.md --model big --model cheap --json out.json"
    )
    cells = ended.json["cells"]
    assert (ended.code, len(model.requests)) == (0, 40)
    assert [(cell["label"], cell["model"], cell["passed"]) for cell in cells] == [
        ("prompt.md", "big", 10),
        ("prompt.md", "small", 10),
        ("rude.md", "big", 7),
        ("rude.md", "small", 7),
    ]
    assert "70% (7/10)" in ended.output
    assert "40 made" in ended.output
    assert compare(f"--old {cells[0]['id']} --new {cells[2]['id']}").code == 4


def test_a_matrix_makes_no_call_if_one_prompt_is_wrong(cli, project, model):
    project({"bad.md": "{{ nope }}"})
    assert (cli("matrix --prompt prompt.md --prompt bad.md").code, model.requests) == (2, [])


def test_a_group_has_its_own_caps(cli, project, model):
    project({"promptward.yaml": SUITE + "  thin: {max_calls: 3}\nmax_calls: 100"})
    assert (cli("run --group thin").code, len(model.requests)) == (3, 3)
    assert cli("run --group thin --max-calls 7").code == 0
    project({"promptward.yaml": SUITE + "  thin: {budget: lots}"})
    assert "promptward.yaml:7" in cli("run").output


def test_a_matrix_prices_each_model_and_shares_one_cap(cli, project, model):
    prices = "prices: {a: {input: ¥1, output: ¥1}, b: {input: ¥3, output: ¥3}}"
    project({"promptward.yaml": SUITE + prices})
    line = "matrix --model a --model b --model c --json out.json"
    assert (cli(line + " --max-calls 15").code, len(model.requests)) == (3, 15)
    a, b, c = (cell["cost"] for cell in cli(line).json["cells"])
    assert (b["amount"], c) == (pytest.approx(3 * a["amount"]), None)


def test_the_stages_share_one_budget(cli, project):
    price = "{input: ¥1000, output: ¥1000}"
    project(
        {"promptward.yaml": SUITE + f"prices: {{test-model: {price}}}\nmodel: {{max_tokens: 5}}"}
    )
    one = cli("run --json out.json").json["calls"]["cost"]
    ended = cli("stages live live live --json out.json --budget", 2.5 * one)
    assert (ended.code, ended.output.count("passed.")) == (3, 2)
    assert ended.json["calls"]["cost"] <= 0.5 * one


def test_the_stages_share_one_cap(cli, model):
    assert (cli("stages cheap full --max-calls 15").code, len(model.requests)) == (3, 15)


def test_a_later_stages_missing_baseline_is_said_before_any_call(cli, model):
    cli("run")
    cli("accept")
    before = len(model.requests)
    ended = cli("stages full cheap --old baseline")
    assert (ended.code, len(model.requests)) == (2, before)
    assert "promptward run --group cheap" in ended.output
