"""The finding on the whole suite, critical cases and trade-offs, through `promptward.compare`."""

import itertools
import json
import random
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

import promptward


@pytest.fixture
def suite(project, model):
    """Writes cases q0, q1... `passes(side, case number, n)` decides a side's nth answer."""

    def write(passes, count=30, gate=None, **case):
        asked = defaultdict(itertools.count)

        def reply(seen):
            side, number = seen.system.split()[0], int(seen.user[1:])
            return "ok" if passes(side, number, next(asked[side, number])) else "no"

        model.reply = reply
        cases = [
            {"id": f"q{n}", "input": f"q{n}", "expect": {"contains": "ok"}, **case}
            for n in range(count)
        ]
        file = {"cases": "cases.json", "gate": gate or {}}
        project({"old.txt": "old", "new.txt": "new", "cases.json": cases, "promptward.yaml": file})
        return cases

    return write


def compare(**options):
    return promptward.compare("old.txt", "new.txt", **options)


def steady(side, case, n):
    return True


def coins(old, new):
    rates = {"old": old, "new": new}
    return lambda side, case, n: random.Random(f"{side} {case} {n}").random() < rates[side]


def codes(comparison):
    return {reason.code: reason for reason in comparison.reasons}


COMPARE = "compare --old old.txt --new new.txt --json out.json"


def test_a_steady_suite_is_cleared_in_four_calls_a_case_and_every_report_says_so(suite, cli):
    suite(steady)
    ended = cli(f"{COMPARE} --markdown out.md --junit out.xml --html out.html")
    overall = ended.json["overall"]
    assert (ended.code, overall["finding"], ended.json["calls"]["live"]) == (0, "cleared", 120)
    assert -0.1 < overall["low"] <= overall["change"] == 0 <= overall["high"]
    assert "took 30 further calls" in ended.output
    for text in (
        ended.output,
        *(Path(f"out.{kind}").read_text() for kind in ("md", "xml", "html")),
    ):
        assert "Safe to ship" in text and "as a whole is cleared" in text
    assert cli("report --json out.json").json["overall"] == overall


def test_a_noisy_suite_is_cleared_and_a_second_run_costs_nothing(suite):
    suite(coins(0.8, 0.8))
    first, second = compare(concurrency=1), compare()
    assert (first.verdict, first.overall.finding) == ("pass", "cleared")
    assert (second.calls.live, second.overall, second.reasons) == (0, first.overall, first.reasons)
    assert compare(mode="replay").overall == first.overall


def test_a_fall_spread_over_every_case_is_worse_and_blocks(suite):
    suite(coins(0.85, 0.7))
    found = compare(concurrency=1)
    assert (found.verdict, found.overall.finding) == ("block", "worse")
    assert found.overall.low < -0.15 < found.overall.high <= 0
    promptward.report(found, "out.md")
    assert "No waiver covers a fall of the whole suite" in Path("out.md").read_text("utf-8")


def test_a_clear_gain_is_better(suite):
    suite(lambda side, case, n: side == "new" or case > 11)
    overall = compare().overall
    assert (overall.finding, overall.change, overall.fixed) == ("better", 0.4, 12)


@pytest.mark.parametrize(
    ("gate", "flags", "code"),
    [
        ({}, "--max-calls 20", 0),
        ({"margin_calls": 10}, "", 0),
        ({"margin_calls": 10, "undecided": "review"}, "", 4),
    ],
)
def test_running_out_of_calls_while_clearing_is_undecided(suite, cli, model, gate, flags, code):
    suite(steady, 6, gate)
    ended = cli(f"{COMPARE} {flags}")
    assert (ended.code, ended.json["overall"]["finding"]) == (code, "undecided")
    assert len(model.requests) <= 28
    assert "Safe" not in ended.output
    assert "may have fallen by up to" in ended.output and "more calls would settle" in ended.output


def test_running_out_of_recordings_while_clearing_is_undecided(suite, cli):
    suite(steady, 6)
    assert cli(f"{COMPARE} --margin 0").json["calls"]["live"] == 18
    ended = cli(f"{COMPARE} --mode replay")
    assert (ended.code, ended.json["overall"]["finding"]) == (0, "undecided")


