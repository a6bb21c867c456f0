"""What a format's reader makes of a record, and the exchange in it."""

import sys
from typing import Any

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where
from promptward.core.message import Message, message_calls, message_text, text_message
from promptward.core.traffic import Exchange, ToolUse, Trouble
from promptward.traffic.logs.messages import MEDIA

_REDACTED = ("__REDACTED__", "redacted-by-litellm", "litellm_truncated")


class Entry(Struct):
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

    def take_in(self, other: "Entry") -> None:
        self.fields = other.fields | self.fields
        self.asked += other.asked
        self.answered = self.answered or other.answered
        self.trouble = self.trouble or other.trouble
        self.context = self.context or other.context
        self.vars = other.vars | self.vars


class Unusable(Exception):
    """Why a sound record gives no request."""


def exchange_of(entry: Entry, segment: str) -> Exchange:
    """The last thing that the user said, with what came before and after it."""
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
    """A result without a known id answers the earliest open call."""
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
    """Providers refuse tool calls and results that do not pair up; then only the text is kept."""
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
