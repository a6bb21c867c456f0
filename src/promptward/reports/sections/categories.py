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
    rows, errors = [], Counter[str]()
    if not isinstance(result, Comparison):
        for name, results in _groups(result.cases, key).items():
            rows.append([name, str(len(results)), _pass_rate(results)])
            errors[name] = sum(each.status == "error" for each in results)
        return _with_errors([title, "Cases", "Pass rate"], rows, errors)
    for name, changes in _groups(result.cases, key).items():
        counts = Counter(change.change for change in changes)
        before = _pass_rate(change.old for change in changes)
        after = _pass_rate(change.new for change in changes)
        moved = [str(counts["regressed"]), str(counts["improved"])]
        rows.append([name, str(len(changes)), f"{before} → {after}", *moved])
        errors[name] = counts["error"]
    rows.sort(key=lambda row: -int(row[3]))
    return _with_errors([title, "Cases", "Pass rate", "Regressed", "Improved"], rows, errors)


def _with_errors(headings: list[str], rows: list[list[str]], errors: Counter[str]) -> Section:
    """Return the table, with a column of errors if any has some, as they lower pass rates."""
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
    """Return the mean of the cases' pass rates; None if none has a sample."""
    rates = [result.passes / len(result.samples) for result in results if result.samples]
    return fmean(rates) if rates else None
