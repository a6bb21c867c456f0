import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from promptward.reports.markdown_text import bullet, code, table

MARKUP = "@octocat #12 ![x](a.png) <img src=x> ``` | a\\|b\n# big\n]]> \x1b[31m\x00 www.example.com"
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def test_punctuation_stands_outside_code_spans():
    line = bullet("by not_contains, in log.jsonl: log-105a2540, case_2.")
    assert line == "- by `not_contains`, in `log.jsonl`: `log-105a2540`, `case_2`."


def junit():
    """The suite element, and each test's outcome by name."""
    [suite] = ElementTree.parse("out.xml").getroot()
    outcomes = {"failure", "error", "skipped"}
    return suite, {
        test.get("name"): next((part.tag for part in test if part.tag in outcomes), "pass")
        for test in suite.iter("testcase")
    }


def summary():
    return Path("out.md").read_text(encoding="utf-8")


def inline(markdown):
    return [part for token in GFM.parse(markdown) for part in token.children or []]


def test_junit_tells_a_failure_from_an_error_and_a_skip(cli, shop, project, model):
    shop[3]["skip"] = "not ready"
    project({"prompt.md": "Be rude.", "cases.json": shop})
    answer = model.reply
    model.reply = lambda seen: web.Response(status=400) if seen.user == "换货" else answer(seen)
    assert cli("run --junit out.xml").code == 1
    suite, tests = junit()
    assert list(tests.values()) == [*["failure"] * 3, "skipped", "error", *["pass"] * 5]
    assert [suite.get(n) for n in ("tests", "failures", "errors", "skipped")] == ["10", *"311"]
    assert "input: 退款\nanswer: 不清楚" in suite.find("testcase/failure").text


def test_in_a_comparison_only_regressions_and_the_verdict_fail(cli, shop, project):
    shop[9]["expect"] = {"contains": "never said"}
    project({"new.md": "Be rude.", "cases.json": shop})
    cli("compare --old prompt.md --new new.md --junit out.xml --markdown out.md")
    _, tests = junit()
    assert [name for name in tests if tests[name] == "failure"] == ["verdict", "q0", "q1", "q2"]
    assert tests["q9"] == "skipped"
    assert summary().startswith("## ⛔ BLOCK")
    assert re.findall(r"#### `(\w+)`", summary()) == ["q0", "q1", "q2"]
    assert "- old: `退款请看订单页`\n- new: `不清楚`" in summary()
    assert "**Failing on both sides**: `q9`" in summary()


@pytest.mark.parametrize("case", [{"review": True}, {"critical": True}])
def test_junit_does_not_pass_a_case_that_a_person_must_look_at(cli, project, model, case):
    project({"p.md": "Help.", "c.json": [{"id": "a", "input": "a", **case}]})
    assert cli("run --prompt p.md --cases c.json --junit out.xml").code == 4
    assert junit()[1] == {"a": "skipped"}


def test_a_stored_comparison_gives_the_same_reports(cli, shop, project):
    project({"new.md": "Be rude."})
    cli("compare --old prompt.md --new new.md --junit out.xml --markdown out.md")
    first = junit()[1], summary()
    cli("report --junit out.xml --markdown out.md")
    assert (junit()[1], summary()) == first
    cli("report --markdown out.md --lang zh")
    assert summary().startswith("## ⛔ 阻止发布")
    assert not re.search("[A-Za-z]{6}", re.sub("`.*?`", "", summary()))


def test_reports_from_mocks_say_that_the_prompt_was_not_tested(cli, project):
    project({"p.md": "Help.", "c.json": [{"input": "a", "mock": "b", "expect": {"equals": "b"}}]})
    for job in ("run --prompt p.md", "compare --old p.md --new p.md"):
        cli(f"{job} --cases c.json --mode mock --junit out.xml --markdown out.md")
        assert "not tested" in summary()
        assert "not tested" in junit()[0].findtext("system-err")


