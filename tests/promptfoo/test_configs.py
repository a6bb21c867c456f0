import re
from pathlib import Path

import pytest

import promptward

PAGE = (Path(__file__).parents[2] / "docs/promptfoo.md").read_text(encoding="utf-8")


def written():
    files = (path for path in Path("evals").rglob("*") if path.is_file())
    return "".join(path.read_text(encoding="utf-8") for path in files)


def test_the_pages_example(project, cli, model):
    config, console, case = re.findall(r"```(?:yaml|console)\n(.*?)```", PAGE, re.DOTALL)
    command, output = console.removeprefix("$ promptward ").split("\n", 1)
    project({"promptfooconfig.yaml": config})
    ended = cli(command, "--json", "out.json")
    assert (ended.code, ended.output) == (1, output)
    assert (ended.json["format"], ended.json["converted"]) == (1, 3)
    assert Path("evals/cases/tests.yaml").read_text(encoding="utf-8").startswith(case)
    model.reply = "7 天内可以退款。"
    ran = cli("run --suite evals --json out.json")
    assert ran.code == 4
    assert [case["status"] for case in ran.cases.values()] == ["pass", "pass", "skip"]
    assert "the script is disabled" in ran.output
    assert {
        "model": "qwen-plus",
        "messages": [{"role": "user", "content": "You answer for 云杉. Customer: 怎么退款"}],
        "temperature": 0,
        "max_tokens": 1024,
    } in model.requests


def test_lists_of_texts_expand_and_other_lists_do_not(imported, asked):
    tests = [
        {"vars": {"a": ["1", "2"], "b": ["x", "y"]}},
        {"vars": {"a": [3, 4], "b": [{"k": 1}]}},
        {"vars": {"a": ["5", "6"], "b": True}, "options": {"disableVarExpansion": True}},
    ]
    assert imported({"prompts": ["{{a}} {{b}}{{none}}"], "tests": tests}).exit_code == 0
    assert asked() == ["1 x", "1 y", "2 x", "2 y", "3,4 [object Object]", "5,6 true"]
    assert "{{ a_text }}" in written()


@pytest.mark.parametrize(
    ("prompt", "variables", "sent"),
    [
        ("{{q}}\n", {"q": "a\n"}, "a\n"),
        ("{{q}}", {"q": "about {{topic}}", "topic": "tea"}, "about tea"),
        ("{{q}}", {"q": "what is {{this}}?"}, "what is {{this}}?"),
        ("{{q | dump}}.", {"q": {"城市": [1, 2]}}, '{"城市":[1,2]}.'),
        ("{{(q|load).length}} {{n.length}}", {"q": '{"length":"brief"}', "n": [1, 2]}, "brief 2"),
        ("{% if q %}some{% else %}no{% endif %}", {"q": []}, "some"),
        ("{{q | default('none')}}", {}, "none"),
        ("{% for x in q %}{{x.n}};{% endfor %}", {"q": [{"n": 1}, {"n": 2}]}, "1;2;"),
        ("{{q}}", {"q": "a", "context": "unused", "input": "unused", "expect": "b"}, "a"),
        ("{{context}}|{{input}}|{{q}}", {"q": "a", "context": "b", "input": "c"}, "b|c|a"),
        ("{{q}} {{n}}", {"q": "007", "n": "1.10"}, "007 1.10"),
        ("a\n---\nb {{问题}}", {"问题": "退款"}, "a\n---\nb 退款"),
        ("{{q}}", {"q": "file://q.txt"}, "from a file"),
    ],
)
def test_the_prompt_is_filled_as_promptfoo_fills_it(imported, asked, prompt, variables, sent):
    config = {"prompts": [prompt], "tests": [{"vars": variables}]}
    assert imported(config, {"q.txt": " from a file\n"}).exit_code == 0
    assert asked() == [sent]


