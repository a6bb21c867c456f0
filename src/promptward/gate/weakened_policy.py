"""Whether a change set the gate's own thresholds so that it blocks less."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from promptward.core.policy import Policy
from promptward.core.text import listed
from promptward.core.verdict import Reason
from promptward.gate.waivers import WaiverLedger
from promptward.gate.weakening import loosening

_LOOSENED = "The gate was loosened: {details}."
_LOOSER_IF_LOWER = ("alpha", "critical_samples", "max_pairs", "min_pass_rate", "margin_calls")
_LOOSER_IF_HIGHER = ("minor_drop", "max_minor", "drift", "score_margin", "critical_failures")
_LOOSER_IF_NOW = {"method": "majority", "undecided": "pass", "trade_offs": "allow"}


def loosened_gate(old: Policy, new: Policy, ledger: WaiverLedger) -> Iterator[Reason]:
    """Yield a reason to review if `new` blocks less than `old`, unless that is waived."""
    changes = _looser_settings(old, new)
    if changes := [change for change in changes if not ledger.covers(loosening("", *change))]:
        details = listed(
            [f"{key} {_said(then)} → {_said(now)}" for key, then, now in changes], None
        )
        yield Reason("loosened", "review", _LOOSENED, {"details": details})


def _looser_settings(old: Policy, new: Policy) -> list[tuple[str, Any, Any]]:
    """Return the name, old value and new value of each setting that now blocks less."""
    before, after = structs.asdict(old), structs.asdict(new)
    lower = [key for key in _LOOSER_IF_LOWER if after[key] < before[key]]
    higher = [key for key in _LOOSER_IF_HIGHER if after[key] > before[key]]
    changes = [(key, before[key], after[key]) for key in lower + higher]
    if new.repeat and (old.repeat is None or new.repeat < old.repeat):
        changes.append(("repeat", old.repeat, new.repeat))
    if old.margin and not 0 < new.margin <= old.margin:  # 0 turns clearing off
        changes.append(("margin", old.margin, new.margin))
    for key, looser in _LOOSER_IF_NOW.items():
        if before[key] != looser == after[key]:
            changes.append((key, before[key], looser))
    for habit, share in old.behaviour.items():
        if new.behaviour.get(habit, 1) > share:
            changes.append((f"behaviour.{habit}", share, new.behaviour.get(habit)))
    changes += [("tolerate", None, kind) for kind in new.tolerate if kind not in old.tolerate]
    for name, limit in structs.asdict(old.limits).items():
        now = getattr(new.limits, name)
        if limit is not None and (now is None or now > limit):
            changes.append((f"limits.{name}", limit, now))
    for name, worse in old.rates.items():
        if new.rates.get(name) != worse:
            changes.append((f"rates.{name}", worse, new.rates.get(name)))
    return changes


def _said(value: object) -> str:
    if value is None:
        return "none"
    return f"{value:g}" if isinstance(value, float) else str(value)
