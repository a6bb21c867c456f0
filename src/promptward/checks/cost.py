"""The check on what an answer cost."""

from typing import Annotated

from promptward.checks.base import HOLDS, Check, Context, Finding, Text, about, fails
from promptward.core.errors import SampleError
from promptward.core.money import Money, read_amount
from promptward.core.sample import Trace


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
            raise SampleError("check", f"the limit {limit} and the cost {cost} differ in currency")
        if cost.amount <= limit.amount:
            return HOLDS
        return fails(f"expected a cost of at most {limit}; found {cost}")
