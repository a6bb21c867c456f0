"""The waivers that a comparison applied, and the command that writes more."""

import re

from promptward.core.comparison import Comparison, Result
from promptward.core.text import excerpt
from promptward.core.waiver import Waiver
from promptward.reports.sections import Section

WAIVE = "If this is intended, record it with {command} and commit the file that it writes."
_MOST_NAMED = 5


def applied(result: Result) -> Section | None:
    uses = result.waivers if isinstance(result, Comparison) else []
    return waiver_table([use.waiver for use in uses if use.status == "applied"])


def waiver_table(waivers: list[Waiver]) -> Section | None:
    rows = [
        [w.name, w.change or w.accepts, w.author, w.until or "-", excerpt(w.reason, 200)]
        for w in waivers
    ]
    return Section(["Waiver", "Change", "Author", "Until", "Reason"], rows) if rows else None


def waive_command(comparison: Comparison) -> str:
    """The command for what holds up this change. Empty if none of that can be waived."""
    if not comparison.waivable or comparison.verdict not in ("block", "review"):
        return ""
    if cases := list(dict.fromkeys(each.case for each in comparison.waivable if each.case)):
        words = cases
    else:
        words = []
        for each in comparison.waivable:
            words += ["--check", each.check] if each.check else ["--setting", each.setting]
    # Shells quote in different ways, so a name that would need quotes is left to the reader.
    plain = all(re.fullmatch(r"--setting|--check|\w[\w./:-]*", word) for word in words)
    if not plain or len(cases) > _MOST_NAMED:
        words = ["CASE"] if cases else [words[0], "NAME"]
    return " ".join(["promptward waive", *words, "--reason", "TEXT"])
