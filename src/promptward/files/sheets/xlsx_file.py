"""XLSX workbooks, with each cell as the spreadsheet shows it.

Read here rather than by a library: openpyxl rejects the styles and filters that some office suites
write, and calamine drops number formats (30% becomes 0.3) and aborts on a far-off cell.
"""

import io
import posixpath
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse, parse
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.sheets.grid import MAX_CELLS, Grid, GridRow, Unreadable, trimmed
from promptward.files.sheets.number_format import BUILT_IN, displayed
from promptward.files.text import MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 2 * MAX_FILE_BYTES

_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")
_DAMAGE = (BadZipFile, ParseError, zlib.error, EOFError, LookupError, ValueError, RuntimeError)


def read_xlsx(data: bytes, file: str) -> list[Grid]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return list(_Workbook(archive, Where(file)).grids())
    except _DAMAGE:
        problem = sentence(
            "this is not an XLSX workbook, or it is damaged. Open it and save it as .xlsx."
        )
        raise InputError(problem, Where(file)) from None


class _Workbook:
    """Reads the parts of an XLSX archive, within the limits on size."""

    def __init__(self, archive: ZipFile, where: Where) -> None:
        self._archive, self._where = archive, where
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in archive.filelist}
        self._unpacked = self._cells = self._characters = 0
        main = next((p for _, kind, p in self._links("") if kind == "officeDocument"), "")
        self._book = self._root(main)
        links = list(self._links(main))
        self._sheets = {key: part for key, kind, part in links if kind == "worksheet"}
        parts = {kind: part for _, kind, part in links if part in self._parts}
        self._strings: list[str] = []
        if "sharedStrings" in parts:
            self._strings = [_text(item) for item in self._each(parts["sharedStrings"], "si")]
        self._formats = _formats(self._root(parts["styles"])) if "styles" in parts else {}
        settings = self._book.find("{*}workbookPr")
        self._from_1904 = settings is not None and settings.get("date1904") in ("1", "true")

    def grids(self) -> Iterator[Grid]:
        sheets = self._book.findall("{*}sheets/{*}sheet")
        for sheet in sheets:
            key = next((value for name, value in sheet.items() if name.endswith("}id")), "")
            if key in self._sheets:  # else it is a chart
                name = sheet.get("name", "")
                where = Where(f"{self._where.file}[{name}]") if len(sheets) > 1 else self._where
                hidden = sheet.get("state", "visible") != "visible"
                yield Grid(name, where, self._lines(self._sheets[key]), hidden)

    def _lines(self, part: str) -> list[GridRow]:
        lines: list[GridRow] = []
        number = 0
        for element in self._each(part, "row", "mergeCell"):
            if merged := element.get("ref"):
                self._fill_down(lines, merged)
                continue
            number, column, cells = int(element.get("r", number + 1)), -1, {}
            for cell in element:
                address = cell.get("r")
                column = _position(address)[0] if address else column + 1
                if len(cell) and (value := self._value(cell)):
                    cells[column] = self._counted(value)
            if cells:
                lines.append(GridRow(number, cells))
        return lines

    def _value(self, cell: Element) -> str:
        inner = {_name(child): child for child in cell}
        kind, text = cell.get("t", "n"), inner["v"].text if "v" in inner else None
        if "is" in inner:
            return _text(inner["is"])
        if not text:
            if "f" in inner and kind != "str":
                return Unreadable(
                    sentence("a formula with no saved result. Open the workbook and save it")
                )
            return ""
        match kind:
            case "s":
                return self._strings[int(text)]
            case "b":
                return "true" if text in ("1", "true") else "false"
            case "e":
                return Unreadable(
                    sentence("the error {text}. Correct it, or start the cell with '", text=text)
                )
            case "n":
                code = self._formats.get(cell.get("s", "0"), "General")
                return displayed(text, code, self._from_1904)
            case "d":
                return text.removesuffix("T00:00:00")
        return _unescaped(text)

    def _fill_down(self, lines: list[GridRow], merged: str) -> None:
        """Copy the first cell of a merged range into each of its rows."""
        corners = merged.split(":")
        (column, top), (_, bottom) = _position(corners[0]), _position(corners[-1])
        first, end = (bisect_right(lines, n, key=lambda line: line.number) for n in (top, bottom))
        if first and lines[first - 1].number == top and column in lines[first - 1].cells:
            for line in lines[first:end]:
                line.cells[column] = self._counted(lines[first - 1].cells[column])

    def _counted(self, value: str) -> str:
        self._cells += 1
        self._characters += len(value)
        if self._cells > MAX_CELLS or self._characters > MAX_FILE_BYTES:
            problem = sentence(
                "more than {max_cells:,} cells or {max_file_bytes:,} characters.",
                max_cells=MAX_CELLS,
                max_file_bytes=MAX_FILE_BYTES,
            )
            raise InputError(sentence("{problem} Split the file.", problem=problem), self._where)
        return value

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and name of each part that `part` refers to."""
        folder, name = posixpath.split(part)
        for link in self._root(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.join("/", folder, link.attrib["Target"].replace("\\", "/"))
            kind = posixpath.basename(link.attrib["Type"])
            yield link.attrib["Id"], kind, posixpath.normpath(target).lstrip("/").lower()

    def _open(self, part: str) -> IO[bytes]:
        if self._parts[part].compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile  # a workbook uses no other, and each fails in its own way
        self._unpacked += self._parts[part].file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            problem = sentence(
                "the workbook unpacks to over {most} MiB. Split it.",
                most=MAX_UNPACKED_BYTES // 2**20,
            )
            raise InputError(problem, self._where)
        return self._archive.open(self._parts[part])

    def _root(self, part: str) -> Element:
        with self._open(part) as file:
            return parse(file).getroot()

    def _each(self, part: str, *names: str) -> Iterator[Element]:
        with self._open(part) as file:
            for _, element in iterparse(file):
                if _name(element) in names:
                    yield element
                    element.clear()


def _formats(styles: Element) -> dict[str, str]:
    """The number format of each cell style."""
    codes = BUILT_IN | {
        int(entry.attrib["numFmtId"]): entry.get("formatCode", "General")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        str(index): codes.get(int(style.get("numFmtId", 0)), "General")
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(item: Element) -> str:
    """A string's runs, without the reading aids (rPh) that may follow them."""
    parts = [part for child in item for part in (child if _name(child) == "r" else [child])]
    return _unescaped("".join(part.text or "" for part in parts if _name(part) == "t"))


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return trimmed(text.replace("\r\n", "\n").replace("\r", "\n"))


def _position(address: str) -> tuple[int, int]:
    """The column from 0 and the row from 1."""
    if not (found := _ADDRESS.fullmatch(address)):
        raise ValueError(address)
    column = 0
    for letter in found[1]:
        column = column * 26 + ord(letter) - 64
    return column - 1, int(found[2])
