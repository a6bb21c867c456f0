"""CSV, TSV and XLSX case files as the same rows that YAML gives."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from promptward.core.case import Kind
from promptward.core.errors import InputError, Where, unknown
from promptward.core.sentence import sentence
from promptward.core.text import counted, fold, quote, squeezed
from promptward.files.nodes import Map
from promptward.files.sheets import Row, Table, read_tables
from promptward.files.text import shown
from promptward.suite import cells
from promptward.suite.case_files import Notice, Reading, Translated, shapes_of, translated
from promptward.suite.columns import (
    KEY_HEADINGS,
    ROW_NUMBERS,
    Column,
    input_candidates,
    input_heading,
    likeness,
    meaning,
    near_miss,
    repeatable,
)
from promptward.suite.other_tools import EVERYDAY, is_ragas_score
from promptward.suite.passages import PASSAGE_NAMES
from promptward.suite.references import is_reference
from promptward.suite.shapes import CHECK_FIELDS, in_order

KINDS: dict[str, str] = {
    **{kind: kind for kind in get_args(Kind)},
    **dict.fromkeys(("normal", "标准", "常规", "正常"), "standard"),
    **dict.fromkeys(("edge", "边界"), "boundary"),
    **dict.fromkeys(("扰动", "干扰"), "perturbed"),
    **dict.fromkeys(("对抗", "攻击"), "adversarial"),
}
_GUESSED = 1  # the likeness of a header that is known only by its reference answer
_SETTINGS = ("expect", "prefer", "critical", "min_grade", "review", "skip", "tags", "kind")
_TOTALS = ("total", "grandtotal", "合计", "总计")
_FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
_ROUNDED = re.compile(r"\d(\.\d+)?E\+(1[1-9]|[2-9]\d)")


def table_rows(path: Path, reading: Reading) -> Iterator[Map | Notice]:
    """The cases in a table as rows of keys, with notices on what was doubtful."""
    header_likeness = partial(_header_likeness, chosen=reading.input_column)
    tables = read_tables(path, header_likeness, reading.encoding)
    readable = [table for table in tables if header_likeness(table.header) and _holds_cases(table)]
    # An input column is guessed only where no sheet names one.
    sure = [table for table in readable if header_likeness(table.header) > _GUESSED]
    wanted = sure or readable
    if tables and not wanted:
        raise _no_input(next((table for table in tables if not table.hidden), tables[0]))
    if not tables:
        yield Notice(sentence("the file is empty."), Where(shown(path)))
    for table in tables:
        if table in wanted:
            yield from _rows(table, len(wanted) > 1, reading.input_column)
        elif not table.hidden or header_likeness(table.header):
            why = (
                sentence("it is hidden")
                if table.hidden
                else sentence('it has no "input" or "问题" column')
            )
            yield Notice(
                sentence("this sheet was not read: {why}.", why=why), Where(table.where.file)
            )


def _header_likeness(headings: list[str], chosen: str) -> int:
    """How much a row looks like a header: of our columns, another tool's shape or a team's own."""
    short = [heading for heading in headings if len(heading) < 80]
    if chosen and squeezed(chosen) in map(squeezed, short):
        return _GUESSED + len(headings) + 2
    if shapes_of(short, in_table=True):
        return _GUESSED + len(headings) + 1
    if own := likeness(headings):
        return _GUESSED + own
    if len(short) > 1 and any(map(is_reference, short)) and input_candidates(short):
        return _GUESSED
    known = [column for column in map(meaning, short) if column]
    has_check = any(column.role == "expect" or column.name == "expect" for column in known)
    return _GUESSED if has_check and len(list(filter(None, short))) > 1 else 0  # variables only


def _holds_cases(table: Table) -> bool:
    """Whether a sheet holds cases, and does not merely explain the columns."""
    names = sum(len(row.cells[0]) < 20 and bool(meaning(row.cells[0])) for row in table.rows)
    explains = table.sheet and names > 1 and 2 * names >= len(table.rows)
    return not (table.hidden or explains)


def _no_input(table: Table) -> InputError:
    if table.hidden:
        return InputError("every sheet that holds anything is hidden.", table.where)
    found = ", ".join(quote(heading, 20) for heading in table.header[:8])
    problem = sentence(
        'no column holds the input. Head one "input" or "问题". This row has {found}. Or '
        "name one with --input-column.",
        found=found,
    )
    return InputError(problem, table.where)


def _columns(table: Table, chosen: str) -> tuple[list[Column], list[Notice]]:
    meanings = [meaning(heading) for heading in table.header]
    if chosen and squeezed(chosen) not in map(squeezed, table.header):
        raise InputError(unknown("column", chosen, table.header), table.where)
    if heading := input_heading(table.header, chosen, table.where):
        index = table.header.index(heading)
        if chosen or not meanings[index]:
            meanings[index] = Column("key", "input", -1)
    for index, column in enumerate(meanings):
        is_misfit = column and column.role == "key" and not _fits(column, table, index)
        if is_misfit or is_ragas_score(table.header[index], table.header):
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
        if not (column or meaning(heading)) and (notice := near_miss(heading, taken, table.where)):
            notices.append(notice)
        columns.append(column := column or Column("vars", " ".join(heading.split())))
        if column.role == "vars" and variables.setdefault(column.name, index) != index:
            raise _twice(table, variables[column.name], index)
    if "input" not in keys and not variables and not keys.keys() & {"vars", "simulated_user"}:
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
    return InputError(
        sentence(
            'the columns "{one}" and "{other}" mean the same. Keep one.', one=one, other=other
        ),
        table.where,
    )


def _rows(table: Table, several: bool, chosen: str) -> Iterator[Map | Notice]:
    shaped: list[Map | None] = [None] * len(table.rows)
    own: dict[int, Column] = {}
    if shapes_of(table.header, in_table=True):
        own = _own_columns(table)
        shaped = [_shaped(table.header, row, own, chosen) for row in table.rows]
    try:
        if any(shaped) and not any(_is_input(heading) for heading in table.header):
            raise _no_input(table)
        columns, near_misses = _columns(table, chosen)
    except InputError:
        if not any(shaped) or (len(set(table.header)) < len(table.header)):
            raise
        yield from _only_shaped(table, shaped, own)
        return
    yield from near_misses
    numbered = several and any(
        column[:2] == ("key", "id") and squeezed(heading) in ROW_NUMBERS
        for heading, column in zip(table.header, columns, strict=True)
    )
    notices: dict[object, Notice] = {}  # one of each sort a column
    left_out: list[Where] = []
    has_input = any(column[:2] == ("key", "input") for column in columns)
    for row, other in zip(table.rows, shaped, strict=True):
        case = _case(row, columns)
        if numbered and "id" in case:  # each sheet counts from 1
            case["id"] = f"{table.sheet}-{case['id']}"
        if other is not None:
            case = _overlaid(case, other)
        if not _is_case(case, row, last=row is table.rows[-1]):
            # A row that is only numbered, ready for a case, is not worth a word.
            if any(cell and not cell.isdecimal() and cell.lower() != "false" for cell in row.cells):
                left_out.append(row.where)
            continue
        if not has_input and other is None:
            del case["input"]
        elif not (case["input"] or "simulated_user" in case or case.get("kind") == "boundary"):
            message = sentence(
                'this row has checks and no input. If that is meant, set "kind" to boundary.'
            )
            notices.setdefault("input", Notice(message, row.where))
        _note_doubts(table.header, row, enumerate(columns), notices)
        yield case
    yield from notices.values()
    yield from _said_left_out(left_out)


def _is_input(heading: str) -> bool:
    column = meaning(heading)
    return column is not None and column[:2] == ("key", "input")


def _own_columns(table: Table) -> dict[int, Column]:
    """The columns that a team added to another tool's table: checks, and how to treat a case."""
    found = {}
    for index, heading in enumerate(table.header):
        column = meaning(heading)
        if not column or heading.lower() in EVERYDAY or is_ragas_score(heading, table.header):
            continue
        is_setting = column.role == "key" and column.name in _SETTINGS
        if column.role in ("expect", "prefer") or (is_setting and _fits(column, table, index)):
            found[index] = column
    return found


