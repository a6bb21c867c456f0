"""Putting other words into the messages of a JSON or YAML prompt file, and changing no more."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from os.path import commonprefix
from pathlib import Path

import yaml

from promptward.core.errors import NOWHERE, InputError
from promptward.files.editing import as_json
from promptward.suite.prompt_formats import read_format
from promptward.suite.prompt_formats.source import Source
from promptward.templates.parts import parts

_JSON_TEXT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
_ANCHOR = 12  # characters before a change, by which its place is found


def reworded(path: Path, was: Mapping[str, str], wanted: Mapping[str, str]) -> str | None:
    """The file's text with the `wanted` parts, if it holds the parts `was`, each as one value.

    A change counts only if the file then reads back as wanted.
    """
    source, now = Source(path, NOWHERE), dict(was)
    text: str | None = source.text
    for name in [name for name in wanted if wanted[name] != was[name]]:
        now[name] = wanted[name]
        tries = _tries(text, source.is_json, was[name], wanted[name]) if text else ()
        text = next((each for each in tries if _texts(path, each) == now), None)
    return text


def _texts(path: Path, text: str) -> dict[str, str]:
    with suppress(InputError):
        if prompt := read_format(path, NOWHERE, text):
            return {name: template.text for name, template in parts(prompt).items()}
    return {}


def _tries(text: str, is_json: bool, old: str, new: str) -> Iterator[str]:
    """`text` with `new` in each place that holds `old`, in each way of writing it."""
    for start, end in (_json_places if is_json else _yaml_places)(text, old):
        written = text[start:end].rstrip()
        if is_json:
            ways = [json.dumps(new, ensure_ascii=written.isascii() and "\\u" in text)]
        else:
            before = text[text.rfind("\n", 0, start) + 1 : start]
            ways = [_in_place(written, old, new), _block(written, before, new), as_json(new)]
        yield from (text[:start] + way + text[start + len(written) :] for way in ways)


def _json_places(text: str, value: str) -> Iterator[tuple[int, int]]:
    for found in _JSON_TEXT.finditer(text):
        with suppress(ValueError):  # it is in a comment
            if json.loads(found[0]) == value:
                yield found.span()


def _yaml_places(text: str, value: str) -> Iterator[tuple[int, int]]:
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text):
            if isinstance(token, yaml.ScalarToken) and token.value == value:
                yield token.start_mark.index, token.end_mark.index


def _in_place(written: str, old: str, new: str) -> str:
    """A value as it is written, with only the words that differ replaced."""
    start = len(commonprefix([old, new]))  # noqa: RUF071
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    start = max(start - _ANCHOR, old.rfind("\n", 0, start) + 1)
    return written.replace(old[start : len(old) - end], new[start : len(new) - end], 1)


def _block(written: str, before: str, new: str) -> str:
    """A value as a literal block, at the indent that it has or else under its key."""
    header, _, body = written.partition("\n")
    is_block = header.startswith(("|", ">"))
    own = re.search(r"(?m)^ *(?=\S)", body) if is_block else None
    indent = own[0] if own else " " * (len(before) - len(before.lstrip(" -")) + 2)
    comment = header.lstrip("|>+-0123456789") if is_block else ""
    lines = [line and indent + line for line in new.removesuffix("\n").split("\n")]
    return "\n".join([("|" if new.endswith("\n") else "|-") + comment, *lines])