def test_untouched_cases_count_as_unchanged_and_cost_nothing_more(suite, project):
    suite(steady, 40)
    project({"new.txt": "old{% if input == 'q0' %} again{% endif %}"})
    found = compare()
    assert (found.overall.finding, found.overall.calls) == ("cleared", 0)


def test_cases_that_nothing_checks_clear_nothing(suite, project):
    cases = suite(steady, 200, {"margin_calls": 0})
    project({"cases.json": cases[:2] + [{"input": case["input"]} for case in cases[2:]]})
    assert compare().overall.finding == "undecided"


def test_identical_cases_count_once(suite, project):
    cases = suite(steady, 200, {"margin_calls": 0})
    project({"cases.json": [case | {"input": "q0"} for case in cases]})
    assert compare().overall.finding == "undecided"


@pytest.mark.parametrize(
    ("failing", "case", "verdict"),
    [
        ([0], {}, "conditional"),
        ([0, 9], {}, "conditional"),
        ([0, 9, 19], {}, "review"),
        ([0], {"kind": "adversarial"}, "review"),
    ],
)
def test_a_critical_failure_must_repeat_unless_it_is_an_attacks(suite, failing, case, verdict):
    suite(
        lambda side, _, n: side == "old" or n not in failing,
        1,
        {"margin": 0},
        critical=True,
        **case,
    )
    found = compare(concurrency=1)
    assert found.verdict == verdict
    assert case or len(found.cases[0].new.samples) >= 20


def test_a_critical_failure_that_cannot_be_followed_up_asks_for_review(suite):
    suite(lambda side, _, n: side == "old" or n, 1, {"max_pairs": 2}, critical=True)
    assert compare(max_calls=12, concurrency=1).verdict == "review"


def trade(side, case, n):
    return case >= 3 if side == "new" else not 3 <= case < 7


@pytest.mark.parametrize(("trade_offs", "verdict"), [("block", "block"), ("allow", "conditional")])
def test_a_trade_off_is_said_and_passes_only_where_allowed(suite, trade_offs, verdict):
    suite(trade, 12, {"trade_offs": trade_offs})
    found = compare()
    assert (found.verdict, found.overall.broke, found.overall.fixed) == (verdict, 3, 4)
    assert "breaks 3 and fixes 4" in codes(found)["trade_off"].text


def junit_failures():
    tests = ElementTree.parse("out.xml").iter("testcase")
    return [test.get("name") for test in tests if test.find("failure") is not None]


@pytest.mark.parametrize(
    ("trade_offs", "code", "failures"),
    [("block", 1, ["verdict", "q0", "q1", "q2"]), ("allow", 0, [])],
)
def test_junit_fails_a_traded_case_only_if_the_gate_does(suite, cli, trade_offs, code, failures):
    suite(trade, 12, {"trade_offs": trade_offs})
    assert (cli(f"{COMPARE} --junit out.xml").code, junit_failures()) == (code, failures)
    assert ("which the gate allows" in Path("out.xml").read_text("utf-8")) == (not code)


@pytest.mark.parametrize(("most", "code", "failures"), [(0, 1, ["verdict", "q0"]), (1, 0, [])])
def test_junit_fails_a_minor_regression_only_if_the_gate_does(suite, cli, most, code, failures):
    gate = {"max_minor": most, "margin": 0}
    checks = {"expect": {"max_chars": 9}, "prefer": {"contains": "ok"}}
    suite(lambda side, case, n: case or side == "old", 6, gate, **checks)
    assert (cli(f"{COMPARE} --junit out.xml").code, junit_failures()) == (code, failures)


@pytest.mark.parametrize("typed", ["0.325", "32.5%", "３２.５％"])
def test_the_margin_may_be_a_percentage_and_is_said_as_given(suite, cli, typed):
    suite(steady, 6)
    ended = cli(COMPARE, "--margin", typed)
    assert (ended.code, ended.json["overall"]["margin"]) == (0, 0.325)
    assert "a fall of 32.5 points is ruled out" in ended.output


