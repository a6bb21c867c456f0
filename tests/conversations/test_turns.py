import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from promptward.core.conversation import Truncation
from promptward.core.long_talk import padded, tokens_in, truncated

RUN = "run --prompt p.md --cases c.yaml --json out.json"
TALK = """
- id: order
  history:
    - user: 你好
    - assistant: 您好
  turns:
    - {input: 订单 A1001, expect: {contains: 第2轮}}
    - {input: 到哪了, expect: {contains: "第3轮 {{ input }}"}}
  expect: {contains: A1001}
"""
LONG = """
- id: long
  history: [{user: My order is A1001}, {assistant: Noted}]
  pad: %s
  input: Which order?
  expect: {contains: A1001}
"""

INPUT_ALONE = '---\nuser: "{{ input }}"\n---\n'


def said(seen):
    return [m["content"] for m in seen["messages"] if m["role"] == "user"]


def remembering(seen):
    return f"第{len(said(seen))}轮 {' '.join(reversed(said(seen)))}"


def failed(case):
    return {check["name"]: check["reason"] for check in case["checks"] if not check["passed"]}


def test_turns_build_on_the_history_and_nothing_carries_over(project, cli, model):
    project({"p.md": "客服", "c.yaml": TALK + "- {id: other, input: 在吗}"})
    model.reply = remembering
    assert cli(RUN + " --repeat 2").code == 0
    sent = [said(seen) for seen in model.requests]
    assert sorted(sent) == sorted(
        2 * [["在吗"], ["你好", "订单 A1001"], ["你好", "订单 A1001", "到哪了"]]
    )
    longest = max(model.requests, key=lambda seen: len(seen["messages"]))
    assert longest["messages"][-2] == {"role": "assistant", "content": "第2轮 订单 A1001 你好"}
    model.stop()
    assert cli(RUN + " --repeat 2 --mode replay").code == 0


def test_a_comparison_names_the_turn_that_broke(project, cli, model):
    project({"p.md": "old", "new.md": "new", "c.yaml": TALK})
    model.reply = lambda s: "？" if (s.system, len(said(s))) == ("new", 2) else remembering(s)
    ended = cli("compare --old p.md --new new.md --cases c.yaml --json out.json")
    assert ended.code == 1
    assert ended.cases["order"]["changed_checks"] == ["turn 1 contains"]
    assert cli("lint --prompt p.md --cases c.yaml").code == 0


def test_a_stored_run_is_not_reused_for_another_history(project, cli, model):
    project({"p.md": "客服", "c.yaml": TALK})
    model.reply = remembering
    cli(RUN)
    project({"c.yaml": TALK.replace("您好", "请讲")})
    ended = cli("compare --old latest --new p.md --cases c.yaml --json out.json")
    assert ended.cases["order"]["change"] == "added"


def test_a_chat_log_and_wordings_in_table_cells(project, cli, model):
    table = '问题,对话历史,其他问法\n多久,"用户：退款\n客服：好的\n请稍等","几天\n何时"\n'
    project({"p.md": INPUT_ALONE, "c.csv": table})
    assert cli("run --prompt p.md --cases c.csv").code == 0
    assert [[m["content"] for m in seen["messages"]] for seen in model.requests] == [
        ["退款", "好的\n请稍等", last] for last in ("多久", "几天", "何时")
    ]


@pytest.mark.parametrize(
    ("agree", "one", "other", "reason"),
    [
        ("numbers", "1. 需要 7 天，共 1,200 元", "７天，1200.0 元", None),
        ("numbers", "7 天", "15 天", 'found 7 for "a" but 15 for "b"'),
        ("numbers", "很快", "马上", "found none in any answer"),
        ("text", "OK", " ok", None),
        ("text", "OK", "no", "same text"),
        ("{fields: o.id}", '{"o": {"id": 1}, "x": 1}', '{"o": {"id": 1}}', None),
        ("{fields: o.id}", '{"o": {"id": 1}}', "{", "but none"),
        ("{options: [可以, 不行]}", "可以的", "当然可以", None),
        ("{options: [可以, 不行]}", "可以的", "不行", "same options"),
    ],
)
def test_wordings_can_be_required_to_agree(project, cli, model, agree, one, other, reason):
    project(
        {
            "p.md": INPUT_ALONE,
            "c.yaml": f"{{id: w, input: a, wordings: b, expect: {{agree: {agree}}}}}",
        }
    )
    model.reply = lambda seen: {"a": one, "b": other}[seen.user]
    problems = failed(cli(RUN).cases["w"])
    assert reason in problems["agree"] if reason else not problems


