"""What the old side was held to, and whether the new side is held to less."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from promptward.core.case import Case
from promptward.core.comparison import CaseChange
from promptward.core.policy import Policy
from promptward.core.verdict import Reason
from promptward.gate.weakening import loosened_gate, successors, weakened_cases

_UNREAD = (
    "The old side's cases could not be read, so removed or weakened ones would go unseen: {why}"
)
_UNPAIRED = (
    "{count} case{s} changed id or variables, so the stored answers could not be compared: {cases}."
)
_LEFT_GROUP = '{count} case{s} left the group "{group}": {cases}.'


@dataclass(frozen=True)
class Standard:
    """What a side is held to: the suite's cases and the gate's thresholds."""

    cases: list[Case] = field(default_factory=list)
    gate: Policy | None = None
    grouped: frozenset[str] = frozenset()  # ids that the job's group had then
    problem: str = ""  # why the cases are not known


def removed_cases(old: Standard, new: Standard) -> list[Case]:
    """The old cases that have no successor."""
    heirs = successors(old.cases, new.cases)
    return [case for case in old.cases if case.id not in heirs and not case.skip]


def lowered(
    old: Standard, new: Standard, group: str, changes: list[CaseChange]
) -> Iterator[Reason]:
    """Reasons to review what the new suite asks less of, whichever of its cases were sampled."""
    if old.problem:
        yield Reason("old_cases_unread", "review", _UNREAD, {"why": old.problem})
    heirs = successors(old.cases, new.cases)
    weakened = list(weakened_cases(old.cases, heirs))
    yield from weakened
    unsaid = {heir.id for heir in heirs.values()}.difference(*(r.cases for r in weakened))
    if unpaired := [c.id for c in changes if c.change == "added" and c.id in unsaid]:
        yield Reason("unpaired", "review", _UNPAIRED, cases=unpaired)
    if left := [
        h.id for case, h in heirs.items() if case in old.grouped and h.id not in new.grouped
    ]:
        yield Reason("left_group", "review", _LEFT_GROUP, {"group": group}, left)
    if old.gate and new.gate:
        yield from loosened_gate(old.gate, new.gate)
