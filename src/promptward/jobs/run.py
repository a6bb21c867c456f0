"""promptward.run"""

from typing import Annotated, Unpack

from msgspec import Meta

from promptward.core.errors import InputError
from promptward.core.run import Run
from promptward.engine.options import File, Options, checked, plan
from promptward.engine.sync import wait_for
from promptward.jobs.running import run_side
from promptward.sides.reading import vet_reading
from promptward.sides.side import find_side


async def run_async(
    prompt: File | None = None, *, retry_failed: int = 0, **options: Unpack[Options]
) -> Run:
    """`run`, for async code."""
    job, repeat = plan(options), options.get("repeat")
    retries = checked(retry_failed, Annotated[int, Meta(ge=0, le=1000)], "retry_failed")
    if repeat and retries:
        raise InputError("--repeat and --retry-failed are two ways to decide a case. Choose one.")
    side = find_side(prompt, job)
    vet_reading(job, side)
    return await run_side(job, side, int(repeat or 1), retries)


def run(prompt: File | None = None, *, retry_failed: int = 0, **options: Unpack[Options]) -> Run:
    """Run the cases against a prompt file, or the suite's own prompt.

    Raises InputError, before any call, for bad input. A failed call is part of the result.
    """
    return wait_for(run_async(prompt, retry_failed=retry_failed, **options))
