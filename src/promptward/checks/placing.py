"""Text that remembers where in the answer each of its characters came from.

Checks search an answer as it reads, without its marks and differences of case or width. Given a
`Placed` answer, the same steps tell where a match lies in the answer as it was written.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Self

Bounds = tuple[int, int]

_JOINING = "[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]"
_LETTER = re.compile(f".{_JOINING}*", re.DOTALL)
_MAY_RESIZE = re.compile(f".{_JOINING}+|[^\x00-\x7f\u4e00-\u9fff]", re.DOTALL)


class Placed(str):
    """Its nth character stands for `starts[n]` to `ends[n]` of the answer."""

    starts: Sequence[int]
    ends: Sequence[int]

    def __new__(cls, text: str, starts: Sequence[int] = (), ends: Sequence[int] = ()) -> Self:
        made = super().__new__(cls, text)
        made.starts, made.ends = starts or range(len(text)), ends or range(1, len(text) + 1)
        return made

    def __hash__(self) -> int:
        """Caches must not hand it the result for an equal text with other places, or none."""
        return id(self)


def written_at(reading: str, spans: list[Bounds]) -> list[Bounds]:
    """Where these stretches of a `Placed` reading are in the answer. Empty ones are left out."""
    assert isinstance(reading, Placed)
    return [(reading.starts[start], reading.ends[end - 1]) for start, end in spans if start < end]


def replaced(pattern: re.Pattern[str], by: str | Callable[[re.Match[str]], str], text: str) -> str:
    """`pattern.sub`, which keeps the places of a `Placed` text."""
    if not isinstance(text, Placed):
        return pattern.sub(by, text)
    if (whole := pattern.sub(by, text)) == text:
        return text
    starts: list[int] = []
    ends: list[int] = []
    at = 0
    for match in pattern.finditer(text):
        new = by(match) if callable(by) else match.expand(by)
        if new == match[0]:
            continue
        starts += text.starts[at : match.start()]
        ends += text.ends[at : match.start()]
        if (kept := text.find(new, *match.span())) >= 0:  # such as the words between two marks
            starts += text.starts[kept : kept + len(new)]
            ends += text.ends[kept : kept + len(new)]
        else:
            starts += [text.starts[match.start()]] * len(new)
            ends += [text.ends[match.end() - 1]] * len(new)
        at = match.end()
    return Placed(whole, [*starts, *text.starts[at:]], [*ends, *text.ends[at:]])


def respelt(spell: Callable[[str], str], text: str) -> str:
    """`spell(text)`, for a `spell` that goes letter by letter. It keeps the places too."""
    spelt = spell(text)
    if not isinstance(text, Placed):
        return spelt
    resized: str = text
    if len(spelt) != len(text) or not unicodedata.is_normalized("NFC", text):
        resized = replaced(_MAY_RESIZE, lambda letter: spell(letter[0]), text)
    if isinstance(resized, Placed) and len(resized) == len(spelt):
        return Placed(spelt, resized.starts, resized.ends)
    return replaced(_LETTER, lambda letter: spell(letter[0]), text)
