"""A config's prompts, and the messages that promptfoo makes of each."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.message import Message, message_text, user_message
from promptward.core.sentence import message_of, sentence
from promptward.files.nodes import Map, place, plain
from promptward.files.text import read_text
from promptward.files.typed import convert
from promptward.files.yaml_document import parse_yaml
from promptward.integrations.promptfoo import nunjucks
from promptward.integrations.promptfoo.ledger import ImportLedger, Unconvertible
from promptward.integrations.promptfoo.references import FILE, References, is_file, listed
from promptward.integrations.promptfoo.values import stringified

_FILE_NAME = re.compile(
    r"(file://|exec:|portkey://|langfuse://|helicone://).*"
    r"|[^{\n]*\.(txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py|sh|rb)(:[\w.]+)?"
)
_SEPARATOR = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_ROLES = ("system", "user", "assistant")


@dataclass(frozen=True)
class SourcePrompt:
    """One prompt of a config, with its text read in."""

    where: Where
    text: str
    name: str = ""  # what its file is to be called
    labels: tuple[str, ...] = ()  # what providers and tests may select it by
    config: Any = None
    problem: str = ""  # why it could not be read


def read_prompts(config: Map, references: References, ledger: ImportLedger) -> list[SourcePrompt]:
    where, node = place(config, "prompts", config.where), config.get("prompts")
    if isinstance(node, dict):
        node = [{"raw": name, "label": label} for name, label in node.items()]
    prompts: list[SourcePrompt] = []
    for entry in listed(node) or ["{{prompt}}"]:
        prompt = _written(references.followed(entry, where), place(entry, None, where), ledger)
        if not _FILE_NAME.fullmatch(prompt.text):
            prompts.append(prompt)
            continue
        try:
            for path in references.paths(prompt.text, prompt.where):
                name, labels = prompt.name or path.stem, (*prompt.labels, path.name)
                for text in _texts(path, references, prompt.where):
                    prompts.append(replace(prompt, text=text, name=name, labels=labels))
        except Unconvertible as error:
            prompts.append(replace(prompt, text="", problem=message_of(error)))
    if not prompts:
        raise InputError("the prompt files are empty.", where)
    return prompts


def _written(entry: Any, where: Where, ledger: ImportLedger) -> SourcePrompt:
    if isinstance(entry, str):
        return SourcePrompt(where, str(entry), labels=(str(entry),))
    if not isinstance(entry, dict) or not (entry.get("raw") or entry.get("id")):
        return SourcePrompt(where, stringified(plain(entry)))
    text = convert(entry.get("raw", ""), str, "raw", where)
    key = convert(entry.get("id", ""), str, "id", where)
    label = convert(entry.get("label", ""), str, "label", where)
    if not text and not _FILE_NAME.fullmatch(key):
        ledger.note(
            where,
            sentence('with no "raw", promptfoo sends the id "{key}" itself as the prompt', key=key),
        )
    name = label if not text and _FILE_NAME.fullmatch(key) else key or label
    return SourcePrompt(where, text or key, name, (label, key), plain(entry.get("config")))


def _texts(path: Path, references: References, where: Where) -> Iterator[str]:
    """The prompts in one file."""
    text, suffix = read_text(path, named_at=where), path.suffix.lower()
    if suffix == ".txt":
        yield from filter(None, map(str.strip, _SEPARATOR.split(text)))
    elif suffix == ".jsonl":
        yield from filter(str.strip, text.split("\n"))
    elif suffix in (".md", ".j2"):
        yield text
    elif suffix in (".json", ".yaml", ".yml"):
        try:
            data = plain(references.document(path, where))
        except InputError:  # it is valid only once it is rendered
            yield text
        else:
            yield stringified(_with_files(data, references, where))
    else:
        raise Unconvertible(
            sentence("{file}{name} is no text, JSON or YAML prompt", file=FILE, name=path.name)
        )


def _with_files(data: Any, references: References, where: Where) -> Any:
    if isinstance(data, list):
        return [_with_files(item, references, where) for item in data]
    if isinstance(data, dict):
        return {key: _with_files(item, references, where) for key, item in data.items()}
    return references.content(data, where) if is_file(data) else data


def message_templates(text: str) -> list[Message] | None:
    """A template for each message; None if the messages appear only once it is rendered."""
    try:
        return _chat(json.loads(text))
    except (ValueError, RecursionError):
        if _is_chat(text):
            return None
    return [user_message(nunjucks.guarded(text))]


def messages(text: str, variables: dict[str, Any]) -> list[Message]:
    """The messages that promptfoo sends for a prompt and a test's variables."""
    templates = message_templates(text)
    if templates and _is_chat(text):
        return [m | {"content": nunjucks.render(message_text(m), variables)} for m in templates]
    sent = nunjucks.render(nunjucks.guarded(text), rendered_values(text, variables))
    if not _is_chat(sent):
        return [user_message(sent)]
    try:
        is_yaml = sent.lstrip().startswith("-")
        return _chat(plain(parse_yaml(sent, Where())) if is_yaml else json.loads(sent))
    except (ValueError, RecursionError, InputError):
        raise Unconvertible(sentence("once filled, it is no valid list of messages")) from None


def rendered_values(text: str, variables: dict[str, Any]) -> dict[str, Any]:
    """The variables, each rendered as a template itself, as promptfoo does outside JSON prompts."""
    if _is_chat(text) and message_templates(text):
        return variables
    values = dict(variables)
    for name, value in variables.items():
        if isinstance(value, str) and nunjucks.TAG.search(value):
            template = nunjucks.guarded(value)
            if nunjucks.names_in(template) <= {*variables, "env"}:
                values[name] = nunjucks.render(template, variables)
    return values


def _is_chat(text: str) -> bool:
    return bool(re.match(r"\s*(- role:|\[\s*\{)", text))


def _chat(data: Any) -> list[Message]:
    if not isinstance(data, list) or not data:
        raise Unconvertible(sentence("it is JSON, but no list of messages"))
    for message in data:
        if not isinstance(message, dict) or message.keys() != {"role", "content"}:
            raise Unconvertible(sentence('only messages of a "role" and a "content" are converted'))
        if message["role"] not in _ROLES or not isinstance(message["content"], str):
            raise Unconvertible(
                sentence("only text from the system, user and assistant is converted")
            )
    if data[-1]["role"] != "user":
        raise Unconvertible(sentence("its last message is not the user's"))
    return data
