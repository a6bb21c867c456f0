"""The report's marks, figures and findings say what the JSON says."""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from aiohttp import web
from playwright.sync_api import expect
from report_page import COMPARE, PHONE, case, listed, part

LIVE = "compare --old old.md --new new.md --cases cases.json --json out.json"
PROMPTS = {"old.md": "回答要简短。", "new.md": "回答要详细。"}

# Opens each case in turn, then each of its samples, and reads what is drawn.
READ_MARKS = """(count) => {
  const all = (selector, node = document) => [...node.querySelectorAll(selector)];
  const side = (k) => all(".side")[k];
  const checks = (k) => all(".checks li", side(k)).map((li) =>
    [li.querySelector("code").textContent, li.querySelector("[role=img]").title]);
  const found = {};
  for (let n = 0; n < count; n++) {
    const strips = all("[aria-selected=true] .strip");
    found[document.querySelector(".detail h2").textContent] = all(".side").map((_, k) => ({
      tally: side(k).querySelector(".side-head b").textContent,
      output: side(k).querySelector(".readings .text")?.textContent ?? "",
      checks: checks(k),
      strip: all("i", strips[k]).map((mark) => mark.className),
      marks: all(".mark", side(k)).map((_, place) => {
        all(".mark", side(k))[place].click();
        const failed = checks(k).some(([, status]) => status === "failed");
        const faults = all(".keyword.bad", side(k)).length > 0;
        return [all(".mark", side(k))[place].classList[1], failed, faults];
      }),
    }));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
  }
  return found;
}"""


