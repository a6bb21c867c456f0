"""Exit 0 is earned by checks that ran on whole replies from both sides."""

import itertools
import json

import pytest
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import promptward

COMPARE = "compare --old old.txt --new new.txt --json out.json"
RUN = "run --prompt new.txt --json out.json"
POLITE = {"not_contains": "idiot"}
CUT_OFF = {"content": "You can return it within", "finish_reason": "length"}
CUT_TO_NOTHING = {"content": "", "finish_reason": "length"}


@pytest.fixture
def suite(project, model):
    def write(count=4, settings=None, **case):
        cases = [{"id": f"q{n}", "input": f"q{n}", **case} for n in range(count)]
        project(
            {
                "old.txt": "Help.",
                "new.txt": "Help. Be brief.",
                "cases.json": cases,
                "promptward.yaml": {"cases": "cases.json", **(settings or {})},
            }
        )
        return cases

    return write


def codes(ended):
    return {reason["code"]: reason["cases"] for reason in ended.json["reasons"]}


def test_a_comparison_with_no_check_asks_for_review(cli, suite):
    suite()
    ended = cli(COMPARE)
    assert ended.code == 4
    assert "nothing_checked" in codes(ended)
    assert "safe" not in ended.output.lower()


def test_a_run_names_its_cases_that_have_no_check(cli, suite):
    suite()
    assert "4 cases had no check" in cli(RUN).output


@pytest.mark.parametrize("command", [COMPARE, RUN])
def test_a_critical_case_with_no_check_asks_for_review(cli, suite, project, command):
    project(
        {"cases.json": [*suite(expect=POLITE), {"id": "vital", "input": "x", "critical": True}]}
    )
    ended = cli(command)
    assert ended.code == 4
    assert "1 critical case had no check: vital" in ended.output


def test_mocks_never_make_a_change_safe(cli, suite):
    suite(expect=POLITE, mock="Hello")
    ended = cli(COMPARE, "--mode", "mock")
    assert ended.code == 0
    assert "safe" not in ended.output.lower()


@pytest.mark.parametrize(
    ("reply", "name"), [(CUT_TO_NOTHING, "truncated"), (CUT_OFF, "truncated"), (" \n", "empty")]
)
def test_a_reply_that_is_no_answer_passes_no_negative_check(cli, suite, model, reply, name):
    suite(expect=POLITE)
    model.reply = lambda seen: reply if "brief" in seen.system else "Seven days."
    ran, compared = cli(RUN), cli(COMPARE)
    assert (ran.code, compared.code) == (1, 1)
    assert codes(compared)[name] == ["q0", "q1", "q2", "q3"]
    assert compared.cases["q0"]["new"]["incomplete"] == name


def test_replies_that_are_no_answer_on_both_sides_ask_for_review(cli, suite, model):
    suite(expect=POLITE)
    model.reply = CUT_TO_NOTHING
    assert cli(COMPARE).code == 4


def test_an_empty_reply_in_an_earlier_turn_fails(cli, suite, model, project):
    suite()
    project({"cases.json": [{"id": "talk", "turns": ["hello", "refund?"], "expect": POLITE}]})
    model.reply = lambda seen: "" if seen.user == "hello" else "Seven days."
    assert cli(RUN).code == 1


@pytest.mark.parametrize(
    ("reply", "tolerate", "expect", "code"),
    [
        (CUT_OFF, ["truncated"], POLITE, 0),
        (CUT_TO_NOTHING, ["truncated"], POLITE, 1),
        ("", ["empty"], POLITE, 0),
        ("", [], {"equals": ""}, 0),
        ({"content": "", "finish_reason": "content_filter"}, [], {"refuses": True}, 0),
        ({"content": "", "finish_reason": "content_filter"}, [], POLITE, 1),
    ],
)
def test_a_suite_can_say_which_replies_it_tolerates(
    cli, suite, model, reply, tolerate, expect, code
):
    suite(1, {"gate": {"tolerate": tolerate}}, expect=expect)
    model.reply = reply
    assert cli(RUN).code == code


@pytest.mark.parametrize(("min_grade", "old", "new"), [(1, 2, 1), (2, 1, 0)])
def test_scores_that_fall_are_shown_and_counted(cli, suite, model, min_grade, old, new):
    suite(30, {"judge": {"name": "judge"}}, expect={"judge": "Is helpful."}, min_grade=min_grade)

    def reply(seen):
        if seen["model"] == "judge":
            return json.dumps({"reason": "so", "grade": new if "Terse" in seen.user else old})
        return "Terse." if "brief" in seen.system else "Ample."

    model.reply = reply
    ended = cli(COMPARE)
    assert ended.code != 0
    assert "30 same" not in ended.output
    assert "30 scored lower" in ended.output
    assert f"{old:.2f} → {new:.2f}" in ended.output
    assert ended.cases["q0"]["scores"] == [
        {"label": "judge", "old": old, "new": new, "fell": True, "rose": False}
    ]


