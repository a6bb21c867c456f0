"""Comparing two versions."""

from dataclasses import replace
from typing import Unpack

from promptward.core.comparison import Comparison
from promptward.core.errors import StoreError
from promptward.core.options import CompareOptions
from promptward.core.policy import Policy
from promptward.core.run import CallCounts, Run
from promptward.core.sentence import sentence
from promptward.engine.changed_checks import own_check_reasons
from promptward.engine.drift import drift_reasons
from promptward.engine.job import Job
from promptward.engine.options import File
from promptward.engine.pairwise import PairJudge, pair_judge
from promptward.engine.rates import with_rate_gates
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.engine.trial import Contender, Trial
from promptward.gate.conclusion import Evidence, conclude
from promptward.gate.decision import Decision, decide
from promptward.gate.pairwise import SKIPPED_IN_MOCK, for_the_checks
from promptward.gate.rules import FIRST_RULES
from promptward.history.sharing import keep_sharing
from promptward.sides.opening import open_sides
from promptward.sides.readying import ready
from promptward.sides.side import Side
from promptward.store.comparisons import Comparisons


async def compare_async(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """`compare`, for async code."""
    with open_sides(old, new, prompt, options) as (job, old_side, new_side):
        return await compare_sides(job, old_side, new_side)


def compare(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Decide whether `new` broke what `old` could do.

    Each is a prompt file, a suite, a git revision, a stored run or "baseline". With no `new`, the
    working tree is meant. `prompt` names the prompt file there and in a revision, if no suite does.
    Raises InputError, before any call, for bad input. A failed call is part of the result.
    """
    return wait_for(compare_async(old, new, prompt=prompt, **options))


async def compare_sides(job: Job, old: Side, new: Side) -> Comparison:
    """Compare two sides in a session of their own, and store the result."""
    async with Session(job) as session:
        comparison = await compare_in(session, *ready([old, new], session))
    if session.missing.lacks_any(comparison):
        from promptward.jobs.forecast.rehearsal import rehearse_comparison

        forecast = await rehearse_comparison(replace(job, progress=None), old, new, mode="auto")
        comparison.warnings.extend(session.missing.warnings(comparison, forecast.likely))
    comparison.warnings.extend(store_comparison(job, comparison))
    return comparison


def store_comparison(job: Job, comparison: Comparison) -> list[str]:
    """Keep it for `review` and `report`. Returns a warning if that failed."""
    try:
        Comparisons(job.suite.store).save(comparison)
    except StoreError as error:
        return [sentence("The comparison was not stored: {error}", error=error)]
    return keep_sharing(job.suite.store, comparison.new, comparison)


async def compare_in(session: Session, old: Contender, new: Contender) -> Comparison:
    """Take the samples that the gate asks for, and have it conclude."""
    job = session.job
    judge = pair_judge(session, new)
    policy = for_the_checks(job.policy) if judge else job.policy
    trial, decision = await _sample(session, old, new, policy, judge)
    contest = await judge.hold_contest(trial) if judge else None
    old_samples, new_samples, standard = trial.samples["old"], trial.samples["new"], job.standard
    findings = await own_check_reasons(
        old.setup.standard.cases, standard.cases, [old_samples, new_samples]
    )
    if old.stored:
        findings += await drift_reasons(session, old.stored, new.target, new_samples)
    if job.pairwise and not judge:
        findings.append(SKIPPED_IN_MOCK)
    conclusion = conclude(
        Evidence(
            job.cases,
            standard,
            job.group,
            job.mode,
            job.policy,
            old.setup,
            new.setup,
            old_samples,
            new_samples,
            old.stored.cases if old.stored else [],
            decision,
            findings,
            trial.ledger,
            contest,
            old.fingerprints,
            new.fingerprints,
            session.reviews,
        )
    )
    session.warnings += conclusion.warnings
    changes = conclusion.changes
    old_results = [c.old for c in changes if c.old.samples or c.change == "removed"]
    new_results = [c.new for c in changes if c.change != "removed"]
    return Comparison(
        session.run_of(old.setup.version, old_results),
        session.run_of(new.setup.version, new_results),
        changes,
        conclusion.reasons,
        decision.growth,
        overall=conclusion.overall,
        waivers=conclusion.waivers,
        waivable=trial.ledger.waivable,
        pairwise=conclusion.pairwise,
    )


async def _sample(
    session: Session, old: Contender, new: Contender, policy: Policy, judge: PairJudge | None
) -> tuple[Trial, Decision]:
    """Run the gate, and return its samples and its decision.

    A replay that lacks samples is tried again under the first rules, which may have recorded it.
    """
    policy = with_rate_gates(policy, new.setup.application)
    trial = Trial(session, old, new)
    essential = judge.first_sweep if judge else None
    decision = await trial.carry_out(decide(trial.subjects, policy), essential)
    if trial.missed_recordings:
        counted, session.calls = session.calls, CallCounts(currency=session.calls.currency)
        session.forget_answers()
        earlier = Trial(session, old, new)
        earlier_decision = await earlier.carry_out(decide(earlier.subjects, policy, FIRST_RULES))
        if not earlier.missed_recordings:
            session.policy_version = FIRST_RULES.version
            return earlier, earlier_decision
        session.calls = counted
    return trial, decision
