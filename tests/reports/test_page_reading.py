"""Reading a case: conversations, long answers, search, a phone, the keyboard, a screen reader."""

import json
import re
from pathlib import Path

import pytest
from aiohttp import web
from browser import inaccessible
from playwright.sync_api import expect
from report_page import COMPARE, PHONE, listed

MARKDOWN = """# 退款
1. **先**登录
   - 打开 `订单`
2. 见[帮助](javascript:alert(1)) [页](http://127.0.0.1/x) ![图](http://127.0.0.1/x.png) <b>粗</b>

| 方式 | 天数 |
|---|---|
| 微信 | 3 |

```
**原样**
```"""
LONG = "这一段没有问题。\n" * 120 + "请打 13800138000。\n" + "这一段也没有问题。\n" * 40


def reply(seen):
    """Looks up the city that it is told, says when asked, and breaks down on request."""
    last = seen["messages"][-1]
    if last["role"] == "tool":
        return "已经查到"
    if seen.user.startswith("查"):
        function = {"name": "weather", "arguments": json.dumps({"city": seen.user[1:]})}
        return {
            "content": None,
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        }
    if seen.user == "出错":
        return web.json_response({"error": {"message": "out of order"}}, status=400)
    return {"排版": MARKDOWN, "长文": LONG}.get(seen.user, f"收到{seen.user}")


@pytest.fixture
def talks(project, model, report):
    model.reply = reply
    results = {"weather": json.dumps({"sky": "晴朗"})}
    forbidding = {
        "tools": {"calls": [{"name": "weather", "args": {"city": "北京"}}], "forbid": ["*"]}
    }
    cases = [
        {"id": "broken", "turns": ["第一句", "查杭州", "出错", "到不了"], "tool_results": results},
        {
            "id": "tools",
            "turns": [{"input": "你好", "expect": {"not_contains": "收到"}}, "查北京", "查上海"],
            "tool_results": results,
            "expect": forbidding,
        },
        {"id": "markdown", "input": "排版"},
        {"id": "long", "input": "长文", "expect": {"not_regex": r"1\d{10}"}},
    ]
    project({"p.md": "---\ntools: [{name: weather}]\n---\n你是客服。", "c.json": cases})
    return lambda address="", **options: report(
        "run --prompt p.md --cases c.json", address, **options
    )


def test_a_trace_numbers_its_turns_marks_the_failing_call_and_outlives_an_error(talks, cli, visit):
    page = talks("#case=tools")
    assert page.locator(".turn b").all_inner_texts() == ["Turn 1", "Turn 2", "Turn 3"]
    expect(page.locator(".turn").first).to_contain_text("Turn 1 not_contains")
    assert page.locator(".message .forbidden").all_inner_texts() == ["收到"]
    assert page.locator(".tool-call").count() == 2
    expect(page.locator(".tool-call.bad")).to_contain_text('weather({"city": "上海"})')
    expect(page.locator(".trace")).not_to_contain_text("\\u")
    cli("report --html stored.html")
    trace = visit(Path("stored.html").resolve().as_uri() + "#case=broken").locator(".trace")
    story = "Turn 1.*收到第一句.*Turn 2.*杭州.*晴朗.*已经查到.*Turn 3.*出错.*out of order"
    expect(trace).to_contain_text(re.compile(story, re.DOTALL))
    expect(trace).not_to_contain_text("到不了")


def test_a_long_answer_opens_at_its_fault_and_markdown_is_rendered_inert(talks):
    page = talks("#case=long")
    expect(page.locator(".forbidden")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Rendered")).to_have_count(0)
    page.locator(".row", has_text="markdown").click()
    page.get_by_role("button", name="Rendered").click()
    assert page.locator(".readings > .text").text_content() == MARKDOWN
    drawn = {"ol > li strong": "先", "ol ul code": "订单", "td >> nth=0": "微信", "pre": "**原样**"}
    for selector, text in drawn.items():
        expect(page.locator(f".markdown {selector}")).to_have_text(text)
    expect(page.locator(".markdown")).to_contain_text("<b>粗</b>")
    assert page.locator(".markdown :is(a, img, b, [href], [src])").count() == 0


def test_search_reads_turns_and_tool_calls_and_the_address_follows(talks):
    page = talks("#case=long")
    for query, found in [
        ("第一句", ["broken"]),
        ("晴朗", ["tools", "broken"]),
        ("city 上海", ["tools"]),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert listed(page) == found
    page.get_by_role("button", name="2 failed").click()
    assert "long" not in page.url
    page.reload()
    assert listed(page) == ["tools"]
    expect(page.get_by_role("button", name="2 failed")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    assert "#" not in page.url


def test_back_on_a_phone_returns_to_the_list_as_it_was(talks):
    page = talks(**PHONE)
    page.get_by_role("button", name="2 failed").click()
    for go_back in (page.go_back, page.get_by_role("button", name="Back to the list").click):
        page.locator(".row", has_text="long").click()
        expect(page.locator(".forbidden")).to_be_in_viewport()
        go_back()
        expect(page.locator(".detail")).to_be_hidden()
        assert listed(page) == ["tools", "long"]
    assert page.url.endswith("#show=failed")


def test_the_keyboard_alone_reaches_a_case_and_its_samples(shop, report):
    page = report(COMPARE)

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("[role=listbox]")
    for key, chosen in [("End", "不变"), ("ArrowUp", "改进"), ("Home", "退化/1?#")]:
        page.keyboard.press(key)
        expect(page.locator(".detail h2")).to_have_text(chosen)
        active = page.get_by_role("listbox").get_attribute("aria-activedescendant")
        expect(page.locator(f"#{active}")).to_contain_text(chosen)
    tab_to("#sample-1-1")
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_attribute("aria-pressed", "true")
    page.set_viewport_size(PHONE["viewport"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Back to the list")).to_be_focused()


def test_flaky_is_explained_and_no_tile_overflows(project, model, report):
    model.reply = lambda seen: "退款" if len(model.requests) % 3 == 0 or seen.user == "a" else "不"
    checks = [("a", "从不"), ("b", "退款")]
    cases = [{"id": name, "input": name, "expect": {"contains": text}} for name, text in checks]
    project({"old.md": "甲", "new.md": "乙", "c.json": cases})
    page = report("compare --old old.md --new new.md --cases c.json --repeat 8 --margin 0")
    expect(page.locator(".meanings")).to_contain_text("Flaky: its answers vary")
    page.locator(".count b").evaluate_all("(all) => all.forEach((b) => (b.textContent = '10,000'))")
    for width in (320, 390, 700, 870, 1024, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        spilt = "(all) => all.filter((tile) => tile.scrollWidth > tile.clientWidth).length"
        assert page.locator(".count").evaluate_all(spilt) == 0


def test_a_comparison_is_accessible_in_both_themes_and_on_a_phone(shop, cli, report):
    shop(security=True)
    cli("run --mode mock")
    cli(COMPARE)
    page = report(f"{COMPARE} --lang zh")
    page.keyboard.press("t")
    assert inaccessible(page) == []
    page.keyboard.press("d")
    page.set_viewport_size(PHONE["viewport"])
    assert inaccessible(page) == []


def test_conversations_and_blame_are_accessible(talks, shop, report):
    assert inaccessible(talks("#case=tools", color_scheme="dark")) == []
    assert inaccessible(talks("#case=long", **PHONE)) == []
    assert inaccessible(report("blame --old old.md --new new.md --mode mock")) == []
