import copy
import subprocess

import pytest
from dify_exports import MODEL, answer, basic, export, llm, node, save, start
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import promptward
from promptward.store.recordings import Recordings


@pytest.fixture
def sent(project, model):
    """The last request that one case makes of a prompt."""

    def run(document, part="#llm", **case):
        project({"cases.json": [case if "turns" in case else {"input": "问题"} | case]})
        promptward.run(save(document) + part, cases="cases.json", mode="live")
        request = model.requests[-1]
        request.said = [(each["role"], each["content"]) for each in request["messages"]]
        return request

    return run


def test_the_model_gets_the_nodes_messages_and_settings(sent):
    said = [("system", "{{#start.shop#}}\n"), ("user", "1+1"), ("assistant", "2")]
    parameters = {"temperature": 0, "stop": [], "top_k": 3, "response_format": "json_object"}
    chosen = MODEL | {"completion_params": parameters}
    request = sent(export(start("shop"), llm(said, model=chosen)), vars={"shop": "{{ 云杉 }}"})
    assert request.said == [("system", "{{ 云杉 }}\n"), *said[1:], ("user", "问题")]
    assert {key: value for key, value in request.items() if key != "messages"} == {
        "model": "gpt-4o",
        "temperature": 0,
        "top_k": 3,
        "response_format": {"type": "json_object"},
    }


SEARCH = {"type": "web_search", "web_search": {"enable": True, "search_engine": "search_pro"}}


@pytest.mark.parametrize(
    ("plugin", "settings", "fields"),
    [
        ("zhipuai", {"thinking": False, "web_search": False}, {"thinking": {"type": "disabled"}}),
        ("langgenius/zhipuai/zhipuai", {"web_search": True}, {"tools": [SEARCH]}),
        ("langgenius/deepseek/deepseek", {"thinking": True}, {"thinking": {"type": "enabled"}}),
        (
            "anthropic",
            {"thinking": True, "thinking_budget": 2000, "temperature": 0.2},
            {"thinking": {"type": "enabled", "budget_tokens": 2000}},
        ),
        ("bedrock", {"max_new_tokens": 9}, {"max_tokens": 9}),
        ("tongyi", {"enable_thinking": False}, {"enable_thinking": False}),
    ],
)
def test_a_plugins_settings_are_translated_below_the_recording(
    project, sent, plugin, settings, fields
):
    chosen = MODEL | {"provider": plugin, "completion_params": settings}
    request = sent(export(start(), llm(model=chosen)))
    assert {k: v for k, v in request.items() if k not in ("model", "messages")} == fields
    recordings = Recordings(project({}) / ".promptward")
    assert next(recordings.requests(*recordings.sources(), 1)).parameters == settings


@pytest.mark.parametrize(
    ("command", "limit"),
    [("generate", 400), ("mutate --draft more.yaml", 400), ("grow --method paraphrase", 90)],
)
def test_drafting_translates_a_plugins_settings_too(project, model, cli, command, limit):
    settings = {"thinking": False, "web_search": True, "max_new_tokens": 90}
    chosen = MODEL | {"provider": "zhipuai", "completion_params": settings}
    rule = "Returns are accepted within 45 days."
    suite = {"prompt": "app.yml#llm", "cases": "cases.json"}
    project(
        {"promptward.yaml": suite, "cases.json": [{"input": "Hi", "expect": {"contains": "ok"}}]}
    )
    save(export(start(), llm(rule, model=chosen)))
    ended = cli(command)
    drafting = [seen for seen in model.requests if len(seen["messages"]) > 2]
    assert drafting, ended.output
    for seen in drafting:
        fields = {k: v for k, v in seen.items() if k not in ("model", "messages")}
        assert fields == {"thinking": {"type": "disabled"}, "max_tokens": limit}


def test_a_setting_with_no_known_translation_is_warned_of(project, model, cli):
    chosen = MODEL | {"provider": "zhipuai", "completion_params": {"thinking": True, "novel": 1}}
    project({"cases.json": [{"input": "问题"}]})
    ended = cli(
        "run --cases cases.json --json out.json --prompt", save(export(start(), llm(model=chosen)))
    )
    [warning] = [each for each in ended.json["warnings"] if "plugin" in each]
    assert '"novel"' in warning
    assert model.requests[0]["novel"] == 1


def test_what_dify_would_not_send_is_not_sent(sent):
    document = export(start(), llm("Rules.{{#context#}}", memory=None))
    assert sent(document, context="资料", turns=["你好", "再见"]).said == [("system", "Rules.")]


def test_memory_keeps_its_window_of_turns(sent):
    memory = {"window": {"enabled": True, "size": 1}, "query_prompt_template": "Q: {{#sys.query#}}"}
    said = sent(export(start(), llm(memory=memory)), turns=["a", "b", "问题"]).said
    assert [text for _, text in said] == ["Be brief.", "Q: b", "ok", "Q: 问题"]


def test_the_input_fills_a_nodes_only_variable(sent):
    document = export(start("text"), llm("译：{{#start.text#}}"), mode="workflow")
    assert sent(document, part="").said == [("system", "译：问题")]


