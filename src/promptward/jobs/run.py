"""Running the cases against one version."""

from dataclasses import replace
from typing import Annotated, Unpack

from msgspec import Meta, structs

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.errors import InputError, StoreError
from promptward.core.run import CaseResult, Run, by_majority
from promptward.core.sample import Sample
from promptward.core.sentence import sentence
from promptward.core.verdict import gravest
from promptward.engine.job import Job
from promptward.engine.options import File, Options, checked, plan
from promptward.engine.own_tests import with_own_tests
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.engine.trial import Contender
from promptward.gate.checked import result_reasons, unchecked_warnings
from promptward.gate.reach import SampledSide, reach_reasons
from promptward.history.sharing import keep_sharing
from promptward.sides.loading import side_to_run
from promptward.sides.readying import ready
from promptward.store.runs import Runs


async def run_async(
    prompt: File | None = None, *, retry_failed: int = 0, **options: Unpack[Options]
) -> Run:
    """`run`, for async code."""
    job, repeat = plan(with_own_tests(options, prompt)), options.get("repeat")
    retries = checked(retry_failed, Annotated[int, Meta(ge=0, le=1000)], "retry_failed")
    if repeat and retries:
        raise InputError("--repeat and --retry-failed are two ways to decide a case. Choose one.")
    side = side_to_run(prompt, job)
    async with Session(job) as session:
        [contender] = ready([side], session)
        results = await play_side(session, contender, int(repeat or 1), retries)
    session.warnings += [reason.text for reason in contender.setup.stand_in()]
    result = finished_run(session, contender, results)
    if session.missing.lacks_any(result):
        from promptward.jobs.forecast.rehearsal import rehearse_runs

        quiet = replace(job, progress=None)
        forecast = await rehearse_runs(quiet, [side], int(repeat or 1), mode="auto")
        result.warnings.extend(session.missing.warnings(result, forecast.likely))
    return keep(result, job)


def run(prompt: File | None = None, *, retry_failed: int = 0, **options: Unpack[Options]) -> Run:
    """Run the cases against a prompt file, or the suite's own prompt.

    Raises InputError, before any call, for bad input. A failed call is part of the result.
    """
    return wait_for(run_async(prompt, retry_failed=retry_failed, **options))


def finished_run(session: Session, side: Contender, results: list[CaseResult]) -> Run:
    """The run of these results, with warnings of what went unchecked or reached no model."""
    reasons = reach_reasons(session.job.mode, SampledSide(side.setup, results))
    warnings = session.warnings + [reason.text for reason in [*reasons, *result_reasons(results)]]
    warnings += unchecked_warnings([result.case for result in results if result.samples])
    run = session.run_of(side.setup.version, results)
    return structs.replace(run, warnings=warnings, unreached=gravest(reasons) == "inconclusive")


async def play_side(
    session: Session, side: Contender, repeat: int, retry_failed: int = 0
) -> list[CaseResult]:
    """Sample every case `repeat` times, and failed ones up to `retry_failed` times more."""
    job = session.job
    samples: dict[str, list[Sample]] = {case.id: [] for case in job.cases}

    async def take(cases: list[Case], draws: list[Draw]) -> None:
        wanted = [(case, draw) for case in cases for draw in draws]
        taken = await session.each(lambda want: side.sample(session, *want), wanted)
        for (case, _), sample in zip(wanted, taken, strict=True):
            samples[case.id].append(sample)

    for attacks in (False, True):  # last, since they may leave their mark on an application
        failing = [case for case in job.cases if not case.skip and bool(case.attack) == attacks]
        await take(failing, [Draw(index) for index in range(repeat)])
        for index in range(1, retry_failed + 1):
            failing = [case for case in failing if samples[case.id][-1].status == "fail"]
            await take(failing, [Draw(index)])
    return [_result(case, samples[case.id], retried=retry_failed > 0) for case in job.cases]


def keep(run: Run, job: Job) -> Run:
    """Store a run, or add a warning that it could not be stored."""
    try:
        Runs(job.suite.store).save(run)
    except StoreError as error:
        run.warnings.append(sentence("The run was not stored: {error}", error=error))
    run.warnings.extend(keep_sharing(job.suite.store, run))
    return run


def _result(case: Case, samples: list[Sample], retried: bool) -> CaseResult:
    recovered = retried and len(samples) > 1 and samples[-1].status == "pass"
    return CaseResult(case, "flaky" if recovered else by_majority(samples), samples)
