"""The mean score that each scoring check gave on each side."""

from promptward.core.comparison import Comparison, Result, score_summaries
from promptward.reports.sections import Section


def scores(result: Result) -> Section | None:
    rows = []
    for found in score_summaries(result.cases) if isinstance(result, Comparison) else []:
        means = f"{found.old:.2f} → {found.new:.2f}"
        interval = "{:+.2f} … {:+.2f}".format(*found.interval) if found.interval else "-"
        rows.append([found.label, means, interval, f"{len(found.fell):,}", f"{len(found.rose):,}"])
    columns = ["Mean score", "Old → new", "95% interval", "Cases lower", "Cases higher"]
    return Section(columns, rows) if rows else None
