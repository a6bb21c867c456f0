"""Reading promptfoo's tests from a CSV, TSV or XLSX table."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import Bare, Map
from promptward.files.sheets import read_tables
from promptward.files.text import MAX_FILE_BYTES, read_text, shown
from promptward.integrations.promptfoo import VOCABULARY

_CSV = VOCABULARY["csv"]
_TYPES = "|".join(_CSV["types"])
_CELL = re.compile(rf"((?:not-)?(?:{_TYPES}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_THRESHOLD_COLUMN = re.compile(r"__config:__expected([1-9]\d{0,3})?:threshold")

_Row = tuple[Where, dict[str, str]]


def read_table_tests(path: Path, named_at: Where) -> Iterator[Map]:
    rows = _sheet_rows(path) if path.suffix.lower() == ".xlsx" else _csv_rows(path, named_at)
    return (_test(cells, where) for where, cells in rows)


def _likeness(cells: list[str]) -> int:
    return 2 if any(cell.strip().startswith("__") for cell in cells) else 1


def _sheet_rows(path: Path) -> Iterator[_Row]:
    for table in read_tables(path, _likeness)[:1]:
        for row in table.rows:
            yield row.where, dict(zip(table.header, row.cells, strict=True))


def _csv_rows(path: Path, named_at: Where) -> Iterator[_Row]:
    """Each row by heading. Cells keep the space around them, which is part of the prompt."""
    text, file = read_text(path, named_at=named_at), shown(path)
    head = [line for line in text.split("\n", 50)[:50] if line.strip(" ,;\t")]
    if not head:
        return
    first = max(head, key=lambda line: _likeness(re.split('[,;\t"]', line)))
    start = text.split("\n", 50).index(first)
    csv.field_size_limit(MAX_FILE_BYTES)
    body = io.StringIO(text.split("\n", start)[-1])
    reader = csv.reader(body, delimiter=max(",;\t", key=first.count), strict=True)
    where, header = Where(file, start + 1), list[str]()
    try:
        for cells in reader:
            if not header:
                header = [name.strip() for name in cells]
            elif "".join(cells[len(header) :]).strip():
                problem = sentence(
                    "this row has {cells} cells, and the header has {width}.",
                    cells=len(cells),
                    width=len(header),
                )
                raise InputError(
                    sentence(
                        "{problem} Put double quotes around a cell with a comma.", problem=problem
                    ),
                    where,
                )
            elif "".join(cells).strip():
                cells += [""] * (len(header) - len(cells))
                yield where, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            where = Where(file, start + reader.line_num + 1)
    except csv.Error:
        problem = sentence(
            "a cell in this row opens with a double quote and does not end with one."
        )
        raise InputError(problem, where) from None


def _test(cells: dict[str, str], where: Where) -> Map:
    """The test in one row: its variables, and what its `__` columns say."""
    variables, options, metadata, asserts = {}, {}, {}, []
    test: dict[str, Any] = {}
    for name, cell in cells.items():
        key = name.lower()
        if not name.startswith("__"):
            variables[name] = cell
        elif key in ("__prefix", "__suffix"):
            options[key[2:]] = cell
        elif not cell.strip():
            continue
        elif key.startswith("__expected"):
            asserts.append(_assertion(cell.strip()) | {"column": name})
        elif key == "__description":
            test["description"] = cell
        elif key == "__provideroutput":
            test["providerOutput"] = cell
        elif key == "__threshold":
            test["threshold"] = Bare(cell.strip())
        elif key.startswith("__metadata:"):
            parts = [part.strip().replace("\\,", ",") for part in re.split(r"(?<!\\),", cell)]
            metadata[name[11:].removesuffix("[]")] = parts if name.endswith("[]") else cell
    for name, cell in cells.items():
        found = _THRESHOLD_COLUMN.fullmatch(name)
        if found and cell.strip() and (index := int(found[1] or 1) - 1) < len(asserts):
            asserts[index]["threshold"] = Bare(cell.strip())
    test |= {"vars": variables, "options": options, "metadata": metadata}
    return Map.of(test | {"assert": [Map.of(each, where) for each in asserts]}, where)


def _assertion(cell: str) -> dict[str, Any]:
    """The assertion in an `__expected` cell, such as `similar(0.9): hello`."""
    alias, colon, rest = cell.partition(":")
    if colon and alias in _CSV["aliases"]:
        return {"type": _CSV["aliases"][alias], "value": rest.strip()}
    if not (found := _CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind, threshold, value = found.groups()
    threshold = threshold or _CSV["thresholds"].get(kind.removeprefix("not-"))
    value, threshold = value and value.strip(), threshold and Bare(threshold)
    return {"type": kind, "value": value, "threshold": threshold}
