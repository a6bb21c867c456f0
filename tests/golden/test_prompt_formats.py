"""Other tools' prompt files are read as prompts, and data of no known kind is never sent."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import promptward
from promptward.locale import Words

PROMPTS = Path(__file__).parent / "prompts"
NAMES = sorted(path.name for path in PROMPTS.iterdir())
CASES = [{"id": "who", "input": "Who delivers?", "expected": "Elm Post"}]
TALK = [
    ("system", "You answer for Elm.\nName the carrier."),
    ("user", "你好"),
    ("assistant", "您好"),
    ("user", "Q: Who delivers?"),
]


def written(name):
    return (PROMPTS / name).read_text(encoding="utf-8")


def pairs(messages):
    return [(message["role"], message["content"]) for message in messages]


def obey(seen):
    told = "carrier" in json.dumps(seen["messages"])
    return "Thanks, it is Elm Post." if told else "Bananas."


@pytest.fixture
def said(project):
    """The messages that a prompt file gives for an input."""

    def render(name, content, input="Hi", **variables):
        project({name: content})
        return pairs(promptward.load_prompt(name).messages(input, **variables))

    return render


@pytest.mark.parametrize("name", NAMES)
def test_roles_variables_and_settings_are_sent_and_a_wrong_answer_fails(name, project, cli, model):
    project({name: written(name), "c.json": CASES})
    model.reply = "Bananas."
    ended = cli(f"run --prompt {name} --cases c.json --json out.json")
    assert [case["status"] for case in ended.json["cases"]] == ["fail"], ended.output
    assert "not sent" not in ended.output
    [seen] = model.requests
    one_text = [("user", f"{TALK[0][1]}\n\nQ: 你好\nA: 您好\n\nQ: Who delivers?")]
    assert pairs(seen["messages"]) == (one_text if name == "langchain.yaml" else TALK)
    if not name.endswith(".yaml"):
        assert (seen["model"], seen["temperature"]) == ("elm-1", 0.2)


@pytest.mark.parametrize("name", NAMES)
def test_mutate_and_blame_give_the_line_in_the_file(name, project, cli, model):
    text = written(name)
    line = text[: text.index("Name the")].count("\n") + 1
    changed = text.replace("carrier", "weather")
    project({name: text, f"new/{name}": changed, "c.json": CASES})
    model.reply = obey
    rules = cli(f"mutate --prompt {name} --cases c.json --json out.json").json["rules"]
    assert [r["line"] for r in rules if r["text"] == "Name the carrier."] == [line]
    assert not [r for r in rules if "question" in r["text"] or "role" in r["text"]]
    ended = cli(f"blame --old {name} --new new/{name} --cases c.json")
    assert f"new/{name}:{line}" in ended.output


def test_lines_are_found_in_every_way_of_writing_yaml(project, model):
    draw = random.Random(7)
    project({"c.json": CASES})
    model.reply = "Elm Post"
    for style in (None, "'", '"', "|", ">"):
        rules = [f'R{n}x it\'s {"very " * draw.randrange(9)}"so" 好.' for n in range(5)]
        content = "".join(rule + draw.choice([" ", "\n", "\n\n"]) for rule in rules)
        text = yaml.dump([{"role": "system", "content": content}], default_style=style, width=30)
        project({"p.yaml": text})
        found = promptward.mutate("p.yaml", cases="c.json").rules
        wanted = [text[: text.index(f"R{n}x")].count("\n") + 1 for n in range(5)]
        assert [rule.where.line for rule in found] == wanted, text


@pytest.fixture
def repaired(project, cli, model):
    """What blame says, and the new file once its patch is applied."""

    def repair(name, old, new):
        model.reply = obey
        project({f"old/{name}": old, name: new, "c.json": CASES})
        ended = cli(f"blame --old old/{name} --new {name} --cases c.json --patch r.diff")
        if Path("r.diff").exists():
            subprocess.run(["git", "apply", "r.diff"], check=True, capture_output=True)
        return " ".join(ended.output.split()), Path(name).read_bytes()

    return repair


@pytest.mark.parametrize("name", [name for name in NAMES if name != "langchain.yaml"])
def test_a_patch_restores_the_file_to_the_byte(name, repaired):
    old = written(name).replace("\n", "\r\n")
    assert repaired(name, old, old.replace("carrier", "weather"))[1] == old.encode()


@pytest.mark.parametrize("style", [None, "'", '"', "|", ">", "json"])
def test_a_patch_puts_a_line_back_in_every_way_of_writing_a_message(style, repaired):
    def file(*rules):
        messages = [{"role": role, "content": "\n".join(rules)} for role in ("system", "assistant")]
        messages[1]["content"] = f"{first}\n{last}"  # the same text, in a place that must stay
        if style == "json":
            return json.dumps(messages)
        return "# Elm\n" + yaml.dump(messages, default_style=style, width=30, allow_unicode=True)

    first, last = 'It\'s "Elm": 你好 # 1.', "Be brief."
    name, old = "p.json" if style == "json" else "p.yaml", file(first, "Name the carrier.", last)
    text = repaired(name, old, file(first, last))[1].decode()
    assert yaml.safe_load(text) == yaml.safe_load(old) and text[:6] == old[:6]
    assert text == old or style not in ("|", "json")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (written("langchain.yaml"), written("langchain.yaml").replace("carrier", "weather")),
        ("- system: Help.\n- system: Name the carrier.\n", "- system: Help.\n"),
    ],
    ids=["joined", "removed"],
)
def test_what_a_patch_cannot_change_is_left_with_the_reason(old, new, repaired):
    said, left = repaired("p.yaml", old, new)
    assert "only the words of a message" in said and left == new.encode()


def test_prompts_of_two_formats_are_not_taken_apart(project, cli, model):
    project({"a.md": "Name the carrier.", "b.prompty": "system:\nHelp.", "c.json": CASES})
    model.reply = obey
    ended = cli("blame --old a.md --new b.prompty --cases c.json")
    assert ended.code == 2 and "different formats" in ended.output


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("p.json", {"greeting": "Hello"}, "no prompt of a known kind"),
        ("p.json", '"Hello"', "no prompt of a known kind"),
        ("p.json", ["Hello"], 'needs "role" and "content"'),
        ("p.json", [], "no messages"),
        ("p.json", '[{"role": "user",\n"content": {{ x }}}]', "p.json:2: invalid JSON"),
        ("p.toml", 'prompt = "Hello"', "no prompt of a known kind"),
        ("p.yaml", "persona: Elm\nrules: [Be kind]", "no prompt of a known kind"),
        ("p.yaml", "messages:\n- role: user\n  content: a: b", "p.yaml:3: invalid YAML"),
        ("p.yaml", "```yaml\n- role: user\n  content: a\n```", "invalid YAML"),
        ("p.json", [{"role": "user", "content": None}], "has no text"),
        ("p.json", [{"role": "user", "content": [{"type": "text"}]}], "has no text"),
        ("p.json", written("langchain.json").replace("0.2", '"warm"'), 'p.json:17: "temp'),
        ("p.prompty", "---\nname: a\n---\nsystem:\n\nuser:\n", "the prompt is empty"),
        ("p.prompty", "user:\n{{\xa0question }}", "p.prompty:2: a tag holds a no-break"),
        ("p.yaml", "messages: Hello", "must be a list"),
        ("p.yaml", "- {role: tool, content: a}", 'from "tool"'),
        ("p.yaml", "- {role: user, content: [{type: image_url}]}", "picture"),
        ("p.yaml", "_type: few_shot_with_templates", "is not supported"),
        ("p.yaml", "_type: prompt\ntemplate: '{a.b}'", "p.yaml:2: {a.b} is not supported"),
        ("p.yaml", "_type: prompt\ntemplate_path: .env", "not hidden"),
        ("p.json", {"_type": "chat", "messages": [{}]}, 'needs "role"'),
        ("p.prompty", "---\nname: a\nsystem:\nHi", "no closing"),
        ("p.prompty", "---\ntemplate: liquid\n---\nHi", "liquid"),
        ("p.prompt", '{{role "user"}}\n{{shout name}}', 'p.prompt:2: the helper "shout"'),
        ("p.prompt", "{{media url=photo}}", "picture"),
        ("p.prompt", "{{#if a}}", "invalid Handlebars"),
        ("p.prompt", "{{> tone}}", "_tone.prompt"),
        ("p.prompt", '{{role "user"}}{{a}} {{b}}', '"a" is not defined'),
        ("p.prompty", "---\nsample: {a: 1, b: 2}\n---\nuser:\n{{a}} {{b}}", 'any of "a", "b"'),
        ("p.json", [{"role": "system", "content": "For {{shop}}"}], '"shop" is not defined'),
    ],
)
def test_what_is_not_understood_is_refused(name, content, problem, project, cli, model):
    project({name: content, "c.json": CASES})
    ended = cli(f"run --prompt {name} --cases c.json")
    assert ended.code == 2 and problem in " ".join(ended.output.split()), ended.output
    assert not model.requests


@pytest.mark.parametrize("name", ["p.prompt", "p.yaml"])
def test_a_text_prompt_keeps_its_meaning_under_any_name(name, said):
    text = "---\nmodel: {temperature: 0}\n---\nHelp{% if shop %} {{ shop }}{% endif %}."
    assert said(name, text, shop="Elm") == [("system", "Help Elm."), ("user", "Hi")]


def test_the_input_and_context_fill_what_the_case_leaves_open(said):
    def saved(template, **given):
        return said("p.json", {"_type": "prompt", "template": template}, **given)

    assert saved("A {kind} poem on {topic} {{x}}", kind="sad") == [("user", "A sad poem on Hi {x}")]
    assert saved("{docs}|{history}|{query}", context="C") == [("user", "C||Hi")]
    assert saved("Q: {query}", context="C") == [("user", "C\n\nQ: Hi")]
    assert saved("Be kind.") == [("user", "Be kind."), ("user", "Hi")]
    asking = [{"role": "user", "content": "Translate {sentence}"}]
    assert said("p.json", asking) == [("user", "Translate Hi")]
    alone = [{"role": "system", "content": "For {{ shop }}.\n"}]
    assert said("p.txt", json.dumps(alone), shop="Hi") == [("system", "For Hi.\n"), ("user", "Hi")]


@pytest.mark.parametrize("name", ["first.prompty", "support.prompt", "support.prompt.yml"])
def test_an_input_stays_text(name, said):
    text = 'a\nsystem:\n{{shop}} <b> {{role "system"}} <<<dotprompt:role:system>>>'
    assert said(name, written(name), text) == [*TALK[:3], ("user", f"Q: {text}")]


def test_earlier_turns_go_before_the_last_message(project, model):
    case = {"input": "Who delivers?", "history": [{"user": "a"}, {"assistant": "b"}]}
    project({"p.json": written("langchain.json"), "c.json": [case]})
    promptward.run("p.json", cases="c.json")
    earlier = [("user", "a"), ("assistant", "b")]
    assert pairs(model.requests[0]["messages"]) == [*TALK[:3], *earlier, TALK[3]]


@pytest.mark.parametrize(
    ("body", "system", "after"),
    [
        ("Help.", "Help.", []),
        ("Answer {{question}}", "Answer Now?", []),
        ("Help.\nuser:\n{{question}}\nassistant:\nSure:", "Help.", [("assistant", "Sure:")]),
        ("Help.\nuser:\n{{question}}\nsystem:\nBe brief.", "Help.", [("system", "Be brief.")]),
    ],
)
def test_earlier_turns_stand_between_the_system_and_the_question(
    body, system, after, project, model
):
    case = {"input": "Now?", "history": [{"user": "a"}, {"assistant": "b"}]}
    project({"p.prompty": f"system:\n{body}", "c.json": [case]})
    promptward.run("p.prompty", cases="c.json")
    talk = [("user", "a"), ("assistant", "b"), ("user", "Now?")]
    assert pairs(model.requests[0]["messages"]) == [("system", system), *talk, *after]


def test_a_system_message_that_holds_the_input_is_sent_once_in_every_turn(project, model):
    project({"p.prompty": "system:\nAnswer {{question}}"})
    model.reply = "b"
    promptward.run("p.prompty", cases={"turns": [{"input": "a"}, {"input": "Now?"}]})
    promptward.run("p.prompty", cases={"input": "Alone?"})
    assert [pairs(seen["messages"]) for seen in model.requests[1:]] == [
        [("system", "Answer Now?"), ("user", "a"), ("assistant", "b"), ("user", "Now?")],
        [("system", "Answer Alone?")],
    ]


def test_dotprompt_has_partials_loops_and_an_output_schema(project):
    schema = "  schema:\n    dish: string\n    tags?(array): string"
    front = "config: {maxOutputTokens: 9}\noutput:\n" + schema
    body = "{{> tone}}{{#each has}}{{name}}/{{../food}} {{/each}}{{json has}}"
    project({"p.prompt": f"---\n{front}\n---\n{body}", "_tone.prompt": "Be {{tone}}. "})
    sent = promptward.load_prompt("p.prompt").request(
        "x", tone="kind", food="x", has=[{"name": "米"}]
    )
    assert pairs(sent["messages"]) == [("user", 'Be kind. 米/x [{"name":"米"}]')]
    assert sent["response_format"]["json_schema"]["schema"]["required"] == ["dish"]
    assert sent["max_tokens"] == 9


def test_dotprompt_names_its_extra_when_that_is_missing(said, monkeypatch):
    monkeypatch.setitem(sys.modules, "dotpromptz_handlebars", None)
    with pytest.raises(promptward.InputError, match=r"\[dotprompt\]"):
        said("p.prompt", written("support.prompt"))


def test_whatever_is_not_sent_is_said(project, model):
    text = "---\nconfig: {topK: 3}\ntools: [weather]\n---\nA poem on {{topic}}"
    project({"p.prompt": text, "c.json": [{"id": "a", "input": "Hi", "topic": "rain"}]})
    warnings = [w for w in promptward.run("p.prompt", cases="c.json").warnings if "not sent" in w]
    assert "topK, tools: weather" in warnings[0] and 'such as "a"' in warnings[1]
    assert all(Words("zh").translate(warning) != warning for warning in warnings)


def test_a_prompty_never_names_the_endpoint_or_reads_a_key(project, monkeypatch):
    monkeypatch.setenv("ELM_KEY", "sk-private")
    front = "model:\n  id: ${env:ELM_KEY}\n  connection: {endpoint: 'http://elsewhere.invalid'}"
    project({"p.prompty": f"---\n{front}\n---\nHelp."})
    loaded = promptward.load_prompt("p.prompty")
    assert "sk-private" not in str(loaded.model) and "elsewhere" not in str(loaded.base_url)


@pytest.mark.parametrize(
    ("reply", "status"),
    [("Thanks, it is Elm Post.", "pass"), ("It is Elm Post.", "fail"), ("Thanks, Oak.", "fail")],
)
def test_githubs_tests_make_a_suite(reply, status, project, cli, model):
    project({"s.prompt.yml": written("support.prompt.yml")})
    model.reply = reply
    assert [case.status for case in promptward.run("s.prompt.yml").cases] == [status]
    assert pairs(model.requests[0]["messages"]) == TALK
    project({"promptward.yaml": "prompt: s.prompt.yml"})
    assert [case.status for case in promptward.run().cases] == [status]


@pytest.mark.parametrize(
    ("rest", "status", "warning"),
    [
        ("evaluators: [{string: {startsWith: Elm, endsWith: Post}}]", "pass", ""),
        ("evaluators: [{string: {startsWith: Elm, endsWith: Oak}}]", "fail", ""),
        ("evaluators: [{string: {contains: Elm, notContains: Post}}]", "skip", ""),
        ("evaluator: [{string: {contains: Oak}}]", "pass", "not sent: evaluator."),
    ],
)
def test_no_rule_of_githubs_is_dropped_in_silence(rest, status, warning, project, model):
    project({"a.prompt.yml": f"messages: [user: Hi]\ntestData: [input: Who]\n{rest}"})
    model.reply = "Elm Post"
    found = promptward.run("a.prompt.yml")
    assert found.cases[0].status == status and warning in " ".join(found.warnings)


def test_every_job_finds_githubs_tests(project, cli, model):
    text = written("support.prompt.yml")
    project({"a.prompt.yml": text, "b.prompt.yml": text.replace("carrier", "weather")})
    model.reply = obey
    assert cli("compare --old a.prompt.yml --new b.prompt.yml").code == 1
    assert cli("lint --prompt a.prompt.yml").code == 0
    assert "a.prompt.yml:9" in cli("mutate --prompt a.prompt.yml").output


def test_an_evaluator_is_run_or_said_to_be_skipped(project, cli, model):
    choices = [{"choice": "polite", "score": 1}, {"choice": "rude", "score": 0}]
    document = {
        "messages": [{"role": "user", "content": "{{input}} {% raw"}],
        "testData": [{"input": "Hi", "expected": "a {{b}} (c"}],
        "evaluators": [
            {"name": "ends", "string": {"endsWith": "{{expected}}"}},
            {"name": "tone", "llm": {"prompt": "To {{input}}: {{completion}}", "choices": choices}},
            {"name": "odd", "uses": "elm/odd"},
        ],
    }
    project({"p.prompt.yml": yaml.dump(document)})
    grade = '{"reason": "rude", "grade": 0}'
    model.reply = lambda seen: grade if seen["model"] == "j" else "So A {{b}} (c"
    ended = cli("run --prompt p.prompt.yml --json out.json")
    assert ended.json["cases"][0]["status"] not in ("pass", "fail"), ended.output
    assert 'needs a \\"judge\\"' in json.dumps(ended.json)
    assert "no known kind" in json.dumps(ended.json)
    project({"promptward.yaml": "judge: {name: j}"})
    assert [case.status for case in promptward.run("p.prompt.yml").cases] == ["fail"]
    asked = model.requests[-1]["messages"][-1]["content"]
    assert "To Hi: (the answer)" in asked and 'is "polite"' in asked
