import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import promptward


def stored():
    return {review.case: review for review in promptward.review_queue().reviews().values()}


@pytest.fixture
def verdict(cli):
    """Playwright's event loop runs in this thread, which the command copes with."""
    return lambda: cli("compare --old old.md --json out.json").json["verdict"]


def test_reviews_made_in_the_browser_change_the_next_verdict(shop, verdict, serve, visit):
    assert verdict() == "block"
    server = serve()
    page, title = (page := visit(server.url)), page.locator("article h2")
    expect(title).to_have_text("refund")
    page.keyboard.press("2")
    expect(page.locator(".progress")).to_have_text("1 of 3 graded")
    expect(title).not_to_have_text("refund")
    assert verdict() == "pass"

    page.keyboard.type("ku")
    expect(page.locator(".progress")).to_have_text("0 of 3 graded")
    assert verdict() == "block"

    page.keyboard.type("alegal wording 012")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".progress")).to_have_text("1 of 3 graded")
    server.kill()  # what the page calls saved is on disk
    review = stored()["refund"]
    assert (review.author, review.reason, review.failure) == (
        "tester",
        "legal wording 012",
        "wrong",
    )
    assert verdict() == "conditional"


def test_a_finding_becomes_a_check_and_a_disagreement_in_chinese(shop, verdict, address, visit):
    shop.clear()
    shop["运费多少"] = "运费八百元"
    assert verdict() == "pass"
    page = visit(address(lang="zh"))
    page.locator(".entry", has_text="fee").click()
    page.keyboard.press("c")
    page.get_by_label("检查项", exact=True).select_option(label="不得包含")
    page.get_by_label("内容").fill("八百")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("已在 cases.yaml 中为 fee 添加检查项。")
    assert "# Asked daily" in Path("cases.yaml").read_text("utf-8")
    assert verdict() == "block"

    page.keyboard.type("0")
    page.get_by_label("理由").fill("价格错了")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="一致性").click()
    expect(page.locator(".tally").first).to_contain_text("判为通过，人工判为不通过1")
    expect(page.locator(".disagreements")).to_contain_text("价格错了")


def test_a_second_tab_is_told_before_it_replaces_a_review(shop, verdict, address, visit):
    verdict()
    first, second = visit(url := address()), visit(url)
    first.keyboard.press("2")
    expect(first.locator(".progress")).to_have_text("1 of 3 graded")
    second.keyboard.type("0too vague\n")
    expect(second.get_by_role("status")).to_contain_text("tester has just graded this 2")
    assert stored()["refund"].grade == 2
    second.keyboard.press("Enter")
    expect(second.get_by_role("status")).to_have_text("Saved 0 for refund")
    assert stored()["refund"].reason == "too vague"
    assert len(list(Path(".promptward/reviews").iterdir())) == 2


def test_a_blind_page_gets_no_hint_and_markup_stays_text(shop, verdict, serve, visit):
    shop["怎么退款"] = markup = "</script><img src=x onerror=alert(1)><b>退</b>"
    verdict()
    page = visit(serve("--blind --sample 0").url)
    expect(page.locator(".answer", has_text="img")).to_have_text(markup)
    expect(page.locator(".column .label")).to_have_text(["Answer A", "Answer B"])
    sent = page.locator("#data-items").text_content()
    assert not any(hint in sent for hint in ("regressed", "contains", '"new"', "fail", "grade"))
    for done in (1, 2):
        page.keyboard.type(f"1{markup}\n")
        expect(page.locator(".progress")).to_have_text(f"{done} of 2 graded")
    page.get_by_role("button", name="Agreement").click()
    expect(page.locator(".disagreements .quoted")).to_have_text(markup)
    assert page.locator("img").count() == 0


def test_a_blind_conversation_shows_every_turn_and_no_prompt(
    shop, project, verdict, address, visit
):
    project({"cases.yaml": "- {id: talk, review: true, turns: [怎么退款, 运费多少]}"})
    verdict()
    page = visit(address(blind=True))
    messages = page.locator(".column", has_text="把钱退回").locator(".message .text")
    expect(messages).to_have_text(["怎么退款", "七天内可以把钱退回", "运费多少", "运费八元"])


def test_the_server_takes_writes_only_from_its_own_page(shop, verdict, serve):
    verdict()
    url = urlsplit(serve().url)
    assert url.hostname == "127.0.0.1"
    answer = promptward.review_queue().items[0].answer
    good = json.dumps({"answer": answer, "grade": 2})

    def post(path=f"{url.path}grade", body=good, **headers):
        connection = http.client.HTTPConnection(url.netloc)
        connection.request("POST", path, body, {"content-type": "application/json"} | headers)
        status = connection.getresponse().status
        connection.close()
        return status

    assert post(origin="http://shop.example") == post(origin="null") == 403
    assert post(origin="http://127.0.0.1:1") == post(host=f"shop.example:{url.port}") == 403
    assert post("/grade") == post("/" + "x" * 22 + "/grade") == 404
    assert post(**{"content-type": "text/plain"}) == 415
    for body in ("", "[" * 9999, b"\xff", good.replace(": 2", ": 3"), good.replace(answer, "x")):
        assert post(body=body) == 400
    code = json.dumps({"answer": answer, "expect": {"python": "checks:mine"}})
    assert post(f"{url.path}finding", code) == 400
    assert stored() == {}
    assert post(origin=f"http://{url.netloc}") == 200
    assert stored()["refund"].grade == 2


def test_the_report_shows_what_reviewers_decided_and_leads_to_it(shop, compare, visit):
    hostile = "<img src=x onerror=alert(1)>"
    compare()
    queue = promptward.review_queue(author="小王")
    items = {item.case.id: item for item in queue.items}
    queue.grade(items["refund"], 0, reason=hostile, accept=True)
    queue.grade(items["fee"], 0, reason="太生硬", failure="tone")
    promptward.report(compare(), "report.html", lang="zh")
    page = visit(Path("report.html").resolve().as_uri())
    part = page.get_by_role("region", name="人工复核", exact=True)
    expect(part.get_by_role("row", name="refund")).to_contain_text(hostile)
    expect(part.get_by_role("row", name="fee")).to_contain_text("2 → 0")
    expect(page.get_by_role("option", name="refund")).to_contain_text("已接受的退化")
    part.get_by_role("link", name="fee").click()
    expect(page.locator(".detail h2")).to_have_text("fee")
    checks = page.locator(".side .checks").last
    expect(checks).to_contain_text("人工复核0/2 · 语气不当 · 小王 · 太生硬")
    expect(checks).to_contain_text("必须包含")
