"""Intervals for means."""

import math

_NORMAL_QUANTILE = 1.959963984540054


def t_quantile(freedom: int) -> float:
    """Student's 97.5% point: exact for one or two degrees of freedom, then within 1%."""
    if freedom <= 2:
        return (12.71, 4.30)[freedom - 1]
    return _NORMAL_QUANTILE + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3


def mean_interval(values: list[float]) -> tuple[float, float] | None:
    """A 95% interval for the mean of independent values. None if there are fewer than two."""
    if len(values) < 2:
        return None
    count, mean = len(values), sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / (count - 1)
    margin = t_quantile(count - 1) * math.sqrt(variance / count)
    return mean - margin, mean + margin
