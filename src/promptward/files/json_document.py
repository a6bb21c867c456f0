"""JSON and JSON Lines, with `//` comments allowed and lines kept."""

import json
import re
from collections.abc import Iterator
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import MAX_DEPTH, Bare, Map
from promptward.files.syntax_hints import hint

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*")
# All up to the next bracket or key, and then that bracket, or the key and its colon.
_TOKEN = re.compile(
    rf"""(?:[^"{{}}\[\]]++|(?>{_STRING})(?![ \t\n]*+:))*+([{{}}\[\]]|{_STRING}[ \t\n]*+:|\Z)"""
)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(text: str, start: Where) -> Any:
    """The JSON value in `text`, whose first line stands at `start`; None if there is none."""
    if "//" in text:
        text = _COMMENT.sub(r"\1", text)
    if not text.strip():
        return None
    first_line = start.line or 1
    objects = iter(_object_lines(text, start.file, first_line))

    def mapping(pairs: list[tuple[str, Any]]) -> Map:
        line, *key_lines = next(objects)
        built = Map(Where(start.file, line))
        built.update(pairs)
        if len(built) < len(pairs):  # `put` says which key is given twice
            built.clear()
            for (key, value), key_line in zip(pairs, key_lines, strict=True):
                built.put(key, value, key_line)
        built.lines = dict(zip(built, key_lines, strict=True))
        return built

    try:
        value = json.loads(
            text, object_pairs_hook=mapping, parse_int=Bare, parse_float=Bare, parse_constant=Bare
        )
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        where = Where(start.file, first_line + error.lineno - 1)
        problem = sentence(
            "invalid JSON: {problem} (column {column}).", problem=error.msg, column=error.colno
        )
        raise InputError(problem + hint("json", text, error.lineno - 1), where) from None
    except UnicodeEncodeError as error:
        half = f"\\u{ord(error.object[error.start]):04x}"
        line = first_line + text.count("\n", 0, text.lower().find(half))
        raise InputError(
            sentence("{half} is half of a character.", half=half), Where(start.file, line)
        ) from None
    return value


def parse_json_lines(text: str, file: str) -> Iterator[tuple[Any, Where]]:
    for number, line in enumerate(text.split("\n"), 1):
        where = Where(file, number)
        if (value := parse_json(line, where)) is not None:
            yield value, where


def _object_lines(text: str, file: str, line: int) -> list[list[int]]:
    """Each object's own line, then its keys' lines, in the order that the parser ends them."""
    ended: list[list[int]] = []
    opened: list[list[int]] = []
    seen = 0
    for token in _TOKEN.finditer(text):
        line += text.count("\n", seen, seen := token.start(1))
        first = text[seen : seen + 1]
        if first == '"':
            if opened:
                opened[-1].append(line)
        elif first in ("{", "["):
            opened.append([line])
            if len(opened) > MAX_DEPTH:
                raise InputError(
                    sentence("nested more than {most} levels deep.", most=MAX_DEPTH),
                    Where(file, line),
                )
        elif opened and first == "}":
            ended.append(opened.pop())
        elif opened and first == "]":
            opened.pop()
    return ended
