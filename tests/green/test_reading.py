"""Nothing that a team wrote is dropped or left unread without a word."""

import json

import pytest

import promptward
from promptward.locale import Words

CASE = {"id": "a", "input": "hi", "expect": {"not_contains": "zzz"}}
RUN = "run --prompt p.md --cases c.json"
COMPARE = "compare --old old.md --new p.md --cases c.json"


def codes(cases="c.json"):
    return {p.code: p.level for p in promptward.lint("p.md", cases=cases).problems}


def warnings(cases="c.json"):
    found = promptward.run("p.md", cases=cases).warnings
    assert all(Words("zh").translate(warning) != warning for warning in found)
    return " ".join(found)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\u3000\u200b",
        "---\nversion: a\n---\n",
        "{# x #}\n<!-- y -->",
        '{% include "e.md" %}',
    ],
)
def test_an_empty_prompt_is_refused_before_any_call(text, project, cli, model):
    project({"p.md": text, "e.md": "\n", "old.md": "Be kind.", "c.json": [CASE]})
    for command in (RUN, COMPARE, f"{RUN} --dry-run"):
        ended = cli(command)
        assert (ended.code, "the prompt is empty" in ended.output) == (2, True)
    assert not model.requests
    assert codes()["empty-prompt"] == "error"


def test_a_user_template_alone_is_a_prompt_and_an_empty_old_side_is_said(project, model):
    project({"p.md": '---\nuser: "Q: {{ input }}"\n---\n', "old.md": "", "c.json": [CASE]})
    [warning] = promptward.compare("old.md", "p.md", cases="c.json").warnings
    assert warning.startswith("old.md:1: on the old side, the prompt is empty")
    assert "旧版提示词是空的" in Words("zh").translate(warning)


@pytest.mark.parametrize(
    "name",
    [
        *("expected", "expected_output", "ground_truth", "reference", "ideal", "answer", "output"),
        *("标准答案", "参考答案", "期望输出"),
    ],
)
def test_a_reference_answer_that_nothing_reads_is_named(name, project, model):
    table = f"input,not_contains,{name}\nhi,zzz,42\n"
    project({"p.md": "Be kind.", "c.json": [CASE | {name: "42"}], "c.csv": table})
    for file in ("c.json", "c.csv"):
        assert f'"{name}" looks like a reference answer in 1 case' in warnings(file)
        assert codes(file)["unread-reference"] == "warning"
    tag = f'{{{{ vars["{name}"] }}}}'
    project({"p.md": f"Say {tag}."})
    assert not warnings()
    project({"p.md": "Be kind.", "c.json": [CASE | {name: "42", "expect": {"similar": tag}}]})
    assert not warnings()
    assert "unread-reference" not in codes()


@pytest.mark.parametrize(
    "written", ["{city}", "${city}", "{ city }", "$city", "%(city)s", "[[city]]", "｛city｝"]
)
def test_an_unfilled_placeholder_stops_the_run(written, project, cli, model):
    cases = [CASE | {"vars": {"city": "Oslo"}}]
    project({"p.md": f"Hello.\n你在{written}工作", "old.md": "In {{ city }}.", "c.json": cases})
    for command in (RUN, COMPARE):
        ended = cli(command)
        assert ended.code == 2
        assert f"p.md:2: {written} is not filled in" in ended.output
        assert "{{ city }}" in " ".join(ended.output.split())
    assert not model.requests
    assert codes()["unfilled-placeholder"] == "error"
    [warning] = promptward.compare("p.md", "old.md", cases="c.json").warnings
    assert f"on the old side, {written}" in warning


def test_braces_stay_literal_where_no_variable_is_lost(project, model):
    project({"p.md": "{{ city }} {city}", "c.json": [CASE | {"vars": {"city": "Oslo"}}]})
    assert "{city} is not filled in" in warnings()
    assert model.requests[0].system == "Oslo {city}"
    project({"p.md": '{"city": 1} {town} <city> {% raw %}{city}{% endraw %} {# {city} #}'})
    assert not warnings()


@pytest.mark.parametrize(
    ("key", "code"), [("assert", "not-converted"), ("defaultTests", "not-converted"), ("x", "")]
)
def test_promptfoo_top_level_keys_are_accounted_for(key, code, project, cli):
    config = {"prompts": ["{{q}}"], "providers": ["echo"], "tests": [{"vars": {"q": "hi"}}]}
    project({"pf.json": config | {key: [{"type": "contains", "value": "a"}]}})
    found = promptward.import_promptfoo("pf.json", "out")
    assert any(
        r.message.startswith(f"{key}: ") for r in (found.findings if code else found.warnings)
    )
    assert cli("run --suite out").code != 2


def test_import_keeps_inputs_that_differ_in_symbols(project):
    ends = ["6+2", "6*2", "6-2", "6.2", "C++", "C#", "C", "👍", "👎", "$5", "€5"]
    inputs = [f"Could you tell me what you make of {end}" for end in ends]
    lines = [json.dumps({"input": text, "output": "ok"}) for text in [*inputs, inputs[0] + "?!"]]
    project({"log.jsonl": "\n".join(lines)})
    assert len(promptward.import_log("log.jsonl", "new.yaml").cases) == len(inputs)


def test_headings_between_two_rules_are_sent(project, model):
    text = "---\n# Role: support\n\n## 只说中文\n---\nBe kind."
    project({"p.md": text, "q.md": "---\n# model: x\n---\nBe kind.", "c.json": [CASE]})
    promptward.run("p.md", cases="c.json")
    promptward.run("q.md", cases="c.json")
    assert [seen.system for seen in model.requests] == [text, "Be kind."]


@pytest.mark.parametrize("file", ["app.py", "app.js", "app.ts", "App.JAVA", "app.go"])
def test_source_code_is_no_prompt(file, project, cli, model):
    project({file: 'PROMPT = "Be kind."\n', "old.md": "Be kind.", "c.json": [CASE]})
    for command in ("mutate --prompt", "run --prompt", "blame --old old.md --new"):
        ended = cli(f"{command} {file} --cases c.json")
        assert (ended.code, "source code, not a prompt" in ended.output) == (2, True)
    assert not model.requests


def test_harmless_keys_read_as_table_columns_do(project):
    extra = {"remarks": "n", "owner": "Li", "负责人": "李", "content": "c", "type": "faq"}
    table = f"id,input,not_contains,{','.join(extra)}\na,hi,zzz,{','.join(extra.values())}\n"
    project({"p.md": "{{ owner }}", "c.json": [CASE | extra], "c.csv": table})
    project({"promptward.yaml": "mock: ok"})
    del extra["remarks"]
    for file in ("c.json", "c.csv"):
        assert promptward.run("p.md", cases=file, mode="mock").cases[0].case.vars == extra


@pytest.mark.parametrize(
    "extra",
    [
        *({key: "x"} for key in ("chekcs", "expcet", "contains", "contians", "critcal", "tgas")),
        *({key: "x"} for key in ("assertions", "必须包含", "Context", "must_include")),
        {"expected": {"contains": "x"}},
    ],
)
def test_a_misspelt_or_misplaced_key_is_still_refused(extra, project, cli, model):
    project({"p.md": "Be kind.", "c.json": [CASE | extra]})
    ended = cli(RUN)
    assert (ended.code, f'"{next(iter(extra))}"' in ended.output) == (2, True)
