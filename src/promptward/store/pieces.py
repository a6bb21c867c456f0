"""Cutting a request into pieces, so that what many requests have in common is stored once.

A piece is named by its digest. A long message is cut after sentences that their own text picks, so
an edited line, or a variable in a system prompt, leaves the other pieces as they were.
"""

import re
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import msgspec

from promptward.core.call import Request
from promptward.core.message import Message

PIECE = "="
_WORTH_A_NAME, _SHORTEST, _LONG = 80, 120, 400
_SENTENCE_END = re.compile(r"(?<=[\n。])|(?<=\. )")

# A request's fields, each as it is or as a piece's name. So is each of its messages.
Outline = dict[str, Any]


def name_for(content: bytes) -> str:
    """Return a piece's name: 48 bits of its digest. Reading only looks names up."""
    return urlsafe_b64encode(sha256(content).digest()[:6]).decode()


class Cutter:
    """Cuts requests. `new` gets the pieces that are not stored yet."""

    def __init__(self, is_stored: Callable[[str], bool]) -> None:
        self._is_stored = is_stored
        self.new: dict[str, object] = {}

    def outline(self, request: Request) -> Outline:
        fields = msgspec.to_builtins(request)
        messages = [self._named(message, self._cut) for message in fields.pop("messages")]
        return {"messages": messages} | {key: self._named(value) for key, value in fields.items()}

    def _named(self, value: Any, cut: Callable[[Any], object] | None = None) -> object:
        content = msgspec.json.encode(value)
        if len(content) < _WORTH_A_NAME and not isinstance(value, str):
            return value
        name = PIECE + name_for(content)
        if name not in self.new and not self._is_stored(name):
            self.new[name] = cut(value) if cut else value
        return name

    def _cut(self, message: Message) -> object:
        """Return a short message whole, and a long one with its text cut into pieces."""
        text = message.get("content")
        if not isinstance(text, str) or len(text) < _LONG:
            return message
        return [message | {"content": ""}, *map(self._named, _passages(text))]


def _passages(text: str) -> Iterator[str]:
    passage = ""
    for part in _SENTENCE_END.split(text):
        passage += part
        ends = len(part) >= _SHORTEST or zlib.crc32(part.encode()) % 3 == 0
        if ends and len(passage) >= _SHORTEST:
            yield passage
            passage = ""
    if passage:
        yield passage


def put_together(outline: Outline, piece: Callable[[str], Any]) -> dict[str, Any]:
    """Undo `Cutter.outline`. It asks for every piece that the request needs."""

    def whole(value: Any) -> Any:
        return piece(value) if isinstance(value, str) else value

    def message(value: Any) -> Any:
        if isinstance(found := whole(value), list):
            return found[0] | {"content": "".join(map(piece, found[1:]))}
        return found

    fields = {key: whole(value) for key, value in outline.items()}
    return fields | {"messages": [message(value) for value in outline["messages"]]}