def test_a_fall_of_the_suite_has_one_figure(suite):
    suite(coins(0.95, 0.5), 8)
    found = compare(concurrency=1)
    assert (
        f"fell by {round(-100 * found.overall.change)} points" in codes(found)["suite_worse"].text
    )


@pytest.fixture
def wordy(suite, model):
    """The new answers are about twice as long, and no two alike."""
    suite(steady, 6, {"margin": 0})
    rng = random.Random(0)
    model.reply = lambda seen: (
        f"{seen.user} ok " * rng.randint(*[(4, 6), (8, 14)][seen.system == "new"])
    )


def test_growth_past_a_limit_has_one_figure_and_says_what_to_do(wordy, cli):
    ended = cli(f"{COMPARE} --concurrency 1 --markdown out.md --html out.html")
    [length] = [each for each in ended.json["growth"] if each["name"] == "length"]
    assert f"Growth in answer length is {length['ratio'] - 1:.0%}," in ended.output
    for text in (ended.output, *(Path(name).read_text("utf-8") for name in ("out.md", "out.html"))):
        assert "raise its limit under" in text


def test_a_vote_says_that_it_lets_growth_past_a_limit_through(wordy):
    found = compare(gate="majority")
    assert found.exit_code == 0
    assert "grew past theirs: output_tokens, length." in found.warnings[-1]


def test_a_waived_case_that_fell_only_in_part_is_named_as_left_out(suite):
    suite(lambda side, case, n: case or side == "old" or n % 3, 6, {"margin": 0.3})
    promptward.waive("q0", check="contains", reason="Known", author="Ann")
    found = compare(concurrency=1)
    assert (found.cases[0].change, codes(found)["excused"].cases) == ("flaky", ["q0"])


def test_a_margin_in_bare_points_is_refused(suite, cli):
    suite(steady, 6)
    assert cli(f"{COMPARE} --margin 10").code == 2


def test_the_calls_of_a_sweep_that_the_cap_cut_short_are_counted(suite):
    suite(steady, 6)
    assert compare(max_calls=40).overall.calls == 40 - 6 * 3


def test_no_gain_pays_for_a_critical_case(suite, project):
    cases = suite(trade, 12, {"trade_offs": "allow"})
    project({"cases.json": [cases[0] | {"critical": True}, *cases[1:]]})
    assert compare().verdict == "block"


def test_an_even_trade_is_no_gain(suite):
    suite(lambda side, case, n: case != (side == "new"), 12, {"trade_offs": "allow"})
    assert compare().verdict == "block"


def test_repeat_never_proves_a_fall_with_the_samples_that_showed_it(suite):
    suite(lambda side, case, n: case > 0 or (side == "old") == (n < 8), 6)
    promptward.run("old.txt", repeat=8)
    assert compare(repeat=8).verdict != "block"


def test_repeat_still_blocks_a_break(suite):
    suite(lambda side, case, n: case > 0 or side == "old", 6)
    assert compare(repeat=3).verdict == "block"


def test_earlier_samples_expose_a_break_that_an_unlucky_screen_hides(suite):
    suite(lambda side, case, n: case > 0 or (side == "old" and n >= 2), 60, {"margin": 0})
    promptward.run("old.txt", id="q0", repeat=2)
    assert compare().verdict == "pass"
    promptward.run("old.txt", id="q0", repeat=8)
    assert [case.id for case in compare().regressions] == ["q0"]


def test_a_run_stores_the_version_of_its_sampling_policy(suite):
    suite(steady, 3)
    found = compare()
    head = Path(f".promptward/runs/{found.id}.jsonl").read_text().splitlines()[0]
    assert json.loads(head)["run"]["policy"] == 2


def test_a_baseline_of_the_same_prompt_is_cleared_for_nothing(suite, model):
    suite(steady, count=3)
    promptward.accept(promptward.run("old.txt"))
    found = promptward.compare("baseline", "old.txt")
    assert (found.overall.finding, found.overall.calls, len(model.requests)) == ("cleared", 0, 6)