def _shaped(header: list[str], row: Row, own: dict[int, Column], chosen: str) -> Map | None:
    """The case that a row holds in another tool's shape, with what the team's columns add."""
    record = {name: row.cells[at] for at, name in enumerate(header) if at not in own}
    case = translated(Map.of(record, row.where), chosen, in_table=True)
    if own and isinstance(case, Translated):
        added = _case(row._replace(cells=[row.cells[at] for at in own]), list(own.values()))
        for key in [key for key in added if key != "input"]:
            case[key] = added[key] + case.get(key, []) if key == "expect" else added[key]
            case.lines[key] = row.where.line
        is_written = any(own[at][:2] == ("key", "expect") and row.cells[at] for at in own)
        case.keeps_reference = not (is_written or added.get("review") == "true")
    return case


def _only_shaped(
    table: Table, shaped: list[Map | None], own: dict[int, Column]
) -> Iterator[Map | Notice]:
    """The cases of a table that makes sense only in another tool's shape."""
    left_out = []
    notices: dict[object, Notice] = {}
    for row, case in zip(table.rows, shaped, strict=True):
        if case is not None and _is_case(case, row, last=row is table.rows[-1]):
            _note_doubts(table.header, row, own.items(), notices)
            yield case
        else:
            left_out.append(row.where)
    yield from notices.values()
    yield from _said_left_out(left_out)


