"""Streaming a log file of any size as records: JSON, a table, or text that patterns pick apart."""

import csv
import gzip
import io
import logging
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import chardet
import msgspec
import regex

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.sheets.grid import HEADER_ROWS, trimmed
from promptward.files.text import shown
from promptward.traffic.logs.long_list import list_items, opens_list
from promptward.traffic.logs.omissions import Omissions

log = logging.getLogger(__name__)

MAX_RECORD = 16_000_000  # characters
TOO_LONG = sentence("over {count} characters; write one record a line", count=f"{MAX_RECORD:,}")
_BROKEN_LIST = sentence(
    "a record in the list is damaged or too long, and those after it are not read"
)

Lines = Iterator[tuple[int, str]]

_HEAD = 2**16
# With every encoding to choose from, one damaged line would pass for a sign of a rare one.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030"]
_UNDECODED = re.compile("[\udc80-\udcff]")
LogRecord = dict[str, Any]
Records = Iterator[tuple[Where, LogRecord]]

_SEPARATORS = ",\t;|"
_PAGE = {
    "data",
    "meta",
    "object",
    "has_more",
    "first_id",
    "last_id",
    "code",
    "msg",
    "total",
    "next_cursor",
}
_NOT_FINITE = regex.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')
_COLOUR = regex.compile(r"\x1b\[[\d;]*m")
_OPENS = regex.compile(r"\[?\s*\{")
_CLOSES = regex.compile(r"\}[\s,\]]*(\{)?")


class NoInputColumn(InputError):
    """A table is not a log, or its input has an unusual name."""


