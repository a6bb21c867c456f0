"""What the old side was held to, and whether the new side is held to less."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from promptward.core.case import Case
from promptward.core.comparison import CaseChange
from promptward.core.policy import Policy
from promptward.core.verdict import Reason
from promptward.gate.waivers import WaiverLedger
from promptward.gate.weakened_policy import loosened_gate
from promptward.gate.weakening import (
    case_losses,
    loosening,
    successors,
    weakened_cases,
)

_UNREAD = (
    "The old side's cases could not be read, so removed or weakened ones would go unseen: {why}"
)
_UNPAIRED = (
    "{count} case{s} changed id or variables, so the stored answers could not be compared: {cases}."
)
_OTHER_CRITERION = 'The change removed or reworded "pairwise", which asked: {criterion}'
_LEFT_GROUP = '{count} case{s} left the group "{group}": {cases}.'


@dataclass(frozen=True)
class Standard:
    """What a side is held to: the suite's cases and the gate's thresholds."""

    cases: list[Case] = field(default_factory=list)
    gate: Policy | None = None
    grouped: frozenset[str] = frozenset()  # ids that the job's group had then
    problem: str = ""  # why the cases are not known
    criterion: str = ""  # of `pairwise`


def removed_cases(old: Standard, new: Standard) -> list[Case]:
    """The old cases that have no successor."""
    successor_of = successors(old.cases, new.cases)
    return [case for case in old.cases if case.id not in successor_of and not case.skip]


def lowered(
    old: Standard, new: Standard, group: str, changes: list[CaseChange], ledger: WaiverLedger
) -> Iterator[Reason]:
    """Yield a reason to review for each way in which `new` asks less than `old`, unless waived.

    Every case of the suite counts, whether or not it was selected.
    """
    if old.problem:
        yield Reason("old_cases_unread", "review", _UNREAD, {"why": old.problem})
    successor_of = successors(old.cases, new.cases)
    losses = case_losses(old.cases, successor_of)
    yield from weakened_cases(losses, ledger)
    added = {change.id for change in changes if change.change == "added"} - losses.keys()
    unpaired, left = [], []
    for case in old.cases:
        if not (successor := successor_of.get(case.id)):
            continue
        if successor.id in added:
            before, after = ({"id": each.id, "vars": each.vars} for each in (case, successor))
            if not ledger.covers(loosening(successor.id, "vars", before, after)):
                unpaired.append(successor.id)
        ungrouped = case.id in old.grouped and successor.id not in new.grouped
        if ungrouped and not ledger.covers(loosening(successor.id, "group", group, None)):
            left.append(successor.id)
    if unpaired:
        yield Reason("unpaired", "review", _UNPAIRED, cases=unpaired)
    if left:
        yield Reason("left_group", "review", _LEFT_GROUP, {"group": group}, left)
    if old.criterion not in ("", new.criterion) and not ledger.covers(
        loosening("", "pairwise", old.criterion, new.criterion or None)
    ):
        yield Reason("pairwise_removed", "review", _OTHER_CRITERION, {"criterion": old.criterion})
    if old.gate and new.gate:
        yield from loosened_gate(old.gate, new.gate, ledger)
