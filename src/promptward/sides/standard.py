"""What the old side was held to, and whether the new side is held to less."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from promptward.core.case import Case
from promptward.core.comparison import CaseChange
from promptward.core.policy import Policy
from promptward.core.run import Run
from promptward.core.verdict import Reason
from promptward.engine.job import Job
from promptward.gate.weakening import loosened_gate, successors, weakened_cases
from promptward.sides.changed_checks import own_check_reasons

_UNREAD = (
    "The old side's cases could not be read, so removed or weakened ones would go unseen: {why}"
)
_UNPAIRED = (
    "{count} case{s} changed id or variables, so the stored answers could not be compared: {cases}."
)
_LEFT_GROUP = '{count} case{s} left the group "{group}": {cases}.'


@dataclass(frozen=True)
class Standard:
    cases: list[Case] = field(default_factory=list)
    gate: Policy | None = None
    grouped: frozenset[str] = frozenset()  # ids that the job's group had then
    problem: str = ""  # why the cases are not known


def standard_of(run: Run, job: Job) -> Standard:
    cases = [result.case for result in run.cases if result.samples]
    grouped = [case.id for case in cases] if job.group and run.group == job.group else []
    return Standard(cases, run.gate, frozenset(grouped))


def removed_cases(old: Standard, job: Job) -> list[Case]:
    heirs = successors(old.cases, [*job.cases, *job.others])
    return [case for case in old.cases if case.id not in heirs and not case.skip]


def lowered(old: Standard, job: Job, changes: list[CaseChange]) -> Iterator[Reason]:
    """Over the whole suite, whichever of its cases this job plays."""
    if old.problem:
        yield Reason("old_cases_unread", "review", _UNREAD, {"why": old.problem})
    heirs = successors(old.cases, [*job.cases, *job.others])
    yield from (weakened := list(weakened_cases(old.cases, heirs)))
    yield from own_check_reasons(old.cases, heirs, changes)
    unsaid = {heir.id for heir in heirs.values()}.difference(*(r.cases for r in weakened))
    if unpaired := [c.id for c in changes if c.change == "added" and c.id in unsaid]:
        yield Reason("unpaired", "review", _UNPAIRED, cases=unpaired)
    if left := [h.id for case, h in heirs.items() if case in old.grouped and h.id in job.ungrouped]:
        yield Reason("left_group", "review", _LEFT_GROUP, {"group": job.group}, left)
    if old.gate:
        yield from loosened_gate(old.gate, job.suite.settings.gate)
