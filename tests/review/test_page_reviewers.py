"""The review page with several reviewers, by mouse and by keyboard, on a desktop and a phone."""

import re
from pathlib import Path

from browser import inaccessible
from playwright.sync_api import expect

import promptward

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def history():
    return [(r.case, r.author, r.grade, r.reason) for r in promptward.review_queue().history()]


def select(page, column):
    page.locator(f"{column} .readings .text").select_text()
    page.evaluate("new Promise(requestAnimationFrame)")  # by then the page has been told


def overflows(page):
    """Whether the page scrolls sideways, or a card cuts off what it holds."""
    wide = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"
    return page.locator("html, .work, .item, dialog").evaluate_all(wide)


def test_a_second_reviewer_sees_the_first_and_settles_by_keyboard(shop, compare, address, visit):
    compare()
    first = promptward.review_queue(author="Lin")
    first.grade(first.items[0], 0, reason="legal wording", failure="tone", accept=True)
    page = visit(address())
    page.keyboard.press("k")
    expect(page.locator(".given")).to_contain_text("accepted as known · Bad tone · legal wording")
    expect(page.get_by_label("Reason")).to_have_value("")
    expect(page.locator(".grading [aria-pressed=true]")).to_have_count(0)

    page.keyboard.type("u2")
    expect(page.get_by_role("status")).to_contain_text("both are kept")
    expect(page.locator(".given li b")).to_have_text(["Lin", "tester"])
    expect(page.locator(".progress")).to_have_text("0 of 3 graded")
    assert history() == [("refund", "Lin", 0, "legal wording"), ("refund", "tester", 2, "")]
    assert inaccessible(page) == []

    page.locator("#agreement").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#agreement")).to_be_focused()
    expect(page.get_by_role("row", name="Lin / tester")).to_contain_text("0/1")
    page.keyboard.press("d")
    assert inaccessible(page) == []
    page.locator(".conflicts .jump").press("Enter")

    first.grade(first.items[0], 0, reason="thought again")
    page.keyboard.press("s")  # it must not settle over a grade that it has not shown
    expect(page.get_by_role("status")).to_contain_text("Lin has just graded this 0")
    page.keyboard.press("s")
    expect(page.locator(".progress")).to_have_text("1 of 3 graded")
    assert [(r.author, r.grade) for r in first.reviews().values()] == [("tester", 2)]
    assert (len(history()), promptward.waivers()) == (4, [])


def test_a_double_click_or_a_held_key_grades_one_answer(shop, compare, address, visit):
    compare()
    page = visit(address())
    good, progress = page.get_by_role("button", name="2 Good"), page.locator(".progress")
    good.click()
    expect(progress).to_have_text("1 of 3 graded")
    good.hover()
    page.mouse.down(click_count=2)  # the second half of a double click, after the save
    page.mouse.up(click_count=2)
    good.focus()
    page.keyboard.down("Enter")
    expect(progress).to_have_text("2 of 3 graded")
    expect(good).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.type("0last\n")
    expect(progress).to_have_text("3 of 3 graded")
    assert [grade for _, _, grade, _ in history()] == [2, 2, 0]


def test_a_selection_becomes_a_check_that_is_tried_at_once(shop, compare, address, visit):
    shop["怎么退款"] = "Call us.\r\n别再问了\r\n\r\n再见"
    compare()
    page = visit(address(lang="zh"), **PHONE)
    kind, outcome = page.get_by_label("检查项", exact=True), page.locator(".outcome")
    select(page, ".column:not(.asked)")
    page.keyboard.press("c")
    expect(kind).to_have_value("contains")
    page.get_by_label("内容").fill("再见")
    expect(outcome).to_contain_text("拦不下")
    for label, said in {
        "字数不得超过": "请填写整数",
        "由裁判模型按此标准评判": "尚未设置裁判",
    }.items():
        kind.select_option(label=label)
        expect(outcome).to_contain_text(said)
    assert (inaccessible(page), overflows(page)) == ([], False)
    page.keyboard.press("Escape")

    select(page, ".asked")
    page.keyboard.type("0")  # the reason's field takes the selection away
    page.get_by_role("button", name="添加检查项").tap()
    expect(kind).to_have_value("not_contains")
    expect(outcome).to_contain_text("能拦下")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("能拦下")
    assert "别再问了" in Path("cases.yaml").read_text("utf-8")
    assert [c.status for c in promptward.run(id="refund").cases[0].samples[0].checks] == [
        "fail"
    ] * 2

    said = [page.locator(".grading").inner_text(), page.locator(".help").text_content()]
    page.locator("#agreement").tap()
    said.append(page.locator("main").inner_text())
    assert not overflows(page)
    assert set(re.findall("[A-Za-z]{4,}", " ".join(said))) <= {"cases", "yaml", "refund", "Call"}


def test_a_blind_page_shows_tool_results_and_withholds_agreement(agent, address, visit):
    page = visit(address(blind=True), **PHONE)
    expect(page.locator(".from-tool .text")).to_have_text([re.compile("已发货")] * 2)
    expect(page.locator(".tool-call").first).to_contain_text("单号")
    assert "SECRET" not in page.content()
    assert (inaccessible(page), overflows(page)) == ([], False)
    page.keyboard.press("2")
    expect(page.locator(".progress")).to_have_text("1 of 2 graded")
    page.locator("#agreement").tap()
    expect(page.locator(".agreement")).to_contain_text("once you have graded every answer")
