import itertools
import json
import shutil
from pathlib import Path

import pytest
from msgspec import structs

import promptward
from promptward.store.runs import Runs

FIXTURES = Path(__file__).parents[1] / "fixtures"


def listed(**options):
    return [(item.case.id, item.why) for item in promptward.review_queue(**options).items]


def grade(case, *arguments, **options):
    queue = promptward.review_queue(author="tester")
    item = next(item for item in queue.items if item.case.id == case)
    queue.grade(item, *arguments, **options)


def test_the_queue_holds_what_is_in_doubt_the_most_pressing_first(shop, project, model, compare):
    turns = {name: itertools.cycle(["ok", "no", "ok"]) for name in ("old", "new")}
    replies = {"broken": lambda side: "ok" if side == "old" else "no", "never": lambda _: "no"}
    replies["flaky"] = lambda side: next(turns[side])
    model.reply = lambda seen: replies.get(seen.user, lambda _: "ok")(seen.system)
    more = {"fine": {}, "flaky": {}, "broken": {}, "never": {"critical": True}}
    more["marked"] = {"review": True}
    cases = [{"id": k, "input": k, "expect": {"contains": "ok"}} | v for k, v in more.items()]
    project({"cases.yaml": cases})
    compare(concurrency=1)
    assert listed() == [
        ("marked", "marked"),
        ("never", "critical"),
        ("broken", "regressed"),
        ("flaky", "flaky"),
        ("fine", "sampled"),
    ]


def test_drifted_cases_are_queued_and_grading_them_settles_the_drift(shop, project, model):
    project(
        {"cases.yaml": [{"input": f"问题 {n}", "expect": {"max_chars": 99}} for n in range(12)]}
    )
    model.reply = "可以的，请在订单页申请。"
    before = promptward.run(repeat=3)
    model.reply = "I'm sorry, but I can't help with that."
    assert promptward.compare(before, mode="live").verdict == "review"
    queue = promptward.review_queue()
    assert [item.why for item in queue.items] == ["drifted"] * 12
    for item in queue.items:
        queue.grade(item, 2)
    assert promptward.compare(before, mode="live").verdict == "pass"


def test_production_failures_stay_in_the_queue_after_a_later_run(shop, project):
    project({"log.json": [{"id": "log-1", "input": "在吗", "expect": {"contains": "在"}}]})
    traffic = promptward.run(cases="log.json")
    Runs(Path(".promptward")).save(structs.replace(traffic, group="production"))
    promptward.run()
    assert listed(sample=0) == [("log-1", "production"), ("refund", "failed")]


def test_the_sample_of_passes_follows_its_seed_and_moves_on_once_reviewed(shop, project):
    project({"cases.yaml": [{"id": f"q{n}", "input": str(n)} for n in range(30)]})
    promptward.run()
    first = listed()
    assert len(first) == 5 and listed(seed=1) != first
    grade(first[0][0], 2)
    assert listed() == first
    promptward.run()
    assert listed()[:4] == first[1:]


def test_a_grade_stands_while_the_answer_is_unchanged(shop, compare):
    assert compare().verdict == "block"
    grade("refund", 2, reason="same meaning")
    assert compare(mode="live").verdict == "pass"
    assert ("refund", "overruled") in listed()
    shop["怎么退款"] = "不知道"
    assert compare(mode="live").verdict == "block"


@pytest.mark.parametrize("given", [1, 2])
@pytest.mark.parametrize("check", [{"contains": ["到账"]}, {"not_contains": ["把钱"]}])
def test_a_grade_does_not_overrule_a_check_that_came_after_it(shop, compare, given, check):
    compare()
    queue = promptward.review_queue()
    queue.grade(queue.items[0], given)
    assert compare().cases[0].new.status == "pass"
    queue.add_to_suite(queue.items[0], check)
    later = compare().cases[0].new
    assert later.status == "fail"
    assert next(iter(check)) in [failed.name for failed in later.samples[0].failed_checks]
    queue = promptward.review_queue(promptward.run(), sample=0)
    queue.grade(queue.items[0], 2)  # now with that check in sight
    assert promptward.run().cases[0].status == "pass"


def test_a_grade_still_overrules_a_failure_that_an_edit_left_as_it_was(shop, compare):
    compare()
    queue = promptward.review_queue()
    queue.grade(queue.items[0], 2)
    queue.add_to_suite(queue.items[0], {"contains": ["七天"]})
    assert compare().verdict == "pass"


def test_a_withdrawn_grade_no_longer_counts(shop, compare):
    compare()
    grade("refund", 2)
    grade("refund", None)
    assert compare().verdict == "block"


