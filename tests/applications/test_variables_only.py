"""Cases that have variables and no input."""

import pytest

import promptward

CASE = {"id": "a", "vars": {"city": "苏州", "days": 2}, "expect": {"contains": "苏州"}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.json", [CASE]),
        ("c.yaml", "- {city: 苏州, days: 2, must_contain: 苏州}"),
        ("c.csv", "行程用例\ncity,days,必须包含\n苏州,2,苏州\n,,\n"),
    ],
)
def test_the_filled_prompt_is_the_only_message(project, model, name, content):
    project({"p.md": "Plan {{ days }} days in {{ city }}.", name: content})
    model.reply = lambda seen: seen.user
    run = promptward.run("p.md", cases=name)
    assert (run.exit_code, run.warnings) == (0, [])
    assert model.requests[0]["messages"] == [{"role": "user", "content": "Plan 2 days in 苏州."}]


def test_a_user_template_keeps_the_system_message_and_readers_see_the_variables(
    project, model, cli
):
    project({"p.md": "---\nuser: '{{ days }} in {{ city }}'\n---\nPlan."})
    project({"c.json": [CASE | {"expect": {"judge": "Is a plan."}}], "promptward.yaml": "judge: j"})
    model.reply = "0"
    assert "city: 苏州" in cli("run --prompt p.md --cases c.json").output
    asked, judged = model.requests
    assert (asked.system, asked.user) == ("Plan.", "2 in 苏州")
    assert "days: 2" in judged.user


@pytest.mark.parametrize("prompt", ["Be kind.", "Answer {{ input }} about {{ 客户的话 }}."])
def test_an_input_under_another_name_is_not_silently_dropped(project, model, cli, prompt):
    project({"p.md": prompt, "c.csv": "客户的话,must_not_contain\n你好,笨\n"})
    ended = cli("run --prompt p.md --cases c.csv")
    assert (ended.code, model.requests) == (2, [])
    assert "input" in ended.output and "c.csv" in ended.output


def test_a_variable_that_goes_nowhere_gets_a_warning(project, model):
    project({"p.md": "Plan for {{ city }}.", "c.json": [CASE]})
    assert 'nothing reads "days"' in promptward.run("p.md", cases="c.json").warnings[0]


@pytest.mark.parametrize(
    "code",
    [
        "def answer(city, days): return city * days",
        "def answer(*, days, city): return city * days",
        "def answer(text, city, days): return text + city * days",
        "def answer(vars): return vars['city'] * vars['days']",
    ],
)
def test_a_function_gets_them_by_name(suite, code):
    suite(code, [CASE])
    assert promptward.run().cases[0].output == "苏州苏州"


def test_a_service_gets_them_in_its_body(suite, model):
    body = {"messages": [{"role": "user", "content": "{{ city }}"}]}
    suite("", [CASE], target={"http": {"url": model.url, "body": body}})
    promptward.run()
    assert model.requests[0].user == "苏州"


def test_an_application_that_would_not_get_them_is_refused(suite, cli, command, model):
    for target in ({"python": "app:answer"}, command(), {"http": model.url}):
        suite("def answer(text): return '苏州'", [CASE], target=target)
        ended = cli("run")
        assert ended.code == 2 and '"input"' in ended.output


def test_another_tools_prompt_file_gets_no_empty_message(project, model):
    prompty = "---\nname: plan\n---\nsystem:\nPlan {{days}} days in {{city}}.\n"
    project({"p.prompty": prompty, "c.json": [CASE]})
    promptward.run("p.prompty", cases="c.json")
    assert model.requests[0]["messages"] == [{"role": "user", "content": "Plan 2 days in 苏州."}]
