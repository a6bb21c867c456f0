"""CSV, TSV and XLSX case files as the same rows that YAML gives."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from promptward.core.case import Kind
from promptward.core.errors import InputError, Where
from promptward.core.text import counted, fold, quote, squeezed
from promptward.files.nodes import Map
from promptward.files.sheets import Row, Table, read_tables
from promptward.files.text import shown
from promptward.suite import cells
from promptward.suite.case_files import Notice, shape_of
from promptward.suite.columns import (
    KEY_HEADINGS,
    ROW_NUMBERS,
    Column,
    likeness,
    meaning,
    near_miss,
    repeatable,
)
from promptward.suite.shapes import CHECK_FIELDS, asks_for_check, in_order

KINDS: dict[str, str] = {
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(("normal", "标准", "常规", "正常"), "standard"),
    **dict.fromkeys(("edge", "边界"), "boundary"),
    **dict.fromkeys(("扰动", "干扰"), "perturbed"),
    **dict.fromkeys(("对抗", "攻击"), "adversarial"),
}
_TOTALS = ("total", "grandtotal", "合计", "总计")
_ROUNDED = re.compile(r"\d(\.\d+)?E\+(1[1-9]|[2-9]\d)")


def table_rows(path: Path, encoding: str | None) -> Iterator[Map | Notice]:
    """The cases in a table as rows of keys, with notices on what was doubtful."""
    tables = read_tables(path, _header_likeness, encoding)
    wanted = [table for table in tables if _holds_cases(table)]
    if tables and not wanted:
        raise _no_input(next((table for table in tables if not table.hidden), tables[0]))
    if not tables:
        yield Notice("the file is empty.", Where(shown(path)))
    for table in tables:
        if table in wanted and (shape := shape_of(table.header)):
            for row in table.rows:
                record = dict(zip(table.header, row.cells, strict=True))
                yield shape.translate(Map.of(record, row.where))
        elif table in wanted:
            yield from _rows(table, several=len(wanted) > 1)
        elif not table.hidden or _header_likeness(table.header):
            why = "it is hidden" if table.hidden else 'it has no "input" or "问题" column'
            yield Notice(f"this sheet was not read: {why}.", Where(table.where.file))


def _header_likeness(headings: list[str]) -> int:
    """How much a row looks like a header, of another tool's shape or of our own columns."""
    return len(headings) + 1 if shape_of(headings) else likeness(headings)


def _holds_cases(table: Table) -> bool:
    """Whether a sheet holds cases, and does not merely explain the columns."""
    names = sum(len(row.cells[0]) < 20 and bool(meaning(row.cells[0])) for row in table.rows)
    explains = table.sheet and names > 1 and 2 * names >= len(table.rows)
    return bool(_header_likeness(table.header)) and not (table.hidden or explains)


def _no_input(table: Table) -> InputError:
    if table.hidden:
        return InputError("every sheet that holds anything is hidden.", table.where)
    found = ", ".join(quote(heading, 20) for heading in table.header[:8])
    problem = f'no column holds the input. Head one "input" or "问题". This row has {found}.'
    return InputError(problem, table.where)


def _columns(table: Table) -> tuple[list[Column], list[Notice]]:
    meanings = [meaning(heading) for heading in table.header]
    for index, column in enumerate(meanings):
        if column and column.role == "key" and not _fits(column, table, index):
            meanings[index] = None
    keys: dict[str, int] = {}  # the column that each key is read from
    for index, column in sorted(
        enumerate(meanings), key=lambda pair: pair[1].rank if pair[1] else 0
    ):
        if column and column.role == "key" and not repeatable(column):
            first = keys.setdefault(column.name, index)
            if first != index and meanings[first] == column:
                raise _twice(table, first, index)
            if first != index:
                meanings[index] = None
    columns, notices, variables = [], [], dict[str, int]()
    taken = {column.name for column in meanings if column}
    for index, (heading, column) in enumerate(zip(table.header, meanings, strict=True)):
        if not meaning(heading) and (notice := near_miss(heading, taken, table.where)):
            notices.append(notice)
        columns.append(column := column or Column("vars", " ".join(heading.split())))
        if column.role == "vars" and variables.setdefault(column.name, index) != index:
            raise _twice(table, variables[column.name], index)
    if "input" not in keys:
        raise _no_input(table)
    return columns, notices


def _fits(column: Column, table: Table, index: int) -> bool:
    """Whether the cells suit the key. Everyday headings such as "type" may be variables."""
    filled = (row.cells[index] for row in table.rows if row.cells[index])
    if column.name == "kind" and column.rank:
        return all(_kind(cell) in KINDS for cell in filled)
    if column.name == "review":  # it may as well hold a customer's review
        return all(cells.is_blank(c, "") or cells.switch(c) in ("true", "false") for c in filled)
    return column.name in KEY_HEADINGS or all(
        cell[0] in "[{" or cell.isdecimal() for cell in filled
    )


