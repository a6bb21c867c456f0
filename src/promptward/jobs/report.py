"""Printing a job's result, or writing it to a file."""

from os import PathLike
from pathlib import Path

from promptward.core.comparison import Result
from promptward.core.errors import InputError
from promptward.core.history import Matrix
from promptward.core.sentence import sentence
from promptward.engine.options import File, open_suite, path_of
from promptward.files.reference import look_up
from promptward.files.writing import write_whole
from promptward.jobs.json_files import write_json
from promptward.jobs.sources import protect_sources
from promptward.jobs.stored import stored_result, versions_around
from promptward.locale import Words, words_for
from promptward.reports import EXPLANATION_REPORTS, REPORTS
from promptward.reports.reportable import Reportable


def report(
    result: Reportable | File = "latest",
    path: File | None = None,
    *,
    kind: str | None = None,
    lang: str | None = None,
    suite: File | None = None,
) -> None:
    """Print a job's result, or write it to `path` as the `kind` that its suffix implies.

    `result` may name a stored run of `suite`. `lang` is "en" or "zh"; by default, the reader's.
    """
    words = words_for(lang)
    if isinstance(result, str | PathLike):
        result = stored_result(result, open_suite(suite).store)
    if path is None:
        _print(result, words)
        return
    reports = REPORTS if isinstance(result, Result) else EXPLANATION_REPORTS
    if isinstance(result, Matrix | list):
        reports = {name: REPORTS[name] for name in ("html", "json")}
    file = path_of(path)
    cases = result.cases if isinstance(result, Result) else []
    protect_sources(path, suite, {row.case.where.file for row in cases} - {""})
    suffixes = {entry.suffix: name for name, entry in reports.items()}
    if not (kind := kind or suffixes.get(file.suffix.lower())):
        raise InputError(
            sentence("a report's name ends in one of {suffixes}.", suffixes=", ".join(suffixes))
        )
    if kind == "json" and isinstance(result, Matrix | list):
        write_json(result, file)
        return
    writers = {name: entry.writer for name, entry in reports.items()}
    writer = look_up(sentence("kind of report"), kind, writers, Path())
    if kind == "html":
        history = versions_around(result, suite) if isinstance(result, Result) else []
        write_whole(file, writer(result, words, history))
    elif kind in ("markdown", "junit", "xlsx"):
        write_whole(file, writer(result, words))
    else:
        write_whole(file, writer(result))


def _print(result: Reportable, words: Words) -> None:
    from promptward.reports.history import print_matrix, version_table
    from promptward.reports.screen import Screen
    from promptward.reports.terminal import print_result

    if isinstance(result, Result):
        print_result(result, words)
    elif isinstance(result, Matrix):
        print_matrix(result, words)
    elif isinstance(result, list):
        Screen(words).table(version_table(result), most=None)
    else:
        from promptward.reports.explanation.terminal import print_explanation

        print_explanation(result, words)
