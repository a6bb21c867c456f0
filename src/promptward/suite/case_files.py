"""Finding case files and reading them as rows: one mapping a case, in promptward's keys."""

import glob
import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.files.document import read_document
from promptward.files.json_document import parse_json, parse_json_lines
from promptward.files.nodes import Map, is_null
from promptward.files.reference import load_reference, look_up
from promptward.files.text import locate, read_text, shown


class CaseShape(NamedTuple):
    """Another tool's way of writing a case, in a file of any type."""

    marks: tuple[str, ...]  # the keys or headings that tell it, in lower case; `*` is a wildcard
    translator: str  # "module:function", from one record to the same case in promptward's keys

    def translate(self, record: Map) -> Map:
        row: Map = load_reference(self.translator)(record)
        return row


# A record or table has the first shape whose marks it all has; with none, it is in our own keys.
SHAPES: list[CaseShape] = []

# The reader of each file type. It takes a path and an encoding, and yields Maps and Notices.
READERS = {
    ".yaml": "promptward.suite.case_files:yaml_rows",
    ".yml": "promptward.suite.case_files:yaml_rows",
    ".json": "promptward.suite.case_files:json_rows",
    ".jsonl": "promptward.suite.case_files:line_rows",
    ".ndjson": "promptward.suite.case_files:line_rows",
    ".csv": "promptward.suite.case_tables:table_rows",
    ".tsv": "promptward.suite.case_tables:table_rows",
    ".xlsx": "promptward.suite.case_tables:table_rows",
    ".xlsm": "promptward.suite.case_tables:table_rows",
    ".xls": "promptward.suite.case_tables:table_rows",  # to say how to save it
    ".et": "promptward.suite.case_tables:table_rows",
    ".txt": "promptward.suite.case_tables:table_rows",  # Excel's "Unicode Text"
}
_IN_FOLDERS = READERS.keys() - {".txt"}

# A mapping may hold the list under one of these, beside keys that only describe the file.
WRAPPERS = ("cases", "test_cases", "tests")
FILE_KEYS = ("$schema", "name", "version", "description")


class Notice(NamedTuple):
    """Something that was read in a way that its writer may not expect."""

    message: str
    where: Where

    def __str__(self) -> str:
        return sentence("{where}: {message}", where=self.where, message=self.message)


def find_case_files(patterns: Iterable[str], folder: Path, named_at: Where) -> list[Path]:
    """The files that the patterns name. Windows shells do not expand wildcards."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        paths = [locate(folder, pattern)]
        if paths[0].is_dir():
            paths = [path for path in paths[0].iterdir() if path.suffix.lower() in _IN_FOLDERS]
        elif not paths[0].exists():
            names = glob.glob(pattern.replace("\\", "/"), root_dir=folder, recursive=True)  # noqa: PTH207
            paths = [folder / name for name in names]
        # Excel, WPS and macOS keep files of their own beside the user's.
        paths = [path for path in paths if not path.name.startswith(("~$", ".~", "._"))]
        paths = sorted(path for path in paths if not path.is_dir() and path.stem != "promptward")
        if not paths:
            raise InputError(f'no case file matches "{pattern}".', named_at)
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def shape_of(keys: Collection[str]) -> CaseShape | None:
    """The shape of a record with these keys, or of a table with these headings, if it has one."""
    for shape in SHAPES:
        if all(_has_mark(keys, mark) for mark in shape.marks):
            return shape
    return None


def _has_mark(keys: Collection[str], mark: str) -> bool:
    return any(fnmatchcase(key.lower(), mark) for key in keys)


def read_rows(path: Path, encoding: str | None) -> Iterable[Map | Notice]:
    """A row for each case in a file of any known type, and notices on how it was read."""
    reader = look_up("kind of case file", path.suffix.lower(), READERS, where=Where(shown(path)))
    rows: Iterable[Map | Notice] = reader(path, encoding)
    return rows


def written_rows(paths: Iterable[Path], encoding: str | None) -> list[Map]:
    """A row for each case, in the order that they load."""
    return [row for path in paths for row in read_rows(path, encoding) if isinstance(row, Map)]


def yaml_rows(path: Path, encoding: str | None) -> Iterator[Map]:
    from promptward.files.yaml_document import parse_yaml_stream

    start = Where(shown(path), 1)
    for document in parse_yaml_stream(read_text(path, encoding), start):
        yield from _rows(document, start)


def json_rows(path: Path, encoding: str | None) -> Iterator[Map]:
    return _rows(read_document(path, encoding), Where(shown(path), 1))


def line_rows(path: Path, encoding: str | None) -> Iterator[Map]:
    text = read_text(path, encoding)
    if re.match(r"\s*\[\s*(?:\n|\{[^\n]*,[ \t]*\n)", text):  # one JSON list, despite its name
        yield from _rows(parse_json(text, start := Where(shown(path), 1)), start)
        return
    for item, where in parse_json_lines(text, shown(path)):
        yield from _rows(item, where)


def _rows(document: Any, where: Where) -> Iterator[Map]:
    """The cases in a parsed document: one case, a list of them, or a list under a wrapper key."""
    if isinstance(document, Map):
        keys = [key for key in document if key not in FILE_KEYS]
        if len(keys) == 1 and keys[0] in WRAPPERS:
            document = document[keys[0]]
    for item in document if isinstance(document, list) else [document]:
        if isinstance(item, Map):
            shape = shape_of(item)
            yield shape.translate(item) if shape else item
            where = item.where
        elif not is_null(item):
            found = "a list" if isinstance(item, list) else quote(str(item))
            problem = f'a case file is a list of cases, each a mapping with "input"; found {found}.'
            raise InputError(problem, where)
