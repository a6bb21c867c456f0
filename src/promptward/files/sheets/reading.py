"""Reading the table in a CSV file or in each sheet: its header, under any title, and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.sheets.grid import (
    HEADER_ROWS,
    MAX_CELLS,
    Grid,
    GridRow,
    Likeness,
    Unreadable,
    find_header,
    trimmed,
)
from promptward.files.text import MAX_FILE_BYTES, read_bytes, read_text, shown

if TYPE_CHECKING:
    from _csv import Reader

_ZIP, _OFFICE_97 = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_SEPARATORS = ",\t;|，"
_FORMULA = r"\s*[=+\-@＝＋－＠]"
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
NEEDS_GUARD = re.compile(rf"'*{_FORMULA}|'+\d+\Z")
_GUARDED = re.compile(rf"'(?='*(?:{_FORMULA}|\d+\Z))")
_FENCE = re.compile(r"```+|~~~+")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports protect leading zeros


class Row(NamedTuple):
    where: Where
    cells: list[str]  # one for each name in the header


class Table(NamedTuple):
    """One sheet's header and the rows below it."""

    sheet: str  # "" in a CSV file
    where: Where  # of the header
    header: list[str]  # the first row, where none looks like a header
    rows: list[Row]  # none without a header, or in a hidden sheet
    hidden: bool


def read_tables(path: Path, likeness: Likeness, encoding: str | None = None) -> list[Table]:
    """A table for each sheet that holds anything. Cells are text, trimmed.

    The header is the row to which `likeness` gives most, such as the one with most known names.
    Columns without a name, empty rows and repeats of the header are left out.
    """
    data, file = read_bytes(path), shown(path)
    if data.startswith(_OFFICE_97):
        problem = sentence(
            "this workbook has a password or an old format. Save it as .xlsx, without one."
        )
        raise InputError(problem, Where(file))
    if data.startswith(_ZIP):
        from promptward.files.sheets.xlsx_file import read_xlsx

        grids = read_xlsx(data, file)
    else:
        grids = [_csv_grid(read_text(path, encoding), file, likeness)]
    return [_table(grid, likeness) for grid in grids if grid.lines]


def _table(grid: Grid, likeness: Likeness) -> Table:
    found, index = find_header(grid.lines, likeness)
    head, file = grid.lines[index], grid.where.file
    columns = sorted(head.cells)
    header = [head.cells[column] for column in columns]
    below = grid.lines[index + 1 :] if found and not grid.hidden else []
    if len(below) * len(columns) > MAX_CELLS:
        raise InputError(
            sentence("more than {most:,} cells. Split the file.", most=MAX_CELLS), grid.where
        )
    rows = []
    for line in below:
        row = Row(Where(file, line.number), [line.cells.get(column, "") for column in columns])
        for name, cell in zip(header, row.cells, strict=True):
            if isinstance(cell, Unreadable):
                raise InputError(
                    sentence('the cell under "{name}" holds {cell}.', name=name, cell=cell.why),
                    row.where,
                )
        if any(row.cells) and row.cells != header:
            rows.append(row)
    return Table(grid.name, Where(file, head.number), header, rows, grid.hidden)


def _csv_grid(text: str, file: str, likeness: Likeness) -> Grid:
    """The rows of CSV text, split at whichever separator gives the likeliest header."""
    csv.field_size_limit(MAX_FILE_BYTES)  # the default is shorter than a long document
    separator = max(_SEPARATORS, key=lambda s: _fit(_head(text, s), likeness))
    if text.count(separator) + text.count("\n") >= MAX_CELLS:
        _count_cells(text, separator, file)
    rows = list(_rows(text, separator, file))
    lines = [line for line, _ in rows]
    found, header = find_header(lines, likeness)
    for line in lines[header + 1 :] if found else []:
        if max(line.cells) >= (width := rows[header][1]):
            raise InputError(
                sentence(
                    "this row has {cells} cells, and the header has {width}. Put double "
                    "quotes around a cell that holds {separator}.",
                    cells=max(line.cells) + 1,
                    width=width,
                    separator=repr(separator),
                ),
                Where(file, line.number),
            )
    return Grid("", Where(file), _without_closing_fence(lines, header))


def _without_closing_fence(lines: list[GridRow], header: int) -> list[GridRow]:
    """The rows, less the one that closes a Markdown code fence opened above the header."""
    for line in lines[:header]:
        if fence := _FENCE.match(line.cells.get(0, "")):
            below = [row for row in lines[header:] if row.cells != {0: fence[0]}]
            return lines[:header] + below
    return lines


def _fit(lines: list[GridRow], likeness: Likeness) -> tuple[int, int]:
    found, header = find_header(lines, likeness)
    return found, len(lines[header].cells) if lines else 0


def _head(text: str, separator: str) -> list[GridRow]:
    lines: list[GridRow] = []
    with suppress(InputError):  # a wrong separator misplaces quotes; the right one reports them
        lines.extend(line for line, _ in islice(_rows(text, separator, ""), HEADER_ROWS))
    return lines


def _reader(text: str, separator: str) -> "Reader":
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)


def _count_cells(text: str, separator: str, file: str) -> None:
    """Refuse a file of too many cells before any is kept in memory."""
    with suppress(csv.Error):  # which reading reports, with its line
        counts = accumulate(len(row) - row.count("") for row in _reader(text, separator))
        if any(count > MAX_CELLS for count in counts):
            raise InputError(
                sentence("more than {most:,} cells. Split the file.", most=MAX_CELLS), Where(file)
            )


def _rows(text: str, separator: str, file: str) -> Iterator[tuple[GridRow, int]]:
    """Each row that holds something, and its width."""
    reader, number = _reader(text, separator), 1
    try:
        for row in reader:
            cells = {column: value for column, value in enumerate(map(_value, row)) if value}
            if cells:
                yield GridRow(number, cells), len(row)
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a cell in this row opens with a double quote and does not end with one. "
            'Quote the whole cell and double the quotes inside it: """Hi"" means what?"',
            Where(file, number),
        ) from None


def _value(cell: str) -> str:
    """A cell's text, without the marks that keep a spreadsheet from interpreting it."""
    if not cell:
        return cell
    cell = trimmed(cell)
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[1]
    return cell[1:] if _GUARDED.match(cell) else cell
