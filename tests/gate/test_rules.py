"""Each rule of evidence and each verdict, through `promptward.compare` and a scripted endpoint."""

import asyncio
import itertools
import random
from collections import Counter, defaultdict

import pytest

import promptward

OK = {"contains": "ok"}


@pytest.fixture
def suite(project, model):
    """Writes cases q0, q1... `reply(side, case, n)` gives a side's nth answer to a case."""

    def write(reply, count=6, gate=None, settings=None, **special):
        asked = defaultdict(itertools.count)
        model.reply = lambda s: reply(s.system, s.user, next(asked[s.system, s.user]))
        cases = [
            {"id": f"q{n}", "input": f"q{n}", "expect": OK} | special.get(f"q{n}", {})
            for n in range(count)
        ]
        file = {"cases": "cases.json", "gate": gate or {}, "model": settings or {}}
        project({"old.txt": "old", "new.txt": "new", "cases.json": cases, "promptward.yaml": file})

    return write


def compare(old="old.txt", new="new.txt", **options):
    return promptward.compare(old, new, **options)


def breaks(*cases, good="ok", bad="no"):
    return lambda side, case, n: bad if side == "new" and case in cases else good


def changes(comparison):
    return {case.id: case.change for case in comparison.cases if case.change != "same"}


def reasons(comparison):
    return {reason.code: reason for reason in comparison.reasons}


def test_with_no_margin_a_harmless_change_costs_three_calls_a_case(suite):
    suite(breaks(), gate={"margin": 0})
    found = compare()
    assert (found.verdict, found.calls.live) == ("pass", 18)
    assert "Could have missed" in reasons(found)["could_miss"].text


@pytest.mark.parametrize("count", [1, 3, 10])
def test_one_break_blocks_a_small_suite(suite, count):
    suite(breaks("q0"), count)
    found = compare()
    assert (found.verdict, changes(found)) == ("block", {"q0": "regressed"})


def test_one_unlucky_sample_is_flaky_and_passes(suite):
    suite(lambda *asked: "no" if asked == ("new", "q0", 0) else "ok")
    found = compare()
    assert (found.verdict, changes(found)) == ("pass", {"q0": "flaky"})


def test_cases_failing_on_both_sides_are_listed(suite):
    suite(lambda side, case, n: "no" if case == "q1" else "ok")
    found = compare()
    assert (found.verdict, reasons(found)["always_fails"].cases) == ("pass", ["q1"])


def test_a_check_that_breaks_is_a_regression_although_another_improves(suite):
    both = {"expect": {"contains": "ok", "not_contains": "bad"}}
    answers = {("old", "q0"): "no", ("new", "q0"): "ok bad"}
    suite(lambda side, case, n: answers.get((side, case), "ok"), 30, q0=both)
    [regression] = compare().regressions
    assert (regression.id, regression.checks) == ("q0", ["not_contains"])


def test_an_unlucky_old_sample_does_not_hide_a_break(suite):
    suite(lambda side, case, n: "no" if case == "q0" and (side == "new" or n == 0) else "ok")
    assert changes(compare()) == {"q0": "regressed"}


def test_a_lucky_recording_cannot_block(suite):
    suite(lambda *asked: "ok" if asked[1] != "q0" or asked == ("old", "q0", 0) else "no")
    assert compare().regressions == []


def test_copies_of_one_case_are_one_piece_of_evidence(suite):
    # Counted thirty times, one fresh pair that differs would prove the suite worse.
    copies = {f"q{n}": {"input": "q0"} for n in range(30)}
    suite(lambda side, case, n: "no" if side == "new" and n < 3 else "ok", 30, **copies)
    assert compare().verdict == "pass"


def test_a_fixed_seed_differs_for_every_sample_of_a_request(suite, model):
    suite(breaks("q0"), settings={"seed": 7})
    compare()
    sent = Counter((seen.system, seen.user, seen["seed"]) for seen in model.requests)
    assert len(sent) > 18 and set(sent.values()) == {1}


def test_cases_that_the_change_does_not_touch_are_asked_once(suite, project, model):
    suite(breaks(), gate={"margin": 0})
    project({"new.txt": "{% if input == 'q0' %}new{% else %}old{% endif %}"})
    compare()
    assert Counter(seen.user for seen in model.requests) == {"q0": 3} | dict.fromkeys(
        ["q1", "q2", "q3", "q4", "q5"], 1
    )