def random_suite(rng, model):
    """Cases whose checks each hold at a rate of their own on each side, and some that err."""
    rates = {
        (f"q{n}", new): [rng.choice([0, 0.5, 1, 1, 1]) for _ in range(3)]
        for n in range(7)
        for new in (False, True)
    }
    draws = Counter()

    def reply(seen):
        draws[key := (seen.user, "详细" in seen.system)] += 1
        luck = Random(f"{key}{draws[key]}")
        if seen.user == "q0" and luck.random() < 0.3:
            return web.json_response({"error": {"message": "no"}}, status=400)
        wanted, clean, polite = (luck.random() < rate for rate in rates[key])
        return seen.user + " 退款" * wanted + " 13800138000" * (not clean) + " 谢谢" * polite

    model.reply = reply
    checks = {"expect": {"contains": "退款", "not_regex": r"1\d{10}"}}
    checks["prefer"] = {"contains_any": ["谢谢"]}
    return [
        {"id": f"q{n}", "input": f"q{n}", "min_grade": rng.choice([1, 1, 2])} | checks
        for n in range(7)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_marks_of_random_runs_equal_the_json(seed, project, model, report):
    project(PROMPTS | {"cases.json": random_suite(Random(seed), model)})
    run = "run --prompt new.md --cases cases.json --json out.json --repeat 5"
    page = report(f"{LIVE} --margin 0 --repeat 4" if seed else run)
    cases = json.loads(Path("out.json").read_bytes())["cases"]
    drawn = page.evaluate(READ_MARKS, len(cases))
    names = {"pass": "passed", "fail": "failed"}
    for told in cases:
        sides = [told["old"], told["new"]] if seed else [told]
        for side, shown in zip(sides, drawn[told["id"]], strict=True):
            marks = [mark for mark, _, _ in shown["marks"]]
            assert shown["tally"] == f"{side['passes']}/{side['samples']} passed"
            assert (len(marks), marks) == (side["samples"], shown["strip"])
            assert marks.count("pass") + marks.count("partial") == side["passes"]
            assert shown["output"] == side["output"]
            assert dict(shown["checks"]) == {c["name"]: names[c["status"]] for c in side["checks"]}
            for mark, failed, faults in shown["marks"]:
                assert failed == faults == (mark in ("fail", "partial"))
    states = Counter(told.get("change") or names.get(told["status"]) for told in cases)
    for state in set(states) & {"regressed", "improved", "same", "flaky", "passed", "failed"}:
        expect(
            page.get_by_role("button", name=f"{states[state]} {state}", exact=True)
        ).to_be_visible()


def test_an_answer_that_fails_another_check_is_not_green(project, cli, report):
    expected = {"contains": "退款", "not_regex": r"1\d{10}", "not_contains": "7天"}
    cases = [
        case("a", "😀退款请打 138**0013**8000，**7** 天", "😀请打 13800138000", expect=expected)
    ]
    project(PROMPTS | {"cases.json": cases})
    page = report(f"{COMPARE} --cases cases.json")
    assert page.locator(".mark.pass, .strip .pass").count() == 0
    old = page.locator(".side").first
    assert "".join(old.locator(".forbidden").all_inner_texts()) == "138**0013**80007** 天"
    assert old.locator(".wanted").all_inner_texts() == ["退款"]
    expect(page.locator(".detail")).to_contain_text("Counting only contains")
    assert re.search(r"a  0/\d+ → 0/\d+; contains [1-9]", cli("report").output)


def test_a_rate_is_rounded_as_in_the_terminal(project, cli, report):
    cases = [case(f"c{n}", "", "退款" if n < 5 else "不", category="售后") for n in range(8)]
    project(PROMPTS | {"cases.json": cases})
    command = "run --prompt new.md --cases cases.json --mode mock"
    assert "62%" in cli(command).output
    page = report(command)
    assert page.locator(".shares, .run text:has-text('%')").all_text_contents() == 3 * ["62%"]


def test_history_joins_only_like_runs_and_shows_the_newest(shop, project, model, cli, report):
    model.reply = "退款 7天"
    project({"one.json": [{"input": "hi"}]})
    for flags in [
        "",
        "--model other",
        "--mode mock",
        "--cases one.json",
        "--model other",
        *[""] * 7,
    ]:
        cli(f"run {flags}")
    page = report("history", **PHONE)
    lines = page.locator(".timeline polyline").evaluate_all(
        "(all) => all.map((l) => l.points.length)"
    )
    assert lines == [8, 2]
    expect(part(page, "History")).to_contain_text("other · 3 cases")
    expect(page.locator(".timeline").first.locator(".run").last).to_be_in_viewport(ratio=1)
    cli("run --cases one.json --model third")
    expect(report("history").locator(".panel > b").first).to_have_text("third · 1 case")


def test_blame_clears_no_edit_that_it_did_not_decide(project, model, cli, report):
    model.reply = lambda seen: "不" if "详细" in seen.system else "退款"
    cases = [{"id": "a", "input": "a", "expect": {"contains": "退款"}}]
    project(PROMPTS | {"new.md": "多用表情。\n回答要详细。", "cases.json": cases})
    blame = "blame --old old.md --new new.md --cases cases.json --mode live"
    expect(report(blame).locator(".annotated")).to_contain_text("Not a culprit")
    model.requests.clear()
    cli(f"{LIVE} --mode live")
    page = report(f"{blame} --max-calls {len(model.requests) + 2}")
    expect(page.locator(".annotated")).to_contain_text("Undecided")
    assert page.get_by_title("Not a culprit").count() == 0


@pytest.mark.parametrize(
    ("new", "drawn"),
    [
        (
            "1. 多用表情。\n2. 不要编造。\n3. 回答要详细。",
            "1. [多用表情。]\n2. 不要编造。\n3. [~回答要简短。~回答要详细。]\n[~要有礼貌。~]",
        ),
        (
            "1. 回答要详细。\n2. 要有礼貌。",
            "[~不要编造。~]\n1. [~回答要简短。~回答要详细。]\n2. 要有礼貌。",
        ),
    ],
)
def test_blame_keeps_a_numbered_list_in_order(shop, project, report, new, drawn):
    project({"old.md": "1. 不要编造。\n2. 回答要简短。\n3. 要有礼貌。", "new.md": new})
    source = report("blame --old old.md --new new.md --mode mock").locator(".annotated .source")
    shown = source.evaluate("""(node) => {
      for (const pin of node.querySelectorAll(".pin")) pin.remove();
      for (const old of node.querySelectorAll("del")) old.replaceWith(`~${old.textContent}~`);
      for (const edit of node.querySelectorAll(".noted")) edit.replaceWith(`[${edit.textContent}]`);
      return node.textContent.trim();
    }""")
    assert shown == drawn


def test_a_shadow_replay_calls_no_other_answer_the_same(project, model, cli, report):
    rows = [{"input": f"问题 {n}", "output": f"可以退款 {n}。"} for n in range(6)]
    project({"log.jsonl": "\n".join(map(json.dumps, rows)), "new.md": "你是客服。"})
    model.reply = lambda seen: f"能够退款 {seen.user[-1]}。"
    page = report("shadow log.jsonl --prompt new.md")
    expect(page.locator(".counts")).to_contain_text("0same")
    expect(page.locator(".counts")).to_contain_text("6answer differs")
    assert page.locator(".mark.pass, .diff").count() == 0  # nothing was checked, or compared
    assert "0 same · 0 flaky · 6 answer differs" in cli("report").output
    expect(page.locator(".plots .panel", has_text="Latency")).to_contain_text("not measured → ")


def test_the_first_screen_draws_the_suite_against_its_margin(project, model, report):
    model.reply = "退款"
    cases = [{"id": f"c{n}", "input": f"q{n}", "expect": {"contains": "退款"}} for n in range(30)]
    project(PROMPTS | {"cases.json": cases})
    for flags, finding, step in [
        ("--max-calls 95", "undecided", "gate.margin_calls"),
        ("", "cleared", "promptward accept"),
    ]:
        page = report(f"{LIVE} {flags}")
        overall = json.loads(Path("out.json").read_bytes())["overall"]
        expect(page.locator(".gauge .pill")).to_have_text(overall["finding"])
        expect(page.locator(".gauge")).to_contain_text(f"plausibly −{-round(100 * overall['low'])}")
        bar, beyond = (page.locator(name).bounding_box() for name in (".range", ".beyond"))
        outside = bar["x"] >= beyond["x"] + beyond["width"] - 1
        assert (overall["finding"], outside) == (finding, finding == "cleared")
        expect(page.locator(".next", has_text=step)).to_be_in_viewport()


def test_a_waiver_shows_on_its_case_with_who_and_why(shop, cli, report):
    expect(report(COMPARE).locator(".next")).to_contain_text("promptward waive")
    assert cli("waive 退化/1?# --reason 法务定的 --author 王芳").code == 0
    page = report(COMPARE)
    expect(page.locator(".row", has_text="退化")).to_contain_text("waived")
    expect(part(page, "Waivers").get_by_role("row").last).to_contain_text("王芳–法务定的")


def test_wins_losses_scores_and_habits(project, model, report):
    def reply(seen):
        if seen.system:
            good = ("详细" in seen.system) == (seen.user == "q0")
            return f"{seen.user} " + ("is a good answer" if good else "不知道。")
        first = next(line for line in seen.user.splitlines() if line.startswith("Answer A"))
        return json.dumps({"reason": "It helps.", "winner": "A" if "good" in first else "B"})

    model.reply = reply
    scored = {"python": "metric:length"}
    cases = [{"id": f"q{n}", "input": f"q{n}", "expect": scored} for n in range(14)]
    metric = "def length(output):\n    return 0.6 + len(output) / 100\n"
    project(PROMPTS | {"cases.json": cases, "metric.py": metric})
    project({"promptward.yaml": "gate: {naming_calls: 0, max_pairs: 8}"})
    page = report(f"{LIVE} --pairwise Better? --margin 0.3")
    told = json.loads(Path("out.json").read_bytes())
    pairwise, judged = told["pairwise"], part(page, "Side by side")
    expect(page.locator(".gauge .pill").last).to_have_text(pairwise["finding"])
    expect(judged).to_contain_text("Lost {losses}Tied {ties}Won {wins}".format(**pairwise))
    assert listed(page)[-1] != "q1"
    judged.get_by_role("link", name="q0").click()
    expect(page.locator(".judged")).to_contain_text("won side by side")
    expect(page.locator(".judged")).to_contain_text("It helps.")
    expect(part(page, "Scores")).to_contain_text(
        "{old:.2f} → {new:.2f}".format(**told["scores"][0])
    )
    expect(part(page, "Scores")).to_contain_text("A 95% interval is the range")
    habits = [r["text"] for r in told["reasons"] if r["code"].startswith("behaviour_")]
    assert habits
    for text in habits:
        expect(page.locator(".reasons li", has_text=text)).to_be_visible()


APPLICATION = """
import json, os, urllib.request

def answer(text):
    tool = {"type": "function", "function": {"name": "look", "description": "%s"}}
    body = {"model": "m", "messages": [{"role": "user", "content": text}], "tools": [tool]}
    url = os.environ["LLM_BASE_URL"] + "/chat/completions"
    urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode())).close()
    return "ok"
"""


def test_a_change_on_the_wire_is_a_diff_that_leads_to_its_cases(project, model, report):
    for side, words in [("old", "Finds an order by id."), ("new", "Finds an invoice by id.")]:
        suite = f"target:\n  python: {side}_app:answer\ncases: cases.json\n"
        project({f"{side}_app.py": APPLICATION % words, f"{side}.yaml": suite})
    project({"cases.json": [{"id": "a", "input": "hi", "expect": {"contains": "ok"}}]})
    wire = part(
        page := report("compare --old old.yaml --new new.yaml --suite new.yaml --margin 0"),
        "Changed on the wire",
    )
    assert wire.locator(".removed-text, .added-text").all_inner_texts() == ["order", "invoice"]
    wire.get_by_role("button", name="Seen in 1 case").click()
    assert listed(page) == ["a"]
