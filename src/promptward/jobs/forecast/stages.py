"""What testing in stages would cost."""

from collections.abc import Sequence
from typing import Unpack

from promptward.core.estimate import Estimate
from promptward.core.options import CompareOptions, File, Options, only
from promptward.core.sentence import sentence
from promptward.jobs.estimate import estimate
from promptward.jobs.forecast.bill import Bill, added, bill_of
from promptward.jobs.stages import DEFAULT_STAGES, plan_stages


def estimate_stages(
    names: str | Sequence[str] = DEFAULT_STAGES,
    *,
    old: File | None = None,
    prompt: File | None = None,
    **options: Unpack[CompareOptions],
) -> Estimate:
    """The calls, tokens and cost of `stages`, if none fails. Makes no call and writes no file."""
    estimates, bills, notes = [], [], []
    for stage in plan_stages(names, old, options):
        if stage.compares:
            found = estimate(old=old, prompt=prompt, **stage.options)
        else:
            found = estimate(prompt, **only(stage.options, Options))
        assert found.likely
        estimates.append(found)
        bills.append(bill_of(found.likely))
        notes.append(
            sentence(
                "Stage {name}: {low:,} to {high:,} calls.",
                name=stage.name,
                low=found.likely.low.calls,
                high=found.likely.high.calls,
            )
        )
    notes.append(
        sentence(
            "This is if every stage runs. The first figure and the low end are the dearest "
            "stage's, since a later stage may replay what an earlier one records."
        )
    )
    notes += dict.fromkeys(note for found in estimates for note in found.notes)
    bill = Bill(max((each.low for each in bills), key=lambda low: low.calls), added(bills).high)
    calls = max((found.calls for found in estimates), key=lambda each: each.live)
    return Estimate(calls, notes, bill.likely())
