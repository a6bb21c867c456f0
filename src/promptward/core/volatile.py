"""Volatile text: what the suite's patterns leave out of a recorded request, such as the date."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from msgspec import structs

from promptward.core.call import Request
from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.core.text import shared_start

if TYPE_CHECKING:
    import regex

MARK = "<volatile>"

_SECONDS = 1.0
_LEAD = 40
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# What a replay miss may suggest. One that holds another comes before it.
_USUAL = (
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"[0-9a-f]{16,}",
    r"\d{4}-\d{2}-\d{2}",
    r"\d{4}/\d{1,2}/\d{1,2}",
    r"\d{1,2}/\d{1,2}/\d{4}",
    r"\d{4} ?年 ?\d{1,2} ?月 ?\d{1,2} ?日",
    rf"{_MONTH} \d{{1,2}}, \d{{4}}",
    rf"\d{{1,2}} {_MONTH} \d{{4}}",
    r"\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?",
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    r"(?:星期|周)[一二三四五六日天]",
    r"(?<!\d)[12]\d{9}(?:\d{3}|\.\d+)?(?!\d)",  # Unix time
)


@lru_cache(maxsize=64)
def compiled(patterns: tuple[str, ...]) -> "regex.Pattern[str]":
    """The patterns as one. It takes a mark whole, so that masking twice changes nothing."""
    import regex

    return regex.compile(f"(?|{'|'.join(f'(?:{each})' for each in (MARK, *patterns))})")


def masked(request: Request, patterns: Sequence[str]) -> Request:
    """`request` with a mark in place of each match. Raises SampleError if a search runs away."""
    if not patterns:
        return request
    return _with_texts(request, lambda text: _replaced(text, patterns, MARK))


def unmasked(edited: Request, original: Request, patterns: Sequence[str]) -> Request:
    """Fill the marks in `edited`, a version of the masked `original`, with what they stood for."""
    values: list[str] = []
    leads: list[str] = []

    def note_value(match: Any) -> str:
        values.append(match[0])
        return MARK

    def note_lead(mark: re.Match[str]) -> str:
        leads.append(_lead(mark))
        return MARK

    def fill(mark: re.Match[str]) -> str:
        best = max(found, key=lambda each: shared_start(each[0], _lead(mark)))
        found.remove(best)
        found.append(best)  # it now loses a tie to one that has not been used
        return best[1]

    if patterns:
        steady = _with_texts(original, lambda text: _replaced(text, patterns, note_value))
        _with_texts(steady, lambda text: re.sub(MARK, note_lead, text))
    found = list(zip(leads, values, strict=True))
    return _with_texts(edited, lambda text: re.sub(MARK, fill, text)) if found else edited


def _lead(mark: re.Match[str]) -> str:
    """What stands before a mark, backwards. By this it is recognised after an edit."""
    return mark.string[max(0, mark.start() - _LEAD) : mark.start()][::-1]


def suggested(one: Request, other: Request) -> list[str]:
    """The usual patterns that would make two requests the same; none if they cannot."""

    def suffice(patterns: Sequence[str]) -> bool:
        return masked(one, patterns) == masked(other, patterns)

    needed = list(_USUAL) if suffice(_USUAL) else []
    for pattern in reversed(needed.copy()):
        if suffice(fewer := [each for each in needed if each != pattern]):
            needed = fewer
    return needed


def _replaced(text: str, patterns: Sequence[str], by: str | Callable[[Any], str]) -> str:
    try:
        return compiled(tuple(patterns)).sub(by, text, timeout=_SECONDS)
    except (TimeoutError, MemoryError):
        problem = sentence('a "volatile" pattern ran away and was stopped. Make it narrower')
        raise SampleError("request", problem) from None


def _with_texts(request: Request, change: Callable[[str], str]) -> Request:
    """`request` with each text in it changed, except for roles and inline images."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key == "role" else walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(walk, value))
        is_text = isinstance(value, str) and not value.startswith("data:image/")
        return change(value) if is_text else value

    messages, tools, parameters = walk([request.messages, request.tools, request.parameters])
    return structs.replace(request, messages=messages, tools=tools, parameters=parameters)
