"""A result says what it leaves out, and does not contradict itself."""

import shutil
from pathlib import Path

import pytest

from promptward.history.versions import version_table
from promptward.locale import ENGLISH
from promptward.reports.html.versions import history_view

COMPARE = "compare --old old.txt --new new.txt --json out.json"
RUN = "run --prompt new.txt --json out.json"
CUT_OFF = {"content": "You can return it within", "finish_reason": "length"}


@pytest.fixture(autouse=True)
def suite(project, model):
    cases = [{"id": f"q{n}", "input": f"q{n}", "expect": {"not_contains": "idiot"}} for n in (0, 1)]
    project(
        {
            "old.txt": "Help.",
            "new.txt": "Help. Be brief.",
            "cases.json": cases,
            "promptward.yaml": {"cases": "cases.json"},
        }
    )


def codes(ended):
    return {reason["code"]: reason["cases"] for reason in ended.json["reasons"]}


def test_a_regression_by_cut_off_replies_is_not_said_to_be_invisible(cli, model):
    model.reply = lambda seen: CUT_OFF if "brief" in seen.system else "Seven days."
    ended = cli(COMPARE)
    assert {"regressed", "nothing_checked"} <= codes(ended).keys()
    assert "no regression could show" not in " ".join(ended.output.split())


@pytest.mark.parametrize(
    ("keywords", "warning"),
    [
        ("[您好，抱歉]", "会被当作一个关键词"),
        ("“您好”", "中文引号"),
        ("[抱歉, ‘您好’]", "中文引号"),
        ('"“您好”"', ""),
    ],
)
def test_a_run_warns_of_chinese_punctuation_that_disarms_a_check(
    cli, project, model, keywords, warning
):
    project(
        {"new.txt": "Help.", "c.yaml": f"- input: 你好\n  expect: {{not_contains: {keywords}}}\n"}
    )
    model.reply = "您好"
    ended = cli("run --prompt new.txt --cases c.yaml --lang zh")
    assert ended.code == 0
    assert ("警告" in ended.output) == bool(warning)
    assert warning in ended.output
    assert cli("report --lang zh --markdown out.md").code == 0


def test_the_mean_score_names_the_waived_regressions_that_it_leaves_out(cli, model):
    model.reply = lambda seen: "idiot" if "brief" in seen.system and seen.user == "q0" else "Yes."
    assert "excused" not in codes(cli(COMPARE))
    assert cli("waive q0 --reason agreed --author qa").code == 0
    assert codes(cli(COMPARE))["excused"] == ["q0"]


def test_a_run_of_errors_is_no_point_on_the_history_chart(cli):
    cli("run --prompt old.txt")
    assert cli(RUN, "--mode", "replay").code == 3
    cli(RUN)
    (chart,) = history_view(version_table(Path(".promptward"), 20), ENGLISH)["charts"]
    assert [run["share"] for run in chart["runs"]] == [1, 1]


def test_a_run_that_is_only_shared_is_not_called_unknown(cli):
    run = cli(RUN).json["id"]
    cli("history --share")
    shutil.rmtree(".promptward/runs")
    for line in (f"report {run}", f"compare --old {run} --new new.txt"):
        ended = cli(line)
        assert ended.code == 2
        assert "not its answers" in ended.output


def test_a_case_written_with_full_width_colons_is_told_so(cli, project):
    project({"c.yaml": "- id：退款\n  input：多久？\n"})
    assert "full-width" in cli("run --prompt new.txt --cases c.yaml").output
