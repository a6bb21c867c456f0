"""The gate's thresholds: the `gate` section of the suite file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from promptward.core.model import Count
from promptward.core.sentence import sentence

CRITICAL_TOP_UP = 20  # new samples that a critical case gets once it has failed one
_MEANT_AS_PERCENT = 5

Method = Literal["evidence", "majority"]
Share = Annotated[float, Meta(ge=0, le=1)]
Direction = Literal["rise", "fall"]
Habit = Literal["length", "language", "format", "refusals", "tools"]
Incomplete = Literal["truncated", "empty", "filtered"]
GrowthLimit = Annotated[float, Meta(ge=0)] | None


class Limits(Struct, frozen=True):
    """How much each quantity may grow: 0.3 is 30%. Null reports it without gating."""

    output_tokens: GrowthLimit = 0.3
    length: GrowthLimit = 0.3
    input_tokens: GrowthLimit = None
    cost: GrowthLimit = None
    latency: GrowthLimit = None
    calls: GrowthLimit = None

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if (limit := getattr(self, name) or 0) >= _MEANT_AS_PERCENT:
                raise ValueError(
                    sentence(
                        '"{name}" would allow {limit:.0%} more. Write {limit:g}% if that is '
                        "meant, or null for no limit.",
                        name=name,
                        limit=limit,
                    )
                )


class Policy(Struct, frozen=True):
    """How much evidence the gate wants, and what it tolerates."""

    method: Method = "evidence"
    alpha: Annotated[float, Meta(gt=0, le=0.5)] = 0.05
    repeat: Annotated[int, Meta(ge=1, le=1000)] | None = None
    critical_samples: Annotated[int, Meta(ge=1, le=1000)] = 5
    critical_failures: Annotated[int, Meta(ge=1, le=CRITICAL_TOP_UP)] = 3
    margin: Annotated[float, Meta(ge=0, lt=1)] = 0.1
    margin_calls: Annotated[int, Meta(ge=0)] = 1500
    undecided: Literal["pass", "review"] = "pass"
    score_margin: Annotated[float, Meta(ge=0, le=1)] = 0.1  # of a score's scale
    behaviour: dict[Habit, Share] = {}  # the share of answers in which each may change
    trade_offs: Literal["block", "allow"] = "block"
    max_pairs: Count = 40
    naming_calls: Annotated[int, Meta(ge=0)] = 500
    minor_drop: Share = 0.2
    max_minor: Annotated[int, Meta(ge=0)] = 2
    min_pass_rate: Share = 0.0
    drift: Share = 0.1  # of cases that may behave differently on unchanged requests
    limits: Limits = Limits()
    rates: dict[str, Direction | None] = {}  # how each moves when it gets worse; null: no gate
    tolerate: list[Incomplete] = []  # replies that only their checks may fail
