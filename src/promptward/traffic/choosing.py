"""Choosing the requests most worth a case, without near duplicates, in one pass over traffic."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from math import sqrt
from random import Random
from typing import NamedTuple

import regex
from msgspec import structs

from promptward.checks.refusal import refusal_in
from promptward.checks.similar import THRESHOLDS, fragments
from promptward.core.case import Case
from promptward.core.text import fold
from promptward.core.traffic import Exchange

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
POOL = 2000  # distinct inputs that are weighed, of those that went well and of the others
GAUGE = 2000  # requests that stand for all traffic

_URGENCY = {"failure": 0, "fallback": 1, "": 2}
# Telling a refusal is too slow for every line of a log.
_MAY_REFUSE = re.compile(
    "sorry|apolog|can['’]?t|cannot|unable|not able|don['’]t|do not|抱歉|对不起|無法|无法|不能|"
    "不知道|不清楚|没有找到|未找到|没有相关"
)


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


class FingerprintIndex:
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


@dataclass
class Candidate:
    exchange: Exchange
    seen: int = 1  # requests that are it, or nearly
    rank: int = 0  # seeded


class Choice(NamedTuple):
    candidates: list[Candidate]  # the best first
    weighed: int  # requests
    known: int  # of those, the ones that the suite has
    uncovered: float  # the share of traffic that resembles no case
    estimated: bool  # that share is a sample's


class _InputPool:
    """The distinct inputs with the lowest hashes, so that a rare one has a frequent one's chance.

    An input that is held at the end was held from its first request, so its count is exact.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._ranks: list[int] = []  # a heap, negated
        self.held: dict[int, Candidate] = {}

    def offer(self, rank: int, exchange: Exchange) -> None:
        if rank in self.held:
            self.held[rank].seen += 1
        elif len(self.held) < self._size or rank < -self._ranks[0]:
            self.held[rank] = Candidate(exchange, rank=rank)
            heapq.heappush(self._ranks, -rank)
            if len(self.held) > self._size:
                del self.held[-heapq.heappop(self._ranks)]


def choose(traffic: Iterable[Exchange], cases: list[Case], wanted: int, seed: int) -> Choice:
    """Rank requests that the suite lacks: failures, fallbacks, then the rest, rarest first."""
    pools = {trouble: _InputPool(max(POOL, wanted)) for trouble in _URGENCY}
    gauge: list[str] = []
    random, salt, count = Random(seed), str(seed).encode(), 0
    for count, exchange in enumerate(traffic, 1):
        exchange = _with_trouble(exchange)
        rank = blake2b(gist(exchange.input).encode(), digest_size=8, salt=salt).digest()
        pools[exchange.trouble].offer(int.from_bytes(rank), exchange)
        if count <= GAUGE:
            gauge.append(exchange.input)
        elif (place := int(random.random() * count)) < GAUGE:
            gauge[place] = exchange.input
    suite, usual = FingerprintIndex(), FingerprintIndex()
    inputs: set[str] = set()
    for case in cases:
        inputs.update(case.wordings, (step.input for step in case.steps()))
    for text in sorted(inputs):
        suite.add(print_of(text), symbols_of(text))
    uncovered = 0
    for found in map(print_of, gauge):
        usual.add(found)
        if not suite.resembling(found):
            uncovered += 1
    held = [candidate for pool in pools.values() for candidate in pool.held.values()]
    weighed = sum(candidate.seen for candidate in held)
    fresh = _distinct(held, suite, set(map(gist, inputs)))

    def priority(candidate: Candidate) -> tuple[int, int, int]:
        exchange = candidate.exchange
        order = -candidate.seen if exchange.trouble else usual.resembling(print_of(exchange.input))
        return _URGENCY[exchange.trouble], order or 1, candidate.rank

    known = weighed - sum(candidate.seen for candidate in fresh)
    fresh.sort(key=priority)
    return Choice(fresh, weighed, known, uncovered / len(gauge), count > GAUGE)


def _with_trouble(exchange: Exchange) -> Exchange:
    """The exchange, marked a failure if its answer is empty, or a fallback if it refuses."""
    output = exchange.output
    if exchange.trouble or output is None or (exchange.tools and not output):
        return exchange
    if not output.strip():
        return structs.replace(exchange, trouble="failure")
    if _MAY_REFUSE.search(output[:80].lower()) and _refuses(output):
        return structs.replace(exchange, trouble="fallback")
    return exchange


@lru_cache(maxsize=1024)
def _refuses(output: str) -> bool:
    return refusal_in(output) is not None


def _distinct(held: list[Candidate], suite: FingerprintIndex, gists: set[str]) -> list[Candidate]:
    """One of each group of near duplicates: the one that went worst, then the most frequent."""
    kept: list[Candidate] = []
    index, numbers = FingerprintIndex(), dict[str, int]()
    for candidate in sorted(held, key=lambda c: (_URGENCY[c.exchange.trouble], -c.seen, c.rank)):
        found, key = print_of(candidate.exchange.input), gist(candidate.exchange.input)
        symbols = symbols_of(candidate.exchange.input)
        if key in gists or suite.duplicate(found, symbols) is not None:
            continue
        if (number := numbers.get(key, index.duplicate(found, symbols))) is None:
            numbers[key] = len(kept)
            index.add(found, symbols)
            kept.append(candidate)
        else:
            kept[number].seen += candidate.seen
    return kept
