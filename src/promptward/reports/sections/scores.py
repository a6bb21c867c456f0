"""The mean score that each scoring check gave on each side."""

from statistics import fmean

from promptward.core.comparison import Comparison, Result, ScoreChange
from promptward.reports.sections import Section


def scores(result: Result) -> Section | None:
    by_check: dict[str, list[ScoreChange]] = {}
    for change in result.cases if isinstance(result, Comparison) else []:
        for score in change.scores:
            by_check.setdefault(score.label, []).append(score)
    rows = []
    for label, found in by_check.items():
        old, new = fmean(score.old for score in found), fmean(score.new for score in found)
        fell, rose = sum(score.fell for score in found), sum(score.rose for score in found)
        rows.append([label, f"{old:.2f} → {new:.2f}", f"{fell:,}", f"{rose:,}"])
    return (
        Section(["Mean score", "Old → new", "Cases lower", "Cases higher"], rows) if rows else None
    )