def test_defaults_scenarios_and_references_add_up(imported, model, statuses):
    model.reply = lambda seen: seen.user
    config = """
prompts: ["{{q}} {{to}}"]
providers: [openai:m]
defaultTest: file://default.yaml
assertionTemplates: {bye: {type: not-contains, value: bye}}
tests:
  - file://more/*.jsonl
  - {vars: {q: no}, options: {disableDefaultAsserts: true, prefix: "bye "}}
scenarios:
  - config: [{vars: {to: fr}}, {vars: {to: de}, assert: [{type: equals, value: other}]}]
    tests: [{vars: {q: hi}}]
"""
    default = "{vars: {to: en}, assert: [$ref: '#/assertionTemplates/bye']}"
    imported(config, {"default.yaml": default, "more/a.jsonl": '{"vars": {"q": "bye"}}\n'})
    assert statuses() == ["fail", "pass", "pass", "fail"]
    assert {seen.user for seen in model.requests} == {"bye en", "bye no en", "hi fr", "hi de"}


TABLE = [
    ["q", "__expected1", "__expected2", "__suffix"],
    ["退款", "退款", "", ""],
    ["Paris", "paris", "", ""],
    ["Paris", "icontains: paris", "fn:output.length < 9", " x "],
    ["b", '"contains-any: a, b"', "not-contains:b", ""],
    ["contians:a", "contians:a", "", ""],
]


@pytest.mark.parametrize(
    ("separator", "title", "encoding"),
    [(",", "", "utf-8"), (";", "测试用例\r\n\r\n", "utf-8-sig"), ("\t", "", "utf-16")],
)
def test_csv_cells_are_assertions(imported, model, statuses, separator, title, encoding):
    model.reply = lambda seen: seen.user
    table = title + "".join(separator.join(row) + "\r\n\r\n" for row in TABLE)
    imported({"tests": "file://t.csv"}, {"t.csv": table.encode(encoding)})
    assert statuses() == ["pass", "fail", "pass", "fail", "pass"]
    assert "Paris x " in [seen.user for seen in model.requests]


def test_every_prompt_runs_on_every_provider_that_takes_it(imported, model, statuses):
    prompts = [{"id": "file://p.txt", "label": "two"}, {"raw": "c", "label": "one"}]
    providers = ["openai:o4-mini", {"id": "openai:m", "prompts": ["one"]}]
    imported({"prompts": prompts, "providers": providers}, {"p.txt": "a\n---\nb\n"})
    assert statuses() == ["pass"] * 4
    found = {(seen["model"], seen.user, seen.get("temperature")) for seen in model.requests}
    assert found == {("m", "c", 0), *(("o4-mini", text, None) for text in "abc")}


def test_a_chat_prompt_keeps_its_messages_and_stays_a_template(imported, model, statuses):
    def chat(shop, question):
        said = {"system": f"Serve {shop}.", "user": "Hi", "assistant": "Hello"}
        return [{"role": r, "content": c} for r, c in (*said.items(), ("user", question))]

    config = {"prompts": ["file://p.json"], "tests": [{"vars": {"shop": "云杉", "q": 'a "b"\nc'}}]}
    imported(config, {"p.json": chat("{{shop}}", "{{q}}")})
    statuses()
    assert model.requests[0]["messages"] == chat("云杉", 'a "b"\nc')
    assert Path("evals/prompts/p.md").read_text(encoding="utf-8") == "Serve {{shop}}.\n"


def test_a_conversation_becomes_turns(imported, model, statuses):
    prompt = """[{% for c in _conversation %}{"role": "user", "content": "{{ c.input }}"},
      {"role": "assistant", "content": "{{ c.output }}"},{% endfor %}
      {"role": "user", "content": "{{ q }}"}]"""
    tests = [{"vars": {"q": q}, "metadata": {"conversationId": n}} for q, n in ("a1", "b2", "c1")]
    imported({"prompts": ["file://p.json"], "tests": tests}, {"p.json": prompt})
    statuses()
    found = {tuple(m["content"] for m in seen["messages"]) for seen in model.requests}
    assert found == {("a",), ("b",), ("a", "ok", "c")}


def test_echo_needs_no_model(imported, model, statuses):
    test = {"vars": {"q": "a"}, "assert": [{"type": "equals", "value": "a"}]}
    imported({"providers": ["echo"], "tests": [test]})
    assert (statuses(), model.requests) == (["pass"], [])


