"""No text for users lacks Chinese. To mend a failure, make it with `sentence`, and add its wording
to a catalogue in locale/zh/."""

import ast
import json
import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from string import Formatter
from typing import get_args

import polib
import pytest

import promptward
from promptward.checks.behaviour import Aspect
from promptward.core.comparison import Change
from promptward.core.conversation import Attack
from promptward.core.verdict import Verdict
from promptward.locale import chinese

SOURCE = Path(promptward.__file__).parent
# Three words in a row, of which the outer two may be facts; or a capital word and a fact.
_WORD, _GAP = "(?:[A-Za-z]+|{})", r"""["`]?[,:.]? ["`]?"""
PROSE = re.compile(f"{_WORD}{_GAP}[A-Za-z]{{2,}}{_GAP}{_WORD}|^[A-Z][a-z]+ {{}}")
NO_WORDS = re.compile("(bold|Bearer|Dify) .{,10}$")
WORDS = re.compile(r"[A-Za-z]{2}[,.]? [A-Za-z]{2}|^[A-Z][a-z]+\.?$")
# What shows a message to users, and the place of the message among its arguments.
SPEAKERS = {
    r"(Input|Store|Cluster|Crash|Usage)Error|BadParameter|Unconvertible|Unpatchable": 0,
    r"Notice|fails|echo|echo_error|Flag|(.*\.)?(warnings|notes)\.append": 0,
    r"SampleError|Remark|Problem|Failure|Halt|.*\.(remark|note|lose)": 1,
    r"Reason": 2,
}
# Code whose English is not said to users, as "file" or "file:NAME".
NOT_SAID = {
    "it is sent to a model, or stands for a model's or an endpoint's reply": """
        checks/judge.py:*RUBRIC* checks/judge.py:PROMPT checks/same_answer.py:_RUBRIC
        checks/side_by_side.py:_PROMPT checks/side_by_side.py:question core/long_talk.py
        integrations/dify/prompt.py:_CLASSIFY integrations/dify/prompt.py:_EXTRACT
        integrations/promptfoo/graded.py jobs/generate/__init__.py:_OPENERS
        jobs/grow/paraphrase.py:_LESSONS jobs/grow/words.py jobs/mutate/drafter.py:Drafter
        jobs/mutate/lessons.py providers/estimate.py
        sandbox/endpoint.py sandbox/faults.py suite/security.py:_DECLINES
        suite/prompt_formats/github.py:*RUBRIC* targets/simulated_user.py:_PART
        targets/simulated_user.py:_instruction targets/tool_results.py:tool_result
        transport/server.py:_Connection transport/server.py:_refusal wire/dialects.py:_SHAPE
    """,
    "it is matched against, is a name, or is code": """
        checks/function_words.py checks/refusal_cues/* checks/refusal_model.py:_KINDS
        checks/script_process.py:_[PJ]*
        checks/short_answers.py:_SPELT_NUMBERS core/prompt.py:PromptScript
        integrations/promptfoo/layout.py:_EARLIER_ANSWER integrations/promptfoo/scripts.py
        integrations/promptfoo/suite.py:_ECHO_MODULE jobs/generate/first_cases.py:_SMALL_WORDS
        jobs/mutate/rule_checks.py reports/summary.py:_WAIVE_CHECKS
        store/index.py suite/columns.py:*_HEADINGS
        templates/jinja.py:_KINDS templates/rules.py:_SUBJECTS
        traffic/logs/plain.py:_USUAL traffic/webhook.py:announce
    """,
    "it goes into a file that is the same for every reader": """
        *:_HEAD *:_HEADER *:_HEADING suite/editor_schema.py traffic/cases.py:drafted_row
    """,
    "it is finished into a wording of the catalogues, which other tests see in Chinese": """
        checks/json_schema.py:_pattern gate/pooled.py:Limit
        targets/worker.py
    """,
    "it is for programmers": """
        __init__.py files/typed.py:_scalar pytest_plugin/__init__.py:pytest_configure
        pytest_plugin/collection.py:SuiteTests
    """,
}
# Calls whose texts are patterns, queries, log lines or reference pages.
SILENT = re.compile(r"(re|regex|log)\.\w+|.*\.(execute\w*|(starts|ends)with|partition)|about|cast")


@cache
def modules():
    return {
        file.relative_to(SOURCE).as_posix(): ast.parse(file.read_text("utf-8"))
        for file in sorted(SOURCE.rglob("*.py"))
        if "examples" not in file.relative_to(SOURCE).parts
    }


@cache
def calls():
    """Every call, with its file and the name of what it calls."""
    return [
        (file, ast.unparse(node.func), node)
        for file, tree in modules().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute)
    ]


@cache
def entries():
    return [
        (file.stem, entry)
        for file in sorted((SOURCE / "locale/zh").glob("*.po"))
        for entry in polib.pofile(file)
    ]


def alternatives(node):
    """The expressions that a message is chosen from, or added up from."""
    if isinstance(node, ast.IfExp):
        parts = [node.body, node.orelse]
    elif isinstance(node, ast.BoolOp):
        parts = node.values
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        parts = [node.left, node.right]
    else:
        return [node]
    return [each for part in parts for each in alternatives(part)]


