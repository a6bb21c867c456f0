"""An application's metrics. A comparison shows old → new, and the new side's details."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from promptward.core.comparison import Comparison, Result
from promptward.core.run import Run
from promptward.core.sentence import joined, sentence
from promptward.core.text import listed
from promptward.reports.metrics import is_application
from promptward.reports.metrics.models import by_model
from promptward.reports.metrics.rates import confusion, entity_scores, rates
from promptward.reports.sections import Section

T = TypeVar("T")

RATE_TITLES = {
    "success": "End-to-end success",
    "intent_accuracy": "Intent accuracy",
    "route_accuracy": "Route accuracy",
    "entity_accuracy": "Entity accuracy",
    "confident_wrong": "Confident and wrong",
    "fallback": "Fallback",
    "by_rule": "Answered by rule",
}
# With more intents than this, a matrix is too wide to read, so the mistakes are listed.
_WIDEST = 8
_MOST_MISTAKES = 15


def rate_table(result: Result) -> Section | None:
    runs = _runs(result)
    found = [rates(run) for run in runs]
    rows = []
    for name in _names(found):
        shares = _across(found, name, lambda rate: f"{rate.value:.0%}")
        cases = max(side[name].cases for side in found if name in side)
        rows.append([RATE_TITLES.get(name, name), shares, str(cases)])
    if any(scores := [entity_scores(run) for run in runs]):
        rows.append(["Entity F1", " → ".join(f"{s.f1:.0%}" if s else "-" for s in scores), "-"])
    return Section(["Rate", "Share", "Cases"], rows) if rows else None


def confusion_table(result: Result) -> Section | None:
    matrix = confusion(_runs(result)[-1])
    mistakes = [(n, a, b) for a, row in matrix.items() for b, n in row.items() if a != b]
    if not mistakes:
        return None
    if len(names := _names([matrix, *matrix.values()])) > _WIDEST:
        worst = sorted(mistakes, reverse=True)[:_MOST_MISTAKES]
        return Section(["Intent", "Taken for", "Cases"], [[a, b, _number(n)] for n, a, b in worst])
    rows = []
    for wanted, counts in matrix.items():
        rows.append([wanted, *(_number(counts.get(told, 0)) for told in names)])
    return Section(["Intent ↓, taken for →", *names], rows)


def model_table(result: Result) -> Section | None:
    found = [by_model(run) if is_application(run) else {} for run in _runs(result)]
    rows = [
        [
            name,
            _across(found, name, lambda use: _number(use.calls)),
            _across(found, name, lambda use: f"{use.input_tokens:,.0f}"),
            _across(found, name, lambda use: f"{use.output_tokens:,.0f}"),
            _across(found, name, lambda use: str(use.cost or "?")),
        ]
        for name in _names(found)
    ]
    columns = ["Model", "Calls", "Input tokens", "Output tokens", "Cost"]
    return Section(columns, rows) if rows else None


def readiness_table(result: Result) -> Section | None:
    if not is_application(run := _runs(result)[-1]):
        return None
    from promptward.reports.metrics.readiness import readiness

    state = readiness(run)
    kinds = joined(
        ", ",
        [
            sentence("{count} {name}", count=count, name=kind.replace("_", " "))
            for kind, count in state.failures.items()
        ],
    )
    known = (
        sentence("No: {kinds} ({cases})", kinds=kinds, cases=listed(state.unknown, 3))
        if state.unknown
        else sentence("Yes: {why}", why=kinds)
    )
    caught = (
        sentence("No: {why}", why=listed(state.without_fallback, 3))
        if state.without_fallback
        else "Yes"
    )
    rows = [
        ["Is every failure of a known kind?", known if kinds else "Nothing failed"],
        ["Did each get a fallback?", caught if kinds else "Not tested; try --faults"],
        [
            "Can the run be replayed?",
            sentence("Yes: {why}" if state.replayable else "No: {why}", why=state.replay),
        ],
    ]
    if state.faults_not_reached:
        rows.append(["Faults that no call met", listed(state.faults_not_reached, 3)])
    return Section(["Readiness", "Answer"], rows)


def _runs(result: Result) -> list[Run]:
    return [result.old, result.new] if isinstance(result, Comparison) else [result]


def _names(tables: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table))


def _across(sides: list[dict[str, T]], name: str, shown: Callable[[T], str]) -> str:
    return " → ".join(shown(side[name]) if name in side else "-" for side in sides)


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
