"""Users' Python is loaded per folder and per side, and its faults stay with their case."""

import subprocess

import pytest

import promptward

SUITE = {"prompt": "p.md", "cases": ["cases.json"], "model": {"provider": "gateway:answer"}}
GATEWAY = "def answer(body):\n    import words\n    return words.SAID\n"
FUNCTION = "def ok(text, most=99):\n    return {}\n"
CLASS = """import sys
from promptward import Check
from promptward.checks.base import HOLDS, fails
class Own(Check, frozen=True):
    async def check(self, trace, context):
        return {}
"""


def files(expect, said="good", checks="", folder="."):
    made = {
        "promptward.yaml": SUITE,
        "p.md": "Help.",
        "cases.json": [{"id": "a", "input": "hi", "critical": True, "expect": expect}],
        "gateway.py": GATEWAY,
        "words.py": f"SAID = {said!r}\n",
        "checks.py": checks,
    }
    return {f"{folder}/{name}": content for name, content in made.items()}


def commit():
    for line in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm one"):
        subprocess.run(["git", *line.split()], check=True)


@pytest.mark.parametrize(
    ("expect", "code", "results"),
    [
        ({"python": "checks:ok"}, FUNCTION, ["True", "False"]),
        ({"checks:Own": {}}, CLASS, ["HOLDS", "fails('no')"]),
    ],
)
def test_two_suites_each_use_their_own_checks(project, cli, expect, code, results):
    for folder, result in zip("ab", results, strict=True):
        project(files(expect, checks=code.format(result), folder=folder))
    assert [cli(f"run --suite {folder}").code for folder in "aba"] == [0, 1, 0]


def test_an_edit_between_two_runs_is_run_and_not_replayed(project, cli):
    project(files({"contains": "good"}))
    assert cli("run").code == 0
    project({"words.py": "SAID = 'evil'\n"})
    assert cli("run --mode replay").code == 3
    assert cli("run").code == 1


@pytest.mark.parametrize("old", ["HEAD", "earlier"])
def test_each_side_runs_and_replays_its_own_provider(project, cli, old):
    project(files({"contains": "good"}) | files({"contains": "good"}, folder="earlier"))
    commit()
    project({"words.py": "SAID = 'evil'\n"})
    for mode in ("auto", "replay"):
        ended = cli(f"compare --old {old} --mode {mode}")
        assert ended.code == 1, ended.output


@pytest.mark.parametrize("result", ["1 / 0", "sys.exit(0)", "True", "None"])
def test_a_check_class_that_goes_wrong_is_an_error_of_its_case(project, result):
    project(files({"checks:Own": {}}, checks=CLASS.format(result)))
    sample = promptward.run().cases[0].samples[0]
    assert (sample.status, sample.failure.kind, sample.trace.output) == ("error", "check", "good")


def test_a_tightened_check_is_not_called_weaker(project, cli):
    def limited(most):
        expect = {"python": {"function": "checks:ok", "args": {"most": most}}}
        return files(expect, checks=FUNCTION.format("len(text) < most"))

    project(limited(50))
    commit()
    project(limited(10))
    ended = cli("compare --old HEAD")
    assert (ended.code, "Your own check changed" in ended.output) == (0, True), ended.output


def test_a_check_loosened_to_let_a_worse_answer_through_asks_for_review(project, cli):
    project(files({"python": "checks:ok"}, checks=FUNCTION.format("text == 'good'")))
    commit()
    project(files({"python": "checks:ok"}, "evil", FUNCTION.format("True")))
    ended = cli("compare --old HEAD")
    assert (ended.code, "now accepts" in ended.output) == (4, True), ended.output
