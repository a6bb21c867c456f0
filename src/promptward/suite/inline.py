"""Cases that a Python caller gives as mappings, in place of files."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath

import msgspec

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.json_document import parse_json
from promptward.files.nodes import Map
from promptward.suite.case_files import translated


def is_inline(cases: object) -> bool:
    """Whether a `cases` argument holds cases, and not the names of files."""
    if isinstance(cases, Sequence) and not isinstance(cases, str):
        return any(isinstance(case, Mapping) for case in cases)
    return isinstance(cases, Mapping)


def inline_rows(cases: object) -> list[Map]:
    """A row for each case, read as if from a JSON file. Its "line" is its place in the list."""
    rows = []
    for number, case in enumerate(cases if isinstance(cases, Sequence) else [cases], 1):
        where = Where("<cases>", number)
        if not isinstance(case, Mapping):
            raise InputError(sentence("give cases as files or as mappings, not both."), where)
        try:
            text = msgspec.json.encode(case, enc_hook=_plain).decode()
        except (TypeError, ValueError, RecursionError) as error:
            problem = sentence("a case holds only JSON data: {error}.", error=error)
            raise InputError(problem, where) from None
        row = parse_json(text, where)
        rows.append(translated(row, "") or row)
    return rows


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, PathLike):
        return fspath(value)
    raise TypeError(type(value).__name__)
