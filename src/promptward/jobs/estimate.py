"""What a run or comparison would cost."""

from typing import Unpack

from promptward.core.estimate import Estimate
from promptward.core.options import CompareOptions
from promptward.core.run import Run
from promptward.engine.options import File, plan
from promptward.engine.own_tests import with_own_tests
from promptward.engine.sync import wait_for
from promptward.jobs.forecast.rehearsal import rehearse_comparison, rehearse_runs
from promptward.sides.loading import side_to_run
from promptward.sides.opening import open_sides


def estimate(
    new: File | Run | None = None,
    *,
    old: File | Run | None = None,
    prompt: File | None = None,
    **options: Unpack[CompareOptions],
) -> Estimate:
    """The calls, tokens and cost of running `new`, or of comparing it with `old`.

    Makes no call and writes no file. Raises InputError for whatever the job itself would.
    """
    if old is None:
        job = plan(with_own_tests(options, new), takes=CompareOptions)
        side = side_to_run(new, job)
        return wait_for(rehearse_runs(job, [side], int(options.get("repeat") or 1)))
    with open_sides(old, new, prompt, options) as (job, old_side, new_side):
        return wait_for(rehearse_comparison(job, old_side, new_side))
