"""Amounts in dollars or yuan, as users write them: prices, and caps on what a job spends."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from promptward.core.sentence import sentence

Currency = Literal["USD", "CNY"]

SIGNS: dict[Currency, str] = {"USD": "$", "CNY": "¥"}
_NAMES: dict[str, Currency] = {
    **dict.fromkeys(("$", "us$", "usd", "美元"), "USD"),
    **dict.fromkeys(("¥", "cny", "rmb", "元"), "CNY"),
}
_AMOUNT = re.compile(r"([^\d.]*)((?:\d{1,12}(?:\.\d*)?|\.\d+)(?:e-\d+)?)(\D*)")


class Money(Struct, frozen=True):
    """An amount in one currency."""

    amount: float
    currency: Currency

    def __str__(self) -> str:
        """Cents, or three significant digits of a smaller amount."""
        if self.amount >= 1:
            return f"{SIGNS[self.currency]}{self.amount:,.2f}"
        digits = f"{float(f'{self.amount:.3g}'):.10f}".rstrip("0")
        return SIGNS[self.currency] + (digits.ljust(4, "0") if self.amount else "0")


def read_amount(text: str) -> tuple[float, Currency | None]:
    """Read `¥5`, `5元`, `0.5 USD` or `5` as an amount and a currency, or raise ValueError."""
    found = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).lower().replace(" ", ""))
    if not found or (name := found[1] + found[3]) not in ("", *_NAMES):
        raise ValueError(
            sentence('"{text}" is not an amount. Write it like ¥5, 0.5USD or 5.', text=text)
        )
    return float(found[2]), _NAMES.get(name)


def total(costs: Iterable[Money | None]) -> Money | None:
    """The sum of the costs; None if there are none, one is unknown or currencies differ."""
    every = list(costs)
    known = [cost for cost in every if cost is not None]
    if len(known) < len(every) or len({cost.currency for cost in known}) != 1:
        return None
    return Money(round(sum(cost.amount for cost in known), 12), known[0].currency)


class Price(Struct, frozen=True, omit_defaults=True):
    """What a million tokens cost, such as `¥0.8` or `$2`. Cached input defaults to `input`."""

    input: str
    output: str
    cached: str | None = None

    def __post_init__(self) -> None:
        self.rates()

    def rates(self) -> tuple[list[float], Currency | None]:
        """The prices of input, output and cached input, and their currency."""
        read = [read_amount(text) for text in (self.input, self.output, self.cached or self.input)]
        amounts, named = [amount for amount, _ in read], {name for _, name in read if name}
        if len(named) > 1 or (any(amounts) and not named):
            raise ValueError("give the price in one currency, such as ¥0.8 or $0.8.")
        return amounts, next(iter(named), None)


class Caps(Struct, frozen=True):
    """The most that a job may spend on live calls."""

    budget: str | None = None
    max_calls: int | None = None

    def __post_init__(self) -> None:
        if self.budget is not None:
            read_amount(self.budget)

    @property
    def amount(self) -> float | None:
        return None if self.budget is None else read_amount(self.budget)[0]

    @property
    def currency(self) -> Currency | None:
        return None if self.budget is None else read_amount(self.budget)[1]
