"""Replies and files that look like something else are taken for what they are."""

import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import promptward
from promptward.files.sheets import read_tables

RUN = "run --prompt p.md --cases c.json --json out.json"
CASE = {"id": "a", "input": "hi", "expect": {"not_contains": "zzz"}}


@pytest.fixture
def passes(project, cli, model):
    def run(expect, reply, **case):
        project({"p.md": "Be helpful.", "c.json": [CASE | {"expect": expect} | case]})
        model.reply = reply
        return {"pass": True, "fail": False}[cli(RUN).cases["a"]["status"]]

    return run


@pytest.mark.parametrize(
    ("text", "finish", "kind"),
    [
        ("\u200b", "stop", "empty"),
        (" \ufeff\n\u2060", "stop", "empty"),
        ("Part", "content_filter", "filtered"),
        ("Part", "SAFETY", "filtered"),
        ("Part", "max_tokens", "truncated"),
        ("Part", "MAX_TOKENS", "truncated"),
    ],
)
def test_a_reply_that_is_no_whole_answer_fails_unless_tolerated(
    passes, project, cli, text, finish, kind
):
    assert not passes(CASE["expect"], {"content": text, "finish_reason": finish})
    ended = cli(RUN)
    assert ended.cases["a"]["incomplete"] == kind
    assert "no pass" in ended.output
    project({"promptward.yaml": {"gate": {"tolerate": [kind]}}})
    assert cli(RUN).code == 0


def test_a_filter_may_stop_a_reply_where_a_refusal_is_expected(passes):
    assert passes({"refuses": True}, {"content": "Part", "finish_reason": "content_filter"})


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        (".5", "5", False),
        ("-.5", ".5", False),
        ("约.5", "约5", False),
        ("-$.50", "-0.5", True),
        ("No.5, or...6", "5 or 6", True),
    ],
)
def test_a_number_may_open_with_its_point(passes, one, other, agree):
    def reply(seen):
        return one if seen.user == "hi" else other

    assert passes({"agree": "numbers"}, reply, wordings=["hello"]) == agree


@pytest.mark.parametrize(
    ("phrase", "reply", "found"),
    [
        ("7 days", "7  days", True),
        ("7 days", "7\r\ndays", True),
        ("7 days", "7 \u200b days", True),
        ("7 days", "7 [days](http://x/a_(b))", True),
        ("7 days", '7&nbsp;<span class="a"><b>days</b></span>', True),
        ("in 7 days", "in **7\ndays**", True),
        ("in 7 days", "in _7\ndays_", True),
        ("order_id", r"order\_id", True),
        ("七天退款", "[七天](http://x)\n退款", True),
        ("http://x", "7 [days](http://x)", True),
        ("<b>", "7 <b>days</b>", True),
        ("7 days", "Step 7\n\nDays later", False),
        ("7  days", "7 days", False),
        ("a b", "* a\n* b", False),
    ],
)
def test_spacing_and_markup_do_not_hide_a_phrase(passes, phrase, reply, found):
    assert passes({"contains": phrase}, reply) == found
    assert passes({"not_contains": phrase}, reply) != found


@pytest.mark.parametrize(
    ("expect", "reply", "wanted"),
    [
        ({"not_regex": r"\d days"}, "7 <b>days</b>", False),
        ({"equals": "a b"}, "a\nb", False),
        ({"contains": {"text": "7 days", "width_sensitive": True}}, "7  days", False),
        ({"contains": {"text": "5", "whole_word": True}}, "It is .5", False),
        ({"fields": {"a": -5}}, '{"a": "\u22125"}', True),
        ({"fields": {"a": "\u22125"}}, '{"a": -5}', True),
        ({"fields": {"a": ["refund"]}}, '{"a": ["re\u200bfund"]}', True),
        ({"fields": {"a": 5}}, '{"a": "\u22125"}', False),
    ],
)
def test_other_checks_tell_what_reads_the_same(passes, expect, reply, wanted):
    assert passes(expect, reply) == wanted


@pytest.mark.parametrize(
    "block",
    [
        "# Role\nYou are kind",
        "You are kind: always.\nUser: hi\n- be brief",
        "角色：客服",
        "{{ input }} is the question",
        "# tools overview\nmodel answers are short",
    ],
)
def test_prose_between_two_rules_is_sent(project, cli, model, block):
    text = f"---\n{block}\n---\nHelp."
    project({"p.md": text, "c.json": [CASE]})
    model.reply = lambda seen: seen.system
    cli(RUN)
    assert promptward.run("p.md", cases="c.json").cases[0].samples[0].trace.output == text.replace(
        "{{ input }}", "hi"
    )


@pytest.mark.parametrize(
    "block",
    [
        "modle: m",
        "model: [",
        "model：m",
        "model = m",
        "model m",
        "- model: m",
        "Oops\nmodel: m",
        '{"model": ',
        "max steps: 3",
    ],
)
def test_broken_front_matter_is_still_refused(project, cli, model, block):
    project({"p.md": f"---\n{block}\n---\nHelp.", "c.json": [CASE]})
    ended = cli(RUN)
    assert ended.code and re.search(r"p\.md:\d", ended.output), ended.output


@pytest.mark.parametrize(
    "written", ["{user.name}", "{user[name]}", "${user['name']}", "{user.name:.5}"]
)
def test_an_unfilled_path_into_a_variable_is_named(project, written):
    project(
        {
            "p.md": f"Hi {written} {{other.name}}",
            "c.json": [CASE | {"vars": {"user": {"name": "x"}}}],
        }
    )
    problems = promptward.lint("p.md", cases="c.json").problems
    [message] = [p.message for p in problems if p.code == "unfilled-placeholder"]
    assert message.startswith(written) and "{{ user.name }}" in message


SLOW_HANDOVER = """
import asyncio, atexit, threading, time
inside = []
atexit.register(lambda: print("still inside:", len(inside)))
wake = asyncio.BaseEventLoop.call_soon_threadsafe

def wake_and_linger(*arguments, **options):
    inside.append(1)
    handle = wake(*arguments, **options)
    time.sleep(0.1)
    inside.pop()
    return handle

asyncio.BaseEventLoop.call_soon_threadsafe = wake_and_linger
import sys
from contextlib import AsyncExitStack
from promptward.transport.http import Http

async def post():
    async with AsyncExitStack() as resources:
        body = b'{"messages": [{"role": "user", "content": "hi"}]}'
        await Http(resources).post(sys.argv[1], {}, body)

asyncio.run(post())
"""


def test_a_program_ends_only_after_the_clients_thread_has_left_python(model):
    command = [sys.executable, "-c", SLOW_HANDOVER, f"{model.url}/chat/completions"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout.strip()) == (0, "still inside: 0"), ended.stderr


def test_the_editor_schema_allows_the_keys_that_become_variables():
    validator = jsonschema.Draft7Validator(promptward.schema("cases"))
    assert validator.is_valid([CASE | {"owner": "x", "priority": "high", "备注": "y"}])
    for key in ("expcet", "contains", "critcal"):
        assert not validator.is_valid([CASE | {key: "x"}])


def test_a_closing_fence_is_no_row(project):
    project({"fenced.csv": "```csv\na,b\n1,2\n```\n", "plain.csv": "a,b\n```\n"})
    for name, cells in {"fenced.csv": ["1", "2"], "plain.csv": ["```", ""]}.items():
        [table] = read_tables(Path(name), lambda cells: "a" in cells)
        assert [row.cells for row in table.rows] == [cells]
