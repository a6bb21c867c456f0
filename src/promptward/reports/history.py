"""The version table, a case's record and the matrix, as tables for any report."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from promptward.core.history import CaseRecord, Matrix, RunSummary
from promptward.core.run import samples_of
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, listed
from promptward.core.verdict import MOCKED
from promptward.locale import ENGLISH, Words
from promptward.reports.screen import Screen
from promptward.reports.sections import Section
from promptward.reports.summary import calls_line

Row = TypeVar("Row")

NOISE = "A small gap may be noise. To test one: promptward compare --old RUN --new RUN"


def version_table(runs: Sequence[RunSummary]) -> Section:
    return _table(
        runs,
        {
            "Run": _marked,
            "Prompt": _prompt,
            "Commit": _commit,
            "Model": lambda run: sentence("(mock)") if run.mode == "mock" else run.model,
            "Group": lambda run: run.group,
            "Passed": lambda run: f"{run.passed}/{run.cases}",
            "Errors": lambda run: str(run.errors or ""),
            "Verdict": lambda run: "" if run.verdict == "none" else run.verdict,
            "Regressions": lambda run: listed(run.regressions, 2),
            "Cost": lambda run: str(run.cost or ""),
        },
    )


def case_table(records: Sequence[CaseRecord]) -> Section:
    return _table(
        records,
        {
            "Run": lambda record: _marked(record.run),
            "Prompt": lambda record: _prompt(record.run),
            "Commit": lambda record: _commit(record.run),
            "Result": lambda record: record.status,
            "Passed": lambda record: f"{record.passes}/{record.samples}",
            "Change": lambda record: "" if record.change == "none" else record.change,
            "Failed": lambda record: listed(record.failed_checks, 2),
            "Answer": lambda record: excerpt(record.output, 24),
        },
    )


def matrix_table(matrix: Matrix) -> Section:
    return _table(
        matrix.cells,
        {
            "Prompt": lambda cell: cell.label,
            "Model": lambda cell: cell.model,
            "Pass rate": lambda cell: f"{cell.pass_rate:.0%} ({cell.passed}/{cell.cases})",
            "Errors": lambda cell: str(cell.errors or ""),
            "Cost": lambda cell: str(cell.cost or "unknown"),
            "Latency": lambda cell: "" if cell.latency is None else f"{cell.latency:.2f} s",
            "Run": lambda cell: cell.id,
        },
    )


def _marked(run: RunSummary) -> str:
    return run.id + "*" * run.baseline + "~" * run.shared


def _prompt(run: RunSummary) -> str:
    """Its file and version, and a digest that tells two wordings under one name apart."""
    return f"{run.label.rpartition('/')[2]} {run.wording[:4]}".strip()


def _commit(run: RunSummary) -> str:
    return run.commit[:7] + "+" * run.edited


def _table(rows: Sequence[Row], columns: dict[str, Callable[[Row], str]]) -> Section:
    """Return a table with a cell from each of `columns` for each row, less empty columns."""
    cells = {}
    for name, cell_of in columns.items():
        column = [cell_of(row) for row in rows]
        if any(column):
            cells[name] = [cell or "-" for cell in column]
    return Section(list(cells), [list(line) for line in zip(*cells.values(), strict=True)])


def first_errors(matrix: Matrix) -> list[str]:
    """Return the first three different messages of the samples that could not be carried out."""
    messages = [sample.failure.message for sample in samples_of(matrix.runs) if sample.failure]
    return list(dict.fromkeys(messages))[:3]


def print_matrix(matrix: Matrix, words: Words = ENGLISH) -> None:
    screen = Screen(words)
    words = screen.words
    screen.table(matrix_table(matrix), most=None)
    screen.line()
    for message in first_errors(matrix):
        screen.line((words.say("Error: "), "red"), words.translate(message))
    for warning in matrix.warnings:
        screen.line((words.say("Warning: "), "yellow"), words.translate(warning))
    if matrix.runs[-1].mode == "mock":
        screen.line(words.reason(MOCKED))
    screen.line(calls_line(matrix.calls, words))
    screen.line((words.say(NOISE), "dim"))
