"""The .properties format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.text import from_java

_SPACE = " \t\f"
_ENTRY = re.compile(r"((?:\\.|[^\\=: \t\f])*+)[ \t\f]*[=:]?[ \t\f]*(.*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPES = {"t": "\t", "r": "\r", "n": "\n", "f": "\f"}
_SEPARATOR = re.compile(r"[#!]---[ \t\f]*")


class Property(NamedTuple):
    key: str
    value: str
    line: int
    document: int  # Spring Boot parts documents at "#---"


def parse_properties(text: str, file: str) -> Iterator[Property]:
    """Yield the entries as java.util.Properties reads them, each with its line."""
    lines = re.split(r"\r\n|\r|\n", text)
    numbered, document = enumerate(lines, 1), 0
    for number, line in numbered:
        pieces = [line.lstrip(_SPACE)]
        if pieces[0][:1] in ("", "#", "!") or pieces[0] == "\\":
            document += _parts_documents(lines, number - 1)
            continue
        while (len(pieces[-1]) - len(pieces[-1].rstrip("\\"))) % 2:
            pieces[-1] = pieces[-1][:-1]
            pieces.append(next(numbered, (0, ""))[1].lstrip(_SPACE))
        if found := _ENTRY.fullmatch("".join(pieces)):
            where = Where(file, number)
            yield Property(
                _unescaped(found[1], where), _unescaped(found[2], where), number, document
            )


def _parts_documents(lines: list[str], at: int) -> bool:
    """Whether the line is a `#---` separator with no comment beside it."""
    if not _SEPARATOR.fullmatch(lines[at]):
        return False
    beside = [*lines[at - 1 : at], *lines[at + 1 : at + 2]]
    return not any(line.lstrip(_SPACE).startswith(lines[at][0]) for line in beside)


def _unescaped(text: str, where: Where) -> str:
    def character(found: re.Match[str]) -> str:
        if found[2] == "u":
            raise InputError("\\u needs four hex digits. Write a literal backslash as \\\\.", where)
        return chr(int(found[1], 16)) if found[1] else _ESCAPES.get(found[2], found[2])

    return from_java(_ESCAPE.sub(character, text))
