"""Checks on the words of an answer."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import starmap
from typing import Annotated

from promptward.checks.base import (
    HOLDS,
    Check,
    Context,
    Finding,
    Sought,
    Texts,
    about,
    fails,
    fewer,
    higher,
    lower,
    more,
    shown,
)
from promptward.checks.counting import Counting
from promptward.checks.json_shape import json_shape
from promptward.checks.placing import Bounds, Placed, replaced, respelt, written_at
from promptward.checks.reading import as_read, as_rendered, unwrapped, visible
from promptward.core.case import Case
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, fold, quote

Keywords = Annotated[Texts, about("A text, or a list of them.")]
CaseSensitive = Annotated[bool, about("Tell upper from lower case.")]
WidthSensitive = Annotated[
    bool,
    about(
        "Match as written: tell `１，Ａ` from `1,A`, `’` from `'`, `7 天` from `7天` and `**a**` "
        "from `a`, and count invisible characters."
    ),
]
WholeWord = Annotated[
    bool, about("Find no `cat` in `category` and no `7 天` in `17 天`. Chinese needs no spaces.")
]

_PLAIN_MARKS = list(zip("‘’“”\u2010\u2212", "''\"\"--", strict=True))
_GAP = re.compile(
    r" (?:(?<=[\u4e00-\u9fff] )(?=[0-9A-Za-z])|(?<=[0-9A-Za-z%] )(?=[\u4e00-\u9fff]))"
)
# An escaped backslash comes first, so that what follows it is not taken for an escape.
_ESCAPES = re.compile(r"\\\\|(?:\\u[dD][89abAB][0-9a-fA-F]{2})?\\u[0-9a-fA-F]{4}")


def _listed(texts: list[str]) -> str:
    return ", ".join(map(quote, texts))


def _spellings(text: str, check: "Contains | _Keywords | Equals") -> tuple[str, str]:
    """`text` folded, and again without the optional space between Chinese and a figure or word."""
    return _spelt(text, check.case_sensitive, check.width_sensitive)


@lru_cache(maxsize=64)  # each check of a case reads the same answer
def _spelt(text: str, case_sensitive: bool, width_sensitive: bool) -> tuple[str, str]:
    if width_sensitive:
        return (folded := text if case_sensitive else respelt(str.casefold, text)), folded
    folded = respelt(partial(_folded, case_sensitive=case_sensitive), text)
    return folded, folded if folded.isascii() else replaced(_GAP, "", folded)


def _folded(text: str, case_sensitive: bool) -> str:
    text = fold(text, case_sensitive)
    for mark, plain in () if text.isascii() else _PLAIN_MARKS:
        text = text.replace(mark, plain)
    return text


def _unescaped(answer: str) -> str:
    """A JSON answer with characters in place of its escape codes."""
    if "\\u" not in answer or not json_shape(answer).has_value:
        return answer
    return replaced(_ESCAPES, lambda m: m[0] if m[0] == "\\\\" else json.loads(f'"{m[0]}"'), answer)


def _pairings(
    answer: str, text: str, check: "Contains | _Keywords | Equals"
) -> list[tuple[str, str]]:
    """The forms in which an answer and a check's text are compared. One that matches will do.

    The text keeps its own Markdown marks, so that a check can ask for them or forbid them. A text
    of invisible characters alone is looked for as it is.
    """
    seen = visible(text)
    if check.width_sensitive or (seen != text and not seen.strip()):
        return [(answer, text)]
    readings = _readings(answer, as_phrase=not isinstance(check, Equals))
    return [(reading, seen) for reading in readings]


@lru_cache(maxsize=64)
def _readings(answer: str, as_phrase: bool) -> tuple[str, ...]:
    """The ways to read an answer. A phrase is also looked for across markup and line breaks."""
    readings = [visible(answer), as_read(answer)]
    if as_phrase:
        readings += [unwrapped(visible(answer)), unwrapped(as_rendered(answer))]
    return tuple(dict.fromkeys(readings))


def _searches(answer: str, text: str, check: "Contains | _Keywords") -> Iterator[tuple[str, str]]:
    """Each spelling of each reading of the answer, with the keyword spelt likewise."""
    options = check.case_sensitive, check.width_sensitive
    for reading, wanted in _pairings(answer, text, check):
        yield from zip(_spelt(reading, *options), _spelt(wanted, *options), strict=True)


def _occurrences(answer: str, check: "Contains | _Keywords") -> dict[str, int]:
    answer = _unescaped(answer)

    count = _count_whole_words if check.whole_word else str.count
    return {text: max(starmap(count, _searches(answer, text, check))) for text in check.text}


def _spans(answer: str, check: "Contains | _Keywords") -> dict[str, list[Bounds]]:
    """Where the answer has each of the occurrences that are counted."""
    placed = _unescaped(Placed(answer))

    def places(reading: str, wanted: str) -> list[Bounds]:
        if check.whole_word:
            return written_at(reading, _whole_words(reading, wanted))
        return written_at(reading, [hit.span() for hit in re.finditer(re.escape(wanted), reading)])

    def best(text: str, times: int) -> list[Bounds]:
        written = places(_spellings(placed, check)[0], _spellings(text, check)[0])
        if len(written) == times:  # most often so, and much the quickest
            return written
        return max(starmap(places, _searches(placed, text, check)), key=len)

    counted = _occurrences(answer, check)
    return {text: best(text, times) if times else [] for text, times in counted.items()}


def _count_whole_words(answer: str, text: str) -> int:
    return len(_whole_words(answer, text))


def _whole_words(answer: str, text: str) -> list[Bounds]:
    import regex

    from promptward.checks.numbers import BARE_POINT, MINUS
    from promptward.checks.words import WORD_CHARACTER as LETTER

    in_number = r"(?<=\d)(?:\.\d|,\d{3})|(?<=\d\.)\d|(?<=\d,)\d{3}"
    edge = rf"(?!(?<={LETTER}){LETTER}|{in_number})"
    unsigned = rf"(?<!{MINUS}|{BARE_POINT})" if text[:1].isdigit() else ""
    pattern = unsigned + edge + regex.escape(text) + edge
    return [hit.span() for hit in regex.finditer(pattern, answer, regex.V1)]


class Contains(Counting, frozen=True):
    """The answer holds every one of these texts."""

    shorthand = "text"
    example = "contains: [退款, 7 天]"
    title = "Must contain"
    keywords = "all"
    wants_text = True
    tightening = {"text": more, "case_sensitive": higher}

    text: Keywords
    whole_word: WholeWord = False
    case_sensitive: CaseSensitive = False
    width_sensitive: WidthSensitive = False

    async def check(self, trace: Trace, context: Context) -> Finding:
        found = _occurrences(trace.output, self)
        for text, times in found.items():
            if problem := self.miscount(times):
                return fails(sentence("expected {text} {often}", text=quote(text), often=problem))
        missing = [text for text, times in found.items() if not times]
        if missing and not self.counts:
            return fails(
                sentence(
                    "expected {text}; found {found}",
                    text=_listed(missing),
                    found=shown(trace.output),
                )
            )
        return HOLDS

    def sought(self, trace: Trace, case: Case) -> list[Sought]:
        return [self.counted(text, spans) for text, spans in _spans(trace.output, self).items()]


class _Keywords(Check, frozen=True):
    shorthand = "text"

    text: Keywords
    whole_word: WholeWord = False
    case_sensitive: CaseSensitive = False
    width_sensitive: WidthSensitive = False

    def found(self, trace: Trace) -> list[str]:
        return [text for text, times in _occurrences(trace.output, self).items() if times]


class ContainsAny(_Keywords, frozen=True):
    """The answer holds at least one of these texts."""

    example = "contains_any: [refund, money back]"
    title = "Must contain one of"
    keywords = "any"
    wants_text = True
    tightening = {"text": fewer, "case_sensitive": higher}

    async def check(self, trace: Trace, context: Context) -> Finding:
        if self.found(trace):
            return HOLDS
        return fails(
            sentence(
                "expected one of {texts}; found {found}",
                texts=_listed(self.text),
                found=shown(trace.output),
            )
        )

    def sought(self, trace: Trace, case: Case) -> list[Sought]:
        spans = _spans(trace.output, self)
        found = [Sought(text, "found", own) for text, own in spans.items() if own]
        return found or [Sought(text, "missing") for text in spans]


class NotContains(_Keywords, frozen=True):
    """The answer holds none of these texts."""

    example = "not_contains: {text: [AI, bot], whole_word: true}"
    title = "Must not contain"
    keywords = "none"
    fails_longer = True
    tightening = {"text": more, "case_sensitive": lower}

    async def check(self, trace: Trace, context: Context) -> Finding:
        if not (found := self.found(trace)):
            return HOLDS
        for answer, text in _pairings(_unescaped(trace.output), found[0], self):
            place = max(map(str.find, _spellings(answer, self), _spellings(text, self)))
            if place >= 0:
                break
        at = max(place - 20, 0)
        around = ("…" if at else "") + excerpt(answer[at:])
        return fails(
            sentence(
                "expected no {text}; found in {around}", text=_listed(found), around=f'"{around}"'
            )
        )

    def sought(self, trace: Trace, case: Case) -> list[Sought]:
        spans = _spans(trace.output, self)
        return [Sought(text, "forbidden", own) for text, own in spans.items() if own]


class Equals(Check, frozen=True):
    """The answer is this text, apart from space around it."""

    shorthand = "text"
    example = "equals: billing"
    title = "Exact answer"
    cell = "literal"
    wants_text = True
    tightening = {"case_sensitive": higher}

    text: Annotated[str, about("The whole answer.")]
    case_sensitive: CaseSensitive = False
    width_sensitive: WidthSensitive = False
    trim: Annotated[bool, about("With `false`, space around the answer counts too.")] = True

    def only_answer(self) -> str:
        return self.text

    async def check(self, trace: Trace, context: Context) -> Finding:
        for answer, text in _pairings(trace.output, self.text, self):
            wanted, found = _spellings(text, self)[1], _spellings(answer, self)[1]
            if wanted.strip() == found.strip():
                if self.trim or wanted == found:
                    return HOLDS
                return fails(
                    sentence(
                        "expected {text}; found it with other space around it",
                        text=quote(self.text),
                    )
                )
        return fails(
            sentence(
                "expected {text}; found {found}", text=quote(self.text), found=shown(trace.output)
            )
        )
