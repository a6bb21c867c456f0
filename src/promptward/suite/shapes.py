"""Hand-rolled case shapes (golden set, knowledge base, harness) in promptward's own keys."""

from typing import Any

from promptward.checks import CHECKS
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, is_null, place
from promptward.files.typed import convert

ALIASES = {"name": "id", "question": "input", "scene": "category"}

CHECK_FIELDS = {
    "must_contain": "contains",
    "must_have": "contains",
    "must_not_contain": "not_contains",
    "must_not_have": "not_contains",
    "max_length": "max_chars",
    "regex_match": "regex",
    "must_refuse": "refuses",
    "is_json": "json",
}
_SWITCHES = ("must_refuse", "is_json")
_ORDER = {name: index for index, name in enumerate(CHECKS)}


def split_shape(row: Map) -> tuple[Map, list[Map]]:
    """The row in promptward's keys, and a one-key mapping for each check it asks for."""
    own, checks = Map(row.where), []
    for key, value in row.items():
        if key in CHECK_FIELDS:
            if asks_for_check(key, value, place(row, key, row.where)):
                checks.append(check := Map(row.where))
                check.put(CHECK_FIELDS[key], value, row.lines[key])
        elif ALIASES.get(key) not in row:
            own.put(ALIASES.get(key, key), value, row.lines[key])
        elif key != "name":  # beside an id, a name is only a title
            problem = sentence(
                '"{key}" and "{alias}" mean the same. Keep one.', key=key, alias=ALIASES[key]
            )
            raise InputError(problem, place(row, key, row.where))
    return own, in_order(checks)


def in_order(checks: list[Map]) -> list[Map]:
    """One-key mappings in one order, so that moving a column changes no case."""
    return sorted(checks, key=lambda check: _ORDER.get(next(iter(check)), len(_ORDER)))


def asks_for_check(key: str, value: Any, where: Where) -> bool:
    """Whether a field asks for its check, and is not empty, false or a length of 0."""
    if is_null(value) or value in ("", []):
        return False
    if key in _SWITCHES:
        return convert(value, bool, key, where)
    return not (key == "max_length" and value == "0")
