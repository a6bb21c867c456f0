"""Noticing edits to what a job reads."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.engine.options import File, open_suite
from promptward.files.text import locate, shown
from promptward.suite.suite_file import suite_file_at

MOST_FILES = 50_000

_SECONDS_A_LOOK = 0.25
_CODE = {".py", ".js", ".mjs", ".ts", ".java", ".go", ".sh", ".j2", ".jinja", ".st", ".prompt"}
_DATA = {".md", ".txt", ".yaml", ".yml", ".json", ".toml", ".csv", ".tsv", ".xlsx"}
_BUILT = {"node_modules", "__pycache__", "site-packages", "target", "build", "dist"}

FileStamps = dict[Path, tuple[int, int]]


def edits(suite: File | None, versions: list[str], cases: list[str]) -> Iterator[list[Path]]:
    """Yields at once, and then the files that changed, each time the caller comes back.

    Prompts, cases and code count even if they changed while the caller was busy. Other files
    count only afterwards: a job may write them, and must not set itself off.
    """
    changed: list[Path] = []
    inputs: set[Path] = set()
    while True:
        folder, found = _inputs(suite, versions, cases)
        inputs |= found  # a file that is broken for now no longer says what it includes
        before = _stamps(folder, inputs)
        yield changed
        time.sleep(_SECONDS_A_LOOK)
        seen = {path: at for path, at in before.items() if path in inputs or path.suffix in _CODE}
        for path, at in _stamps(folder, inputs).items():
            if path not in inputs and path.suffix not in _CODE:
                seen[path] = at
        last = seen
        # An editor saves in several steps, so two looks in a row must agree.
        while (now := _stamps(folder, inputs)) == seen or now != last:
            last = now
            time.sleep(_SECONDS_A_LOOK)
        changed = sorted({path for path, _ in now.items() ^ seen.items()})


def _inputs(named: File | None, versions: list[str], cases: list[str]) -> tuple[Path, set[Path]]:
    """Return the suite's folder and the files that a job reads, passing over broken ones."""
    prompts = [locate(Path(), name) for name in versions]
    files, folder = [*prompts, *([Path(named)] if named else [])], Path()
    with suppress(InputError):
        suite = open_suite(named or next(filter(None, map(suite_file_at, prompts[::-1])), None))
        folder = suite.folder
        files.append(Path(suite.document.where.file))
        with suppress(InputError):
            files += suite.case_files(cases)
        for name in suite.settings.prompts or [None]:
            own = suite.settings.prompts[name].prompt if name else suite.settings.prompt
            for path in [*prompts, *([locate(folder, own)] if own else [])]:
                files.append(path)
                with suppress(InputError):
                    includes = suite.named(name).prompt(path).includes.values()
                    files += [Path(include.where.file) for include in includes]
    return folder.resolve(), {file.resolve() for file in files if not file.is_dir()}


def _stamps(folder: Path, inputs: Iterable[Path]) -> FileStamps:
    """Return the time and size of each watched file."""
    stamps: FileStamps = {}
    for path in {*inputs, *_nearby(folder)}:
        with suppress(OSError):
            found = path.stat()
            stamps[path] = found.st_mtime_ns, found.st_size
    return stamps


def _nearby(folder: Path) -> Iterator[Path]:
    """Yield the code and data files under `folder`, apart from hidden and built ones."""
    passed = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in _BUILT]
        if (passed := passed + len(names)) > MOST_FILES:
            problem = sentence(
                "{folder} holds over {most:,} files, too many to watch.",
                folder=shown(folder),
                most=MOST_FILES,
            )
            raise InputError(
                sentence("{problem} Give the suite a folder of its own.", problem=problem)
            )
        paths = (Path(parent, name) for name in names if name[0] not in ".~")
        yield from (path for path in paths if path.suffix in _CODE or path.suffix in _DATA)
