"""Edits to users' own checks. Code cannot be proven stricter, so the old check is run instead."""

from typing import Literal

from promptward.checks.base import Context
from promptward.core.call import Call, Draw, Request
from promptward.core.case import Case, Expectation
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.core.sample import Sample
from promptward.core.sentence import sentence
from promptward.core.verdict import Reason
from promptward.engine.applying import apply
from promptward.gate.weakening import changed_own_checks, successors

_Result = Literal["looser", "unknown", "held"]

_LOOSER = "Your own check now accepts answers that it used to reject, in {count} case{s}: {cases}."
_UNKNOWN = (
    "Your own check changed in {count} case{s}, "
    "and its old version could not be run on the answers: {cases}."
)
_HELD = (
    "Your own check changed in {count} case{s}. "
    "Its old version also accepts every answer that passed here: {cases}."
)


async def own_check_reasons(
    old: list[Case], new: list[Case], sides: list[dict[str, list[Sample]]]
) -> list[Reason]:
    """What running the old checks on both sides' samples shows about the new checks."""
    successor_of = successors(old, new)
    cases: dict[_Result, dict[str, None]] = {"looser": {}, "unknown": {}, "held": {}}
    for case in old:
        if case.skip or not (successor := successor_of.get(case.id)):
            continue
        samples = [sample for side in sides for sample in side.get(successor.id, [])]
        for check in changed_own_checks(case, successor):
            cases[await _try_old_check(check, successor, samples)][successor.id] = None
    held = [case for case in cases["held"] if case not in cases["looser"] | cases["unknown"]]
    reasons = [
        Reason("weakened", "review", _LOOSER, cases=list(cases["looser"])),
        Reason("check_changed", "review", _UNKNOWN, cases=list(cases["unknown"])),
        Reason("check_changed", "pass", _HELD, cases=held),
    ]
    return [reason for reason in reasons if reason.cases]


async def _try_old_check(check: Expectation, case: Case, samples: list[Sample]) -> _Result:
    """Return whether the old `check` rejects an answer that today's version lets pass."""
    answered = [sample for sample in samples if sample.answered]
    for sample in answered:
        if any(each.label == check.label and each.status == "fail" for each in sample.checks):
            continue  # today's check rejects it
        try:
            finding = await apply(check, sample.trace, Context(case, NoCalls(sample.draw), {}))
        except SampleError:
            return "unknown"
        if finding.status != "pass":
            return "looser" if finding.status == "fail" else "unknown"
    return "held" if answered else "unknown"


class NoCalls:
    """The caller for a check that is tried outside a run."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw

    async def call(self, model: Model, request: Request, role: str = "model") -> Call:
        raise SampleError("check", sentence("an earlier check may not call a model"))
