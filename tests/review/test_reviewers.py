"""Several reviewers, sheets and branches: every grade is kept, and conflicts are shown."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

import promptward

FIXTURES = Path(__file__).parents[1] / "fixtures"


def grade(author, case, *arguments, **options):
    queue = promptward.review_queue(author=author)
    item = next(item for item in queue.items if item.case.id == case)
    queue.grade(item, *arguments, **options)


def counting():
    reviews = promptward.review_queue().reviews().values()
    return {review.case: (review.author, review.grade, review.disputed) for review in reviews}


@pytest.mark.parametrize("order", [1, -1])
def test_a_conflict_keeps_both_grades_until_it_is_settled(shop, compare, cli, order):
    compare()
    for author, given in [("Lin", 2), ("王芳", 0)][::order]:
        grade(author, "refund", given, reason=f"{author} says so")
    assert counting() == {"refund": ("王芳", 0, True)}
    assert "refund" in [item.case.id for item in promptward.review_queue().waiting()]
    ended = cli("compare --old old.md --json out.json")
    assert ended.code == 1 and "Reviewers disagree on 1 case" in ended.output
    assert ended.cases["refund"]["new"]["reviews"][0]["disputed"]
    assert all(f"{name} says so" in cli("review --status").output for name in ("Lin", "王芳"))

    grade("Lin", "refund", 2, settle=True)
    assert (counting(), compare().verdict) == ({"refund": ("Lin", 2, False)}, "pass")
    [both] = promptward.review_queue().agreement().reviewers
    assert str(both.same_outcome).startswith("0/1")  # settling does not make them have agreed


def test_a_conflict_over_the_old_answer_asks_for_review_and_is_queued(shop, compare):
    compare()
    for author, given in [("Lin", 2), ("王芳", 0)]:
        queue = promptward.review_queue(author=author, blind=True, sample=0)
        queue.grade(next(i for i in queue.items if i.sample.status == "pass"), given)
    assert compare().verdict == "review"
    first = promptward.review_queue().waiting()[0]
    assert (first.why, first.sample.trace.output) == ("disputed", "七天内可退款")


def test_a_reviewer_neither_inherits_nor_removes_anothers_acceptance(shop, compare):
    compare()
    grade("Lin", "refund", 0, accept=True, reason="legal wording")
    grade("王芳", "refund", 0)
    assert promptward.review_queue().history()[-1].accepted is False
    grade("王芳", "refund", None)
    grade("王芳", "refund", None)
    assert [waiver.author for waiver in promptward.waivers()] == ["Lin"]
    assert compare().verdict == "conditional"
    promptward.remove_waivers("refund")
    assert (counting(), compare().verdict) == ({"refund": ("Lin", 0, False)}, "block")


def test_agreement_between_two_reviewers(shop, project, cli):
    project({"cases.yaml": [{"id": f"q{n}", "input": str(n), "review": True} for n in range(10)]})
    promptward.run()
    for author, grades in {"Lin": "2222210000", "王芳": "2222020001"}.items():
        queue = promptward.review_queue(author=author)
        for item, given in zip(queue.items, grades, strict=True):
            queue.grade(item, int(given))
    [both] = queue.agreement().reviewers
    assert (both.same_outcome.count, both.same_grade.count) == (8, 7)
    assert both.kappa == pytest.approx((0.8 - 0.52) / 0.48)  # each passes 6 of 10
    assert "0.58" in cli("review --status").output


def test_a_sheet_neither_replaces_a_newer_grade_nor_revives_one(shop, compare, cli, fill_csv):
    compare()
    cli("review --export q.csv")
    fill_csv("q.csv", {"refund": (2, ""), "fee": (2, ""), "invoice": (2, "")})
    grade("Lin", "refund", 0)
    assert "Grades conflict on 1 answer" in cli("review --import q.csv --author Lin").output
    grade("Lin", "fee", None)
    grade("Lin", "invoice", 1)
    assert "Stored 0" in cli("review --import q.csv --author Lin").output
    assert counting() == {"refund": ("Lin", 0, True), "invoice": ("Lin", 1, False)}

    cli("review --export again.csv")  # a later sheet may say what was once withdrawn
    for given in (2, 0):  # and a row that is corrected replaces itself
        fill_csv("again.csv", {"fee": (given, "lin")})
        cli("review --import again.csv")
        assert counting()["fee"] == ("lin", given, False)


def test_two_unsigned_copies_of_a_sheet_are_both_kept(shop, compare, cli, fill_csv):
    compare()
    cli("review --export one.csv")
    shutil.copy("one.csv", "two.csv")
    for name, given in {"one.csv": 0, "two.csv": 2}.items():
        fill_csv(name, {"refund": (given, "")})
        cli(f"review --author Lin --import {name}")
    assert counting() == {"refund": ("Lin", 0, True)}


def test_a_sheet_of_the_first_release_is_imported_once(shop, compare, project):
    result = compare()
    queue = promptward.review_queue(author="Lin")
    project({"q.csv": f"Grade,Reference\n2,{result.id}/{queue.items[0].answer}\n"})
    assert len(queue.import_sheet("q.csv")) == 1
    queue.grade(queue.items[0], None)
    assert (queue.import_sheet("q.csv"), queue.reviews()) == ([], {})


def test_two_reviewers_and_a_sheet_in_any_order_lose_no_grade(shop, compare, fill_csv):
    """Each person's last word on each answer holds, and the lowest of them counts."""
    compare()
    for seed in range(15):
        data = random.Random(seed)
        shutil.rmtree(".promptward/reviews", ignore_errors=True)
        queues = {name: promptward.review_queue(author=name) for name in ("Lin", "王芳")}
        items = {item.case.id: item for item in queues["Lin"].items}
        queues["Lin"].export_sheet(sheet := f"{seed}.csv")
        rows = {case: (data.randrange(3), data.choice(["Lin", "客服组"])) for case in items}
        fill_csv(sheet, rows)
        due, given, imported = {}, [], False
        for step in range(10):
            queue = queues[author := data.choice(list(queues))]
            if data.random() < 0.3:
                queue.import_sheet(sheet)
                for case, (value, name) in {} if imported else rows.items():
                    due.setdefault((case, name), []).append(value)
                    given.append((case, name, value))
                imported = True
            else:
                case, value = data.choice(list(items)), data.choice([0, 1, 2, None])
                queue.grade(items[case], value, reason=f"step {step}")
                due[case, author] = [] if value is None else [value]
                given += [(case, author, value)] * (value is not None)
            kept = [(r.case, r.author, r.grade) for r in queue.history() if r.grade is not None]
            assert sorted(kept) == sorted(given), seed
            for case, item in items.items():
                held = [v for (own, _), values in due.items() if own == case for v in values]
                review = queue.reviews().get(item.answer)
                assert (review and (review.grade, review.disputed)) == (
                    (min(held), min(held) == 0 < max(held)) if held else None
                ), seed


