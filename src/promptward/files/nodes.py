"""Parsed documents that remember their lines and how each value was typed."""

import math
import re
from typing import Any, Self

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence

MAX_DEPTH = 64

_INT = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class Bare(str):
    """A value typed without quotes. `012`, `1.10` and `no` stay as typed where text is wanted."""

    __slots__ = ()

    def value(self) -> Any:
        """The number, boolean or null that it spells, or else its text."""
        if self.lower() in _WORDS:
            return _WORDS[self.lower()]
        if _INT.fullmatch(self):
            return int(self)
        if _FLOAT.fullmatch(self) and math.isfinite(float(self)):
            return float(self)
        return str(self)


class Map(dict[str, Any]):
    """A mapping, with the line of each key."""

    __slots__ = ("lines", "where")

    def __init__(self, where: Where) -> None:
        self.where = where
        self.lines: dict[str, int] = {}

    @classmethod
    def of(cls, fields: dict[str, Any], where: Where) -> Self:
        """A mapping whose keys all stand at `where`, such as a table's row."""
        mapping = cls(where)
        mapping.update(fields)
        mapping.lines = dict.fromkeys(fields, where.line)
        return mapping

    def put(self, key: str, value: Any, line: int) -> None:
        if key in self:
            problem = sentence(
                '"{key}" is given twice; the first is on line {line}.',
                key=key,
                line=self.lines[key],
            )
            raise InputError(problem, Where(self.where.file, line))
        self[key] = value
        self.lines[key] = line


def place(node: object, key: str | None, otherwise: Where) -> Where:
    """Where `node`, or its `key`, stands; `otherwise` for data that came from no file."""
    if not isinstance(node, Map):
        return otherwise
    return Where(node.where.file, node.lines[key]) if key in node.lines else node.where


def is_null(node: object) -> bool:
    return node is None or (isinstance(node, Bare) and node in ("", "~", "null", "Null", "NULL"))


def plain(node: Any, as_typed: bool = False) -> Any:
    """`node` as JSON data. With `as_typed`, a number that would print differently stays text."""
    if isinstance(node, Bare):
        value = node.value()
        respelt = type(value) in (int, float) and str(value) != node
        return str(node) if as_typed and respelt else value
    if isinstance(node, dict):
        return {key: plain(value, as_typed) for key, value in node.items()}
    if isinstance(node, list):
        return [plain(item, as_typed) for item in node]
    return node
