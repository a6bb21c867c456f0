"""Summaries that every report shows. Each is a function from a result to a Section, or None."""

from collections.abc import Iterator

from msgspec import Struct

from promptward.core.comparison import Result
from promptward.files.reference import load_reference

SECTIONS = (
    "promptward.reports.sections.segments:by_segment",
    "promptward.reports.sections.errors:errors",
    "promptward.reports.sections.wire:wire_table",
    "promptward.reports.sections.waivers:applied",
    "promptward.reports.sections.pairwise:clearest_pairs",
    "promptward.reports.sections.reviews:accepted",
    "promptward.reports.sections.reviews:overruled",
    "promptward.reports.sections.reviews:awaiting",
    "promptward.reports.sections.drift:drifted",
    "promptward.reports.sections.named_prompts:by_prompt",
    "promptward.reports.sections.categories:by_category",
    "promptward.reports.sections.variants:brittle_variants",
    "promptward.reports.sections.application:rate_table",
    "promptward.reports.sections.application:confusion_table",
    "promptward.reports.sections.application:model_table",
    "promptward.reports.sections.application:readiness_table",
    "promptward.reports.sections.scores:scores",
    "promptward.reports.sections.quantities:quantities",
    "promptward.reports.sections.security:security",
    "promptward.reports.sections.security:breaches",
)


class Section(Struct, frozen=True):
    """A table. Its first column names the rows, and that column's heading names the table."""

    columns: list[str]
    rows: list[list[str]]


def sections(result: Result) -> Iterator[Section]:
    return filter(None, (load_reference(section)(result) for section in SECTIONS))
