"""What a job would spend."""

from msgspec import Struct

from promptward.core.run import CallCounts


class Estimate(Struct, frozen=True):
    """The calls that a job is certain to make, with notes on those that may come on top."""

    calls: CallCounts
    notes: list[str]
