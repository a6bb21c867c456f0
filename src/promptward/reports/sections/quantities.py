"""Tokens, length and latency for an average case."""

from promptward.core.comparison import Comparison, Growth, Result
from promptward.core.money import Currency, Money
from promptward.reports.sections import Section

QUANTITIES = {
    "output_tokens": "Output tokens",
    "length": "Answer length",
    "input_tokens": "Input tokens",
    "cost": "Cost",
    "calls": "Model calls",
    "latency": "Latency (s)",
}


def quantities(result: Result) -> Section | None:
    if not isinstance(result, Comparison) or not result.growth:
        return None
    columns = ["Per case", "Old → new", "Change", "95% interval", "Limit"]
    return Section(columns, [_row(growth, result.calls.currency) for growth in result.growth])


def _row(growth: Growth, currency: Currency) -> list[str]:
    old, new = (
        Money(value, currency) if growth.name == "cost" else _amount(value)
        for value in (growth.old, growth.new)
    )
    return [
        QUANTITIES.get(growth.name, growth.name),
        f"{old} → {new}",
        f"{growth.ratio - 1:+z.0%}",
        f"{growth.low - 1:+z.0%} … {growth.high - 1:+z.0%}",
        "-" if growth.limit is None else f"{growth.limit:+.0%}",
    ]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
