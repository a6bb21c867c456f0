"""Runs side by side, for the report to draw: over time, and prompt by model."""

from collections.abc import Sequence

from promptward.core.history import Matrix, RunSummary
from promptward.core.verdict import MOCKED
from promptward.locale import Words
from promptward.reports.history import NOISE, first_errors, matrix_table, version_table
from promptward.reports.html.head import reason_view
from promptward.reports.html.plain import View, filled
from promptward.reports.summary import calls_line, translated


def history_view(runs: Sequence[RunSummary], words: Words, current: str = "") -> View:
    """Return the version table, and a chart for each series of runs that can be compared.

    The chart of the `current` or newest run comes first. Any other lone run is only in the table.
    So is a run whose every case ended in an error, since it measured no pass rate.
    """
    alike: dict[tuple[object, ...], list[RunSummary]] = {}
    for run in (run for run in runs if run.errors < run.cases):
        alike.setdefault((run.mode == "mock", run.model, run.group, run.case_set), []).append(run)
    shown = current or runs[-1].id
    series = sorted(alike.values(), key=lambda own: own[-1].id, reverse=True)

    def holds_shown(own: list[RunSummary]) -> bool:
        return any(run.id == shown for run in own)

    first = list(filter(holds_shown, series))
    others = [own for own in series if len(own) > 1 and own not in first]
    charts = [
        {"title": _title(own[0], words), "runs": [*map(_point, own)]} for own in first + others
    ]
    table = translated(version_table(runs), words)
    return {"charts": charts, "summary": table, "current": current}


def _title(run: RunSummary, words: Words) -> str:
    model = words.say("mocked replies") if run.mode == "mock" else run.model
    cases = words.say("{count:,} case{s}", count=run.cases)
    return " · ".join(filter(None, [model, run.group, cases]))


def _point(run: RunSummary) -> View:
    return {"share": run.pass_rate} | filled(
        id=run.id,
        created=run.created,
        label=run.label,
        short=_short(run),
        tally=f"{run.passed}/{run.cases}",
        verdict=run.verdict != "none" and run.verdict,
        baseline=run.baseline,
    )


def _short(run: RunSummary) -> str:
    version = "v" * run.version[:1].isdigit() + run.version
    return (version or run.wording[:4] or run.commit[:7])[:8]


def matrix_view(matrix: Matrix, words: Words) -> View:
    last = matrix.runs[-1]
    errors = first_errors(matrix)
    cells = [
        {
            "id": cell.id,
            "share": cell.pass_rate,
            "errors": cell.errors,
            "facts": _facts(cell, words),
        }
        for cell in matrix.cells
    ]
    size = {"prompts": len(matrix.prompts), "models": len(matrix.models)}
    return {
        "tone": "odd" if matrix.exit_code else "added",
        "headline": words.say("Prompts by models: {prompts} × {models}", **size),
        "reasons": [
            *({"verdict": "error", "text": words.translate(error)} for error in errors),
            *[reason_view(MOCKED, words)] * (last.mode == "mock"),
            {"verdict": "pass", "text": words.say(NOISE)},
        ],
        "warnings": [words.translate(warning) for warning in matrix.warnings],
        "matrix": {"prompts": matrix.prompts, "models": matrix.models, "cells": cells},
        "sections": [translated(matrix_table(matrix), words)],
        "footer": calls_line(matrix.calls, words),
    }


def _facts(cell: RunSummary, words: Words) -> str:
    facts = [
        f"{cell.passed}/{cell.cases}",
        f"{cell.errors} {words.say('with errors')}" if cell.errors else "",
        str(cell.cost or ""),
        "" if cell.latency is None else f"{cell.latency:.2f} s",
    ]
    return " · ".join(filter(None, facts))
