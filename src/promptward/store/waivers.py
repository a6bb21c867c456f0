"""Waivers: `waivers.yaml`, made to be committed, read in a pull request and edited by hand."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from textwrap import indent

import msgspec
from msgspec import Struct, structs

from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote
from promptward.core.waiver import Concession, Waiver
from promptward.files.nodes import place
from promptward.files.text import read_text, shown
from promptward.files.typed import convert
from promptward.files.writing import write_whole
from promptward.store.folder import prepare, require_format

FORMAT = 1

_HEAD = f"""\
# What people have accepted although it would stop a change. See: promptward waive --help
format: {FORMAT}
waivers:
"""
_KEYS = ("case", "check", "setting", "accepts", "change", "reason", "author", "date", "until")
_NAMES = {
    "regression": (
        [{"case", "check"}, {"check", "change"}],
        sentence('"case" and "check", or "check" and "change" for side by side'),
    ),
    "removal": ([{"case"}], '"case"'),
    "loosening": (
        [{"case", "check", "change"}, {"case", "setting", "change"}, {"setting", "change"}],
        sentence('"change" with "case" and "check", or with "setting" and perhaps "case"'),
    ),
}


class _Layout(Struct):
    format: int
    waivers: list[object] = []


class Waivers:
    """The waivers of a store."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self.path = store / "waivers.yaml"

    def read(self) -> list[Waiver]:
        """Return the waivers in the file's order. Raises InputError with the line of a mistake."""
        return list(self._parse(self._text()))

    def revise(self, add: list[Waiver], drop: list[Waiver]) -> None:
        """Drop waivers and append others. Comments stay, unless the list is in brackets."""
        from promptward.files.yaml_writing import dump_yaml

        def entries(waivers: list[Waiver]) -> str:
            return "".join(dump_yaml([_as_written(waiver)]) for waiver in waivers)

        text = self._text().replace("\r\n", "\n")
        starts = self._parse(text)
        wanted = [waiver for waiver in starts if waiver not in drop] + add
        dash = re.search(r"^( *)- ", text, re.MULTILINE)
        kept = _without(text, starts, drop) if text.strip() else _HEAD
        edited = kept + indent(entries(add), dash[1] if dash else "")
        text = _HEAD + entries(wanted)
        with suppress(InputError):
            if list(self._parse(edited)) == wanted:
                text = edited
        prepare(self._store)
        write_whole(self.path, text.encode(), durable=True)

    def _text(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def _parse(self, text: str) -> dict[Waiver, int]:
        """Return each waiver in `text` with the line on which it starts."""
        if not text.strip():
            return {}
        from promptward.files.yaml_document import parse_yaml

        start = Where(shown(self.path), 1)
        if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
            where = Where(start.file, text.count("\n", 0, conflict.start()) + 1)
            raise InputError("a merge left a conflict here. Keep both sides' waivers.", where)
        document = parse_yaml(text, start)
        if isinstance(document, dict) and "format" in document:
            found = convert(document["format"], int, "format", place(document, "format", start))
            require_format(msgspec.json.encode({"format": found}), FORMAT, self.path)
        starts: dict[Waiver, int] = {}
        first_lines: dict[Concession, int] = {}
        for entry in (
            convert(document, _Layout, sentence("the file"), start).waivers if document else []
        ):
            where = place(entry, None, place(document, "waivers", start))
            waiver = _waiver(entry, where)
            if first := first_lines.get(waiver.concession):
                raise InputError(
                    sentence(
                        "{name} is waived twice, first on line {first}.",
                        name=waiver.name,
                        first=first,
                    ),
                    where,
                )
            starts[waiver] = first_lines[waiver.concession] = where.line
        return starts


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def read_date(text: str, where: Where = NOWHERE) -> str:
    """Return a date that was typed year first, as 2030-01-31. Empty text stays empty."""
    if not (typed := fold(text).replace(" ", "")):
        return ""
    if parts := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", typed):
        with suppress(ValueError):
            return date(*map(int, parts.groups())).isoformat()
    raise InputError(
        sentence("{text} is not a date. Write it year first, as 2030-01-31.", text=quote(text)),
        where,
    )


def _waiver(entry: object, where: Where) -> Waiver:
    waiver = convert(entry, Waiver, sentence("a waiver"), where)
    allowed, needed = _NAMES[waiver.accepts]
    if {key for key in Concession.__struct_fields__[1:] if getattr(waiver, key)} not in allowed:
        raise InputError(
            sentence(
                "a waiver of a {accepts} takes {needed}, and no more.",
                accepts=waiver.accepts,
                needed=needed,
            ),
            where,
        )
    for key in ("reason", "author"):
        if not getattr(waiver, key).strip():
            raise InputError(sentence('"{key}" is empty.', key=key), place(entry, key, where))
    return structs.replace(
        waiver,
        date=read_date(waiver.date, place(entry, "date", where)),
        until=read_date(waiver.until, place(entry, "until", where)),
    )


def _as_written(waiver: Waiver) -> dict[str, object]:
    values: dict[str, object] = {key: getattr(waiver, key) for key in _KEYS}
    for key in ("date", "until"):  # as dates, they are written without quotes
        values[key] = values[key] and date.fromisoformat(str(values[key]))
    return {key: value for key, value in values.items() if value}


def _without(text: str, starts: dict[Waiver, int], drop: list[Waiver]) -> str:
    """Return `text` without the lines of the dropped waivers, other than their comment lines."""
    dropped_at = {line: waiver in drop for waiver, line in starts.items()}
    kept, dropping = [], False
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        dropping = dropped_at.get(number, dropping)
        if not dropping or re.match(r" {0,2}#", line):
            kept.append(line + "\n")
    return "".join(kept)
