"""Sums of calls, tokens and money, each between a low and a high figure."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from promptward.core.estimate import Likely, Spend

UNKNOWN = math.nan  # whatever it is added to is unknown too


class Amount(NamedTuple):
    calls: float = 0
    tokens: float = 0
    cost: float = 0

    def times(self, factor: float) -> "Amount":
        return Amount(*(value * factor for value in self)) if factor else Amount()


class Bill(NamedTuple):
    low: Amount = Amount()
    high: Amount = Amount()

    def times(self, low: float, high: float) -> "Bill":
        return Bill(self.low.times(low), self.high.times(high))

    def likely(self) -> Likely:
        """The bill in whole calls and tokens."""
        priced = not math.isnan(self.low.cost + self.high.cost)
        counted = not math.isnan(self.low.tokens + self.high.tokens)
        low, high = (
            Spend(
                whole(round(amount.calls, 6)),
                whole(amount.tokens) if counted else None,
                round(amount.cost, 12) if priced else None,
            )
            for amount, whole in ((self.low, math.floor), (self.high, math.ceil))
        )
        return Likely(low, high)


def bill_of(likely: Likely) -> Bill:
    ends = []
    for end in (likely.low, likely.high):
        figures = (end.calls, end.tokens, end.cost)
        ends.append(Amount(*(UNKNOWN if figure is None else figure for figure in figures)))
    low, high = ends
    return Bill(low, high)


def added(bills: Iterable[Bill]) -> Bill:
    every = list(bills)
    return Bill(_each(sum, [b.low for b in every]), _each(sum, [b.high for b in every]))


def spanning(bills: list[Bill]) -> Bill:
    """The bill from the least of these to the most."""
    return Bill(_each(min, [b.low for b in bills]), _each(max, [b.high for b in bills]))


def _each(combine: Callable[[Sequence[float]], float], amounts: list[Amount]) -> Amount:
    columns = zip(*amounts, strict=True)
    return Amount(*(UNKNOWN if math.isnan(sum(each)) else combine(each) for each in columns))