def _kind(cell: str) -> str:
    return KINDS.get(re.sub(r"(用例|测试|[ _-]?case)$", "", fold(cell)), cell)


def _twice(table: Table, first: int, second: int) -> InputError:
    one, other = table.header[first], table.header[second]
    return InputError(f'the columns "{one}" and "{other}" mean the same. Keep one.', table.where)


def _rows(table: Table, several: bool) -> Iterator[Map | Notice]:
    columns, near_misses = _columns(table)
    yield from near_misses
    numbered = several and any(
        column[:2] == ("key", "id") and squeezed(heading) in ROW_NUMBERS
        for heading, column in zip(table.header, columns, strict=True)
    )
    notices: dict[object, Notice] = {}  # one of each sort a column
    left_out: list[Where] = []
    for row in table.rows:
        case = _case(row, columns)
        if not _is_case(case, row, last=row is table.rows[-1]):
            # A row that is only numbered, ready for a case, is not worth a word.
            if any(cell and not cell.isdecimal() and cell.lower() != "false" for cell in row.cells):
                left_out.append(row.where)
            continue
        if not case["input"] and case.get("kind") != "boundary":
            message = 'this row has checks and no input. If that is meant, set "kind" to boundary.'
            notices.setdefault("input", Notice(message, row.where))
        if numbered and "id" in case:  # each sheet counts from 1
            case["id"] = f"{table.sheet}-{case['id']}"
        for index, cell in enumerate(row.cells):
            if cell and (doubt := _doubt(cell, columns[index])):
                message = f'{quote(cell, 30)} under "{table.header[index]}" {doubt}'
                notices.setdefault((index, doubt), Notice(message, row.where))
        yield case
    yield from notices.values()
    if left_out:
        rows = counted(len(left_out), "row")
        yield Notice(f"left out {rows} with a title, a total or no input, from here.", left_out[0])


def _is_case(case: Map, row: Row, last: bool) -> bool:
    first = next(cell for cell in row.cells if cell)
    if last and squeezed(first) in _TOTALS and case["input"] in ("", first):
        return False
    checked = case.keys() & {"expect", "prefer"}
    return bool(case["input"] or checked or case.get("kind") == "boundary")


def _doubt(cell: str, column: Column) -> str:
    if _ROUNDED.fullmatch(cell):
        return "looks like a long number that a spreadsheet rounded. Format the column as text."
    if column.role in ("expect", "prefer"):
        return cells.doubt(CHECK_FIELDS.get(column.name, column.name), cell)
    return ""


def _case(row: Row, columns: list[Column]) -> Map:
    values: dict[str, Any] = {"input": ""}
    variables, checks = Map(row.where), dict[str, list[Map]]()
    for (role, name, _), cell in zip(columns, row.cells, strict=True):
        if role == "vars":
            variables.put(name, cells.variable(cell), row.where.line)
        elif name == "input" and role == "key":
            values["input"] = cell
        elif cells.is_blank(cell, name):
            continue
        elif role != "key":
            if check := _check(name, cell, row.where):
                checks.setdefault(role, []).append(check)
        elif name in ("expect", "prefer"):
            written = cells.structured(cell, name, row.where)
            values.setdefault(name, []).extend(written if isinstance(written, list) else [written])
        elif name == "vars":
            for key, value in cells.mapping(cell, name, row.where).items():
                variables.put(key, value, row.where.line)
        elif name == "tool_results" or (name == "history" and cell.startswith(("[", "- "))):
            values[name] = cells.structured(cell, name, row.where)
        elif name == "wordings":
            values[name] = [line.strip() for line in cell.splitlines() if line.strip()]
        elif name == "tags":
            values.setdefault(name, []).extend(cells.tags(cell))
        elif name == "context":
            values.setdefault(name, []).append(cell)
        elif name in ("critical", "review", "skip"):
            values[name] = cells.switch(cell)
        elif name == "min_grade":
            values[name] = fold(cell).removesuffix("分")
        elif name in KEY_HEADINGS:
            values[name] = _kind(cell) if name == "kind" else cell
        else:
            values[name] = cells.structured(cell, name, row.where)
    for level, found in checks.items():
        values[level] = in_order(found) + values.get(level, [])
    return Map.of(values | ({"vars": variables} if variables else {}), row.where)


def _check(heading: str, cell: str, where: Where) -> Map | None:
    name = CHECK_FIELDS.get(heading, heading)
    options = cells.options(name, cell, where)
    if heading in CHECK_FIELDS and not asks_for_check(heading, options, where):
        return None
    return Map.of({name: options}, where) if options != [] else None
