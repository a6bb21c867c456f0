"""Giving samples their rates, and the gate its rates to test."""

from msgspec import structs

from promptward.checks.base import Context
from promptward.core.case import Expectation
from promptward.core.errors import SampleError
from promptward.core.policy import Policy
from promptward.core.rates import RATES, application_rates
from promptward.core.sample import Failure, Sample
from promptward.core.sentence import sentence
from promptward.engine.applying import apply


async def with_rates(sample: Sample, own: dict[str, list[Expectation]], context: Context) -> Sample:
    """Return `sample` with its rates: an application's built-in ones, and the suite's `own`."""
    rates = application_rates(context.case, sample) if sample.trace.conduct else {}
    for name, checks in own.items():
        try:
            found = {(await apply(check, sample.trace, context)).status for check in checks}
        except SampleError as error:
            failure = sample.failure or Failure(
                error.kind, sentence("the rate {name}: {error}", name=name, error=error)
            )
            status = "fail" if sample.status == "fail" else "error"
            return structs.replace(sample, status=status, grade=0, failure=failure)
        if "skip" not in found and not (context.case.fault or context.case.attack):
            rates[name] = found == {"pass"}
    return structs.replace(sample, rates=rates) if rates else sample


def with_rate_gates(policy: Policy, application: bool) -> Policy:
    """Return `policy` with the built-in rates to test, which only an application has."""
    return structs.replace(policy, rates=RATES | policy.rates) if application else policy