def literal(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def fixed_text(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(literal(part) or "{}" for part in node.values)
    return literal(node)


def texts(node):
    """String literals and f-strings, but no docstring, annotation or pattern."""
    if isinstance(node, ast.Constant | ast.JoinedStr):
        yield node
    elif isinstance(node, ast.Call) and SILENT.fullmatch(ast.unparse(node.func)):
        return
    elif not isinstance(node, ast.Compare) and not (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        is_example = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "example"
        for child in () if is_example else ast.iter_child_nodes(node):
            if child is not getattr(node, "annotation", None):
                yield from texts(child)


def name_of(statement):
    target = getattr(statement, "target", None) or [*getattr(statement, "targets", ()), None][0]
    return getattr(statement, "name", None) or getattr(target, "id", "")


def flattens(node):
    """Whether an expression makes plain English of a sentence or an error."""
    if isinstance(node, ast.JoinedStr):
        holds = "|".join(ast.unparse(part) for part in node.values if not literal(part))
        return bool(
            re.search(r"\berror\b(?!')|message|problem|reason|hint|advice|why|counted\(", holds)
        )
    return ast.unparse(node) == "str(error)"


def imported(file):
    imports = (node for node in modules()[file].body if isinstance(node, ast.ImportFrom))
    return {name.name for node in imports if "sentence" in node.module for name in node.names}


def said_in_scripts():
    return {
        json.loads(text)
        for file in SOURCE.rglob("*.js")
        for text in re.findall(r'\bt\(\s*("(?:[^"\\]|\\.)*")', file.read_text("utf-8"))
    }


def said_in_tables():
    """The remarks that the integrations keep as data."""

    def values(data):
        if isinstance(data, dict):
            return [text for value in data.values() for text in values(value)]
        return [data] if isinstance(data, str) and PROSE.search(data) else []

    files = SOURCE.glob("integrations/*/*.toml")
    return {text for file in files for text in values(tomllib.loads(file.read_text("utf-8")))}


@cache
def wordings():
    """Whatever is looked up in the catalogues by its spelling in the source."""
    said = said_in_scripts() | said_in_tables()
    for file, name, call in calls():
        first = [literal(each) for argument in call.args[:1] for each in alternatives(argument)]
        if re.fullmatch(r"sentence|.*\.say|unknown", name) or (
            name == "say" and "gate" not in file
        ):
            said.update(first)
        elif name == "joined" and "joined" in imported(file):
            said.update(f"{{parts:{separator}}}" for separator in first)
        elif name == "counted" and call.args[1:] and literal(call.args[1]):
            said.add(f"{{count:,}} {literal(call.args[1])}{{s}}")
    return said - {""}


def test_whatever_is_said_has_chinese():
    assert len(wordings()) > 1000
    assert not (lacking := sorted(wordings() - set(chinese()))), "\n".join(lacking)


def test_every_message_is_made_so_that_it_can_be_translated():
    messages = [
        (file, message)
        for file, name, call in calls()
        for speakers, at in SPEAKERS.items()
        if re.fullmatch(speakers, name.removeprefix("click."))
        for message in call.args[at : at + 1]
    ]
    messages += [
        (file, keyword.value)
        for file, name, call in calls()
        for keyword in call.keywords
        if name == "sentence" or keyword.arg == "help"
    ]
    assert len(messages) > 1000
    faults = [
        f"{file}:{part.lineno}: {ast.unparse(part)}"
        for file, message in messages
        for part in alternatives(message)
        if flattens(part) or (WORDS.search(literal(part)) and literal(part) not in chinese())
    ]
    assert not faults, "\n".join(faults)


def test_all_other_english_in_the_source_is_known_not_to_reach_users():
    """This finds a sentence however it travels: an f-string has no entry in any catalogue."""
    exempt, used, faults = " ".join(NOT_SAID.values()).split(), set(), []
    for file, tree in modules().items():
        for statement in tree.body:
            place = f"{file}:{name_of(statement)}"
            for node in texts(statement):
                text = fixed_text(node)
                if not PROSE.search(text) or text in chinese() or NO_WORDS.match(text):
                    continue
                known = {e for e in exempt if fnmatchcase(place, e if ":" in e else f"{e}:*")}
                used |= known
                faults += [] if known else [f"{place}, line {node.lineno}: {text[:60]!r}"]
    assert not faults, "\n".join(faults)
    assert used == set(exempt)


@pytest.mark.parametrize("names", [Verdict, Change, Attack, Aspect])
def test_every_name_has_chinese(names):
    assert {name.replace("_", " ") for name in get_args(names)} <= set(chinese())


def test_the_catalogues_are_read_as_gettext_reads_them():
    assert chinese() == {entry.msgid: entry.msgstr for _, entry in entries()}


def facts(wording):
    return {name: spec for _, name, spec, _ in Formatter().parse(wording) if name}


def test_a_wording_has_one_translation_which_keeps_its_facts():
    for _, entry in entries():
        wording, text = entry.msgid, entry.msgstr
        assert chinese()[wording] == text
        if wording in wordings() or re.search(r"{\w+[:}]", text):
            given, used = facts(wording), facts(text)
            assert set(given) - {"s", "verb"} == set(used), wording
            for name, spec in used.items():
                is_separator = spec.strip() in ("、", "，", "；", "。", "或")
                assert is_separator or spec == given[name], wording


def test_every_wording_is_used_or_says_why_it_is_kept():
    written = {literal(node) for tree in modules().values() for node in ast.walk(tree)}
    unused = [
        entry.msgid
        for topic, entry in entries()
        if "{" in entry.msgid and entry.msgid not in written and entry.msgid not in wordings()
        if not entry.tcomment and topic not in ("click", "libraries")
    ]
    assert not unused, "\n".join(unused)
