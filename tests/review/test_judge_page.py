"""The side-by-side judge on the review page, with a scripted judge that likes long answers."""

import json

from playwright.sync_api import expect

import promptward


def reply(seen):
    if seen.system:
        return f"{seen.system}：{seen.user}"
    first, second = (line for line in seen.user.splitlines() if line.startswith("Answer "))
    return json.dumps({"reason": "更详细", "winner": "A" if len(first) > len(second) else "B"})


def test_grading_both_answers_of_a_pair_measures_the_judge(project, model, serve, visit):
    model.reply = reply
    cases = [{"id": f"q{n}", "input": f"第{n}个问题"} for n in range(6)]
    project({"old.md": "七天内可退", "new.md": "七天内大概可退", "cases.json": cases})
    promptward.compare("old.md", "new.md", cases="cases.json", pairwise="哪个更准确？")
    page = visit(serve("--lang zh").url)
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.locator(".progress")).to_have_text("已评 1 / 12")
    page.keyboard.press("2")
    expect(page.locator(".progress")).to_have_text("已评 2 / 12")
    page.get_by_text("一致").first.click()
    expect(page.locator("tr", has_text="人工分出高下时")).to_contain_text("0/1")
