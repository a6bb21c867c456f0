"""Stored runs: `runs/<id>.jsonl`, a line for the run and then one for each case."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from promptward.core.errors import InputError, Where
from promptward.core.run import CaseResult, Run
from promptward.core.sentence import sentence
from promptward.core.traffic import PRODUCTION
from promptward.files.text import read_bytes, shown
from promptward.files.writing import write_whole
from promptward.store.folder import prepare, require_format
from promptward.store.images import put_images_aside, put_images_back
from promptward.store.sentences import restore_sentences, with_sentences

FORMAT = 1


class _Head(Struct):
    format: int
    cases: int
    run: Run


class _Report(Struct):
    """As much of a --json report as names its run."""

    format: int
    id: str


class Runs:
    """The stored runs of a store."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._folder = store / "runs"

    def paths(self) -> list[Path]:
        """Return the runs' files, oldest first."""
        return sorted(self._folder.glob("*.jsonl"))

    def find(self, name: str) -> Path | None:
        """The run with this id, or the newest for "latest"."""
        paths = self.paths()
        if name == "latest":
            return paths[-1] if paths else None
        return next((path for path in paths if path.stem == name), None)

    def latest_of_suite(self) -> Path | None:
        """Return the file of the newest run of the suite's cases, as opposed to traffic."""
        return next((p for p in reversed(self.paths()) if read_head(p).group != PRODUCTION), None)

    def save(self, run: Run) -> None:
        prepare(self._store)
        write_whole(self._folder / f"{run.id}.jsonl", run_lines(run, self._store))


def run_named_in(path: Path, runs: Runs) -> Path | None:
    """`path` if it is a stored run, or the run that a --json report at `path` describes."""
    if path.suffix.lower() == ".jsonl":
        return path
    if path.suffix.lower() != ".json":
        return None
    try:
        report = msgspec.json.decode(read_bytes(path), type=_Report)
    except (ValueError, RecursionError):
        return None
    if found := runs.find(report.id):
        return found
    raise InputError(
        sentence("this reports on run {id}, which is not stored.", id=report.id), Where(shown(path))
    )


def run_lines(run: Run, store: Path | None = None) -> Iterator[bytes]:
    """Yield the lines of a stored run, writing the images that they name to `store`."""
    head = _Head(FORMAT, len(run.cases), structs.replace(run, cases=[]))
    yield with_sentences(msgspec.json.encode(head), run) + b"\n"
    for result in run.cases:
        line = with_sentences(msgspec.json.encode(result), *result.samples)
        yield (put_images_aside(line, store) if store else line) + b"\n"


def read_head(path: Path) -> Run:
    """Return a stored run without its cases."""
    try:
        with path.open("rb") as file:
            require_format(first := file.readline(), FORMAT, path)
        return msgspec.json.decode(first, type=_Head).run
    except (OSError, ValueError):
        return read_run(path)  # which says what is wrong


def read_run(path: Path, skip: int = 0) -> Run:
    """Return the stored run that begins after `skip` lines."""
    cases: list[CaseResult] = []
    try:
        with path.open("rb") as file:
            first = next(islice(file, skip, None), b"")
            require_format(first, FORMAT, path)
            head = msgspec.json.decode(first, type=_Head)
            restore_sentences(first, head.run)
            for stored in file:
                line = put_images_back(stored, path.absolute().parent.parent)
                result = msgspec.json.decode(line, type=CaseResult)
                restore_sentences(line, *result.samples)
                cases.append(result)
    except OSError as error:
        raise InputError(
            sentence("cannot read {path}: {reason}.", path=shown(path), reason=error.strerror)
        ) from None
    except (ValueError, RecursionError) as error:
        where = Where(shown(path), skip + len(cases) + 2 if cases else 0)
        raise InputError(
            sentence("this is not a stored run, or it is damaged: {error}.", error=error), where
        ) from None
    if len(cases) != head.cases:
        raise InputError(
            sentence(
                "this run holds {count} of {cases} cases.", count=len(cases), cases=head.cases
            ),
            Where(shown(path)),
        )
    return structs.replace(head.run, cases=cases)
