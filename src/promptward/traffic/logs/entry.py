"""From a log's entries to exchanges: joining a request's parts, with only a window in memory."""

import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where
from promptward.core.message import Message, message_calls, message_text, text_message
from promptward.core.traffic import Exchange, ToolUse, Trouble
from promptward.traffic.logs.messages import MEDIA

_REDACTED = ("__REDACTED__", "redacted-by-litellm", "litellm_truncated")
# As many requests as an OpenAI batch holds, whose answers all come after them.
WINDOW = 50_000
_OPEN_TURNS = 10_000


class LogEntry(Struct):
    """A model call or a turn; with a `key`, a part of one, whose other parts share that key."""

    fields: dict[str, Any]  # what --segment-by, --only and --field can name
    asked: list[Message] = []
    answered: list[Message] = []
    trouble: Trouble = ""
    context: str | None = None
    vars: dict[str, Any] = {}
    key: str | None = None
    continues: bool = False  # its messages follow those of its key, and begin no new request
    where: Where = NOWHERE

    def take_in(self, other: "LogEntry") -> None:
        self.fields = other.fields | self.fields
        self.asked += other.asked
        self.answered = self.answered or other.answered
        self.trouble = self.trouble or other.trouble
        self.context = self.context or other.context
        self.vars = other.vars | self.vars


class Unusable(Exception):
    """Says why a record that is not damaged gives no request."""


def exchange_of(entry: LogEntry, segment: str) -> Exchange:
    """The exchange around the user's last message. Raises Unusable if it cannot be replayed."""
    asked = entry.asked
    last = next((i for i in reversed(range(len(asked))) if asked[i]["role"] == "user"), None)
    if last is None or not message_text(asked[last]).strip():
        raise Unusable("no input was logged")
    before, after = asked[:last], asked[last + 1 :] + entry.answered
    system = "\n\n".join(message_text(m) for m in before if m["role"] == "system") if before else ""
    history = _history([message for message in before if message["role"] != "system"])
    for message in (asked[last], *history):
        if _is_redacted(message_text(message)):
            raise Unusable("redacted or cut short")
        if MEDIA in message_text(message):
            raise Unusable("holds an image, sound or file")
    answered = after and after[-1]["role"] == "assistant"
    whole = answered and not any(_is_redacted(message_text(message)) for message in after)
    return Exchange(
        message_text(asked[last]),
        message_text(after[-1]) if whole else None,
        entry.context,
        entry.vars,
        sys.intern(system),
        history,
        _tool_uses(after),
        entry.trouble,
        segment,
        entry.where,
    )


def _is_redacted(text: str) -> bool:
    return ("_" in text and any(mark in text for mark in _REDACTED)) or text == _REDACTED[1]


def _tool_uses(messages: list[Message]) -> list[ToolUse]:
    """Each tool call with its result. A result with no known id answers the earliest open call."""
    uses: list[ToolUse] = []
    for message in messages:
        if message["role"] == "tool":
            waiting = [i for i, use in enumerate(uses) if use.result is None]
            named = [i for i in waiting if uses[i].call.id == message["tool_call_id"]]
            for index in (named or waiting)[:1]:
                uses[index] = ToolUse(uses[index].call, message_text(message))
        uses += map(ToolUse, message_calls(message))
    return uses


def _history(messages: list[Message]) -> list[Message]:
    """The messages, or only their text if tool calls and results do not pair up."""
    waiting: list[str] = []
    sound = True
    for message in messages:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif waiting or message["role"] not in ("user", "assistant"):
            sound = False
        waiting += [call.id or "?" for call in message_calls(message)]
    if sound and not waiting:
        return messages
    spoken = (m for m in messages if m["role"] in ("user", "assistant") and message_text(m))
    return [text_message(message["role"], message_text(message)) for message in spoken]


def whole_entries(entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
    """The entries, with those that share a key joined into one."""
    waiting: OrderedDict[str, LogEntry] = OrderedDict()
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


def _is_span(entry: LogEntry) -> bool:
    return str(entry.key).startswith("span ")


def turns(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """The exchanges, keeping only the last model call of a turn, which repeats the others."""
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