@pytest.mark.parametrize("stored", ["run", "recording"])
def test_a_model_that_changed_under_an_old_pass_needs_review(suite, stored):
    suite(breaks())
    run = promptward.run("old.txt")
    suite(lambda side, case, n: "no" if case == "q0" else "ok")
    found = compare(run if stored == "run" else "old.txt")
    assert (found.verdict, changes(found)) == ("review", {"q0": "unresolved"})
    assert reasons(found)["stored_pass"].cases == ["q0"]


def test_the_verdict_ignores_arrival_order_and_a_replay_repeats_it(suite, model):
    suite(breaks(), 12, settings={"seed": 1})
    delays = random.Random(0)

    async def reply(seen):
        await asyncio.sleep(delays.random() / 500)
        luck = random.Random(f"{seen.system}{seen.user}{seen['seed']}").random()
        rate = (seen.system == "old") if seen.user == "q0" else 0.9
        return "ok" if luck < rate else "no"

    model.reply = reply
    runs = [compare(mode="live", concurrency=n) for n in (1, 16)] + [compare(mode="replay")]
    tallies = [[(case.change, case.tally()) for case in found.cases] for found in runs]
    assert tallies[0] == tallies[1] == tallies[2]
    assert runs[0].verdict == "block"


@pytest.mark.parametrize(("broken", "verdict", "proof"), [([], "pass", 0), (["q0"], "block", 8)])
@pytest.mark.parametrize("repeat", [2, 5])
def test_a_fixed_count_takes_more_only_to_prove_a_break(suite, repeat, broken, verdict, proof):
    suite(breaks(*broken))
    found = compare(repeat=repeat)
    assert (found.verdict, found.calls.live) == (verdict, 12 * repeat + proof)


@pytest.mark.parametrize(("repeat", "verdict"), [(5, "block"), (2, "review")])
def test_two_stored_runs_block_only_if_their_samples_can_prove_it(suite, repeat, verdict):
    suite(breaks("q0"))
    found = compare(*(promptward.run(f"{side}.txt", repeat=repeat) for side in ("old", "new")))
    assert (found.verdict, found.calls.live) == (verdict, 0)


def test_a_fixed_count_tops_up_a_stored_run(suite):
    suite(breaks("q0"))
    [regression] = compare(promptward.run("old.txt"), repeat=5).regressions
    assert regression.tally() == "9/9 → 0/9"  # five, and four fresh pairs as the proof


def test_a_majority_vote_blocks_on_what_evidence_calls_noise_and_warns(suite):
    suite(lambda side, case, n: "no" if case == "q0" and n < 2 + (side == "new") else "ok")
    voted = compare(gate="majority")
    assert voted.verdict == "block" and "false alarms" in voted.warnings[0]
    assert compare(repeat=5).verdict == "pass"


def test_naming_stops_at_its_cap_once_a_block_is_certain(suite):
    suite(lambda side, case, n: "no" if side == "new" else "ok", 60, {"naming_calls": 20})
    found = Counter(changes(compare()).values())
    assert found["regressed"] >= 40 and found["unresolved"] >= 15 and found.total() == 60


@pytest.mark.parametrize(("count", "verdict"), [(2, "conditional"), (3, "block")])
def test_two_minor_regressions_are_tolerated_and_three_are_not(suite, count, verdict):
    minor = {f"q{n}": {"prefer": {"contains": "!"}} for n in range(count)}
    suite(breaks(*minor, good="ok!", bad="ok."), **minor)
    found = compare()
    assert found.verdict == verdict
    assert [case.severity for case in found.regressions] == ["minor"] * count


def test_a_minor_regression_beside_an_improvement_advises_a_canary(suite):
    answers = {("new", "q0"): "ok.", ("old", "q1"): "no!"}
    suite(lambda side, case, n: answers.get((side, case), "ok!"), q0={"prefer": {"contains": "!"}})
    found = compare()
    assert (found.verdict, reasons(found)["canary"].cases) == ("conditional", ["q1"])


