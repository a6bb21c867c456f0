"""Kinds of golden sets and prompt files that are common in public, in small copies of our own."""

import json

import pytest

import promptward

CHECKED = {
    "qa.csv": "Q,A\nCapital?,Paris\n",
    "label.csv": "text,label\nCapital?,Paris\n",
    "response.csv": "question,response\nCapital?,Paris\n",
    "value.csv": "question,expected_tool,expected_value\nCapital?,atlas,Paris\n",
    "intent.csv": "问题,期望意图\nCapital?,Paris\n",
    "qa.json": [{"q": "Capital?", "a": "Paris"}],
    "response.json": [{"prompt": "Capital?", "response": "Paris"}],
    "truth.json": [{"question": "Capital?", "truth": "Paris"}],
    "intent.json": [{"query": "Capital?", "expected_intent": "Paris"}],
    "keywords.json": [{"id": 1, "question": "Capital?", "expected_keywords": ["Paris"]}],
    "as_many_ideals_as_messages.json": {
        "input": [
            {"role": "system", "content": "Answer."},
            {"role": "user", "content": "Capital?"},
        ],
        "ideal": ["Paris", "巴黎"],
    },
    "contains.json": [{"query": "Capital?", "expected_answer_contains": ["Paris"]}],
}
GITHUB = """
messages: [{role: user, content: "{{input}}"}]
testData: [{input: "Capital?", expected: Paris}]
"""


@pytest.mark.parametrize("name", CHECKED)
def test_a_wrong_answer_fails_and_the_reference_passes(name, project, cli, model):
    project({"p.txt": "Help.", name: CHECKED[name]})
    for model.reply, status in (("Bananas.", "fail"), ("Paris", "pass")):
        ended = cli(f"run --prompt p.txt --cases {name} --mode live --json out.json")
        assert [case["status"] for case in ended.json["cases"]] == [status], ended.output
    assert model.requests[0]["messages"][-1]["content"] == "Capital?"


@pytest.mark.parametrize(
    ("table", "prompt", "suite"),
    [
        ("question,A,B\nCapital?,Paris,Rome\n", "Help.", ""),
        ("question,response,label\nCapital?,Paris,1\n", "Help.", ""),
        ("question,expected_value\nCapital?,-\n", "Help.", ""),
        ("question,response\nCapital?,Paris\n", "Grade {{ response }}", ""),
        ("question,label\nCapital?,Paris\n", "Help.", "expect: {max_chars: 99}"),
    ],
)
def test_a_column_that_may_mean_something_else_is_no_reference(
    table, prompt, suite, project, cli, model
):
    project({"p.txt": prompt, "c.csv": table, "promptward.yaml": f"cases: c.csv\n{suite}"})
    model.reply = "Bananas."
    assert "1 of 1 passed" in cli("run --prompt p.txt").output


def test_an_answer_with_no_question_is_not_sent_as_the_users(project, cli, model):
    answer = {"role": "assistant", "content": "Paris"}
    talks = [[answer], [{"role": "user", "content": "Capital?"}, answer]]
    project({"c.jsonl": "\n".join(json.dumps({"messages": talk}) for talk in talks)})
    cli("run --cases c.jsonl")
    assert [seen["messages"][-1]["content"] for seen in model.requests] == ["Capital?"]


def test_matrix_runs_a_prompt_files_own_tests(project, cli, model):
    project({"a.prompt.yml": GITHUB})
    model.reply = "Paris"
    assert cli("matrix --prompt a.prompt.yml --model one --model two").output.count("(1/1)") == 2


def test_text_in_a_role_or_section_block_is_sent(project):
    body = (
        '{{#role "system"}}Be {{#section "tone"}}kind{{/section}}.{{/role}}'
        '{{#role "user"}}Q: {{question}}{{/role}}'
    )
    project({"a.prompt": body})
    said = [(m["role"], m["content"]) for m in promptward.load_prompt("a.prompt").messages("Hi")]
    assert said == [("system", "Be kind."), ("user", "Q: Hi")]


def test_handlebars_that_never_ends_is_refused(project, cli, model):
    project({f"_p{n}.prompt": f"{{{{> p{n + 1}}}}}" * 2 for n in range(40)})
    project({"a.prompt": "{{> p0}}", "_p40.prompt": "{{input}}"})
    project({"c.json": [{"input": "Hi" * 500_000, "expected": "Paris"}]})
    assert "nests too deep" in " ".join(cli("run --prompt a.prompt --cases c.json").output.split())
    assert not model.requests


def test_the_page_shows_what_a_case_without_input_asks():
    from promptward.core.case import Case
    from promptward.reports.html.views import case_view

    view = case_view(Case("a", "", vars={"topic": "tea", "shop": "Elm"}, only_vars=["topic"]))
    assert view["input"] == "topic: tea"
    assert [name for name, _ in view["vars"]] == ["shop"]
