"""Finding case files and reading them as rows: one mapping a case, in promptward's keys."""

import glob
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.files.json_document import parse_json, parse_json_lines
from promptward.files.nodes import Bare, Map, is_null
from promptward.files.reference import load_reference, look_up
from promptward.files.syntax_hints import hint
from promptward.files.text import locate, read_text, shown
from promptward.suite.chats import as_messages


class Record(Map):
    """A record or a table's row, as another tool wrote it."""

    input_column = ""  # the key that the user says holds the input

    def __init__(self, where: Where, input_column: str = "") -> None:
        super().__init__(where)
        self.input_column = input_column


class InputField(NamedTuple):
    """Which of a record's several inputs was taken for its question."""

    name: str
    among: tuple[str, ...]
    is_guess: bool  # nothing says that it is a question


class Translated(Map):
    """A case that another tool wrote, in promptward's keys."""

    # Where a table's columns also make a case as they stand, that case. It gives the default id,
    # and a suite with checks of its own runs it in place of this one.
    as_columns: Map | None = None
    keeps_reference = False  # whether its reference answer is compared although it has checks
    input_field: InputField | None = None


class CaseShape(NamedTuple):
    """Another tool's way of writing a case, in a file of any type."""

    # The keys or headings that tell it, in lower case. `*` is a wildcard, and `|` means "or".
    marks: tuple[str, ...]
    # "module:function", from one Record to the same case in promptward's keys, or to None.
    translator: str
    in_tables: bool = True


_GITHUB_TESTS = "promptward.suite.prompt_formats.github:rows"
_TALKS = ("messages", "conversations", "conversation", "contents")
_TOOLS = "promptward.suite.other_tools"
# A record has the first shape whose marks it all has and whose translator takes it. With none, it
# is in our own keys.
SHAPES = [
    CaseShape(("messages|conversations|conversation|contents",), f"{_TOOLS}:chat"),  # also ShareGPT
    CaseShape(("item",), f"{_TOOLS}:wrapped", in_tables=False),  # OpenAI's Evals API
    CaseShape(("inputs|inputs.*|input_*", "outputs|outputs.*|output_*"), f"{_TOOLS}:langsmith"),
    CaseShape(("inputs",), f"{_TOOLS}:langsmith"),
    CaseShape(("instruction", "input|output|response"), f"{_TOOLS}:alpaca"),
    CaseShape(("input",), f"{_TOOLS}:openai_evals", in_tables=False),
    CaseShape(("input", "expected*output"), f"{_TOOLS}:langfuse", in_tables=False),
    CaseShape(("input", "ideal"), f"{_TOOLS}:openai_evals"),
    CaseShape(("input", "expected_output|retrieval_context"), f"{_TOOLS}:question_and_answer"),
    CaseShape(("user?input|question", "*contexts"), f"{_TOOLS}:question_and_answer"),  # Ragas
    CaseShape(("*",), f"{_TOOLS}:question_and_answer", in_tables=False),  # a team's own keys
]
# No shape takes a record of these keys alone, so most of our own cases are spared the trial.
_PLAINLY_OURS = {"id", "input", "vars", "expect", "prefer", "category", "tags", "critical", "mock"}

# The reader of each file type. It takes a path and a Reading, and yields Maps and Notices.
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


class Reading(NamedTuple):
    """What the user says about how to read case files."""

    encoding: str | None = None
    input_column: str = ""
    has_judge: bool = False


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
            raise InputError(
                sentence('no case file matches "{pattern}".', pattern=pattern), named_at
            )
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def holds_tests(path: Path) -> bool:
    """Whether a prompt file brings cases of its own, as GitHub's may."""
    is_yaml = path.suffix.lower() in (".yml", ".yaml") and path.is_file()
    return is_yaml and bool(re.search(r"(?m)^testData\s*:", read_text(path)))


def shapes_of(keys: Collection[str], in_table: bool) -> list[CaseShape]:
    """The shapes whose marks are among these keys of a record, or headings of a table."""
    shapes = [shape for shape in SHAPES if shape.in_tables or not in_table]
    return [shape for shape in shapes if _has_marks(tuple(keys), shape.marks)]


@lru_cache(maxsize=1024)
def _has_marks(keys: tuple[str, ...], marks: tuple[str, ...]) -> bool:
    for mark in marks:
        if not any(fnmatchcase(key.lower(), name) for key in keys for name in mark.split("|")):
            return False
    return True


def translated(fields: Map, input_column: str, in_table: bool = False) -> Map | None:
    """The case in another tool's record, in promptward's keys; None if it has no such shape."""
    asked = fields.get("input")
    is_text = isinstance(asked, str) and not asked.startswith("[")  # which may be messages
    if is_text and fields.keys() <= _PLAINLY_OURS and not input_column:
        return None
    record = Record(fields.where, input_column)
    record.update(fields)
    record.lines = fields.lines
    for shape in shapes_of(record, in_table):
        row: Map | None = load_reference(shape.translator)(record)
        if row is not None:
            return row
    return None


