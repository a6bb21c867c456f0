"""Running several prompts on several models."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from msgspec import structs

from promptward.core.estimate import Estimate
from promptward.core.history import Matrix
from promptward.core.model import Model
from promptward.core.run import CallCounts, samples_of
from promptward.engine.job import Job
from promptward.engine.options import File, Options, case_patterns, plan
from promptward.engine.own_tests import with_own_tests
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.history.versions import summarize
from promptward.jobs.forecast.rehearsal import rehearse_runs
from promptward.jobs.run import finished_run, keep, play_side
from promptward.sides.loading import side_to_run
from promptward.sides.readying import ready
from promptward.sides.side import FileSide


def matrix(
    prompts: File | Sequence[File] = (),
    models: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Matrix:
    """Run every prompt file on every model, under one budget. Each cell is a stored run.

    A model is a name, or a group whose model settings are meant. What is left out is the suite's.
    An application gets each model in place of the one that it asks for.
    """
    job = _plan(prompts, options)
    return wait_for(_play(job, _rows(job, prompts, models), int(options.get("repeat") or 1)))


def estimate_matrix(
    prompts: File | Sequence[File] = (),
    models: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> Estimate:
    """The calls, tokens and cost of that matrix. Makes no call and writes no file."""
    job = _plan(prompts, options)
    sides = [side for row in _rows(job, prompts, models) for side in row]
    return wait_for(rehearse_runs(job, sides, int(options.get("repeat") or 1)))


def _plan(prompts: File | Sequence[File], options: Options) -> Job:
    """Return the job. All cells share their cases, so only the first prompt's own are used."""
    return plan(with_own_tests(options, next(iter(case_patterns(prompts)), None)))


def _rows(
    job: Job, prompts: File | Sequence[File], models: str | Sequence[str]
) -> list[list[FileSide]]:
    """Return the sides to run: a row for each prompt, with a side for each model."""
    written = models if isinstance(models, str) else ",".join(models)
    names = dict.fromkeys(re.findall(r"[^,，\s][^,，]*", written))
    chosen = [_model(name, job) for name in names]
    jobs = [replace(job, model=model, model_flag=model) for model in chosen] or [job]
    rows = []
    for file in dict.fromkeys(case_patterns(prompts)) or [None]:
        rows.append([side_to_run(file, each) for each in jobs])
    return rows


def _model(name: str, job: Job) -> Model:
    group = job.suite.settings.groups.get(name)
    if group is not None and group.model:
        return group.model
    return Model(name=name).over(job.model)


async def _play(job: Job, rows: list[list[FileSide]], repeat: int) -> Matrix:
    sides, runs = [side for row in rows for side in row], []
    async with Session(job) as session:
        for number, side in enumerate(ready(sides, session), 1):
            session.calls = CallCounts(currency=job.prices.currency)
            run = finished_run(session, side, await play_side(session, side, repeat))
            run.warnings.extend(session.missing.warnings(run))
            runs.append(keep(structs.replace(run, id=f"{run.id}-{number:02}"), job))
    calls = CallCounts(currency=job.prices.currency)
    for sample in samples_of(runs):
        for call in sample.trace.calls + sample.check_calls:
            calls.add(call)
    cells = [summarize(run) for run in runs]
    models = [cell.model for cell in cells[: len(rows[0])]]
    return Matrix([row[0].label for row in rows], models, cells, runs, calls)
