"""Checks on the length of an answer, or of each of its lines or list items."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from promptward.checks.base import (
    HOLDS,
    Check,
    Context,
    Finding,
    Size,
    about,
    fails,
    higher,
    lower,
    shown,
)
from promptward.checks.json_shape import json_texts
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote

_NUMBER = r"(?:[0-9０-９]{1,3}|[一二三四五六七八九十]{1,3})"
_MARKER = re.compile(
    rf"\s*(?:[-*+]\s|-(?=[^\x00-\x7f])|[•·●▪①-⑳]|[(（]{_NUMBER}[)）]|{_NUMBER}(?:[.．](?!\d)|[)）、]))"
)


def list_items(text: str) -> list[str]:
    """The items of bulleted or numbered lists without their markers, or the strings in JSON."""
    if (texts := json_texts(text)) is not None:
        return texts
    items: list[list[str]] = []
    in_item = False
    for line in text.splitlines():
        if marker := _MARKER.match(line):
            items.append([line[marker.end() :].strip()])
            in_item = True
        elif in_item and line[:1].isspace():
            items[-1].append(line.strip())
        elif line:
            in_item = False
    return [" ".join(filter(None, lines)) for lines in items]


class _Length(Check, frozen=True):
    shorthand = "limit"
    cell = "amount"

    limit: Annotated[Size, about("The limit, which itself passes.")]
    per: Annotated[
        Literal["answer", "line", "item"],
        about(
            "Apply it to each non-empty line, or to each list item without its marker (in JSON, "
            "each string). With `item`, an answer that has no list fails."
        ),
    ] = "answer"

    def measured(
        self, answer: str, size: Callable[[str], int], unit: str, bound: Literal["most", "least"]
    ) -> Finding:
        """Hold the answer, or each of its lines or items, to the limit."""
        if bound == "most":
            wanted = sentence("at most {count:,} {unit}{s}", count=self.limit, unit=unit)
        else:
            wanted = sentence("at least {count:,} {unit}{s}", count=self.limit, unit=unit)
        parts = [answer]
        if self.per == "line":
            parts = [line.strip() for line in answer.splitlines() if line.strip()] or parts
        elif self.per == "item" and not (parts := list_items(answer)):
            return fails(
                sentence(
                    "expected {size} per item; found no list in {answer}",
                    size=wanted,
                    answer=shown(answer),
                )
            )
        for number, part in enumerate(parts, 1):
            found = size(part)
            if found > self.limit if bound == "most" else found < self.limit:
                if self.per == "answer":
                    return fails(
                        sentence("expected {size}; found {found:,}", size=wanted, found=found)
                    )
                return fails(
                    sentence(
                        "expected {size} per {part}; found {found:,} in {part} {number}: {text}",
                        size=wanted,
                        part=self.per,
                        found=found,
                        number=number,
                        text=quote(part),
                    )
                )
        return HOLDS


class _Characters(_Length, frozen=True):
    trim: Annotated[bool, about("With `false`, space around the answer counts too.")] = True
    utf16: Annotated[bool, about("Count as JavaScript and Java do: most emoji are two.")] = False

    def size(self, text: str) -> int:
        text = text.strip() if self.trim else text
        return len(text.encode("utf-16-le", "surrogatepass")) // 2 if self.utf16 else len(text)


class MaxChars(_Characters, frozen=True):
    """The answer has at most this many characters, not counting space around it."""

    example = "max_chars: {limit: 50, per: item}"
    title = "Not too long"
    needs_question = False
    fails_longer = True
    tightening = {"limit": lower}

    async def check(self, trace: Trace, context: Context) -> Finding:
        return self.measured(trace.output, self.size, "character", "most")


class MinChars(_Characters, frozen=True):
    """The answer has at least this many characters, not counting space around it."""

    example = "min_chars: 20"
    title = "Not too short"
    tightening = {"limit": higher}

    def contradiction(self, other: Check, label: str, other_label: str) -> str:
        if not isinstance(other, MaxChars) or self.limit <= other.limit:
            return ""
        if (self.per, self.trim, self.utf16) != (other.per, other.trim, other.utf16):
            return ""
        return sentence(
            "{label} is {limit} and {other_label} is {other_limit}",
            label=label,
            limit=self.limit,
            other_label=other_label,
            other_limit=other.limit,
        )

    async def check(self, trace: Trace, context: Context) -> Finding:
        return self.measured(trace.output, self.size, "character", "least")


class MaxWords(_Length, frozen=True):
    """The answer has at most this many words.

    Each Chinese or Japanese character is a word, as are `don't`, `well-known` and `1,000.50`.
    """

    example = "max_words: 80"
    title = "Not too long"
    needs_question = False
    fails_longer = True
    tightening = {"limit": lower}

    async def check(self, trace: Trace, context: Context) -> Finding:
        from promptward.checks.words import words

        return self.measured(trace.output, lambda text: len(words(text)), "word", "most")
