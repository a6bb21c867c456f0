import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from promptward.core.errors import InputError
from promptward.suite.loading import load_suite

reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

OWN = """
- id: r1
  input: 怎么退款
  expect: {contains: [退款], max_chars: 200}
"""
GOLDEN = {
    "id": "r1",
    "input": "怎么退款",
    "must_contain": ["退款"],
    "must_not_contain": [],
    "max_length": 200,
    "must_refuse": False,
    "is_json": False,
    "regex_match": None,
}
HARNESS = '{"name": "r1", "input": "怎么退款", "expect": {"contains": "退款", "max_chars": 200}}'
SAME = {
    "golden.json": [GOLDEN],
    "reversed.json": [dict(reversed(GOLDEN.items()))],
    "wrapped.json": {"version": "1.2", "test_cases": [GOLDEN]},
    "one.json": GOLDEN,
    "harness.json": f"// cases.json, see http://x\n[{HARNESS}]",
    "harness.jsonl": f"\n{HARNESS}\r\n\r\n",
    "list.jsonl": [GOLDEN],
    "bom.json": f"[{HARNESS}]".encode("utf-8-sig"),
    "wrapped.yml": "cases:" + OWN,
    "documents.yaml": f"---\n# none yet\n---{OWN}---\n",
    "gbk.yaml": OWN.encode("gbk"),
    "utf16.YAML": OWN.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_and_shape_gives_the_same_case(load, name):
    assert load(name, SAME[name]) == load("own.yaml", OWN)


def test_the_knowledge_base_shape(load):
    row = {"id": 1, "scene": "假期", "question": "年假？", "context": "10 天"}
    cases = load("kb.json", [row | {"must_have": ["10"], "must_not_have": ["不知道"]}])
    [case] = cases
    assert (case.id, case.category, case.input, case.context) == ("1", "假期", "年假？", "10 天")
    assert cases.checks() == {"contains": {"text": ["10"]}, "not_contains": {"text": ["不知道"]}}


def test_the_golden_set_s_switches_ask_for_checks(load):
    row = {"input": "a", "must_refuse": True, "is_json": "yes", "regex_match": r"\d+"}
    assert list(load("g.json", [row]).checks()) == ["regex", "json", "refuses"]


def test_values_are_matched_as_typed(load):
    cases = load("c.yaml", "- {id: 007, input: 1.10, expect: {contains: [no, 012, 1:30, 1.10]}}")
    assert (cases[0].id, cases[0].input) == ("007", "1.10")
    assert cases.checks()["contains"]["text"] == ["no", "012", "1:30", "1.10"]


def test_a_case_without_an_id_keeps_its_name_when_checks_or_cases_change(load):
    [before] = load("c.yaml", "- input: hi")
    after = load("c.json", [{"input": "new"}, {"input": "hi", "max_length": 5}, {"input": "hi"}])
    assert [case.id for case in after[1:]] == [before.id, f"{before.id}-2"]


def test_anchors_and_merges_share_settings(load):
    cases = load("c.yaml", "- &a {id: a, input: x, category: c}\n- {<<: *a, id: b}")
    assert [(case.id, case.category) for case in cases] == [("a", "c"), ("b", "c")]


def test_the_suite_gives_every_case_its_checks_and_variables(load):
    suite = "vars: {shop: Elm}\nexpect: {contains: '{{ shop }}'}"
    cases = load(
        "c.yaml", "- {input: a, expect: {contains: x}}\n- {input: b, vars: {shop: Oak}}", suite
    )
    assert cases.checks(0) == {"contains": {"text": ["x"]}, "contains#2": {"text": ["Elm"]}}
    assert cases.checks(1) == {"contains": {"text": ["Oak"]}}


@pytest.mark.parametrize(
    ("category", "case", "expected"),
    [
        ("{critical: true}", "", (True, 2)),
        ("{critical: true, min_grade: 1}", "", (True, 1)),
        ("{critical: true}", "critical: false", (False, 1)),
        ("{critical: true}", "min_grade: 1", (True, 1)),
        ("{min_grade: 2}", "", (False, 2)),
        ("{min_grade: 1}", "critical: true", (True, 2)),
    ],
)
def test_a_category_sets_what_its_cases_leave_open(load, category, case, expected):
    text = f"- input: a\n  category: Refund\n  {case}\n- input: b"
    first, other = load("c.yaml", text, f"categories: {{refund: {category}}}")
    assert (first.critical, first.min_grade) == expected
    assert (other.critical, other.min_grade) == (False, 1)


def test_a_misspelt_category_is_a_warning_in_the_run(cli, project):
    suite = "mock: ok\ncategories:\n  refnud: {critical: true}"
    project({"promptward.yaml": suite, "p.md": "Hi", "c.yaml": "- {input: a, category: refund}"})
    output = cli("run --prompt p.md --cases c.yaml --mode mock").output
    assert 'promptward.yaml:3: no case has the category "refnud". Did you mean "refund"?' in output


def test_folders_and_wildcards_find_each_case_file_once(project):
    files = {"a.yaml": "- input: a", "b.csv": "input\nb", "~$b.xlsx": "", "notes.txt": "x"}
    project({f"cases/{name}": text for name, text in files.items()})
    project({"cases/promptward.yaml": "cases: .", "cases/deep/c.json": [{"input": "c"}]})
    found = load_suite().cases(["cases", "cases\\*.yaml", "cases/**/*.json"])
    assert [case.input for case in found] == ["a", "b", "c"]


ALIASES = "- vars:\n    a0: &a0 [x, x]\n" + "".join(
    f"    a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9)
)
BAD = [
    ("c.yaml", "- input: a\n  expcet: {}", 2, 'Did you mean "expect"?'),
    ("c.yaml", "- id: x\n  input: a\n  chekcs: []", 3, 'in the case "x", unknown key "chekcs"'),
    ("c.yaml", "- input: a\n  contains: b", 2, 'belongs under "expect"'),
    ("c.yaml", "- input: a\n  vars:\n    expect: {}", 3, 'indented under "vars"'),
    ("c.yaml", "- input: a\n  expect:\n    contians: b", 3, 'Did you mean "contains"?'),
    ("c.yaml", "- input: a\n  expect:\n    contains: []", 3, "is empty"),
    ("c.yaml", "- input: a\n  expect:\n    regex: '('", 3, "invalid regex"),
    ("c.yaml", "- input: a\n  expect:\n    max_chars: many", 3, "whole number"),
    ("c.yaml", "- input: a\n  expect:\n    contains: '{{ x }}'", 3, '"x" is not defined'),
    ("c.yaml", "- input: a\n  expect: [refund]", 2, "takes checks"),
    ("c.yaml", "- {id: a, input: a}\n- input: b\n  id: a", 3, "the first is at c.yaml:1"),
    ("c.yaml", "- input: a\n  input: b", 2, "given twice"),
    ("c.yaml", "- input: a\n  question: b", 2, "mean the same"),
    ("c.yaml", "- input: a\n- id: b", 2, 'needs "input"'),
    ("c.yaml", "- input: a\n  min_grade: 3", 2, "at most 2"),
    ("c.yaml", "- input: {{ x }}", 1, "in quotes"),
    ("c.yaml", "- 怎么退款", 1, 'found "怎么退款"'),
    ("c.yaml", "- id: a\n\tinput: a", 2, "not tabs"),
    ("c.yaml", "- id: a\n  input：你好\n  kind: standard", 3, 'full-width "："'),
    ("c.yaml", "- id: a\n  input:hello\n  kind: standard", 3, 'a space after ":"'),
    ("c.yaml", "- input: Note: hi", 1, "quotes around the value"),
    ("c.yaml", "```yaml\n- input: a\n```", 1, "Remove the ```"),
    ("c.yaml", "- input: a\n- input: \x07", 2, "invalid YAML"),
    ("c.yaml", "# none", 1, "no cases"),
    ("c.yaml", "[" * 65 + "]" * 65, 1, "64 levels"),
    ("c.yaml", ALIASES, 8, "aliases expand past"),
    ("c.json", "[]", 1, "no cases"),
    ("c.json", '[\n{"input": "a",\n "must_contian": []}]', 3, 'Did you mean "must_contain"?'),
    ("c.json", '[\n{"input": "a", "input": "b"}]', 2, "given twice"),
    ("c.json", '[\n{"input": "a",}]', 2, "Remove the comma"),
    ("c.json", '[\n{"input": “a”}]', 2, "plain quotes"),
    ("c.json", "[\n{'input': 'a'}]", 2, "double quotes only"),
    ("c.json", '[\n{"input": "a", "critical": True}]', 2, "Write true, false"),
    ("c.json", '[\n{"input": "\\ud83d"}]', 2, "half of a character"),
    ("c.json", "[" * 5000, 1, "64 levels"),
    ("c.jsonl", '{"input": "a"}\n\n{"input": ', 3, "invalid JSON"),
    ("c.csv", "input,must_contian\na,b", 1, 'Did you mean "must_contain"?'),
]


@pytest.mark.parametrize(("name", "text", "line", "said"), BAD, ids=[row[3] for row in BAD])
def test_bad_cases_exit_2_with_file_and_line_before_any_call(
    cli, project, model, name, text, line, said
):
    project({"p.md": "Help.", name: text})
    ended = cli(f"run --prompt p.md --cases {name}")
    assert (ended.code, model.requests) == (2, [])
    assert f"{name}:{line}: " in ended.output
    assert said in ended.output


@pytest.mark.parametrize(
    ("name", "said"), [("none.yaml", "no case file matches"), ("p.md", "kind of case file")]
)
def test_a_case_file_that_is_none_exits_2(cli, project, name, said):
    project({"p.md": "Help."})
    ended = cli(f"run --prompt p.md --cases {name}")
    assert ended.code == 2
    assert said in ended.output


def test_a_file_past_the_size_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr("promptward.files.text.MAX_FILE_BYTES", 10)
    assert "Split it" in refusal("c.yaml", "- input: more than ten")


texts = st.text("/\"'\\\n{}[]:#- a1退🙂\u2028\ufeff")


@reusing_the_folder
@given(st.lists(st.fixed_dictionaries({"input": texts, "context": texts}), min_size=1, max_size=3))
def test_any_text_survives_every_format(load, rows):
    lines = "\n".join(json.dumps(row) for row in rows)
    for name, content in {"c.json": rows, "c.jsonl": lines, "c.yaml": yaml.dump(rows)}.items():
        assert [{"input": c.input, "context": c.context} for c in load(name, content)] == rows


KEYS = "input id name expect prefer vars tags mock contains regex schema fields max_length text"
values = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, "", "x", "{{", "{{ input }}"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
)


@settings(reusing_the_folder, max_examples=150)
@given(st.sampled_from(KEYS.split()), values)
def test_any_value_under_any_key_loads_or_is_refused_with_a_line(load, key, value):
    try:
        assert len(load("c.json", [{"input": "a", key: value}])) == 1
    except InputError as error:
        assert error.where.file == "c.json" and error.where.line


@settings(reusing_the_folder, max_examples=150)
@given(st.sampled_from(["yaml", "json", "jsonl", "csv"]), st.text("[]{}\"':,-&*!|\n a1\\"))
def test_any_text_loads_or_is_refused_with_a_line(load, suffix, text):
    try:
        assert load(f"c.{suffix}", ("input,expect\n" if suffix == "csv" else "") + text)
    except InputError as error:
        assert error.where.line
