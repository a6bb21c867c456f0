"""Evidence in, conclusion out: every reason for a comparison's verdict is put together here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from msgspec import structs

from promptward.core.call import Mode
from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Overall
from promptward.core.pairwise import Pairwise
from promptward.core.policy import Policy
from promptward.core.review import Review
from promptward.core.run import CaseResult, by_majority
from promptward.core.sample import Sample
from promptward.core.verdict import Reason, severity
from promptward.core.waiver import Concession, WaiverUse
from promptward.gate.caveats import caveats, confounds, revision_caveats, ungated_growth
from promptward.gate.decision import Decision, Ruling, of_stored_application
from promptward.gate.habits import habit_reasons
from promptward.gate.judge_trust import CONTRADICTED, is_contradicted, trust_reasons
from promptward.gate.overall import overall_reasons
from promptward.gate.pairwise import Contest, finding_reason
from promptward.gate.reach import SampledSide, SideSetup, reach_reasons
from promptward.gate.reviews import with_reviews
from promptward.gate.scores import score_reasons
from promptward.gate.standard import Standard, lowered, removed_cases
from promptward.gate.waivers import (
    WaiverLedger,
    between_versions,
    conceded,
    note_regressions,
    only_waived_scores_fell,
    waiver_reasons,
    with_waived_checks,
)
from promptward.gate.weakening import own_check_concessions

T = TypeVar("T", Overall, Pairwise)

_LOSSES = ("pairwise_worse", "pairwise_unproven")
_EXCUSED = (
    "The suite's mean score leaves out the fall in {count} waived or tolerated case{s}: {cases}."
)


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
    ledger: WaiverLedger
    contest: Contest | None  # of old and new answers, side by side
    old_fingerprints: Mapping[str, str]  # of each case's request; blank for an application
    new_fingerprints: Mapping[str, str]
    reviews: Mapping[str, Review]  # by their answers


@dataclass(frozen=True)
class Conclusion:
    """How each case changed, and the reasons for the verdict, the gravest first."""

    changes: list[CaseChange]
    reasons: list[Reason]
    warnings: list[str]
    overall: Overall
    waivers: list[WaiverUse]
    pairwise: Pairwise | None


def conclude(evidence: Evidence) -> Conclusion:
    """Return how each case changed, and every reason for the verdict."""
    old, new, ledger = evidence.old, evidence.new, evidence.ledger
    changes = [_change(case, evidence) for case in evidence.cases] + _removed(evidence)
    changes = [with_waived_checks(change, ledger, evidence.policy) for change in changes]
    scored = [change for change in changes if not only_waived_scores_fell(change, ledger)]
    sampled_old = SampledSide(old, [change.old for change in changes])
    sampled_new = SampledSide(new, [change.new for change in changes])
    reasons = [
        *caveats(changes, evidence.mode),
        *lowered(old.standard, evidence.standard, evidence.group, changes, ledger),
        *new.stand_in(),
        *evidence.decision.reasons,
        *evidence.findings,
        *score_reasons(scored, evidence.policy),
        *_habits(changes, evidence),
        *reach_reasons(evidence.mode, sampled_new, sampled_old),
    ]
    if old.from_revision:
        reasons += revision_caveats(changes)
    if old.stored and old.application:
        reasons = [of_stored_application(reason) for reason in reasons]
    reasons = _without_waived(reasons, changes, evidence)
    note_regressions(reasons, changes, ledger)
    overall = _withheld_if_unsound(evidence.decision.overall, reasons)
    pairwise, reasons = _side_by_side(evidence, reasons)
    selected = {case.id for case in evidence.cases}
    waivers = ledger.uses({case.id for case in evidence.standard.cases} - selected)
    reasons += waiver_reasons(waivers)
    reasons += trust_reasons(changes, pairwise, evidence.reviews)
    judged = bool(evidence.contest and evidence.contest.counts_as_check)
    # A suite with no check has no score to clear, so there side by side speaks for the whole.
    if not judged or any(case.checks or case.review for case in evidence.cases):
        reasons += overall_reasons(overall, evidence.policy)
        if excused := _excused(changes, reasons, waivers, evidence.policy):
            reasons.append(Reason("excused", "pass", _EXCUSED, cases=excused))
    warnings = confounds(old.version, new.version, changes, evidence.policy, judged)
    warnings += ungated_growth(evidence.decision.growth, evidence.policy)
    reasons = gravest_first(reasons, changes)
    return Conclusion(changes, reasons, warnings, overall, waivers, pairwise)


def _habits(changes: list[CaseChange], evidence: Evidence) -> list[Reason]:
    """Return the reasons on how the answers changed. A collapse may be waived."""
    if not (reasons := list(habit_reasons(changes, evidence.policy))):
        return []
    old = _version(evidence.old_fingerprints, evidence.old_samples)
    new = _version(evidence.new_fingerprints, evidence.new_samples)
    collapse = between_versions("collapse", evidence.group, old, new)
    return conceded(reasons, ("collapse",), collapse, evidence.ledger)


def _version(fingerprints: Mapping[str, str], samples: dict[str, list[Sample]]) -> list[str]:
    """Return each case's fingerprint or, as an application has none, its first answer."""
    return [fingerprints.get(case) or own[0].trace.output for case, own in samples.items() if own]


