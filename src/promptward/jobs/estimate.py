"""What a run or comparison would cost."""

from dataclasses import replace
from typing import Unpack

from msgspec import structs

from promptward.core.estimate import Estimate
from promptward.core.policy import Method
from promptward.core.run import Run
from promptward.engine.options import File, Options, checked, plan
from promptward.engine.sync import wait_for
from promptward.jobs.rehearsal import rehearse_comparison, rehearse_runs
from promptward.sides.loading import side_to_run
from promptward.sides.opening import open_sides


def estimate(
    new: File | Run | None = None,
    *,
    old: File | Run | None = None,
    prompt: File | None = None,
    gate: Method | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """The calls, tokens and cost of running `new`, or of comparing it with `old`.

    Makes no call and writes no file. Raises InputError for whatever the job itself would.
    """
    if old is None:
        job = plan(options)
        side = side_to_run(new, job)
        return wait_for(rehearse_runs(job, [side], int(options.get("repeat") or 1)))
    with open_sides(old, new, prompt, options) as (job, old_side, new_side):
        if method := checked(gate, Method, "gate"):
            job = replace(job, policy=structs.replace(job.policy, method=method))
        return wait_for(rehearse_comparison(job, old_side, new_side))
