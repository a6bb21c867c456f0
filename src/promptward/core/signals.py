"""What an application reported, held against a case's labels."""

from collections.abc import Mapping
from typing import Any

import msgspec

from promptward.core.application import FaultKind, Signals
from promptward.core.case import Case
from promptward.core.sample import Trace
from promptward.core.text import fold

# The check whose options are a case's labels.
LABELS = "reported"


def labels(case: Case) -> dict[str, Any]:
    """What the case expects to be reported with its last answer."""
    found: dict[str, Any] = {}
    for check in reversed(case.checks):
        if check.name == LABELS and not 0 < check.turn <= len(case.turns):
            found |= check.options
    return found


def signals(trace: Trace) -> Signals:
    return trace.conduct.signals if trace.conduct else Signals()


def fell_back(trace: Trace) -> bool:
    return any(signals(turn).fallback for turn in trace.turns or [trace])


def faults(trace: Trace) -> list[FaultKind]:
    met = []
    for turn in trace.turns or [trace]:
        met += turn.conduct.faults if turn.conduct else []
    return met


def spelt(value: object) -> str:
    """A label as it is compared: 7 is "7", and letter case and width do not count."""
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return "" if value is None else fold(text).strip()


def entity_pairs(entities: Mapping[str, Any] | None) -> set[tuple[str, str]]:
    """The (name, value) pairs as they are compared, without those that have no value."""
    pairs = {(spelt(name), spelt(value)) for name, value in (entities or {}).items()}
    return {(name, value) for name, value in pairs if value not in ("", "[]")}