def test_a_preference_lost_by_a_critical_case_blocks(suite):
    suite(breaks("q0", good="ok!", bad="ok."), q0={"critical": True, "prefer": {"contains": "!"}})
    found = compare()
    assert (found.verdict, found.regressions[0].severity) == ("block", "critical")


def test_a_critical_case_that_fails_only_its_fifth_sample_is_conditional(suite):
    suite(lambda *asked: "no" if asked == ("new", "q0", 4) else "ok", q0={"critical": True})
    found = compare()
    assert (found.verdict, reasons(found)["critical_once"].cases) == ("conditional", ["q0"])


def test_a_suite_under_its_least_pass_rate_needs_review(suite):
    suite(lambda side, case, n: "no" if case == "q0" else "ok", gate={"min_pass_rate": 0.9})
    found = compare()
    assert found.verdict == "review" and "83%" in reasons(found)["pass_rate"].text


def test_many_small_drops_block_together(suite):
    def reply(side, case, n):
        return "no" if side == "new" and (int(case[1:]) + n) % 4 == 0 else "ok"

    suite(reply, 40)
    found = compare()
    assert (found.verdict, found.regressions) == ("block", [])
    assert "suite_worse" in reasons(found)


@pytest.mark.parametrize(
    ("longer", "limits", "verdict"),
    [(200, {}, "block"), (120, {}, "pass"), (200, {"length": None, "output_tokens": 1.5}, "pass")],
)
def test_answers_may_grow_up_to_their_limit(suite, longer, limits, verdict):
    suite(lambda side, *_: "ok".ljust(longer if side == "new" else 100, "."), 3, {"limits": limits})
    assert compare().verdict == verdict


def test_growth_seen_in_too_few_samples_needs_review(suite):
    suite(lambda side, *_: "ok".ljust(200 if side == "new" else 100, "."), 3)
    found = compare(promptward.run("old.txt"), promptward.run("new.txt"))
    assert found.verdict == "review" and "limit_unproven" in reasons(found)


@pytest.mark.parametrize(("limits", "verdict"), [({}, "pass"), ({"input_tokens": 0.5}, "block")])
def test_input_growth_is_reported_and_gates_on_request(suite, project, limits, verdict):
    suite(breaks(), gate={"limits": limits})
    project({"new.txt": "Be thorough. " * 30})
    found = compare()
    assert found.verdict == verdict
    assert next(g.ratio for g in found.growth if g.name == "input_tokens") > 3


def test_a_break_that_max_pairs_leaves_unproven_needs_review(suite):
    suite(breaks("q0"), gate={"max_pairs": 2, "margin": 0})
    found = compare()
    assert (found.verdict, changes(found)) == ("review", {"q0": "unresolved"})


@pytest.mark.parametrize("repeat", [None, 5])
def test_what_could_be_missed_is_said_in_plain_words(suite, cli, repeat):
    suite(breaks(), 3, gate={"repeat": repeat})
    assert "a single case that still passes" in reasons(compare())["could_miss"].text
    assert "可能漏检" in cli("compare --old old.txt --new new.txt --lang zh").output


def test_a_pass_owns_up_to_cases_that_check_nothing(suite, cli):
    suite(breaks("q1"), 2, q1={"expect": None})
    assert compare().warnings == ["1 case had no check, so any answer passed: q1."]
    assert "没有任何检查" in cli("compare --old old.txt --new new.txt --lang zh").output


def test_a_category_says_how_many_errors_lowered_its_pass_rate(suite, cli):
    suite(breaks(), 1, q0={"category": "refunds"})
    for command, row in [
        ("compare --old old.txt --new new.txt", "Improved Errors refunds 1 0% → 0% 0 0 1"),
        ("run --prompt new.txt", "Pass rate Errors refunds 1 0% 1"),
    ]:
        assert row in " ".join(cli(f"{command} --max-calls 0").output.split())


def test_an_untouched_critical_case_needs_its_samples_recorded_once(suite):
    suite(breaks(), 2, q0={"critical": True})
    promptward.run("old.txt")
    missing = compare(new="old.txt", mode="replay")
    assert missing.verdict == "inconclusive" and "untouched" not in reasons(missing)
    assert compare(new="old.txt").calls.live == 4
    recorded = compare(new="old.txt", mode="replay")
    assert recorded.verdict == "pass" and "untouched" in reasons(recorded)
