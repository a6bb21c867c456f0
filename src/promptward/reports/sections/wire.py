"""What changed in an application's requests."""

from promptward.core.comparison import Comparison, Result
from promptward.core.explanation import Edit
from promptward.core.text import common_start, excerpt
from promptward.reports.sections import Section

_WIDTH = 100
_LEAD = 30  # of the text in front of a difference that lies far in


def wire_changes(result: Result) -> dict[Edit, list[str]]:
    """Each edit with the cases that it was seen in, the widest first. Prompt files have none."""
    if not isinstance(result, Comparison) or result.new.version.every_prompt:
        return {}
    from promptward.templates.wire_changes import WireChanges

    cases = WireChanges(result.cases).cases
    return dict(sorted(cases.items(), key=lambda item: -len(item[1])))


def wire_table(result: Result) -> Section | None:
    changes = list(wire_changes(result).items())
    rows = [
        [edit.part, *_around_difference(edit.old_text, edit.new_text), str(len(cases))]
        for edit, cases in changes
    ]
    return Section(["Changed on the wire", "Before", "After", "Cases"], rows) if rows else None


def _around_difference(old: str, new: str) -> list[str]:
    """Both texts, cut so that the first difference shows."""
    start = common_start(old, new) - _LEAD if max(len(old), len(new)) > _WIDTH else 0
    texts = [f"…{text[start:]}" if start > 0 else text for text in (old, new)]
    return [excerpt(text, _WIDTH) or "-" for text in texts]
