"""Writing tables so that a spreadsheet shows every text as text and runs nothing."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from promptward.files.sheets.reading import NEEDS_GUARD

Cell = str | int | float | None
Rows = Iterable[Sequence[Cell]]  # the header first

MAX_CELL_CHARACTERS = 32_767  # Excel's limit, in UTF-16 units
_CUT = "… [cut]"


def write_csv(rows: Rows) -> bytes:
    """The rows as CSV, in UTF-8 with the byte-order mark that Excel needs."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def write_xlsx(
    sheets: Mapping[str, Rows], choices: Mapping[Cell, list[str]] | None = None
) -> bytes:
    """A workbook with a sheet for each name, its header frozen and filterable.

    A column whose heading is in `choices` offers those in a drop-down list.
    """
    import xlsxwriter  # type: ignore[import-untyped]

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        heading = book.add_format({"bold": True, "bg_color": "#E8ECF1", "num_format": "@"})
        # The text format keeps a cell from becoming a formula or a number when someone edits it.
        text = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        number = book.add_format({"valign": "top"})
        for name, rows in sheets.items():
            sheet, widths, last = book.add_worksheet(name), dict[int, int](), 0
            header: Sequence[Cell] = ()
            for last, row in enumerate(rows):
                header = header or row
                for column, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(last, column, cell, number)
                    elif cell:
                        sheet.write_string(last, column, _fitted(cell), text if last else heading)
                    else:
                        sheet.write_blank(last, column, None, text)
                    width = len(str(cell or "")[:60].encode("gb18030"))  # two for a wide character
                    widths[column] = max(widths.get(column, 0), width)
            for column, width in widths.items():
                sheet.set_column(column, column, min(width + 4, 60))
            for column, title in enumerate(header):
                if choices and title in choices:
                    offer = {"validate": "list", "source": choices[title], "show_error": False}
                    sheet.data_validation(1, column, last, column, offer)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, last, max(widths, default=0))
    return file.getvalue()


def _guarded(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and NEEDS_GUARD.match(cell) else cell


def _fitted(text: str) -> str:
    """`text`, cut to what a cell can hold."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL_CHARACTERS:
        return text
    return units[: 2 * (MAX_CELL_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