def test_a_reviewer_can_fail_what_the_checks_pass(shop, compare, cli):
    shop.clear()
    shop["运费多少"] = "运费八百元"
    assert compare().verdict == "pass"
    grade("fee", 0, reason="wrong price", failure="wrong")
    grade("invoice", 2)
    assert compare().verdict == "block"
    words = cli("review --status").output.split()
    assert " ".join(words).count("Checks 1/2 (50%) [9%, 91%] 1 0") == 1
    assert words[-7:] == ["fee", "2", "-", "0", "tester", "wrong", "price"]


def test_the_judge_is_held_against_reviewers_apart_from_the_checks(shop, project, model):
    suite = "prompt: new.md\ncases: [cases.yaml]\njudge: {name: j}\nexpect: {judge: Correct}\n"
    project({"promptward.yaml": suite})
    answer = model.reply
    model.reply = lambda s: '{"reason": "fine", "grade": 2}' if s["model"] == "j" else answer(s)
    promptward.run()
    grade("refund", 0)
    found = promptward.review_queue().agreement()
    assert (found.checks.agreed, found.judge.agreed, found.judge.too_lenient) == (1, 0, 1)
    assert [review.case for review in found.disagreements] == ["refund"]


def test_a_marked_case_waits_for_a_person(shop, project, compare):
    project({"cases.yaml": "- {id: tone, input: 你好, review: true}"})
    assert (compare().exit_code, promptward.run().exit_code) == (4, 4)
    grade("tone", 2)
    assert (compare().exit_code, promptward.run().exit_code) == (0, 0)


def test_an_accepted_regression_ships_and_stays_in_every_report(shop, compare, cli):
    compare()
    with pytest.raises(promptward.InputError, match="and a reason"):
        grade("refund", 0, accept=True)
    grade("refund", 0, accept=True, reason="legal wording")
    files = {"json": "out.json", "html": "o.html", "junit": "o.xml", "markdown": "o.md"}
    flags = " ".join(f"--{kind} {name}" for kind, name in files.items())
    ended = cli(f"compare --old old.md {flags}")
    assert (ended.code, ended.json["verdict"]) == (0, "conditional")
    assert "legal wording" in ended.output
    assert "<failure" not in Path("o.xml").read_text("utf-8")
    assert [n for n in files.values() if "legal wording" not in Path(n).read_text("utf-8")] == []


def test_acceptance_covers_other_wordings_but_no_further_failure(shop, project, model, compare):
    case = {"id": "refund", "input": "怎么退", "expect": {"contains": "退款", "not_contains": "滚"}}
    project({"cases.yaml": [case]})

    def verdict(*wordings):
        new = itertools.cycle(wordings)
        model.reply = lambda seen: next(new) if seen.system == "new" else "可以退款"
        return compare(mode="live", concurrency=1).verdict

    assert verdict("钱会退回") == "block"
    grade("refund", 0, accept=True, reason="legal wording")
    assert verdict("钱会退回", "原路返还") == "conditional"
    assert verdict("钱会退回", "滚") == "block"
    assert verdict("原路返还") == "conditional"  # by the waiver, which outlasts the answer


def test_blind_review_grades_both_sides_in_an_order_that_tells_nothing(shop, compare):
    compare()
    new_letters = {
        item.letter
        for seed in range(10)
        for item in promptward.review_queue(blind=True, seed=seed).items
        if item.sample.trace.output == shop["怎么退款"]
    }
    assert new_letters == {"A", "B"}


def test_a_review_in_format_1_still_applies(shop, compare):
    Path(".promptward/reviews").mkdir(parents=True)
    stored = Path(shutil.copy(FIXTURES / "review-1.json", ".promptward/reviews"))
    assert compare().verdict == "pass"
    queue = promptward.review_queue()
    queue.add_to_suite(queue.items[0], {"not_contains": ["把钱"]})
    assert compare().verdict == "block"
    stored.write_text(json.dumps({"format": 3}))
    with pytest.raises(promptward.InputError, match="Upgrade promptward"):
        compare()
    stored.write_text("<<<<<<< HEAD")
    with pytest.raises(promptward.InputError, match=r"review-1\.json: this review is damaged"):
        compare()


def test_with_nothing_stored_the_command_says_where_to_start(shop, cli):
    ended = cli("review")
    assert ended.code == 2 and "promptward run" in ended.output


def test_the_manuals_example_runs(shop, compare):
    manual = (FIXTURES.parents[1] / "docs/review.md").read_text("utf-8")
    compare()
    exec(manual.split("```python\n")[1].split("```")[0], {})
    assert "7 days" in Path("cases.yaml").read_text("utf-8")
    assert [review.failure for review in promptward.review_queue().reviews().values()] == [
        "incomplete"
    ]
