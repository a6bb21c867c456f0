"""Keeping reports off the files that a suite is made of."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import fspath
from pathlib import Path

from promptward.core.errors import NOWHERE, InputError
from promptward.core.sentence import sentence
from promptward.engine.options import File, open_suite
from promptward.files.text import locate, shown
from promptward.suite.case_files import find_case_files


def protect_sources(report: File, suite: File | None, named: Iterable[str] = ()) -> None:
    """Refuses a `report` that is a file of `suite`, or one of the prompts and cases `named`.

    `--xlsx cases.xlsx` is an easy slip for `--cases cases.xlsx`, and may hit the only copy.
    """
    file = locate(Path(), fspath(report))
    if file.is_file() and any(map(file.samefile, _sources(suite, named))):
        raise InputError(
            sentence(
                "{file} holds cases or a prompt, and a report would replace it. Give the "
                "report another name.",
                file=shown(file),
            )
        )


def _sources(path: File | None, named: Iterable[str]) -> Iterator[Path]:
    """Yield the prompt and case files of the suite, and those `named`, that exist."""
    # What cannot be read is the job's to complain of, if it needs it.
    patterns = [(Path(), pattern) for pattern in named]
    with suppress(InputError):
        suite = open_suite(path)
        own = [suite.settings.prompt, *suite.settings.cases]
        for entry in suite.settings.prompts.values():
            own += [entry.prompt, *entry.cases]
        patterns += [(suite.folder, pattern) for pattern in own if pattern]
    for folder, pattern in patterns:
        with suppress(InputError):
            yield from filter(Path.exists, find_case_files([pattern], folder, NOWHERE))
