"""promptward.compare"""

from dataclasses import replace
from typing import Unpack

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.policy import Method
from promptward.core.run import Run
from promptward.engine.options import File, Options, checked
from promptward.engine.sync import wait_for
from promptward.jobs.comparing import compare_sides
from promptward.sides.opening import open_sides
from promptward.sides.reading import vet_reading


async def compare_async(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    gate: Method | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """`compare`, for async code."""
    with open_sides(old, new, prompt, options) as (job, old_side, new_side):
        if method := checked(gate, Method, "gate"):
            job = replace(job, policy=structs.replace(job.policy, method=method))
        vet_reading(job, new_side, old_side)
        return await compare_sides(job, old_side, new_side)


def compare(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    gate: Method | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Decide whether `new` broke what `old` could do.

    Each is a prompt file, a suite, a git revision, a stored run or "baseline". With no `new`, the
    working tree is meant. `prompt` names the prompt file there and in a revision, if no suite does.
    Raises InputError, before any call, for bad input. A failed call is part of the result.
    """
    return wait_for(compare_async(old, new, prompt=prompt, gate=gate, **options))
