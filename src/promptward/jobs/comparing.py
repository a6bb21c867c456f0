"""Comparing two versions."""

from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Comparison
from promptward.core.errors import StoreError
from promptward.core.run import CaseResult, by_majority
from promptward.core.verdict import severity
from promptward.engine.drift import drift_reasons
from promptward.engine.job import Job
from promptward.engine.rates import with_rate_gates
from promptward.engine.session import Session
from promptward.gate.caveats import caveats, confounds, revision_caveats
from promptward.gate.decision import Ruling, decide, of_stored_application
from promptward.gate.reach import reach_reasons
from promptward.gate.reviews import with_reviews
from promptward.gate.scores import score_reasons
from promptward.sides.side import Side, ready
from promptward.sides.standard import lowered, removed_cases
from promptward.sides.trial import Trial
from promptward.store.comparisons import Comparisons


async def compare_sides(job: Job, old: Side, new: Side) -> Comparison:
    async with Session(job) as session:
        comparison = await compare_in(session, old, new)
    comparison.warnings.extend(store(job, comparison))
    return comparison


def store(job: Job, comparison: Comparison) -> list[str]:
    """Keep it for `review` and `report`. Gives a warning if that failed."""
    warnings = []
    try:
        Comparisons(job.suite.store).save(comparison)
    except StoreError as error:
        warnings.append(f"The comparison was not stored: {error}")
    return warnings


async def compare_in(session: Session, old: Side, new: Side) -> Comparison:
    job = session.job
    ready([old, new], session)
    trial = Trial(session, old, new)
    policy = with_rate_gates(job.policy, new.is_application)
    decision = await trial.carry_out(decide(trial.subjects, policy))
    reasons = [*new.stand_in(), *decision.reasons]
    if old.stored:
        reasons += await drift_reasons(session, old.stored, new.target, trial.samples["new"])
    changes = [_change(case, trial, decision.rulings.get(case.id)) for case in job.cases]
    changes += _removed(old, job)
    session.warnings += confounds(old.version, new.version, changes, job.policy)
    reasons = [*caveats(changes, job.mode), *lowered(old.standard, job, changes), *reasons]
    reasons += score_reasons(changes, job.policy.alpha)
    reasons += reach_reasons(
        job.mode,
        new.played([change.new for change in changes], job),
        old.played([change.old for change in changes], job),
    )
    if old.checkout:
        reasons += revision_caveats(changes)
    if old.stored and old.is_application:
        reasons = [of_stored_application(reason) for reason in reasons]
    reasons = with_reviews(reasons, changes)
    return Comparison(
        session.run_of(
            old.version, [c.old for c in changes if c.old.samples or c.change == "removed"]
        ),
        session.run_of(new.version, [c.new for c in changes if c.change != "removed"]),
        changes,
        sorted(reasons, key=lambda reason: -severity(reason.verdict)),
        decision.growth,
    )


def _change(case: Case, trial: Trial, ruling: Ruling | None) -> CaseChange:
    old, new = (
        CaseResult(case, by_majority(taken := samples.get(case.id, [])), taken)
        for samples in trial.samples.values()
    )
    if ruling is None or (ruling.change == "same" and new.status == "skip"):
        return CaseChange(old, new, "skipped")
    change = CaseChange(old, new, ruling.change, ruling.severity, ruling.checks)
    if change.change == "same" and change.scored_lower:
        return CaseChange(old, new, "unresolved")
    return change


def _removed(old: Side, job: Job) -> list[CaseChange]:
    held = {result.id: result for result in old.stored.cases} if old.stored else {}
    gone = (CaseResult(case, "skip", []) for case in removed_cases(old.standard, job))
    return [CaseChange(held.get(result.id, result), result, "removed") for result in gone]
