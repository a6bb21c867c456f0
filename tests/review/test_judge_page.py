"""The side-by-side judge on the review page, with a scripted judge that likes long answers."""

import json
import shutil
from pathlib import Path

from browser import inaccessible
from playwright.sync_api import expect

import promptward
from promptward.store.comparisons import Comparisons
from promptward.store.runs import Runs, read_run

STORED = Path(__file__).parents[1] / "fixtures/comparison-1-judged"  # made with `reply`


def reply(seen):
    if seen.system:
        return f"{seen.system}：{seen.user}"
    first, second = (line for line in seen.user.splitlines() if line.startswith("Answer "))
    return json.dumps({"reason": "更详细", "winner": "A" if len(first) > len(second) else "B"})


def test_grading_both_answers_of_a_pair_measures_the_judge(project, model, address, visit):
    model.reply = reply
    cases = [{"id": f"q{n}", "input": f"第{n}个问题"} for n in range(6)]
    project({"old.md": "七天内可退", "new.md": "七天内大概可退", "cases.json": cases})
    promptward.compare("old.md", "new.md", cases="cases.json", pairwise="哪个更准确？")
    page = visit(address(lang="zh"), viewport={"width": 390, "height": 800})
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.locator(".progress")).to_have_text("已评 1 / 12")
    page.keyboard.press("2")
    expect(page.locator(".progress")).to_have_text("已评 2 / 12")
    page.get_by_text("一致").first.click()
    expect(page.locator("tr", has_text="人工分出高下时")).to_contain_text("0/1")
    assert inaccessible(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_stored_side_by_side_comparison_opens_whole_and_can_be_graded_blind(project):
    shutil.copytree(STORED, ".promptward")
    [path] = Runs(STORED).paths()
    Comparisons(Path("again")).save(Comparisons(STORED).of(read_run(path)))
    then, now = (
        json.loads(Comparisons(store).path(path.stem).read_bytes().splitlines()[0])
        for store in (STORED, Path("again"))
    )
    assert (then["pairwise"]["wins"], then["overall"]["finding"]) == (9, "cleared")
    for part in ("pairwise", "overall"):
        assert then[part].items() <= now[part].items()
    queue = promptward.review_queue(author="tester", blind=True)
    assert [item.letter for item in queue.items] == list("ABABAB")
    for item in queue.items:
        queue.grade(item, 1 if "大概" in item.sample.trace.output else 2)
    assert str(queue.agreement().pairwise.agrees).startswith("0/3")
