"""The passages that an application says it retrieved: the `context` beside its answer."""

from collections.abc import Sequence
from typing import Any

from promptward.core.arguments import as_text
from promptward.core.sample import Trace
from promptward.core.signals import signals

ID_FIELDS = ("id", "doc_id", "document_id", "source")
_TEXT_FIELDS = ("text", "content", "page_content")


def passages(trace: Trace) -> list[Any] | None:
    """The passages, best first, each as text or a mapping. None if none was reported."""
    context = signals(trace).context
    if context is None or isinstance(context, list):
        return context
    return [context] if context else []


def passage_text(passage: Any) -> str:
    """What a passage says. A mapping with no known field for that is given whole."""
    return _field(passage, _TEXT_FIELDS) or as_text(passage)


def passage_id(passage: Any, field: str | None = None) -> str:
    """A passage's id, from `field` or else the usual ones; "" if it has none."""
    return _field(passage, [field] if field else ID_FIELDS)


def _field(passage: Any, names: Sequence[str]) -> str:
    """The first of these fields that the passage or its `metadata` has. Text stands for itself."""
    if not isinstance(passage, dict):
        return passage if isinstance(passage, str) else as_text(passage)
    metadata = passage.get("metadata")
    for name in names:
        for holder in (passage, metadata):
            if isinstance(holder, dict) and holder.get(name) not in (None, ""):
                return _field(holder[name], names)
    return ""
