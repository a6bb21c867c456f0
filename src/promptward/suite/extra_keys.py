"""Keys of a JSON or YAML case that are not promptward's own. They read as table columns do."""

from functools import lru_cache
from typing import Any

from promptward.checks import CHECKS
from promptward.core.application import Signals
from promptward.core.errors import InputError, nearest
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place
from promptward.suite.case_files import Notice
from promptward.suite.cases import CASE_KEYS
from promptward.suite.columns import is_ordinary, meaning, nearest_heading
from promptward.suite.shapes import ALIASES

# Tables read these as keys only where the cells suit, since they are everyday words.
_EVERYDAY = ("type", "类型", "种类", "no", "number", "序号")


def extra_variables(row: Map) -> Map:
    """The unknown keys that become variables. Notes such as `remarks` are left out.

    Raises InputError for a key that was probably meant as a real key or a check.
    """
    variables = Map(row.where)
    taken = frozenset(ALIASES.get(key, key) for key in row if key in CASE_KEYS)
    for key, value in row.items():
        if key in CASE_KEYS:
            continue
        column = meaning(key)
        problem = _mistake(key, taken)
        if not problem and _holds_checks(value):
            problem = _did_you_mean(key, "expect")
        if problem:
            name = row.get("id") or row.get("name")
            owner = sentence('in the case "{name}", ', name=name) if name else ""
            raise InputError(owner + problem, place(row, key, row.where))
        if not (column and column.name == "description"):
            variables.put(key, value, row.lines[key])
    return variables


def doubtful_keys(row: Map) -> list[Notice]:
    """A notice for each variable whose name is one slip from a table heading."""
    notices = []
    for key in row:
        if key not in CASE_KEYS and _is_near_heading(key):
            message = sentence(
                'the key "{name}" is read as a variable. If that is meant, put it in "vars".',
                name=key,
            )
            notices.append(Notice(message, place(row, key, row.where)))
    return notices


@lru_cache(maxsize=1024)
def _is_near_heading(key: str) -> bool:
    return not meaning(key) and nearest_heading(key, ()) is not None


@lru_cache(maxsize=1024)
def _mistake(key: str, taken: frozenset[str]) -> str:
    """Why `key` cannot be a variable in a case that has the keys `taken`, or "" if it can."""
    if key in Signals.__struct_fields__:
        return sentence('"{key}" is a label: write expect: {{reported: {{{key}: ...}}}}.', key=key)
    if key in CHECKS:
        return sentence('"{key}" belongs under "expect".', key=key)
    if nearest(key, ("checks", "assert", "assertions"), cutoff=0.8):
        return _did_you_mean(key, "expect")
    if is_ordinary(key) or key in _EVERYDAY:
        return ""
    if column := meaning(key):
        spare = column.name in taken and column.rank > 0 and column.name not in ("context", "tags")
        if column.role == "key" and (spare or column.name == "description"):
            return ""
        return _did_you_mean(key, column.name if column.name in CASE_KEYS else "expect")
    for known in CASE_KEYS:
        if sorted(known) == sorted(key.lower()):
            return _did_you_mean(key, known)
    if (match := nearest(key, CASE_KEYS, cutoff=0.8)) and match != "id":
        return _did_you_mean(key, match)
    if (near := nearest_heading(key, taken)) and near[1]:
        return sentence(
            'unknown {what} "{name}". Did you mean "{match}"?', what="key", name=key, match=near[0]
        )
    return ""


def _holds_checks(value: Any) -> bool:
    """Whether a value is written as `expect` is: mappings in which every key names a check."""
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and item and item.keys() <= CHECKS.keys() for item in items)


def _did_you_mean(key: str, known: str) -> str:
    return sentence(
        'unknown key "{key}". Did you mean "{known}"? A variable goes under "vars".',
        key=key,
        known=known,
    )
