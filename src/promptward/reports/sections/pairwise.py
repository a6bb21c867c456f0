"""The cases that the new side most clearly lost and won, side by side."""

from promptward.core.comparison import Comparison, Result
from promptward.reports.sections import Section

_COLUMNS = ["Side by side", "Won", "Lost", "Tied", "The judge's reason (A is old, B is new)"]


def clearest_pairs(result: Result) -> Section | None:
    if not (isinstance(result, Comparison) and result.pairwise and result.pairwise.clearest):
        return None
    rows = [
        [record.case, f"{record.wins:,}", f"{record.losses:,}", f"{record.ties:,}", record.reason]
        for record in result.pairwise.clearest
    ]
    return Section(_COLUMNS, rows)
