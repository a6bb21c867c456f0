"""Checks on the tokens and time that an answer took."""

from typing import Annotated

from promptward.checks.base import HOLDS, Check, Context, Finding, Size, about, fails, lower
from promptward.core.model import Positive
from promptward.core.sample import Trace
from promptward.core.text import counted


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
        wanted = counted(self.limit, "output token")
        return fails(f"expected at most {wanted}; found {usage.output:,}")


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
        return fails(f"expected at most {self.seconds:g} s; found {round(trace.latency, 3):g} s")