def test_another_nodes_output_is_named_by_its_title(sent):
    document = export(start(), llm(id="17", title="初稿"), llm("{{#17.text#}}", title="Polish it"))
    assert sent(document, "#polish it", vars={"初稿.text": "草稿"}).system == "草稿"


def test_a_jinja_message_gets_its_bound_variables(sent):
    message = {"role": "user", "edition_type": "jinja2", "jinja2_text": "{{ q | upper }}"}
    bound = {"jinja2_variables": [{"variable": "q", "value_selector": ["sys", "query"]}]}
    one = llm(prompt_template=[message | {"text": "old"}], prompt_config=bound, memory=None)
    assert sent(export(start(), one), input="hi").said == [("user", "HI")]


def test_a_secret_is_not_taken_from_the_export(sent):
    variables = [{"name": "PIN", "value_type": "secret", "value": "open-sesame"}]
    with pytest.raises(promptward.InputError, match='"PIN" is not defined'):
        sent(export(start(), llm("{{#env.PIN#}}"), environment_variables=variables))


def test_a_classifier_is_asked_for_one_of_its_classes(sent):
    one = node("llm", "question-classifier", model=MODEL, classes=[{"id": "1", "name": "退款"}])
    assert "- 退款" in sent(export(start(), one)).system


def test_an_app_with_no_graph_is_a_prompt(sent):
    form = [{"text-input": {"variable": "shop", "required": True}}]
    settings = {"pre_prompt": "{{shop}} {{other}}", "user_input_form": form}
    said = sent(basic(**settings), "", vars={"shop": "云杉"}).said
    assert said == [("system", "云杉 {{other}}"), ("user", "问题")]
    assert sent(basic("completion", **settings), "").said == [("user", "问题 {{other}}")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.text("{}%#- \n\"'\\字", min_size=1), st.text("{}%#\n", max_size=3))
def test_text_reaches_the_model_as_written(sent, before, after):
    document = export(start(), llm(before + "{{#sys.query#}}" + after))
    assert sent(document).system == f"{before}问题{after}"


@pytest.mark.parametrize(
    ("part", "message"),
    [("#lmm", 'Did you mean "llm"'), ("#answer", "has no prompt"), ("", "several nodes fit")],
)
def test_a_wrong_node_is_refused(sent, part, message):
    with pytest.raises(promptward.InputError, match=message):
        sent(export(start(), llm(), llm(id="other"), answer()), part)


def test_a_prompt_file_may_end_in_yml(project, model):
    project({"p.yml": "mode: chat: {", "cases.json": [{"input": "hi"}]})
    promptward.run("p.yml", cases="cases.json")
    assert model.requests[0].system == "mode: chat: {"


def test_the_diff_ignores_the_canvas(cli):
    moved = copy.deepcopy(export())
    graph = moved["workflow"]["graph"]
    for each in graph["nodes"]:
        each["position"]["x"] += 40
        each["data"] |= {"selected": True, "desc": "", "isInLoop": False}
    graph["nodes"][1]["data"]["prompt_template"][0]["id"] = "random"
    graph["nodes"] = [{"id": "note", "type": "custom-note"}, *reversed(graph["nodes"])]
    graph["viewport"] = {"zoom": 2}
    graph["edges"].reverse()
    assert not promptward.diff_dify(save(export(), "old.yml"), save(moved)).changes
    longer = save(export(start(), llm("Be kind."), llm(id="b"), answer()))
    assert {each.message for each in promptward.diff_dify("old.yml", longer).changes} == {
        'prompt_template.1.text went from "Be brief." to "Be kind.".',
        "the llm node was added.",
        'the edge to "b" (b) was added.',
        'the edge to "answer" (answer) was added.',
        'the edge to "answer" (answer) was removed.',
    }


def test_a_changed_export_goes_through_the_stages_against_a_revision(cli, project, model):
    model.reply = lambda seen: "wrong" if "Guess" in str(seen) else "right"
    cases = [{"id": "a", "input": "hi", "expect": {"equals": "right"}}]
    project({"cases.json": cases, "promptward.yaml": "prompt: app.yml#llm\ncases: cases.json"})

    def version(example, ending="{{#llm.text#}}"):
        save(export(start(), llm([("user", "1+1"), ("assistant", example)]), answer(ending)))

    version("Two.")
    for line in ("init -q", "add .", "-c user.name=a -c user.email=a@b.test commit -qm a"):
        subprocess.run(["git", *line.split()], check=True)
    version("Two.", "{{#gone.text#}}")
    ended = cli("dify stages app.yml --old HEAD --json out.json")
    assert (ended.code, model.requests, len(ended.json["findings"])) == (1, [], 1)
    version("Two.", "{{#llm.text#}}!")
    ended = cli("dify stages app.yml --old HEAD")
    assert ended.code == 0
    assert "the next stages do not run it" in ended.output
    version("Two. Guess.")
    assert "Stage live: failed" in cli("dify stages app.yml --old HEAD").output
    [culprit] = cli("blame --old HEAD --json out.json").json["culprits"]
    assert culprit["new_text"] == "Guess."
