"""Checks on the tokens, time and money that an answer took."""

from typing import Annotated

from promptward.checks.base import HOLDS, Check, Context, Finding, Size, Text, about, fails, lower
from promptward.core.errors import SampleError
from promptward.core.model import Positive
from promptward.core.money import Money, read_amount
from promptward.core.sample import Trace
from promptward.core.sentence import sentence


class MaxTokens(Check, frozen=True):
    """The target wrote at most this many tokens, reasoning included, as its endpoint counts them.

    Skipped when the endpoint reports no counts.
    """

    shorthand = "limit"
    example = "max_tokens: 300"
    title = "Not too long"
    basis = "tokens"
    cell = "amount"
    needs_question = False
    tightening = {"limit": lower}

    limit: Annotated[Size, about("Output tokens, over all of the sample's calls.")]

    async def check(self, trace: Trace, context: Context) -> Finding:
        usage = trace.usage
        if usage is None:
            return Finding("skip", "no token count was reported")
        if usage.output <= self.limit:
            return HOLDS
        return fails(
            sentence(
                "expected at most {count} output token{s}; found {found}",
                count=f"{self.limit:,}",
                found=f"{usage.output:,}",
            )
        )


class MaxLatency(Check, frozen=True):
    """The answer took at most this many seconds. A replayed answer keeps its recorded time."""

    shorthand = "seconds"
    example = "max_latency: 2.5"
    title = "Fast enough"
    basis = "expense"
    cell = "amount"
    tightening = {"seconds": lower}

    seconds: Annotated[Positive, about("Seconds, not milliseconds.")]

    async def check(self, trace: Trace, context: Context) -> Finding:
        if trace.latency <= self.seconds:
            return HOLDS
        return fails(
            sentence(
                "expected at most {limit:g} s; found {found:g} s",
                limit=self.seconds,
                found=round(trace.latency, 3),
            )
        )


def _cheaper(old: str, new: str) -> bool:
    (then, old_currency), (now, new_currency) = read_amount(old), read_amount(new)
    return old_currency == new_currency and now <= then


class MaxCost(Check, frozen=True):
    """The target's calls cost at most this. A replayed answer counts at its live price.

    Skipped when the model has no price, or its endpoint reports no token counts.
    """

    shorthand = "amount"
    example = "max_cost: ¥0.01"
    title = "Cheap enough"
    basis = "expense"
    cell = "amount"
    tightening = {"amount": _cheaper}

    amount: Annotated[Text, about("In ¥ or $. A bare number is in the run's currency.")]

    def __post_init__(self) -> None:
        read_amount(self.amount)

    async def check(self, trace: Trace, context: Context) -> Finding:
        if (cost := trace.cost) is None:
            return Finding("skip", 'the cost is unknown: no token count, or no entry in "prices"')
        amount, currency = read_amount(self.amount)
        limit = Money(amount, currency or cost.currency)
        if limit.currency != cost.currency:
            raise SampleError(
                "check",
                sentence(
                    "the limit {limit} and the cost {cost} differ in currency",
                    limit=limit,
                    cost=cost,
                ),
            )
        if cost.amount <= limit.amount:
            return HOLDS
        return fails(
            sentence("expected a cost of at most {limit}; found {cost}", limit=limit, cost=cost)
        )
