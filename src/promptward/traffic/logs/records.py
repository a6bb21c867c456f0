"""Lines as records: JSON, a table, or text that patterns pick apart."""

import csv
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import msgspec
import regex

from promptward.core.errors import InputError, Where
from promptward.files.sheets.grid import HEADER_ROWS, trimmed
from promptward.traffic.logs.lines import MAX_RECORD, TOO_LONG, Lines
from promptward.traffic.logs.omissions import Omissions

Record = dict[str, Any]
Records = Iterator[tuple[Where, Record]]

_SEPARATORS = ",\t;|"
_PAGE = {"data", "meta", "object", "has_more", "first_id", "last_id", "code", "msg", "total"}
_NOT_FINITE = regex.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')
_COLOUR = regex.compile(r"\x1b\[[\d;]*m")
_OPENS = regex.compile(r"\[?\s*\{")
_CLOSES = regex.compile(r"\}[\s,\]]*(\{)?")


def json_records(lines: Lines, file: str, omissions: Omissions) -> Records:
    """A record a line, a list of them, or either with each record indented over several lines."""
    for number, text in _json_texts(lines):
        where = Where(file, number)
        if "NaN" in text or "Infinity" in text:  # as Python's json module writes them
            text = _NOT_FINITE.sub(lambda found: found[1] or "null", text)
        try:
            value = msgspec.json.decode(text)
        except (ValueError, RecursionError):
            omissions.add(where, "not JSON" if text else TOO_LONG, damaged=True)
            continue
        if (
            isinstance(value, dict)
            and isinstance(value.get("data"), list)
            and value.keys() <= _PAGE
        ):
            value = value["data"]  # a page of an API's results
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
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    head = list(islice(lines, HEADER_ROWS))
    found = (
        (position, separator, cells)
        for position, (_, line) in enumerate(head, 1)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)[:1]
        if is_header(cells := list(map(trimmed, next(csv.reader([line], delimiter=separator)))))
    )
    position, separator, header = next(found, (0, "", []))
    if not header:
        problem = "no column holds the input. Name it: --field input=COLUMN."
        raise InputError(problem, Where(file, 1))
    for number, row in _rows(chain(head[position:], lines), separator):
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
    """None for a line that begins no row. The lines that its open quote took are read again."""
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
        raise InputError(f"--pattern is not a regular expression: {error}.") from None
    if found and not any("input" in pattern.groupindex for pattern in found):
        raise InputError('--pattern needs a group named "input", such as: Q: (?P<input>.*)')
    return found


def pattern_records(
    lines: Lines, file: str, omissions: Omissions, patterns: list[regex.Pattern[str]]
) -> Records:
    for number, line in lines:
        if not (text := (_COLOUR.sub("", line) if "\x1b" in line else line).rstrip()):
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
