"""Production traffic: what users asked and were served, and how each segment of them fares."""

from typing import Any, Literal

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where
from promptward.core.message import Message, ToolCall

# The tag of every case that came from a log, and the group of every run that replayed one.
PRODUCTION = "production"

Trouble = Literal["", "failure", "fallback"]


class ToolUse(Struct, frozen=True):
    """A logged tool call and its result."""

    call: ToolCall
    result: str | None = None  # None if the log ends at the call


class Exchange(Struct, frozen=True):
    """One turn of a user's, as a log has it."""

    input: str
    output: str | None = None  # None if no answer was logged
    context: str | None = None
    vars: dict[str, Any] = {}
    system: str = ""
    history: list[Message] = []
    tools: list[ToolUse] = []
    trouble: Trouble = ""
    segment: str = ""
    where: Where = NOWHERE


class Segment(Struct, frozen=True):
    """One group of users in a shadow replay. The counts after `sampled` are of its sample."""

    name: str
    requests: int
    sampled: int
    worse: int  # a check held for the served answer, and fails for the new one
    better: int
    different: int  # the checks agree, but it behaves otherwise
    finding: Literal["", "worse", "different", "too few"] = ""

    @property
    def alarm(self) -> bool:
        return self.finding in ("worse", "different")