@pytest.mark.parametrize(
    "config",
    [
        {"prompts": ["file://make.py:prompt"]},
        {"prompts": ["{{ env.SECRET }}"]},
        {"prompts": ["{{ q | own_filter }}"]},
        {"providers": ["exec:touch ran --key=hunter2"]},
        {"providers": [{"id": "openai:m", "config": {"mcp": {"token": "hunter2"}}}]},
        {"tests": "file://make.py"},
        {"tests": [{"vars": {"q": "file://make.py"}}]},
        {"tests": [{"vars": {"q": "file://.env"}}]},
        {"tests": [{"providerOutput": "a"}]},
        {"tests": [{"asserts": [{"type": "contains", "value": "a"}]}]},
        {"defaultTest": {"options": {"transformVars": "vars"}}},
        {"defaultTest": "file://make.py"},
        {"extensions": ["file://make.py:hook"]},
    ],
)
def test_whatever_is_left_out_keeps_the_suite_from_passing(imported, statuses, monkeypatch, config):
    monkeypatch.setenv("SECRET", "hunter2")
    result = imported(config, {"make.py": "open('ran', 'w')", ".env": "KEY=hunter2"})
    assert result.exit_code == 1
    assert statuses() == ["skip"]
    assert not Path("ran").exists()
    assert "hunter2" not in written() + repr(result)


def test_no_url_is_called_and_no_key_is_copied(imported, servers):
    other = servers()
    keyed = {"apiKey": "hunter2", "headers": {"X-Team": "hunter2"}, "apiBaseUrl": other.url}
    result = imported(
        {
            "providers": [f"{other.url}?key=hunter2", {"id": "openai:m", "config": keyed}],
            "tests": [
                f"{other.url}/hunter2",
                {"assert": [{"type": "webhook", "value": other.url + "/hunter2"}]},
            ],
            "env": {"OPENAI_API_KEY": "hunter2"},
        }
    )
    assert (len(result.findings), other.requests) == (3, [])
    assert "hunter2" not in written() + repr(result)
    assert "api_key_env: M_API_KEY" in written()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("name: other", "c.yaml: this is no promptfoo config"),
        ("prompts: [a\n", "invalid YAML"),
        ("prompts: a\ntests: file://gone.csv", "c.yaml:2: cannot read gone.csv"),
        ("prompts: a\ntests: [{assert: [{value: a}]}]", 'c.yaml:2: an assertion needs a "type"'),
        ("prompts: a\ntests: [{assert: [{type: 1}]}]", 'an assertion needs a "type"'),
        ("prompts: a\ntests: [{$ref: '#/x'}]", 'c.yaml:2: "#/x" points to nothing'),
        ("prompts: a\ntests: {$ref: '#/tests'}", "circle"),
        ("prompts: a\ntests: [{$ref: '#/tests'}]", "circle"),
        ("prompts: a\ntests: [{options: 3}]", '"options" must be a mapping'),
        (
            "prompts: a\ntests: [{vars: {a: &v [a,b,c,d,e,f,g,h,i,j], b: *v, c: *v, d: *v, e: *v, f: *v}}]",  # noqa: E501
            "c.yaml:2: the tests expand to more than 100,000 cases",
        ),
    ],
)
def test_a_bad_config_exits_2_and_writes_nothing(project, cli, config, message):
    project({"c.yaml": config})
    ended = cli("import c.yaml -o evals")
    assert (ended.code, Path("evals").exists()) == (2, False)
    assert message in ended.output


def test_a_table_without_tests_is_refused(imported):
    with pytest.raises(promptward.InputError, match="hold no test"):
        imported({"tests": "file://t.csv"}, {"t.csv": "q,__expected\n"})


def test_a_variable_that_no_test_gives_is_noted(imported):
    [note] = imported({"tests": "file://t.csv"}, {"t.csv": "Q\nhi\n"}).warnings
    assert note.message == "no test gives q, so it prints empty."


def test_no_file_is_replaced(imported):
    with pytest.raises(promptward.InputError, match="already exists"):
        imported({}, {"evals/cases/tests.yaml": "mine"})
    assert written() == "mine"
