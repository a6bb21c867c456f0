"""The placeholder for a check that is still to be written."""

from typing import Annotated

from promptward.checks.base import Check, Context, Finding, Text, about
from promptward.core.case import skip_reason
from promptward.core.sample import Trace


class Skipped(Check, frozen=True):
    """Stands in for a check that is still to be written, so that its case cannot pass unnoticed.

    The case's other checks still run. An import leaves one for whatever it could not convert.
    """

    shorthand = "reason"
    example = "skipped: the total is not checked yet"

    reason: Annotated[Text, about("What is not checked, and why.")]
    source: Annotated[str, about("What it replaces, kept for whoever writes the check.")] = ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        return Finding("skip", skip_reason(self.reason))