def read_rows(
    path: Path, encoding: str | None, input_column: str = "", has_judge: bool = False
) -> Iterable[Map | Notice]:
    """A row for each case in a file of any known type, and notices on how it was read."""
    reader = look_up(
        sentence("kind of case file"), path.suffix.lower(), READERS, where=Where(shown(path))
    )
    rows: Iterable[Map | Notice] = reader(path, Reading(encoding, input_column, has_judge))
    return _asking_alike(rows)


def _asking_alike(rows: Iterable[Map | Notice]) -> Iterator[Map | Notice]:
    """The rows. Raises InputError at a record that lacks the question which the others have."""
    first: dict[InputField, Where] = {}
    uses = Counter[str]()
    for row in rows:
        if isinstance(row, Translated) and row.input_field:
            first.setdefault(row.input_field, row.where)
            uses[row.input_field.name] += 1
        yield row
    sure = [field.name for field in first if not field.is_guess]
    usual = max(sure or uses, key=uses.__getitem__, default="")
    question_beside = {name: f.name for f in first for name in f.among if name != f.name}
    for field, where in first.items():
        question = question_beside.get(field.name) or (usual if field.is_guess else "")
        if question and question not in field.among:
            problem = sentence(
                'this record has no "{question}", which is the input of other records. Add it, '
                "or remove the record.",
                question=question,
            )
            raise InputError(problem, where)


def written_rows(paths: Iterable[Path], encoding: str | None, input_column: str = "") -> list[Map]:
    """A row for each case, in the order that they load."""
    rows = (row for path in paths for row in read_rows(path, encoding, input_column))
    return [row for row in rows if isinstance(row, Map)]


def yaml_rows(path: Path, reading: Reading) -> Iterator[Map]:
    from promptward.files.yaml_document import parse_yaml_stream

    start = Where(shown(path), 1)
    for document in parse_yaml_stream(read_text(path, reading.encoding), start):
        if isinstance(document, Map) and document.keys() >= {"messages", "testData"}:
            yield from load_reference(_GITHUB_TESTS)(path, reading.has_judge)
        else:
            yield from _rows(document, start, reading)


def json_rows(path: Path, reading: Reading) -> Iterator[Map]:
    text, start = read_text(path, reading.encoding), Where(shown(path), 1)
    if re.match(r"\s*\{[^\n]*\}\s*\n\{", text):  # a record a line
        return line_rows(path, reading)
    return _rows(parse_json(text, start), start, reading)


def line_rows(path: Path, reading: Reading) -> Iterator[Map]:
    text = read_text(path, reading.encoding)
    if re.match(r"\s*\[\s*(?:\n|\{[^\n]*,[ \t]*\n)", text):  # one JSON list, despite its name
        yield from _rows(parse_json(text, start := Where(shown(path), 1)), start, reading)
        return
    for item, where in parse_json_lines(text, shown(path)):
        yield from _rows(item, where, reading)


def _rows(document: Any, where: Where, reading: Reading) -> Iterator[Map]:
    """The cases in a parsed document: one case, a list of them, or a list under a wrapper key."""
    if isinstance(document, Map):
        keys = [key for key in document if key not in FILE_KEYS]
        if len(keys) == 1 and keys[0] in WRAPPERS:
            document = document[keys[0]]
        else:
            document = _records_in(document, reading) or document
    items = deque(document if isinstance(document, list) else [document])
    del document  # so that each row's memory is free once it is a case
    while items:
        if isinstance(item := items.popleft(), Map):
            yield translated(item, reading.input_column) or item
            where = item.where
        elif not is_null(item):
            found = sentence("a list") if isinstance(item, list) else quote(str(item))
            problem = sentence(
                'a case file is a list of cases, each a mapping with "input"; found {found}.',
                found=found,
            )
            if isinstance(item, Bare):
                problem += hint("yaml", item, 0)
            raise InputError(problem, where)


def _records_in(document: Map, reading: Reading) -> list[Map]:
    """Another tool's records, under any one key or as a list for each column; else none."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if len(lists) == len(document) > 1 and len(set(map(len, lists.values()))) == 1:
        rows = zip(*lists.values(), strict=True)
        records = [Map.of(dict(zip(lists, row, strict=True)), document.where) for row in rows]
        is_text = any(isinstance(value, str) for value in records[0].values())
        is_talk = any(as_messages(items, document.where) for items in lists.values())
        if is_text and not (is_talk or document.keys() & {"turns", *_TALKS}):
            return records if translated(records[0], reading.input_column) else []
    if "instruction" in document and all(isinstance(i, Map) for i in lists.get("instances", "?")):
        instruction = {"instruction": document["instruction"]}  # Self-Instruct: it is each one's
        return [Map.of(instruction | each, each.where) for each in lists["instances"]]
    if document.keys() & {"input", "question", "turns", "expect", "vars", *_TALKS}:
        return []
    found = []
    for items in lists.values():
        if all(isinstance(item, Map) for item in items):
            found += [items] if translated(items[0], reading.input_column) else []
    return found[0] if len(found) == 1 else []