def _excused(
    changes: list[CaseChange], reasons: list[Reason], waivers: list[WaiverUse], policy: Policy
) -> list[str]:
    """Return the fallen cases that count as unchanged in the finding on the whole suite."""
    counted: set[str] = set()
    for reason in reasons:
        too_many = reason.code == "regressed_minor" and len(reason.cases) > policy.max_minor
        if too_many or reason.code in ("regressed", "regressed_critical"):
            counted.update(reason.cases)
    waived = {
        use.waiver.case
        for use in waivers
        if use.status == "applied" and use.waiver.accepts == "regression"
    }
    return [
        c.id
        for c in changes
        if c.id not in counted
        and (c.change == "regressed" or (c.id in waived and c.new.score < c.old.score))
    ]


def _side_by_side(
    evidence: Evidence, reasons: list[Reason]
) -> tuple[Pairwise | None, list[Reason]]:
    """Return the side-by-side finding, and `reasons` updated to agree with it."""
    if not (contest := evidence.contest):
        return None, reasons
    if contest.counts_as_check:
        reasons = [reason for reason in reasons if reason.code != "nothing_checked"]
    pairwise = _withheld_if_unsound(contest.result(evidence.reviews), reasons)
    if is_contradicted(pairwise, evidence.policy.margin):
        pairwise = structs.replace(pairwise, finding="undecided")
        reasons.append(CONTRADICTED)
    if pairwise.finding == "worse":
        reasons = [reason for reason in reasons if reason.code != "no_regression"]
    found = [finding_reason(pairwise, evidence.policy), *contest.doubts()]
    loss = contest.concession(evidence.old_fingerprints, evidence.new_fingerprints, evidence.group)
    return pairwise, [*reasons, *conceded(found, _LOSSES, loss, evidence.ledger)]


def _without_waived(
    reasons: list[Reason], changes: list[CaseChange], evidence: Evidence
) -> list[Reason]:
    """`reasons` without the removed cases and the edits to users' own checks that are waived."""
    kept = []
    for reason in reasons:
        if reason.code == "no_regression" and any(c.change == "regressed" for c in changes):
            continue  # the gate did not see the waived ones
        needed = _concessions_for(reason, evidence)
        cases = []
        for case in reason.cases:
            if case not in needed or not evidence.ledger.covers(*needed[case]):
                cases.append(case)
        if cases or not reason.cases:
            kept.append(structs.replace(reason, cases=cases))
    return kept


def _concessions_for(reason: Reason, evidence: Evidence) -> dict[str, list[Concession]]:
    """Return, by case, what would have to be waived to take the case out of `reason`."""
    if reason.code == "removed":
        return {case: [Concession("removal", case)] for case in reason.cases}
    edited_check = reason in evidence.findings and reason.code in ("weakened", "check_changed")
    if edited_check and reason.verdict != "pass":
        return own_check_concessions(evidence.old.standard.cases, evidence.standard.cases)
    return {}


def _withheld_if_unsound(found: T, reasons: list[Reason]) -> T:
    """Return `found`, turned from cleared or better to undecided if its samples are in doubt.

    They are in doubt if nothing checked them, or any reason makes the verdict inconclusive.
    """
    void = any(r.verdict == "inconclusive" or r.code == "nothing_checked" for r in reasons)
    if void and found.finding in ("cleared", "better"):
        return structs.replace(found, finding="undecided", low=-1.0, high=1.0)
    return found


def gravest_first(reasons: list[Reason], changes: list[CaseChange]) -> list[Reason]:
    """Return `reasons` and those that people's reviews add, sorted from block to pass."""
    return sorted(with_reviews(reasons, changes), key=lambda reason: -severity(reason.verdict))


def _change(case: Case, evidence: Evidence) -> CaseChange:
    """Return one case's results on both sides, with the gate's ruling on it."""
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
    """Return a change for each old case that the new suite no longer has."""
    held = {result.id: result for result in evidence.stored_results}
    changes = []
    for case in removed_cases(evidence.old.standard, evidence.standard):
        absent = CaseResult(case, "skip", [])
        changes.append(CaseChange(held.get(case.id, absent), absent, "removed"))
    return changes
