"""The report's cases, what needs attention first: a short row for each, and its details."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.pairwise import JudgedPair
from promptward.core.run import CaseResult
from promptward.core.sample import Sample, Trace, answer_key
from promptward.core.text import excerpt
from promptward.locale import Words
from promptward.reports.html.plain import View, filled
from promptward.reports.html.views import case_view, sample_view
from promptward.reports.summary import groups_of

# By the names of core.comparison.Growth.
MEASURES: dict[str, Callable[[Trace], float | None]] = {
    "cost": lambda trace: cost.amount if (cost := trace.cost) else None,
    "length": lambda trace: len(trace.output),
    "latency": lambda trace: trace.latency or None,  # a log or a mock has none
    "output_tokens": lambda trace: usage.output if (usage := trace.usage) else None,
    "input_tokens": lambda trace: usage.input if (usage := trace.usage) else None,
}

_FIRST = (
    *("critical", "regressed", "failed", "error", "with errors", "unresolved", "flaky"),
    "scored lower",
    *("improved", "failing on both sides", "added", "removed", "skipped", "answer differs"),
    *("same", "passed"),
)
_SHARED_FROM = 48  # characters


def case_blocks(result: Result, words: Words) -> dict[str, Iterable[object]]:
    """Return the page's "rows", "details" and "texts" blocks, to be read in that order.

    `texts` is filled while `details` is read, so that only one case's view is held at a time.
    """
    flagged = set()
    shadow = isinstance(result, Comparison) and bool(result.segments)
    judged: dict[str, JudgedPair] = {}
    if isinstance(result, Comparison):
        judged = {pair.case: pair for pair in result.pairwise.pairs} if result.pairwise else {}
        flagged = {case for r in result.reasons if r.verdict != "pass" for case in r.cases}

    def urgency(row: CaseChange | CaseResult) -> tuple[int, bool, bool]:
        rank = min(map(_FIRST.index, groups_of(row, shadow)))
        if row.id in judged and judged[row.id].outcome == "loss":
            rank = min(rank, _FIRST.index("scored lower"))
        minor = isinstance(row, CaseChange) and row.severity == "minor"
        return min(rank, 2) if row.id in flagged else rank, minor, not row.case.critical

    rows: list[CaseChange | CaseResult] = sorted(result.cases, key=urgency)
    texts: dict[str, int] = {}
    return {
        "rows": (_row(row, result, shadow, judged.get(row.id)) for row in rows),
        "details": (_sharing(_detail(row, judged.get(row.id), words), texts) for row in rows),
        "texts": texts,
    }


def measured(result: CaseResult, names: Iterable[str], currency: str) -> list[float | None]:
    """Return each quantity's mean over the answered samples; None if it is unknown.

    A cost in another currency counts as unknown, since it cannot share a plot.
    """
    answers = [s.trace for s in result.samples if s.answered and not s.trace.halt]
    means: list[float | None] = []
    for name in names:
        values = [value for value in map(MEASURES[name], answers) if value is not None]
        if values and name == "cost" and (not (cost := result.cost) or cost.currency != currency):
            values = []
        means.append(float(f"{sum(values) / len(values):.4g}") if values else None)
    return means


def sides_of(row: CaseChange | CaseResult) -> list[CaseResult]:
    return [row.old, row.new] if isinstance(row, CaseChange) else [row]


def state_of(row: CaseChange | CaseResult) -> str:
    return row.change if isinstance(row, CaseChange) else row.status


def _mark(sample: Sample) -> str:
    """Its status's initial; for a pass, "w" if it missed a preferred check, "u" if ungraded."""
    if sample.status != "pass":
        return sample.status[0]
    return "w" if sample.failed_checks else "p" if sample.checks or sample.review else "u"


def _row(
    row: CaseChange | CaseResult, result: Result, shadow: bool, pair: JudgedPair | None
) -> View:
    case, sides, currency = row.case, sides_of(row), result.calls.currency
    waived = (
        isinstance(result, Comparison) and isinstance(row, CaseChange) and result.waivers_of(row)
    )
    return filled(
        id=case.id,
        input=excerpt(case.question, 80),
        state=state_of(row),
        pair=pair and pair.outcome,
        waived=bool(waived),
        severity=isinstance(row, CaseChange) and row.severity != "none" and row.severity,
        groups=groups_of(row, shadow),
        critical=case.critical,
        accepted=bool(sides[-1].acceptance),
        category=case.category,
        kind=case.kind,
        prompt=case.prompt,
        attack=case.attack,
        marks=["".join(map(_mark, side.samples)) for side in sides],
        passes=[side.passes for side in sides],
        values=[measured(side, MEASURES, currency) for side in sides],
    )


def _sample_with(result: CaseResult, answer: str) -> Sample | None:
    """Return the first sample whose answer has this key."""
    return next((s for s in result.samples if answer_key(result.case, s.trace) == answer), None)


def _detail(row: CaseChange | CaseResult, pair: JudgedPair | None, words: Words) -> View:
    shown: Sequence[Sample | None] = (
        row.contrast() if isinstance(row, CaseChange) else [row.typical]
    )
    if pair and isinstance(row, CaseChange) and not row.checks:  # the answers that were judged
        shown = [
            _sample_with(row.old, pair.old) or shown[0],
            _sample_with(row.new, pair.new) or shown[1],
        ]
    sides = []
    for side, first in zip(sides_of(row), shown, strict=True):
        samples = [sample_view(sample, words, side.case) for sample in side.samples]
        place = next((k for k, sample in enumerate(side.samples) if sample is first), 0)
        sides.append({"samples": samples, "shown": place})
    changed = isinstance(row, CaseChange) and row.checks and (row.checks, row.changed_tally())
    judged = pair and (words.translate(pair.error) or pair.reason)
    return filled(about=case_view(row.case), sides=sides, changed=changed, judged=judged)


def _sharing(value: Any, texts: dict[str, int]) -> Any:
    """`value` with {"$": n} for each long text: a prompt is in every sample, and is stored once."""
    shared = value.copy()
    for key, item in value.items() if type(value) is dict else enumerate(value):
        kind = type(item)
        if kind is str:
            if len(item) >= _SHARED_FROM:
                shared[key] = {"$": texts.setdefault(item, len(texts))}
        elif kind is dict or kind is list:
            shared[key] = _sharing(item, texts)
    return shared
