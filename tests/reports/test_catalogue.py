"""No phrase lacks Chinese. To mend a failure, add it to locale/zh/."""

import ast
import json
import re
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
ENTRIES = [
    (entry.tcomment, entry.msgid, entry.msgstr)
    for file in sorted((SOURCE / "locale/zh").glob("*.po"))
    for entry in polib.pofile(file)
]
# Every sentence in these ends up in a verdict or a report.
SPEAKING = (
    "gate/*.py",
    "reports/sections/*.py",
    "reports/html/[!s]*.py",
    "reports/explanation/[st]*.py",
    "reports/metrics/readiness.py",
    "reports/history.py",
    "reports/summary.py",
    "reports/terminal.py",
)
# Its warnings are those of --dry-run, which gives no verdict.
NO_VERDICT = "rehearsal.py"
NOT_WORDS = re.compile(r"Row|bold .*|promptward \w+|git apply")


def nodes(*patterns):
    for file in sorted({file for pattern in patterns for file in SOURCE.glob(pattern)}):
        yield file, ast.parse(file.read_text("utf-8"))


def texts(node):
    """String literals and the fixed parts of f-strings, but no docstring or exception."""
    if isinstance(node, ast.Constant):
        yield from [node.value] * isinstance(node.value, str)
    elif not isinstance(node, ast.Raise | ast.FormattedValue) and not (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    ):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def calls(tree, name):
    return (
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and node.args and re.search(name, ast.unparse(node.func))
    )


def spelt_out(argument, tree):
    """The texts in an argument, also where it names one of the module's constants."""
    for node in tree.body if isinstance(argument, ast.Name) else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == argument.id:
            return list(texts(node.value))
    return list(texts(argument))


def facts(wording):
    return {name: spec for _, name, spec, _ in Formatter().parse(wording) if name}


def said_in_scripts():
    return {
        json.loads(literal)
        for file in SOURCE.rglob("*.js")
        for literal in re.findall(r'\bt\(\s*("(?:[^"\\]|\\.)*")', file.read_text("utf-8"))
    }


def test_whatever_is_said_has_chinese():
    said = said_in_scripts()
    for _, tree in nodes("**/*.py"):
        arguments = [call.args[0] for call in calls(tree, r"words\.say$|^sentence$")]
        if "say = " in ast.unparse(tree):
            arguments += [call.args[0] for call in calls(tree, "^say$")]
        arguments += [call.args[2] for call in calls(tree, "^Reason$") if len(call.args) > 2]
        for argument in arguments:
            if isinstance(argument, ast.Constant | ast.Name):
                said.update(spelt_out(argument, tree))
    assert len(said) > 150
    assert not (lacking := sorted(said - set(chinese()))), "\n".join(lacking)


def test_every_sentence_of_a_verdict_a_warning_or_a_failed_check_has_chinese():
    """Many are put together from pieces, so each piece must be part of some wording."""
    pieces = {text for _, tree in nodes(*SPEAKING) for text in texts(tree)}
    for file, tree in nodes(
        "checks/*.py",
        "engine/*.py",
        "sides/*.py",
        "traffic/shadow.py",
        "targets/*.py",
        "jobs/blame/*.py",
        "jobs/mutate/*.py",
        "jobs/*ing.py",
    ):
        for call in calls(tree, r"^(fails|Finding|Halt)$|warnings\.append$"):
            pieces.update(() if file.name == NO_VERDICT else spelt_out(call.args[-1], tree))
    known = "\n".join(wording.replace("{s}", "") for wording in chinese())
    prose = {
        piece.strip(' .,:;()"')
        for text in pieces
        for piece in re.split(r"\{[^}]*\}", text)
        if re.search(r"[A-Za-z] [a-z]|^[A-Z][a-z]+$", piece)
    }
    assert len(prose) > 200
    lacking = sorted(p for p in prose if p not in known and not NOT_WORDS.fullmatch(p))
    assert not lacking, "\n".join(lacking)


@pytest.mark.parametrize("names", [Verdict, Change, Attack, Aspect])
def test_every_name_has_chinese(names):
    assert {name.replace("_", " ") for name in get_args(names)} <= set(chinese())


def test_a_wording_has_one_translation_which_keeps_its_facts():
    for _, wording, text in ENTRIES:
        assert chinese()[wording] == text
        given, used = facts(wording), facts(text)
        assert set(given) - {"s", "verb"} == set(used), wording
        for name, spec in used.items():
            is_separator = spec.strip() in ("、", "，", "；", "。")
            assert is_separator or spec == given[name], wording


def test_every_wording_is_used_or_says_why_it_is_kept():
    written = {text for _, tree in nodes("**/*.py") for text in literals(tree)} | said_in_scripts()
    unused = [w for why, w, _ in ENTRIES if "{" in w and w not in written and not why]
    assert not unused, "\n".join(unused)


def literals(tree):
    return (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
