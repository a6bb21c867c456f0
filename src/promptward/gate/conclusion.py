"""Evidence in, conclusion out: every reason for a comparison's verdict is put together here."""

from dataclasses import dataclass

from msgspec import structs

from promptward.core.call import Mode
from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Overall
from promptward.core.policy import Policy
from promptward.core.run import CaseResult, by_majority
from promptward.core.sample import Sample
from promptward.core.verdict import Reason, severity
from promptward.gate.caveats import caveats, confounds, revision_caveats
from promptward.gate.decision import Decision, Ruling, of_stored_application
from promptward.gate.overall import overall_reasons
from promptward.gate.reach import SampledSide, SideSetup, reach_reasons
from promptward.gate.reviews import with_reviews
from promptward.gate.scores import score_reasons
from promptward.gate.standard import Standard, lowered, removed_cases


@dataclass(frozen=True)
class Evidence:
    """All that a comparison found out. Samples are listed by their case's id."""

    cases: list[Case]  # those that were selected
    standard: Standard  # what the new side is held to
    group: str
    mode: Mode
    policy: Policy
    old: SideSetup
    new: SideSetup
    old_samples: dict[str, list[Sample]]
    new_samples: dict[str, list[Sample]]
    stored_results: list[CaseResult]  # of the old side, if it is a stored run
    decision: Decision
    findings: list[Reason]  # from looking for drift, and from running edited checks


@dataclass(frozen=True)
class Conclusion:
    """How each case changed, and the reasons for the verdict, the gravest first."""

    changes: list[CaseChange]
    reasons: list[Reason]
    warnings: list[str]
    overall: Overall


def conclude(evidence: Evidence) -> Conclusion:
    old, new = evidence.old, evidence.new
    changes = [_change(case, evidence) for case in evidence.cases] + _removed(evidence)
    sampled_old = SampledSide(old, [change.old for change in changes])
    sampled_new = SampledSide(new, [change.new for change in changes])
    reasons = [
        *caveats(changes, evidence.mode),
        *lowered(old.standard, evidence.standard, evidence.group, changes),
        *new.stand_in(),
        *evidence.decision.reasons,
        *evidence.findings,
        *score_reasons(changes, evidence.policy.alpha),
        *reach_reasons(evidence.mode, sampled_new, sampled_old),
    ]
    if old.from_revision:
        reasons += revision_caveats(changes)
    if old.stored and old.application:
        reasons = [of_stored_application(reason) for reason in reasons]
    overall = _earned(evidence.decision.overall, reasons)
    reasons += overall_reasons(overall, evidence.policy)
    warnings = confounds(old.version, new.version, changes, evidence.policy)
    return Conclusion(changes, gravest_first(reasons, changes), warnings, overall)


def _earned(overall: Overall, reasons: list[Reason]) -> Overall:
    """Samples that were not checked, or not taken as they were asked for, clear nothing."""
    void = any(r.verdict == "inconclusive" or r.code == "nothing_checked" for r in reasons)
    if void and overall.finding in ("cleared", "better"):
        return structs.replace(overall, finding="undecided", low=-1.0, high=1.0)
    return overall


def gravest_first(reasons: list[Reason], changes: list[CaseChange]) -> list[Reason]:
    """`reasons` with those that people's reviews add, in the order of a report."""
    return sorted(with_reviews(reasons, changes), key=lambda reason: -severity(reason.verdict))


def _change(case: Case, evidence: Evidence) -> CaseChange:
    before, after = evidence.old_samples.get(case.id, []), evidence.new_samples.get(case.id, [])
    old = CaseResult(case, by_majority(before), before)
    new = CaseResult(case, by_majority(after), after)
    ruling = evidence.decision.rulings.get(case.id, Ruling("skipped"))
    if ruling.change == "same" and new.status == "skip":
        return CaseChange(old, new, "skipped")
    change = CaseChange(old, new, ruling.change, ruling.severity, ruling.checks)
    if change.change == "same" and change.scored_lower:
        return CaseChange(old, new, "unresolved")
    return change


def _removed(evidence: Evidence) -> list[CaseChange]:
    held = {result.id: result for result in evidence.stored_results}
    changes = []
    for case in removed_cases(evidence.old.standard, evidence.standard):
        absent = CaseResult(case, "skip", [])
        changes.append(CaseChange(held.get(case.id, absent), absent, "removed"))
    return changes
