"""Which inputs are alike, among thousands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from math import sqrt

import regex

from promptward.checks.similar import THRESHOLDS, fragments
from promptward.core.text import fold

Print = frozenset[str]

_DUPLICATE = 0.9
# Long inputs that share a template are close by any ratio, and may still ask different things.
_MOST_APART = 16
_ENDS = 200  # of a long input, only so many characters at each end are compared

_PARTICULARS = re.compile(r"@[\w.-]+|\[(?:phone|email|id|card)(?:_\d+)?\]|\d[\d -]{2,}\d")
_ADDRESS = re.compile(r"[a-z0-9_.%+-]{1,64}@")
_COURTESY = re.compile(
    r"\b(?:please|pls|hi|hello|hey|thanks|thank you)\b|请问|[你您]好|谢谢|麻烦|一下|[呢啊呀哦]"
)
# What changes an input's meaning though it is no word: operators, currency signs and emoji, a
# minus sign, and a point or colon within a number. The punctuation of prose does not.
_SYMBOL = regex.compile(
    r"(?![~`])[\p{S}#*%&/\\]|!(?==)|(?<![a-z])-(?= ?\d)|(?<=\d)[.:](?=\d)|(?<=\b[a-z])--"
)
_MEANINGFUL = regex.compile(rf"[\p{{L}}\p{{N}}]+|{_SYMBOL.pattern}")


def gist(text: str) -> str:
    """A key that ignores an input's case, width, punctuation, addresses and long numbers."""
    general = _general(text)
    return "".join(_MEANINGFUL.findall(general)) or general


def symbols_of(text: str) -> str:
    """An input's symbols, in order. Inputs with different symbols are never duplicates."""
    return "".join(_SYMBOL.findall(_general(text)))


def _general(text: str) -> str:
    text = fold(text)
    return _PARTICULARS.sub(" 0 ", _ADDRESS.sub("@", text) if "@" in text else text)


def print_of(text: str) -> Print:
    """An input's fingerprint: the set of its fragments, without courtesies and particulars."""
    ends = text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    return frozenset(fragments(_COURTESY.sub(" ", _general(ends)))) or frozenset([gist(text)])


class Index:
    """Fingerprints, numbered as they are added, among which close ones are found quickly."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._symbols: list[str] = []
        self._holders: dict[str, list[int]] = defaultdict(list)

    def add(self, found: Print, symbols: str = "") -> None:
        for fragment in found:
            self._holders[fragment].append(len(self._sizes))
        self._sizes.append(len(found))
        self._symbols.append(symbols)

    def resembling(self, found: Print) -> int:
        """How many are close enough to `found` to pass the `similar` check."""
        return sum(1 for _ in self._close(found, THRESHOLDS["lexical"]))

    def duplicate(self, found: Print, symbols: str) -> int | None:
        """The number of the first print that is nearly `found` and has the same symbols."""
        close = [n for n, apart in self._close(found, _DUPLICATE) if apart <= _MOST_APART]
        return min((n for n in close if self._symbols[n] == symbols), default=None)

    def _close(self, found: Print, least: float) -> Iterator[tuple[int, int]]:
        """Each print with that cosine or more, and how many fragments the two do not share."""
        shared = Counter(chain.from_iterable(self._holders.get(piece, ()) for piece in found))
        size, fewest = len(found), least * least * len(found)
        for number, count in shared.items():
            if count >= fewest and count >= least * sqrt(size * self._sizes[number]):
                yield number, size + self._sizes[number] - 2 * count