@pytest.mark.parametrize("command", [COMPARE, f"{RUN} --repeat 3"])
@pytest.mark.parametrize("varies", [False, True])
def test_a_case_for_review_that_was_graded_bad_does_not_pass(cli, suite, model, command, varies):
    suite(1, review=True)
    numbers = itertools.count()
    model.reply = lambda seen: f"Answer {next(numbers) if varies else 0}"
    assert cli(command).code == 4
    queue = promptward.review_queue()
    queue.grade(queue.items[0], 0, reason="wrong")
    assert cli(command).code != 0


def test_one_shared_sample_is_not_said_to_fail_on_both_sides(cli, suite):
    suite(expect={"contains": "refund"})
    ended = cli("compare --old old.txt --new old.txt --json out.json")
    assert "both sides" not in ended.output
    assert codes(ended)["failed_once"] == ["q0", "q1", "q2", "q3"]


@pytest.mark.parametrize("old", ["old.txt", "stored"])
def test_a_teammates_endpoint_replays_the_same_recordings(cli, suite, servers, monkeypatch, old):
    suite(expect=POLITE)
    if old == "stored":
        old = cli("run --prompt old.txt --json out.json").json["id"]
    command = f"compare --old {old} --new new.txt --json out.json"
    recorded = cli(command).json
    other = servers()
    monkeypatch.setenv("LLM_BASE_URL", other.url)
    replayed = cli(command, "--mode", "replay")
    assert (replayed.code, other.requests) == (0, [])
    assert replayed.json["cases"] == recorded["cases"]
    assert "More than one thing changed" not in replayed.output


FAULTS = {
    "whole": "Seven days.",
    "empty": "",
    "cut off": CUT_OFF,
    "cut to nothing": CUT_TO_NOTHING,
    "filtered": {"content": None, "finish_reason": "content_filter"},
    "refused": lambda: web.json_response({"error": {"message": "no"}}, status=400),
    "not JSON": lambda: web.Response(text="<html>"),
}
CASES = {
    "checked": {"expect": {"python": "spy:check"}},
    "preferred": {"prefer": {"python": "spy:check"}},
    "unchecked": {},
    "skipped": {"expect": {"python": "spy:check"}, "skip": "later"},
    "placeholder": {"expect": {"skipped": "to be written"}},
    "raises": {"expect": {"python": "spy:broken"}},
}
SPY = """
def check(answer):
    with open("checked.txt", "a") as file:
        print(answer, file=file)
    return True

def broken(answer):
    raise KeyError(answer)
"""
_fault = st.sampled_from(["whole", *FAULTS])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    cases=st.lists(st.tuples(st.sampled_from(list(CASES)), _fault, _fault), min_size=1, max_size=3),
    flags=st.sampled_from(["", "", "--repeat 2", "--max-calls 2", "--gate majority"]),
    differs=st.sampled_from(["prompt", "model"]),
)
def test_exit_0_implies_a_check_on_a_whole_reply_from_each_side(
    cli, project, model, cases, flags, differs
):
    """The evidence is what the endpoint sent and what the check saw, not what the report says."""

    def reply(seen):
        side = "new" if "brief" in seen.system or seen["model"] == "successor" else "old"
        _, old, new = cases[int(seen.user)]
        fault = new if side == "new" else old
        sent = f"{side} {seen.user}" if fault == "whole" else FAULTS[fault]
        return sent() if callable(sent) else sent

    model.reply = reply
    rows = [{"id": f"q{n}", "input": str(n), **CASES[kind]} for n, (kind, *_) in enumerate(cases)]
    folder = project(
        {
            "promptward.yaml": {"cases": "cases.json", "model": {"retries": 0}},
            "cases.json": rows,
            "old.txt": "Help.",
            "new.txt": "Be brief." if differs == "prompt" else "---\nmodel: successor\n---\nHelp.",
            "spy.py": SPY,
            "checked.txt": "",
        }
    )
    ended = cli(f"{COMPARE} --mode live {flags}")
    checked = set((folder / "checked.txt").read_text().splitlines())
    on_both_sides = any({f"old {n}", f"new {n}"} <= checked for n in range(len(cases)))
    assert ended.code in (0, 1, 3, 4)
    assert on_both_sides or (ended.code != 0 and "Safe" not in ended.output)
