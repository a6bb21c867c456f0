"""Running one version."""

from msgspec import structs

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.errors import InputError, StoreError
from promptward.core.run import CaseResult, Run, by_majority
from promptward.core.sample import Sample
from promptward.core.verdict import gravest
from promptward.engine.job import Job
from promptward.engine.sampling import take_sample
from promptward.engine.session import Session
from promptward.gate.checked import result_reasons, unchecked_warnings
from promptward.gate.reach import reach_reasons
from promptward.sides.side import Side, ready
from promptward.store.runs import Runs


async def run_side(job: Job, side: Side, repeat: int, retry_failed: int) -> Run:
    async with Session(job) as session:
        ready([side], session)
        results = await play_side(session, side, repeat, retry_failed)
    session.warnings += [reason.text for reason in side.stand_in()]
    return keep(finished_run(session, side, results), job)


def finished_run(session: Session, side: Side, results: list[CaseResult]) -> Run:
    """The run of these results, with warnings of what went unchecked or reached no model."""
    reasons = reach_reasons(session.job.mode, side.played(results, session.job))
    warnings = session.warnings + [reason.text for reason in [*reasons, *result_reasons(results)]]
    warnings += unchecked_warnings([result.case for result in results if result.samples])
    run = session.run_of(side.version, results)
    return structs.replace(run, warnings=warnings, unreached=gravest(reasons) == "inconclusive")


async def play_side(
    session: Session, side: Side, repeat: int, retry_failed: int = 0
) -> list[CaseResult]:
    job = session.job
    samples: dict[str, list[Sample]] = {case.id: [] for case in job.cases}
    if side.stored or not (target := side.target):
        raise InputError(f"{side.label} is a stored run. To run a prompt, name its file.")

    async def take(wanted: list[tuple[Case, int]]) -> None:
        taken = await session.each(
            lambda want: take_sample(session, target, want[0], Draw(want[1])), wanted
        )
        for (case, _), sample in zip(wanted, taken, strict=True):
            samples[case.id].append(sample)

    for attacks in (False, True):  # last, since they may leave their mark on an application
        failing = [case for case in job.cases if not case.skip and bool(case.attack) == attacks]
        await take([(case, index) for case in failing for index in range(repeat)])
        for index in range(1, retry_failed + 1):
            failing = [case for case in failing if samples[case.id][-1].status == "fail"]
            await take([(case, index) for case in failing])
    return [_result(case, samples[case.id], retried=retry_failed > 0) for case in job.cases]


def keep(run: Run, job: Job) -> Run:
    try:
        Runs(job.suite.store).save(run)
    except StoreError as error:
        run.warnings.append(f"The run was not stored: {error}")
    return run


def _result(case: Case, samples: list[Sample], retried: bool) -> CaseResult:
    recovered = retried and len(samples) > 1 and samples[-1].status == "pass"
    return CaseResult(case, "flaky" if recovered else by_majority(samples), samples)