def read_lines(path: Path, encoding: str | None, omissions: Omissions) -> Lines:
    """Each line that is text, with its number. The others go to `omissions`."""
    file, number = shown(path), 0
    try:
        with io.BufferedReader(io.FileIO(path), _HEAD) as raw:
            zipped = raw.peek().startswith(b"\x1f\x8b")
            data = gzip.GzipFile(fileobj=raw) if zipped else raw
            encoding = encoding or _encoding_of(data.peek(_HEAD))
            log.debug("reading the log %s as %s", file, encoding)
            text = io.TextIOWrapper(data, encoding, "surrogateescape")
            while line := text.readline(MAX_RECORD + 1):
                number += 1
                for part in [line] if len(line) <= MAX_RECORD else _long_line(line, text):
                    if part is None:
                        why = _BROKEN_LIST if opens_list(line) else TOO_LONG
                        omissions.add(Where(file, number), why, damaged=True)
                    elif not part.isascii() and _UNDECODED.search(part):
                        why = sentence("not {encoding} text; see --encoding", encoding=encoding)
                        omissions.add(Where(file, number), why, damaged=True)
                    else:
                        yield number, part.removeprefix("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError):
        omissions.add(Where(file, number + 1), "the file breaks off here", damaged=True)
    except OSError as error:
        raise InputError(
            sentence("cannot read {file}: {reason}.", file=file, reason=error.strerror)
        ) from None
    except LookupError:
        raise InputError(
            sentence('unknown encoding "{encoding}".', encoding=encoding), Where(file)
        ) from None


def _long_line(start: str, text: TextIO) -> Iterator[str | None]:
    """Each record of a line that is too long for one; None for what cannot be read."""
    last = start

    def read_on() -> str:
        nonlocal last
        last = "" if not last or last.endswith("\n") else text.readline(MAX_RECORD)
        return last

    yield from list_items(start, read_on, MAX_RECORD) if opens_list(start) else [None]
    while read_on():
        pass


def _encoding_of(head: bytes) -> str:
    found = chardet.detect(head, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def json_records(lines: Lines, file: str, omissions: Omissions) -> Records:
    """The records of a JSON log: one a line or in a list, each on one line or indented."""
    for number, text in _json_texts(lines):
        where = Where(file, number)
        if "NaN" in text or "Infinity" in text:  # as Python's json module writes them
            text = _NOT_FINITE.sub(lambda found: found[1] or "null", text)
        try:
            value = msgspec.json.decode(text)
        except (ValueError, RecursionError):
            omissions.add(where, "not JSON" if text else TOO_LONG, damaged=True)
            continue
        is_page = isinstance(value, dict) and value.keys() <= _PAGE  # of an API's results
        if is_page and isinstance(value.get("data"), list):
            value = value["data"]
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield where, item
            else:
                omissions.add(where, "not a JSON object", damaged=True)


def _json_texts(lines: Lines) -> Lines:
    """Each record's text; "" for one that is too long."""
    block: list[str] = []
    start = indent = size = 0
    for number, line in lines:
        if not (text := line.strip()):
            continue
        if block:
            if len(line) - len(line.lstrip()) > indent:
                size += len(text)
                block += [text] if size <= MAX_RECORD else []
                continue
            closed = _CLOSES.fullmatch(text)
            yield start, "".join([*block, "}" if closed else ""]) if size <= MAX_RECORD else ""
            block = []
            if closed and not (text := closed[1]):
                continue
        if len(text) < 5 and _OPENS.fullmatch(text):
            block, start, indent, size = ["{"], number, len(line) - len(line.lstrip()), 0
        elif text not in ("[", "]"):
            yield number, text.removesuffix(",")
    if block:
        yield start, "".join(block)


def table_records(
    lines: Lines, file: str, omissions: Omissions, is_header: Callable[[list[str]], bool]
) -> Records:
    """The rows of a CSV or TSV log, under the first line that `is_header` accepts."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    head = list(islice(lines, HEADER_ROWS))
    for index, (_, line) in enumerate(head):
        separator = max(_SEPARATORS, key=line.count)
        header = list(map(trimmed, next(csv.reader([line], delimiter=separator))))
        if is_header(header):
            lines = chain(head[index + 1 :], lines)
            break
    else:
        problem = sentence("no column holds the input. Name it: --field input=COLUMN.")
        raise NoInputColumn(problem, Where(file, 1))
    for number, row in _rows(lines, separator):
        cells = list(map(trimmed, row or []))
        if row is None:
            omissions.add(Where(file, number), "a double quote is not closed", damaged=True)
        elif not any(cells) or cells == header:
            continue
        elif any(cells[len(header) :]) or any(header[len(cells) :]):
            omissions.add(Where(file, number), "the cells do not fit the header", damaged=True)
        else:
            yield Where(file, number), dict(zip(header, cells, strict=False))


def _rows(lines: Lines, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its line; None where a quote is left open, then reading resumes below it."""
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while entry := (again.popleft() if again else next(lines, None)):
            size = size + len(entry[1]) if taken else 0
            taken.append(entry)
            yield entry[1]
            # A quote that is open here would take the same lines as before, and fail as before.
            if taken and (again or size > MAX_RECORD):
                return

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield taken[0][0], row
                taken.clear()
            return
        except csv.Error:
            yield taken[0][0], None
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def compiled(patterns: Sequence[str]) -> list[regex.Pattern[str]]:
    try:
        found = [regex.compile(pattern) for pattern in patterns]
    except regex.error as error:
        raise InputError(
            sentence("--pattern is not a regular expression: {error}.", error=error)
        ) from None
    if found and not any("input" in pattern.groupindex for pattern in found):
        raise InputError('--pattern needs a group named "input", such as: Q: (?P<input>.*)')
    return found


def pattern_records(
    lines: Lines, file: str, omissions: Omissions, patterns: list[regex.Pattern[str]]
) -> Records:
    """The named groups of the first pattern that matches each line."""
    for number, line in lines:
        text = (_COLOUR.sub("", line) if "\x1b" in line else line).rstrip()
        if not text:
            continue
        where = Where(file, number)
        try:
            match = next(filter(None, (p.search(text, timeout=2) for p in patterns)), None)
        except TimeoutError:
            raise InputError("--pattern takes too long on this line. Simplify it.", where) from None
        if match:
            yield where, match.groupdict()
        else:
            omissions.add(where, "no pattern matches")
