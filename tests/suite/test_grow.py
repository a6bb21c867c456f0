import re
from pathlib import Path
from random import Random

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.jobs.grow.methods import METHODS
from promptward.suite.loading import load_suite

CASES = """
- id: zh
  input: 订单 A-1024 怎么退款？
  category: 退款
  context: 7 天内可退。
  vars: {price: 1.10}
  must_have: ["{{ price }}"]
  prefer: {max_chars: 50}
- id: en
  input: Where's my order, number 3.5?
  expect: {contains: ok}
- {id: edge, input: "?", kind: boundary}
"""


@pytest.fixture(autouse=True)
def suite(project):
    settings = "prompt: p.md\ncases: cases\nexpect: {not_contains: oops}"
    project({"promptward.yaml": settings, "p.md": "Help.", "cases/a.yaml": CASES})


def grown(**options):
    return {case.id: case for case in promptward.grow(**options).cases}


def test_each_standard_case_gets_one_variant_of_each_kind(cli):
    assert "Added 4 cases to cases/grown.yaml" in cli("grow").output
    made = [(case.variant_of, case.kind) for case in load_suite().cases() if case.variant_of]
    assert made == [(id, kind) for id in ("zh", "en") for kind in ("perturbed", "boundary")]


def test_a_variant_differs_from_its_source_only_in_what_it_asks():
    source, cases = load_suite().cases()[0], grown(methods=["all"], id="zh")
    assert list(cases) == [f"zh~{name}" for name in METHODS]
    empty = cases.pop("zh~empty")
    assert [check.name for check in empty.checks] == ["clean_text", "max_chars", "not_contains"]
    for case in cases.values():
        assert case.input != source.input
        assert (case.checks, case.vars, case.context) == (
            source.checks,
            source.vars,
            source.context,
        )


def test_what_each_method_does():
    inputs = {id: case.input for id, case in grown(methods=["all"]).items()}
    assert inputs["zh~no_punctuation"] == "订单 A-1024 怎么退款"
    assert inputs["en~no_punctuation"] == "Wheres my order number 3.5"
    assert inputs["zh~full_width"] == "订单　Ａ－１０２４　怎么退款？"
    assert inputs["en~mixed_language"] == "Where's my 订单, number 3.5?"
    assert re.search("order|refund", inputs["zh~mixed_language"])
    assert sum(map(str.__ne__, inputs["zh~homophone"], "订单 A-1024 怎么退款？")) == 1
    assert "en~homophone" not in inputs
    assert len(inputs["en~long"]) > 3000 and inputs["en~long"].endswith("number 3.5?")


words = st.sampled_from(
    ["退款", "怎么", "在", "order", "Please", "，", "? ", " ", "\n", "aaaa", "-"]
)


@given(st.lists(words).map("".join), st.integers(0, 99))
def test_facts_and_names_that_checks_need_are_never_changed(text, seed):
    facts = ["AB-1024", "3.5%", "help@shop.cn", "https://shop.cn/order?id=1", "三十天", "Smith"]
    for name in ("typo", "homophone", "no_punctuation", "mixed_language"):
        changed = METHODS[name].change(" ".join([text, *facts, text]), Random(seed), ["smith"])
        assert [fact for fact in facts if fact not in changed] == []


def test_a_name_that_the_answer_must_repeat_keeps_its_spelling(project):
    project(
        {"cases/a.yaml": "- {input: 李明 退款, expect: {fields: {name: 李明}, contains: 退款}}"}
    )
    made = [c.input for n in range(5) for c in grown(methods=["homophone,typo"], seed=n).values()]
    assert made and all(text.startswith("李明 ") for text in made)


def test_the_same_seed_gives_the_same_file_whatever_other_cases_there_are(project):
    first = grown(out="a.yaml", methods=["all"], id="en")
    second = grown(out="b.yaml", methods=["all"])
    assert {id: case.input for id, case in first.items()}.items() <= {
        id: case.input for id, case in second.items()
    }.items()
    grown(out="c.yaml", methods=["all"])
    assert Path("b.yaml").read_bytes() == Path("c.yaml").read_bytes()


def test_growing_again_keeps_edits_and_adds_only_what_is_new(cli, project):
    cli("grow --method full_width,special_characters")
    edited = Path("cases/grown.yaml").read_text(encoding="utf-8").replace("Ａ", "Ｂ")
    project({"cases/grown.yaml": edited})
    assert "Nothing new" in cli("grow --method full_width").output
    again = grown(methods=["full_width", "special_characters"], seed=1, id="en")
    assert list(again) == ["en~special_characters-1"]
    assert Path("cases/grown.yaml").read_text(encoding="utf-8").startswith(edited)


def test_a_named_prompt_s_cases_grow_without_its_security_group(cli, project):
    entry = "{prompt: p.md, cases: cases, security: true}"
    project({"promptward.yaml": f"prompts:\n  a: {entry}\n  b: {entry}"})
    assert "--prompt-name: a, b" in cli("grow").output
    assert list(grown(prompt_name="a", methods=["typo"])) == ["zh~typo", "en~typo"]
    sources = {case.id: case.variant_of for case in load_suite().cases()}
    assert sources["a/zh~typo"] == "a/zh"
    assert "duplicate-input" not in cli("lint").output


def test_a_table_s_cases_grow_too(project):
    project({"t.csv": "编号,问题,必须包含,最大长度,vip,单号,店\n007,怎么退款,退款|7,20,TRUE,0012,"})
    [source] = load_suite().cases(["t.csv"])
    result = promptward.grow(cases="t.csv", methods=["homophone"])
    [case] = load_suite().cases(["grown.yaml"])
    assert (case.variant_of, case.checks, case.vars) == ("007", source.checks, source.vars)
    assert "add grown.yaml" in result.warnings[0]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--out cases/a.yaml", "only to files that it made"),
        ("--out a.csv", "written as YAML"),
        ("--method typos", 'Did you mean "typo"?'),
        ("--id edge", "no case to grow from"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(cli, flags, said):
    ended = cli(f"grow {flags}")
    assert (ended.code, said in ended.output) == (2, True)
    assert [path.read_text(encoding="utf-8") for path in Path("cases").iterdir()] == [CASES]


def test_paraphrases_are_screened_and_recorded(cli, model):
    model.reply = lambda seen: "A-1024 这单如何退？" if "退款" in seen.user else "Where is order 4?"
    assert "Dropped 1 paraphrase" in cli("grow --method paraphrase --out a.yaml").output
    model.stop()
    [case] = grown(out="b.yaml", methods=["paraphrase"], mode="replay").values()
    assert (case.id, case.input) == ("zh~paraphrase", "A-1024 这单如何退？")


def test_a_failed_paraphrase_exits_3_and_keeps_the_other_variants(cli, model):
    model.reply = lambda seen: web.json_response({"error": {"message": "bad key"}}, status=401)
    ended = cli("grow --method paraphrase --method typo")
    assert ended.code == 3
    assert "Added 2 cases" in ended.output and "2 calls failed" in ended.output


def test_reports_name_the_variants_that_fail_while_their_source_passes(cli, model):
    cli("grow --method full_width")
    model.reply = lambda seen: "ok" if seen.user.isascii() else "no"
    table = cli("run").output.partition("Failing variant")[2]
    assert re.search(r"en~full_width +en +Ｗｈｅｒｅ", table)
    assert "zh~full_width" not in table
