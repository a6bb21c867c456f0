"""Putting together what a log tells in several records, with only a window of it in memory."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator

from promptward.core.traffic import Exchange
from promptward.traffic.logs.entry import Entry

# As many requests as an OpenAI batch holds, whose answers all come after them.
WINDOW = 50_000
_OPEN_TURNS = 10_000


def joined(entries: Iterable[Entry]) -> Iterator[Entry]:
    waiting: OrderedDict[str, Entry] = OrderedDict()
    for entry in entries:
        if entry.key is None:
            yield entry
        elif (held := waiting.get(entry.key)) is None:
            waiting[entry.key] = entry
            if len(waiting) > WINDOW:
                yield waiting.popitem(last=False)[1]
        elif held.asked and entry.asked and not entry.continues and not _is_span(entry):
            yield waiting.pop(entry.key)  # the key is a session's, and this is its next request
            waiting[entry.key] = entry
        else:
            if held.asked and not entry.continues:
                entry.asked = []  # a span and its event may both hold the whole text
            held.take_in(entry)
    yield from waiting.values()


def _is_span(entry: Entry) -> bool:
    return str(entry.key).startswith("span ")


def turns(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """One exchange for a turn of several model calls: its last, which repeats those before it."""
    unfinished: OrderedDict[int, list[Exchange]] = OrderedDict()
    continued: OrderedDict[int, int] = OrderedDict()  # in a log that has the newest first
    for exchange in exchanges:
        if not exchange.tools:
            yield exchange
            continue
        answered = sum(use.result is not None for use in exchange.tools)
        if answered:
            if unfinished.get(step := _step(exchange, answered)):
                unfinished[step].pop()
            else:
                continued[step] = continued.get(step, 0) + 1
        if answered == len(exchange.tools) or exchange.trouble:
            yield exchange
        elif continued.get(step := _step(exchange, len(exchange.tools))):
            continued[step] -= 1
        else:
            unfinished.setdefault(step, []).append(exchange)
        if len(unfinished) > _OPEN_TURNS:
            yield from unfinished.popitem(last=False)[1]
        if len(continued) > _OPEN_TURNS:
            continued.popitem(last=False)
    for held in unfinished.values():
        yield from held


def _step(exchange: Exchange, calls: int) -> int:
    return hash((exchange.input, *((u.call.id, u.call.name) for u in exchange.tools[:calls])))
