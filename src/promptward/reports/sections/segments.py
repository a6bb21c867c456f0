"""A shadow replay's result for each segment of users."""

from typing import Any

from msgspec import structs

from promptward.core.comparison import Comparison, Result
from promptward.core.traffic import Segment
from promptward.reports.sections import Section

_VERDICTS = {
    "worse": "ALARM: worse",
    "different": "ALARM: different",
    "too few": "too few to judge",
    "": "no alarm",
}


def by_segment(result: Result) -> Section | None:
    if not isinstance(result, Comparison) or not result.segments:
        return None
    columns = ["Segment", "Verdict", "Requests", "Replayed", "Worse", "Better", "Different"]
    return Section(columns, [_row(s) for s in sorted(result.segments, key=lambda s: not s.alarm)])


def segment_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """Return the segments as the --json report lists them."""
    return [
        {"name": segment.name, "alarm": segment.alarm} | structs.asdict(segment)
        for segment in comparison.segments
    ]


def _row(segment: Segment) -> list[str]:
    counts = segment.requests, segment.sampled, segment.worse, segment.better, segment.different
    return [segment.name, _VERDICTS[segment.finding], *(f"{count:,}" for count in counts)]