def test_markup_in_a_case_or_an_answer_stays_text(cli, project, model):
    model.reply = lambda seen: MARKUP if "rude" in seen.system else "fine"
    name = "@octocat <b>|#1"
    case = {"id": name, "category": name, "input": MARKUP, "expect": {"equals": "fine"}}
    project(
        {"a.md": "Help.", "b.md": "Be rude.", "c.json": [case, {"input": "b", "category": "b"}]}
    )
    cli("compare --old a.md --new b.md --cases c.json --junit out.xml --markdown out.md")
    assert junit()[1][name] == "failure"
    parts = inline(summary())
    assert {part.type for part in parts} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not re.search("[@#<]|www", "".join(p.content for p in parts if p.type == "text"))
    assert any(part.content.startswith("@octocat #12 ![x](a.png) <img") for part in parts)


@given(st.lists(st.sampled_from([*"`|\\*_~[]()<>&!#-+=.1a退 \n", "&amp;", "---"])).map("".join))
def test_any_text_keeps_its_place_and_its_characters(text):
    for markdown, cells in ((code(text), 1), (bullet(text), 1), (table(["a"], [[text]]), 2)):
        assert [token.type for token in GFM.parse(markdown)].count("inline") <= cells
        shown = "".join(part.content for part in inline(markdown))[cells - 1 :]
        assert re.sub(r"[\s\u200b]", "", shown) == re.sub(r"\s", "", text)


def test_the_summary_of_a_large_failure_fits_a_comment(cli, project, model):
    model.reply = "🙂" * 2000
    expect = [{"contains": f"{n}{'🙂' * 150}"} for n in range(6)]
    cases = [
        {"id": f"{n}{'🙂' * 90}", "input": "🙂" * 400, "category": f"{n}{'🙂' * 300}"}
        for n in range(60)
    ]
    project({"p.md": "Help.", "c.json": [case | {"expect": expect} for case in cases]})
    cli("run --prompt p.md --cases c.json --markdown out.md")
    assert len(summary().encode()) <= 60_000
    assert summary().startswith("## ❌ 0 of 60 passed")
    assert "left out to fit a comment" in summary()


@pytest.mark.parametrize("verdict", ["pass", "conditional", "block", "inconclusive", "review"])
def test_exit_codes_are_those_of_the_guide(cli, shop, project, guide, verdict):
    if verdict == "conditional":
        for case in shop[:3]:
            case["prefer"] = case.pop("expect")
        del shop[:2]
    if verdict == "review":
        shop[0] |= {"critical": True, "expect": {"contains": "never said"}}
    rude = verdict in ("conditional", "block")
    project({"new.md": "Be rude." if rude else "Be kind.", "cases.json": shop})
    mode = "replay" if verdict == "inconclusive" else "auto"
    codes = re.search(rf"\| `{verdict}` \| (\d) \| (\d) \| (\d) \|", guide.text).groups()
    for flag, expected in zip(("", "--strict", "--report-only"), codes, strict=True):
        ended = cli(f"compare --old prompt.md --new new.md --json out.json --mode {mode} {flag}")
        assert (ended.code, ended.json["verdict"]) == (int(expected), verdict)


def test_report_only_hides_neither_bad_input_nor_a_lost_report(cli, shop, project):
    project({"prompt.md": "Be rude."})
    assert "0 in place of 1" in cli("run --report-only").output
    assert cli("run --report-only --prompt absent.md").code == 2
    assert cli("run --report-only --junit prompt.md/out.xml").code != 0


def test_chinese_reports_separate_ids_in_the_chinese_way_and_translate_none(cli, shop, project):
    shop[0]["id"] = "same"
    for case in shop[3:]:
        case["expect"] = {"contains": "never said"}
    project({"new.md": "Be rude.", "cases.json": shop})
    for job in ("compare --old prompt.md --new new.md", "report"):
        ended = cli(f"{job} --lang zh --junit out.xml --markdown out.md --html out.html")
        files = [Path(f"out.{kind}").read_text("utf-8") for kind in ("xml", "md", "html")]
        for text in (ended.output, *files):
            assert "same、q1、q2" in text
            assert "q6、q7、…（+2）" in text
            assert not re.search(r"q\d\W?, ", text)
    assert "q6, q7, … (+2)" in cli("report").output
