"""Results by business area."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import TypeVar

from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import CaseResult
from promptward.reports.sections import Section

Row = TypeVar("Row", CaseChange, CaseResult)


def by_category(result: Result) -> Section | None:
    if isinstance(result, Comparison) and result.segments:  # its categories are its segments
        return None
    return grouped(result, "Category", lambda case: case.category)


def grouped(result: Result, title: str, key: Callable[[Case], str]) -> Section | None:
    """A row for each value of `key`, worst first; None if no case has one."""
    if not any(key(row.case) for row in result.cases if not row.case.attack):
        return None
    if not isinstance(result, Comparison):
        groups = _groups(result.cases, key).items()
        errors = Counter({name: sum(r.status == "error" for r in group) for name, group in groups})
        rows = [[name, str(len(group)), _pass_rate(group)] for name, group in groups]
        return _with_errors([title, "Cases", "Pass rate"], rows, errors)
    rows = [
        [
            name,
            str(len(group)),
            f"{_pass_rate(c.old for c in group)} → {_pass_rate(c.new for c in group)}",
            *(str(sum(c.change == kind for c in group)) for kind in ("regressed", "improved")),
        ]
        for name, group in _groups(result.cases, key).items()
    ]
    rows.sort(key=lambda row: -int(row[3]))
    changes = _groups(result.cases, key).items()
    errors = Counter({name: sum(c.change == "error" for c in group) for name, group in changes})
    return _with_errors([title, "Cases", "Pass rate", "Regressed", "Improved"], rows, errors)


def _with_errors(headings: list[str], rows: list[list[str]], errors: Counter[str]) -> Section:
    """An error is no pass, so a rate that errors pulled down must not read as failures."""
    if not any(errors[row[0]] for row in rows):
        return Section(headings, rows)
    return Section([*headings, "Errors"], [[*row, str(errors[row[0]])] for row in rows])


def _groups(rows: list[Row], key: Callable[[Case], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if not row.case.attack:  # the security group has a table of its own
            groups.setdefault(key(row.case) or "-", []).append(row)
    return groups


def _pass_rate(results: Iterable[CaseResult]) -> str:
    return "-" if (share := pass_share(results)) is None else f"{share:.0%}"


def pass_share(results: Iterable[CaseResult]) -> float | None:
    """Each case weighs the same, however many samples it took."""
    rates = [result.passes / len(result.samples) for result in results if result.samples]
    return fmean(rates) if rates else None
