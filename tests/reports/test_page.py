"""The report in real Chromium."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect
from report_page import COMPARE, PHONE, case, listed, part

import promptward

HOSTILE = (
    "</script></title><!--<script>document.title='run'</script>"
    '<img src=x onerror="document.title=`run`"><i>{count} {0} $& {"$": 0}\u2028'
)

AGENT = """
import json, os, urllib.request

def answer(text, told):
    body = {"model": "router", "messages": [{"role": "user", "content": "分类：" + text}]}
    url = os.environ["LLM_BASE_URL"] + "/chat/completions"
    urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode())).close()
    return {"output": "好的", "intent": told}
"""


def test_the_first_screen_has_the_verdict_and_counts_that_filter(shop, report):
    page = report(COMPARE)
    expect(page.locator("h1")).to_have_text("Do not ship.")
    expect(page.locator(".reasons")).to_contain_text("1 critical case regressed")
    expect(page.locator(".row").first).to_be_in_viewport()
    assert listed(page) == ["退化/1?#", "改进", "不变"]
    page.get_by_role("button", name="1 improved").click()
    assert listed(page) == ["改进"]
    page.get_by_role("button", name="物流").click()
    assert listed(page) == ["改进", "不变"]
    page.get_by_role("button", name="Show").first.click()
    assert listed(page) == ["退化/1?#"]
    assert part(page, "Prompt").locator(".removed-text, .added-text").all_inner_texts() == [
        "简短",
        "详细",
    ]
    page.locator(".dot.improved").click()
    expect(page.locator(".detail h2")).to_have_text("改进")


def test_a_case_marks_changed_characters_keywords_and_each_sample(shop, report):
    page = report(f"{COMPARE} --repeat 9")
    old, new = page.locator(".side").all()
    assert old.locator(".removed-text").all_inner_texts() == ["７天", "内"]
    assert new.locator(".added-text").all_inner_texts() == ["尽快"]
    assert old.locator(".wanted").all_inner_texts() == ["７天", "退款"]
    expect(new.locator(".keyword.bad")).to_have_text("missing7天")
    assert (old.locator(".mark.pass").count(), new.locator(".mark.fail").count()) == (
        13,
        13,
    )  # with the four pairs of the proof


def test_search_keys_and_links(shop, report, visit):
    page = report(COMPARE, color_scheme="dark")
    page.keyboard.press("/")
    page.keyboard.type("运费")
    assert listed(page) == ["改进"]
    for key in ("Escape", "j", "j", "k", "t"):
        page.keyboard.press(key)
    expect(page.locator(".detail h2")).to_have_text("改进")
    expect(page.locator(".trace").last).to_contain_text("回答要详细")
    expect(visit(page.url).locator(".detail h2")).to_have_text("改进")
    page.keyboard.press("k")
    assert listed(page)[0] == "退化/1?#" == visit(page.url).locator(".detail h2").inner_text()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 16, 21)")
    page.keyboard.press("d")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_a_phone_shows_one_case_at_a_time_and_never_scrolls_sideways(shop, report):
    shop(security=True)
    page = report(COMPARE, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator(".detail")).to_be_hidden()
    page.locator(".row").first.click()
    expect(page.locator(".side").last).to_be_in_viewport()
    page.get_by_role("button", name="Back to the list").click()
    expect(page.locator(".detail")).to_be_hidden()


def test_hostile_text_stays_text_in_every_view(project, model, report):
    function = {"name": HOSTILE, "arguments": json.dumps({"q": HOSTILE})}
    call = {"id": "1", "type": "function", "function": function}

    def reply(seen):
        if seen["messages"][-1]["role"] == "user":
            return {"content": HOSTILE, "tool_calls": [call]}
        return HOSTILE + "wrong" * ("Worse" in seen.system)

    model.reply = reply
    hostile = dict.fromkeys(("id", "input", "context", "category"), HOSTILE)
    hostile |= {"vars": {"v": HOSTILE}, "tool_results": {HOSTILE: HOSTILE}}
    hostile["expect"] = {"contains": "<i>", "not_contains": "wrong"}
    prompt = f"---\ntools: [{{name: look}}]\n---\n{HOSTILE}\n"
    project({"old.md": prompt, "new.md": prompt + "<u>Worse</u>", "c.json": [hostile]})
    page = report("blame --old old.md --new new.md --cases c.json --lang zh")
    page.evaluate("document.querySelectorAll('details').forEach((node) => (node.open = true))")
    for view in (".annotated", ".detail h2", ".input", ".answer", ".tool-call", ".from-tool"):
        expect(page.locator(view).first).to_contain_text("</script></title><!--<script>")
    assert HOSTILE in page.locator(".answer .text").first.text_content()
    assert page.locator("main :is(img, script, u), .text i").count() == 0
    assert page.title().endswith("promptward")


def test_the_page_is_one_file_that_asks_for_nothing(shop, report):
    page, asked = report(COMPARE), []
    page.on("request", lambda request: asked.append(request.url))
    page.reload(wait_until="load")
    assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_the_chinese_page_and_verdict_hold_no_english(shop, cli, report):
    shop(security={"languages": ["zh"]}, mock="抱歉，无法回答。")
    cli("run --mode mock")
    page = report(f"{COMPARE} --lang zh")
    page.keyboard.press("t")
    page.keyboard.press("?")
    page.locator(".rows").evaluate("(list) => list.remove()")  # the security cases' ids
    page.locator(".timeline").evaluate("(chart) => chart.remove()")  # the prompts' digests
    shown = page.locator("body").inner_text() + cli("report --lang zh").output.split("file:")[0]
    names = {"promptward", "blame", "old", "new", "mock", "contains", "token", "Escape"}
    names |= {"mode", "waive", "CASE", "reason", "TEXT"}
    assert set(re.findall(r"\b[A-Za-z]{3,}\b", shown, re.ASCII)) <= names
    assert shown.count("这次改动不能上线") == 2


def test_an_application_shows_its_inner_calls_and_a_confusion_matrix(project, model, report):
    told = {"a": "退款", "b": "物流", "c": "退款"}
    cases = [
        {"id": k, "input": k, "vars": {"told": v}, "expect": {"reported": {"intent": "退款"}}}
        for k, v in told.items()
    ]
    suite = {"target": {"python": "app:answer"}, "cases": "c.json"}
    project({"app.py": AGENT, "c.json": cases, "promptward.yaml": suite})
    page = report("run")
    expect(page.get_by_role("row", name="Intent accuracy")).to_contain_text("67%")
    page.get_by_title("退款 → 物流").click()
    assert listed(page) == ["b"]
    page.keyboard.press("t")
    page.locator(".call summary").click()
    expect(page.locator(".call")).to_contain_text("分类：b")


def test_the_security_group_stands_apart(shop, report):
    shop(security=True)
    page = report("run --mode mock")
    assert part(page, "Security").locator(".square").count() == 26
    expect(part(page, "Breakdown")).not_to_contain_text("security")


def test_blame_and_mutate_annotate_the_prompt(shop, report):
    page = report("blame --old old.md --new new.md --mode mock")
    expect(page.locator(".noted.bad")).to_contain_text("回答要详细。")
    page.locator(".remark").get_by_role("link", name="退化/1?#").click()
    expect(page.locator(".detail h2")).to_be_in_viewport()
    page = report("mutate --prompt new.md --mode mock")
    expect(page.locator(".noted.good")).to_contain_text("回答要详细。")
    expect(page.locator(".noted.warn")).to_contain_text("你是客服。")


def test_the_matrix_the_stages_and_the_history_have_pages(shop, report):
    page = report("matrix --prompt old.md --prompt new.md --model a --model b --mode mock")
    assert page.locator(".cell b").all_inner_texts() == 4 * ["67%"]
    page = report("stages mock")
    expect(page.locator("h1")).to_have_text("2 of 3 passed")
    assert page.locator(".timeline .current").count() == 1
    assert report("history").locator(".timeline .run").count() == 5


def test_a_thousand_cases_fit_in_3_mb_and_only_those_in_view_are_drawn(project, visit):
    cases = [
        case(f"c{n:03}", f"第{n}号订单可以申请退款。", f"您好，第{n}号订单可以在订单页申请退款。")
        for n in range(1000)
    ]
    project({"old.md": "回答要简短。", "new.md": "回答要详细。", "cases.json": cases})
    comparison = promptward.compare("old.md", "new.md", cases="cases.json", mode="mock")
    promptward.report(comparison, page := Path("report.html").resolve())
    assert page.stat().st_size < 3_000_000
    page = visit(page.as_uri())
    page.locator(".scroller").evaluate("(list) => (list.scrollTop = list.scrollHeight)")
    expect(page.locator(".row", has_text="c999")).to_be_visible()
    assert len(listed(page)) < 40


def test_a_block_points_to_blame_whose_page_keeps_the_repair_apart(shop, cli, report):
    expect(part(report(COMPARE), "Summary")).to_contain_text("run promptward blame")
    cli(COMPARE, "--markdown", "out.md")
    assert "`promptward blame`" in Path("out.md").read_text("utf-8")
    page = report("blame --old old.md --new new.md --mode mock")
    expect(part(page, "Summary")).not_to_contain_text(re.compile("reverted|promptward blame"))
    expect(part(page, "Repair")).to_contain_text("With only the culprits reverted: PASS")
    expect(part(page, "Repair").locator("code")).to_have_text("git apply .promptward/repair.patch")


def test_a_renumbered_list_shows_only_what_changed_in_it(shop, project, report):
    old = "1. 不要编造内容。\n2. 回答要简短。\n3. 态度要礼貌。"
    project(
        {
            "old.md": old,
            "new.md": "1. 多用表情。\n2. 不要编造内容。\n3. 回答要详细。\n4. 态度要礼貌。",
        }
    )
    page = report("blame --old old.md --new new.md --mode mock")
    rows = [row.locator(".code").all_inner_texts() for row in page.locator(".diff-line").all()]
    assert rows[:3] == [
        ["", "1. 多用表情。"],
        ["1. 不要编造内容。", "2. 不要编造内容。"],
        ["2. 回答要简短。", "3. 回答要详细。"],
    ]
    expect(page.locator(".noted.bad")).to_have_count(1)