def test_two_branches_that_each_grade_merge_and_lose_nothing(shop, compare):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *who, *arguments], check=True, capture_output=True)

    def commit():
        git("add", "-A")
        git("commit", "-m", "grades")

    compare()
    grade("Lin", "invoice", 0)
    git("init", "-b", "first")
    commit()
    git("branch", "second")
    grade("Lin", "refund", 0)
    grade("Lin", "invoice", None)
    commit()
    git("checkout", "second")
    for case in ("refund", "fee", "invoice"):
        grade("王芳", case, 2)
    commit()
    git("merge", "first", "-m", "merge")
    assert counting() == {
        "refund": ("Lin", 0, True),
        "fee": ("王芳", 2, False),
        "invoice": ("王芳", 2, False),
    }


def test_in_format_1_the_latest_review_still_stands_and_a_new_one_joins_it(shop, compare, project):
    first = json.loads((FIXTURES / "review-1.json").read_bytes())
    earlier = first | {"author": "Lin", "grade": 0, "time": "2026-12-24T00:00:00.000+00:00"}
    project({".promptward/reviews/a.json": first, ".promptward/reviews/b.json": earlier})
    assert (compare().verdict, counting()) == ("pass", {"refund": ("tester", 2, False)})
    grade("王芳", "refund", 0)
    assert counting() == {"refund": ("王芳", 0, True)}
    grade("tester", "refund", None)
    assert counting() == {"refund": ("王芳", 0, False)}


def test_reviews_in_format_2_open_whole_and_apply(shop, compare):
    shutil.copytree(FIXTURES / "reviews-2", ".promptward/reviews")
    assert compare().verdict == "pass"
    assert [
        (r.author, r.grade, r.sheet, len(r.replaces)) for r in promptward.review_queue().history()
    ] == [
        ("support-qa", 0, "queue.csv", 0),
        ("tester", 1, "", 0),
        ("tester", 2, "", 2),
    ]
