"""The commands, flags, keys and files that the manual's prose names exist."""

import json
import re
import shlex
from contextlib import suppress
from functools import cache

import click
import pytest
from manual_blocks import PAGES, ROOT, parse, prose

import promptward
from promptward.cli import promptward as main
from promptward.core.policy import Policy
from promptward.suite.prompt_file import FrontMatter

SOURCE = ROOT / "src/promptward"

# Names that belong to other tools, or to a page's own example.
FOREIGN = {
    *("count_tokens", "strict", "HTTP_PROXY", "HTTPS_PROXY", "reasoning_format", "lint-imports"),
    *("pull_request_target", "working-directory", "PROMPTWARD_REPOSITORY", "must_contian"),
    *("retrieved_contexts", "reference_contexts", "user_score", "wrap_openai", "first_name"),
    *("rouge-n", "select-best", "weight", "evaluation_results", "--suites", "--tables"),
    *("expected_value", "expected_sql", "expected_intent"),
    *("expected_tools", "expected_phrases", "expected_answer_contains", "key_points"),
}


def spans(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


@cache
def flags(command=main):
    context = click.Context(command)
    found = {flag for parameter in command.get_params(context) for flag in parameter.opts}
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= flags(command.get_command(context, name))
    return found


@cache
def keys():
    """Every key that a suite, case or prompt file takes, or that a JSON report has."""
    reports = "".join(path.read_text("utf-8") for path in SOURCE.glob("reports/**/json.py"))
    found = {*FrontMatter.__struct_fields__, *re.findall(r'"(\w+)":', reports)}
    for kind in ("suite", "cases"):
        text = json.dumps(promptward.schema(kind))
        json.loads(text, object_hook=lambda node: found.update(node.get("properties", ())) or node)
    return found


@cache
def source_words():
    files = [path for kind in ("py", "yaml") for path in SOURCE.rglob(f"*.{kind}")]
    return set(re.findall(r"[\w-]+", "\n".join(path.read_text("utf-8") for path in files)))


def unknown(span):
    """The names in one piece of code that the product does not have."""
    if script := re.search(r"\b(?:benchmarks|scripts|tests)/[\w/.]+", span):
        if not (ROOT / script[0]).exists():
            yield script[0]
        return
    for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", span):
        if flag.replace("--promptward-", "--") not in flags():
            yield flag
    if (setting := re.match(r"gate\.(\w+)", span)) and setting[1] not in Policy.__struct_fields__:
        yield setting[0]
    if (name := re.match(r"promptward\.(?!yaml)(\w+)", span)) and name[1] not in promptward.__all__:
        yield name[0]
    if (key := re.match(r"([a-z_]+): \S", span)) and key[1] not in keys():
        yield key[1]
    if re.fullmatch(r"[a-z]+([_-][a-z]+)+|[A-Z]+(_[A-Z]+)+", span) and span not in source_words():
        yield span


@pytest.mark.parametrize("page", PAGES)
def test_every_name_exists(page):
    found = {name for span in spans(page) for name in unknown(span)}
    assert found - FOREIGN == set(), "if it is not promptward's, add it to FOREIGN"


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses(page):
    """Prose may leave out a required argument, and put a capital word in place of a value."""
    for span in spans(page):
        if re.match(r"promptward [a-z]", span):
            line = re.sub(r"\bN\b", "1", span.partition(" | ")[0])
            with suppress(click.MissingParameter):
                parse(shlex.split(line)[1:])
