"""Checks by regular expression."""

import re
from functools import lru_cache
from math import prod
from typing import Annotated

import regex

from promptward.checks.base import (
    HOLDS,
    Check,
    Context,
    Finding,
    Sought,
    Texts,
    about,
    fails,
    higher,
    lower,
    more,
    shown,
)
from promptward.checks.counting import Counting
from promptward.checks.placing import Bounds, Placed, written_at
from promptward.checks.reading import as_read, as_rendered, plain_minus
from promptward.checks.text import CaseSensitive
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote

TIME_LIMIT = 1.0
MAX_REPEATS = 100_000

Patterns = Annotated[Texts, about("A pattern in Python's syntax, or a list of them.")]

Exact = Annotated[bool, about("See the answer only as written, never as it reads.")]

# Anchors and negations say what must be absent, which leaving marks out would bring about.
_DESCRIBES_FORMAT = re.compile(r"\^|(?<!\\)\$|\\[AZz]|\(\?<?!")
_REPEAT = re.compile(r"(\))?\{(\d{1,20})[,}]")


def validate(patterns: list[str]) -> None:
    """Raise ValueError for a pattern that is invalid or would take too long to compile."""
    for pattern in patterns:
        # Compiling unrolls counted repeats, and no time limit covers that.
        repeats = _REPEAT.findall(pattern)
        of_groups = prod(int(times) or 1 for group, times in repeats if group)
        of_others = max((int(times) for group, times in repeats if not group), default=1)
        if of_groups * of_others > MAX_REPEATS:
            raise ValueError(
                sentence(
                    "{pattern} asks for more than {most:,} repeats.",
                    pattern=quote(pattern),
                    most=MAX_REPEATS,
                )
            )
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(
                sentence("invalid regex {pattern}: {error}.", pattern=quote(pattern), error=error)
            ) from None


@lru_cache(maxsize=256)  # the library's own cache takes longer than most matches
def _compiled(pattern: str, case_sensitive: bool) -> "regex.Pattern[str]":
    return regex.compile(pattern, 0 if case_sensitive else regex.IGNORECASE)


def matches(
    pattern: str, text: str, case_sensitive: bool, every: bool = False
) -> "list[regex.Match[str]]":
    """The first match, or `every` one. Raises SampleError if the search runs away."""
    compiled = _compiled(pattern, case_sensitive)
    try:
        if every:
            return list(compiled.finditer(text, timeout=TIME_LIMIT))
        match = compiled.search(text, timeout=TIME_LIMIT, concurrent=False)
    except (TimeoutError, MemoryError):
        problem = sentence(
            "the regex {pattern} ran away and was stopped after {seconds:g} s",
            pattern=quote(pattern),
            seconds=TIME_LIMIT,
        )
        raise SampleError("check", problem) from None
    return [match] if match else []


def _matches_as_read(
    pattern: str, answer: str, case_sensitive: bool, every: bool
) -> "list[regex.Match[str]]":
    """The matches in the answer as written or as it reads, whichever has more."""
    plain = plain_minus(answer)
    readings = dict.fromkeys([answer, as_read(plain), as_rendered(plain)])
    return max((matches(pattern, text, case_sensitive, every) for text in readings), key=len)


def _spans(found: "list[regex.Match[str]]") -> list[Bounds]:
    """One for each match in a `Placed` answer, even a match of no characters."""
    return [(written_at(match.string, [match.span()]) or [(0, 0)])[0] for match in found]


class Regex(Counting, frozen=True):
    """Each pattern matches somewhere in the answer.

    Letter case and width count. Invisible characters and Markdown emphasis do not hide a match,
    but a pattern with `^`, `$` or a negative look-around describes a format, and sees the answer
    only as written. One that runs for more than a second is stopped, and its sample is an error.
    """

    shorthand = "pattern"
    example = "regex: {pattern: '(?m)^- ', count: 3}"
    title = "Must match a pattern"
    cell = "text"
    tightening = {"pattern": more, "case_sensitive": higher}

    pattern: Patterns
    case_sensitive: CaseSensitive = True
    exact: Exact = False

    def __post_init__(self) -> None:
        super().__post_init__()
        validate(self.pattern)

    def contradiction(self, other: Check, label: str, other_label: str) -> str:
        if isinstance(other, NotRegex) and (both := set(self.pattern) & set(other.pattern)):
            return sentence(
                "{label} and {other_label} both have {both}",
                label=label,
                other_label=other_label,
                both=quote(min(both)),
            )
        return ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        for pattern in self.pattern:
            found = self.search(pattern, trace.output, self.counts)
            if problem := self.miscount(len(found)):
                return fails(
                    sentence(
                        "expected /{pattern}/ to match {often}", pattern=pattern, often=problem
                    )
                )
            if not found and not self.counts:
                return fails(
                    sentence(
                        "expected a match for /{pattern}/; found {found}",
                        pattern=pattern,
                        found=shown(trace.output),
                    )
                )
        return HOLDS

    def search(self, pattern: str, answer: str, every: bool) -> "list[regex.Match[str]]":
        find = matches if self.exact or _DESCRIBES_FORMAT.search(pattern) else _matches_as_read
        return find(pattern, answer, self.case_sensitive, every)

    def sought(self, trace: Trace, case: Case) -> list[Sought]:
        answer = Placed(trace.output)
        return [
            self.counted(f"/{pattern}/", _spans(self.search(pattern, answer, self.counts)))
            for pattern in self.pattern
        ]


class NotRegex(Check, frozen=True):
    """No pattern matches anywhere in the answer, as written or as it reads."""

    shorthand = "pattern"
    example = r"not_regex: '1[3-9]\d{9}'"
    title = "Must not match a pattern"
    cell = "text"
    tightening = {"pattern": more, "case_sensitive": lower}

    pattern: Patterns
    case_sensitive: CaseSensitive = True
    exact: Exact = False

    def __post_init__(self) -> None:
        validate(self.pattern)

    async def check(self, trace: Trace, context: Context) -> Finding:
        find = matches if self.exact else _matches_as_read
        for pattern in self.pattern:
            if found := find(pattern, trace.output, self.case_sensitive, False):
                return fails(
                    sentence(
                        "expected no match for /{pattern}/; found {found}",
                        pattern=pattern,
                        found=quote(found[0][0]),
                    )
                )
        return HOLDS

    def sought(self, trace: Trace, case: Case) -> list[Sought]:
        find, answer = matches if self.exact else _matches_as_read, Placed(trace.output)
        found = {each: find(each, answer, self.case_sensitive, True) for each in self.pattern}
        return [Sought(f"/{each}/", "forbidden", _spans(own)) for each, own in found.items() if own]
