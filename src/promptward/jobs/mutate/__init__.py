"""Finding the rules of a prompt that no case protects."""

from os import fspath
from pathlib import Path
from typing import Unpack

from promptward.core.errors import InputError, Where
from promptward.core.estimate import Estimate
from promptward.core.explanation import Coverage
from promptward.core.policy import Share
from promptward.engine.job import Job
from promptward.engine.options import File, Options, checked, plan
from promptward.engine.own_tests import with_own_tests
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.files.text import locate, shown
from promptward.jobs.forecast.mutate import application_estimate, mutate_estimate
from promptward.jobs.forecast.rehearsal import DrySession
from promptward.jobs.mutate.drafts import draft as draft_cases
from promptward.jobs.mutate.mutants import Mutants, Rehearsed, cover
from promptward.sides.loading import side_to_run
from promptward.sides.side import ApplicationSide, Side


async def mutate_async(
    prompt: File | None = None,
    *,
    min_coverage: float = 0.0,
    draft: File | None = None,
    **options: Unpack[Options],
) -> Coverage:
    """`mutate`, for async code."""
    job = plan(with_own_tests(options, prompt))
    minimum = checked(min_coverage, Share, "min_coverage")
    path = None if draft is None else locate(Path(), fspath(draft))
    if path and (path.exists() or path.suffix.lower() not in (".yaml", ".yml")):
        raise InputError("drafts go to a new file ending in .yaml.", Where(shown(path)))
    side = side_to_run(prompt, job)
    async with Session(job) as session:
        mutants = Mutants(session, side)
        coverage = await cover(session, mutants, minimum)
        return await draft_cases(session, mutants, coverage, path) if path else coverage


def mutate(
    prompt: File | None = None,
    *,
    min_coverage: float = 0.0,
    draft: File | None = None,
    **options: Unpack[Options],
) -> Coverage:
    """Remove each rule of a prompt in turn, and find out whether any case notices.

    An application's rules are removed from its requests as they pass.
    With `draft`, a model drafts cases for the unguarded rules, and those proven to guard are
    written to that new YAML file.
    """
    return wait_for(mutate_async(prompt, min_coverage=min_coverage, draft=draft, **options))


def estimate_mutate(prompt: File | None = None, **options: Unpack[Options]) -> Estimate:
    """The calls, tokens and cost of `mutate`. Makes no call and writes no file."""
    job = plan(with_own_tests(options, prompt))
    side = side_to_run(prompt, job)
    return wait_for(_rehearse(job, side))


async def _rehearse(job: Job, side: Side) -> Estimate:
    async with DrySession(job) as session:
        if isinstance(side, ApplicationSide):
            return application_estimate(session, side)
        coverage = await cover(session, Rehearsed(session, side), 0)
    return mutate_estimate(session, side, len(coverage.rules))
