"""The logs in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.traffic.logs.omissions import Omissions

_LOGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".log", ".txt")


def logs_in(folder: Path, omissions: Omissions) -> list[Path]:
    """The files in a folder and below it that are named as logs. The others go to `omissions`."""
    if found := sorted(_walk(folder, omissions)):
        return found
    problem = sentence(
        "the folder holds no log. A log's name has one of: {kinds}.", kinds=" ".join(_LOGS)
    )
    raise InputError(problem, Where(shown(folder)))


def _walk(folder: Path, omissions: Omissions) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        omissions.skip(shown(folder), sentence("cannot be opened"))
        return
    for path in paths:
        if path.name.startswith((".", "~$")):
            omissions.skip(shown(path), sentence("hidden"))
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, omissions)
        elif not any(suffix.lower() in _LOGS for suffix in path.suffixes):  # as chat.log.1.gz is
            omissions.skip(shown(path), sentence("not named as a log"))
        elif not (path.is_file() and os.access(path, os.R_OK)):
            omissions.skip(shown(path), sentence("cannot be opened"))
        else:
            yield path
