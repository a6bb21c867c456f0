"""The --html report, of any job's result."""

from collections.abc import Sequence

from promptward.core.comparison import Result
from promptward.core.explanation import Blame, Coverage
from promptward.core.history import Matrix, RunSummary
from promptward.locale import ENGLISH, Words
from promptward.reports.html.cases import case_blocks
from promptward.reports.html.explanation import blame_view, coverage_view
from promptward.reports.html.overview import overview
from promptward.reports.html.shell import SCRIPTS, STYLES, page
from promptward.reports.html.versions import history_view, matrix_view
from promptward.reports.reportable import Reportable


def as_html(found: Reportable, words: Words = ENGLISH, history: Sequence[RunSummary] = ()) -> bytes:
    result = found.comparison if isinstance(found, Blame) else found
    if isinstance(result, Result):
        view = overview(result, words)
        if history:
            view["history"] = history_view(history, words, result.id)
        if isinstance(found, Blame):
            view |= blame_view(found, words)
    elif isinstance(result, Coverage):
        view = coverage_view(result, words)
    elif isinstance(result, Matrix):
        view = matrix_view(result, words)
    else:
        view = {"tone": "added", "headline": words.say("{count} stored run{s}", count=len(result))}
        view["history"] = history_view(result, words) if result else None
    blocks = case_blocks(result, words) if isinstance(result, Result) else {"rows": []}
    title = " · ".join(filter(None, [view.get("badge"), view["headline"], "promptward"]))
    data = {"report": [view], **blocks}
    return page(title, SCRIPTS / "report.js", STYLES / "report.css", words, data)