def test_checks_hold_for_each_wording_by_itself(project, cli, model):
    case = "{id: w, input: a, wordings: [b, c], expect: {not_contains: c, max_tokens: 1}}"
    project({"p.md": INPUT_ALONE, "c.yaml": case})
    model.reply = lambda seen: seen.user
    [(name, reason)] = failed(cli(RUN).cases["w"]).items()
    assert name == "not_contains"
    assert reason.startswith('worded as "c"')


def small_context(seen):
    if sum(len(m["content"]) for m in seen["messages"]) > 4000:
        error = {"message": "This model's maximum context length is 1000 tokens"}
        return web.json_response({"error": error}, status=400)
    return said(seen)[0]


@pytest.mark.parametrize(
    ("pad", "rule", "fails"),
    [
        ("near", "", []),
        ("past", "", ["overflow", "contains"]),
        ("past", "truncate: {max_tokens: 800}", ["contains"]),
        ("past", "truncate: {max_tokens: 800, keep_first: 1}", []),
        ("300", "truncate: {max_turns: 2}", ["contains"]),
    ],
)
def test_the_first_intent_in_a_long_conversation(project, cli, model, pad, rule, fails):
    project(
        {
            "p.md": INPUT_ALONE,
            "c.yaml": LONG % pad,
            "promptward.yaml": f"context_limit: 1000\n{rule}",
        }
    )
    model.reply = small_context
    assert list(failed(cli(RUN).cases["long"])) == fails
    assert len(model.requests[0]["messages"]) > 3
    model.stop()
    assert list(failed(cli(RUN + " --mode replay").cases["long"])) == fails


def test_dropping_the_truncation_rule_blocks_as_an_overflow(project, cli, model):
    old = "---\ntruncate: {max_tokens: 800, keep_first: 1}\n---\nHelp."
    project({"old.md": old, "new.md": "Help.", "c.yaml": LONG % 3000})
    model.reply = small_context
    ended = cli("compare --old old.md --new new.md --cases c.yaml --json out.json")
    assert ended.code == 1
    assert "overflow" in ended.cases["long"]["changed_checks"]


def test_an_overflow_that_no_case_asked_for_is_a_named_error(project, cli, model):
    project({"p.md": "x" * 5000, "c.yaml": "{id: a, input: hi}"})
    model.reply = small_context
    ended = cli(RUN)
    assert (ended.code, ended.cases["a"]["error"]["kind"]) == (3, "overflow")


@given(st.integers(0, 600), st.integers(1, 500), st.integers(0, 3), st.sampled_from(["zh", "en"]))
def test_truncation_keeps_both_ends_and_as_much_else_as_fits(pad, limit, first, language):
    talk = padded([], pad, language)
    assert pad - 60 < sum(map(tokens_in, talk)) <= pad
    messages = [{"role": "system", "content": "s"}, *talk, {"role": "user", "content": "q"}]
    kept = truncated(messages, Truncation(max_tokens=limit, keep_first=first))
    head = min(1 + 2 * first, len(messages) - 1)
    assert kept == messages[:head] + messages[head - len(kept) :]
    size = sum(map(tokens_in, kept))
    assert size <= limit or len(kept) == head + 1
    assert size > limit - 60 or kept == messages


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("id: a", 'c.yaml:1: a case needs "input"'),
        ("input: a\nturns: [b]", 'c.yaml:2: give "input" or "turns"'),
        ("turns:\n- input: a\n  expcet: {}", 'c.yaml:3: unknown key "expcet"'),
        ("input: a\nhistory:\n- user: a\n- asistant: b", 'c.yaml:4: unknown role "asistant"'),
        ("input: a\nhistory: [hello]", "takes messages"),
        ("input: a\nhistory: hello", "opens with a speaker"),
        ("input: a\nhistory: [{tool: b}]", "tool_call_id"),
        ("input: a\nhistory: [{role: assistant, tool_calls: {id: c, function: {name: f}}}]", '"c"'),
        ("input: a\npad: near", 'c.yaml:2: "pad: near" needs "context_limit"'),
        ("input: a\npad: long", "must be near, past"),
        ("input: a\npad: 99999999999", "the most is"),
        ("input: a\nexpect: {agree: text}", 'has "wordings"'),
        ("input: a\ntool_results:\n  f: [{args: {a: 1}}]", "c.yaml:3: a tool result takes one of"),
        ("input: a\ntool_results: {f: {python: 'nowhere:f'}}", 'cannot import "nowhere"'),
    ],
)
def test_a_bad_conversation_is_refused_before_any_call(project, cli, model, case, message):
    project({"p.md": INPUT_ALONE, "c.yaml": case})
    ended = cli(RUN)
    assert (ended.code, model.requests) == (2, [])
    assert message in ended.output
