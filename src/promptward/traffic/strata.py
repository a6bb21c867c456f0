"""A seeded sample of traffic in which a small segment has as much say as a large one."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.core.traffic import Exchange

DEFAULT_SAMPLE = 600
ENOUGH = 40  # what each segment gets at least, unless a size is given
MAX_SEGMENTS = 200


class Stratum(NamedTuple):
    requests: int
    sample: list[Exchange]


def stratified(
    traffic: Iterable[Exchange], name_of: Callable[[str], str], size: int | None, seed: int
) -> dict[str, Stratum]:
    """A seeded sample of each segment. They share `size` equally; small ones leave the rest."""
    held: dict[str, list[tuple[float, int, Exchange]]] = {}
    counts, random = Counter[str](), Random(seed)
    share = size or DEFAULT_SAMPLE

    def shrink() -> int:
        """Cut each segment to its share, which only falls as more is read, and return it."""
        share = max(_level(counts.values(), size or DEFAULT_SAMPLE), 1 if size else ENOUGH)
        for heap in held.values():
            while len(heap) > share:
                heapq.heappop(heap)
        return share

    for number, exchange in enumerate(traffic):
        name = name_of(exchange.segment)
        if name not in held and len(held) == MAX_SEGMENTS:
            problem = sentence(
                "more than {most} segments. Pass a field with fewer values.", most=MAX_SEGMENTS
            )
            raise InputError(problem, exchange.where)
        counts[name] += 1
        heap = held.setdefault(name, [])
        keep = heapq.heappush if len(heap) < share else heapq.heappushpop
        keep(heap, (random.random(), number, exchange))
        if not number % 1024:
            share = shrink()
    shrink()
    strata = {}
    for name, count in counts.most_common():
        in_log_order = sorted(held[name], key=lambda entry: entry[1])
        strata[name] = Stratum(count, [exchange for _, _, exchange in in_log_order])
    return strata


def _level(counts: Iterable[int], size: int) -> int:
    """The most that each may give, for them to give no more than `size` together."""
    rising, left = sorted(counts), size
    for index, count in enumerate(rising):
        if count > (share := left // (len(rising) - index)):
            return share
        left -= count
    return size