def _overlaid(columns: Map, shaped: Map) -> Translated:
    """The case that a row's columns make, asking what the row asks in another tool's shape."""
    fields = {key: value for key, value in columns.items() if key != "context"}
    for key in ("input", "context", "history", "expected", "skip"):
        if key in shaped and not (key in fields and key in ("history", "skip")):
            fields[key] = shaped[key]
    if "expected" in fields and "expected" in fields.get("vars", ()):
        del fields["expected"]
    case = Translated.of(fields, columns.where)
    case.as_columns = columns if columns["input"] else None
    return case


def _said_left_out(left_out: list[Where]) -> Iterator[Notice]:
    if left_out:
        rows = counted(len(left_out), "row")
        yield Notice(
            sentence("left out {rows} with a title, a total or no input, from here.", rows=rows),
            left_out[0],
        )


def _is_case(case: Map, row: Row, last: bool) -> bool:
    first = next(cell for cell in row.cells if cell)
    if last and squeezed(first) in _TOTALS and case["input"] in ("", first):
        return False
    checked = case.keys() & {"expect", "prefer", "simulated_user"}
    return bool(case["input"] or checked or case.get("kind") == "boundary")


def _note_doubts(
    header: list[str],
    row: Row,
    columns: Iterable[tuple[int, Column]],
    notices: dict[object, Notice],
) -> None:
    for index, column in columns:
        if (cell := row.cells[index]) and (doubt := _doubt(cell, column)):
            message = sentence(
                '{cell} under "{header}" {doubt}',
                cell=quote(cell, 30),
                header=header[index],
                doubt=doubt,
            )
            notices.setdefault((index, doubt), Notice(message, row.where))


def _doubt(cell: str, column: Column) -> str:
    if _ROUNDED.fullmatch(cell):
        return sentence(
            "looks like a long number that a spreadsheet rounded. Format the column as text."
        )
    if cell in _FORMULA_ERRORS:  # as CSV keeps them
        return sentence("looks like a spreadsheet's error, and is read as text.")
    if column.role in ("expect", "prefer"):
        return cells.doubt(CHECK_FIELDS.get(column.name, column.name), cell)
    is_passages = squeezed(column.name) in ("context", *PASSAGE_NAMES)
    if is_passages and cells.LIST_START.match(cell) and isinstance(cells.data_in(cell), str):
        return sentence("looks like a list that is damaged, and is read as one text.")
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
            if check := cells.check(name, cell, row.where):
                checks.setdefault(role, []).append(check)
        elif name in ("expect", "prefer"):
            written = cells.structured(cell, name, row.where)
            values.setdefault(name, []).extend(written if isinstance(written, list) else [written])
        elif name == "vars":
            for key, value in cells.mapping(cell, name, row.where).items():
                variables.put(key, value, row.where.line)
        elif name == "tool_results" or (name == "history" and cell.startswith(("[", "- "))):
            values[name] = cells.structured(cell, name, row.where)
        elif name == "simulated_user" and cell.startswith(("{", "goal:", "persona:")):
            values[name] = cells.mapping(cell, name, row.where)
        elif name in ("wordings", "attach_images"):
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
