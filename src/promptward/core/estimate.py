"""What a job would spend."""

from msgspec import Struct

from promptward.core.run import CallCounts


class Spend(Struct, frozen=True):
    """Live calls, with their tokens and cost. None is a figure that is not known."""

    calls: int
    tokens: int | None
    cost: float | None  # in the currency of the estimate's `calls`


class Likely(Struct, frozen=True):
    """The range in which all that a job spends is likely to fall."""

    low: Spend
    high: Spend


class Estimate(Struct, frozen=True):
    """The calls that a job is certain to make, with notes on those that may come on top."""

    calls: CallCounts
    notes: list[str]
    likely: Likely | None = None  # every dry run gives one
