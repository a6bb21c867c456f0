"""A reply made safe to keep and pass on: whole characters, and no key, even one sent in pieces."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from promptward.transport.surrogates import ends_in_half, whole_characters

# Shorter keys are placeholders such as "ollama", which an answer may well contain.
_SHORTEST_KEY_IN_ANSWERS = 12
# Text that ends in this much of a key waits for what follows. With less, common words would.
_TELLING = 4
_MASK = b"***"
# The fields whose text a stream sends a little at a time.
_PIECE = re.compile(
    rb'"(?P<field>content|text|delta|answer|refusal|reasoning|reasoning_content|thinking'
    rb'|arguments|partial_json)"\s*:\s*"(?P<text>(?:[^"\\\n]++|\\.)++)"'
)
_EVENT_END = re.compile(rb"\n\r?\n")
_LAST_EVENT = re.compile(
    rb"^(?:data: ?\[DONE\]|event: ?(?:message_stop|response\.(?:completed|incomplete)))\r?$",
    re.MULTILINE,
)


def cleaned(
    body: bytes, status: int, secrets: Collection[str], before: Mapping[bytes, bytes] | None = None
) -> bytes:
    """`before` is how each field's text ended in the part of the stream that came earlier."""
    data = whole_characters(body)
    for key in _keys(secrets, _SHORTEST_KEY_IN_ANSWERS if status < 300 else 4):
        data = data.replace(key, _MASK)
    for key in _keys(secrets, _SHORTEST_KEY_IN_ANSWERS):
        data = _masked_in_pieces(data, key, before or {})
    return data


class LiveStream:
    """Takes a stream's bytes as they come, and gives its whole events, cleaned."""

    def __init__(self, secrets: Collection[str]) -> None:
        self.is_over = False  # the event that ends a reply has come
        self._secrets = secrets
        keys = _keys(secrets, _SHORTEST_KEY_IN_ANSWERS)
        self._beginnings = tuple(key[:n] for key in keys for n in range(_TELLING, len(key)))
        self._remembered = max(map(len, keys), default=0) + len(rb"\ud83d")
        self._tails = defaultdict[bytes, bytes](bytes)  # how each field's text ends so far
        self._released_tails: dict[bytes, bytes] = {}  # the same, of what has been given out
        self._is_waiting = False
        self._held = bytearray()
        self._whole = 0  # how much of what is held is whole events

    def take(self, chunk: bytes) -> bytes:
        """The events that are ready. One that may end inside a character or a key is held."""
        unsearched = max(self._whole, len(self._held) - 2)
        self._held += chunk
        ready = []
        while gap := _EVENT_END.search(self._held, unsearched):
            self._read(bytes(self._held[self._whole : gap.end()]))
            self._whole = gap.end()
            if not self._is_waiting:
                ready.append(self._release(self._whole))
            unsearched = self._whole
        return b"".join(ready)

    def rest(self) -> bytes:
        """All that is still held, once no more will come."""
        return self._release(len(self._held))

    def _read(self, event: bytes) -> None:
        """Note whether a whole event ends the reply, or must wait for the next piece of text."""
        self.is_over = self.is_over or bool(_LAST_EVENT.search(event))
        if fields := _pieces_by_field(event):
            for field, pieces in fields.items():
                text = self._tails[field] + b"".join(piece["text"] for piece in pieces)
                self._tails[field] = text[-self._remembered :]
            tails = [self._tails[field] for field in fields]
            self._is_waiting = any(t.endswith(self._beginnings) or ends_in_half(t) for t in tails)

    def _release(self, end: int) -> bytes:
        events = cleaned(bytes(self._held[:end]), 200, self._secrets, self._released_tails)
        self._released_tails = dict(self._tails)
        del self._held[:end]
        self._whole = 0
        return events


def _keys(secrets: Collection[str], shortest: int) -> list[bytes]:
    return [secret.encode() for secret in secrets if len(secret) >= shortest]


def _pieces_by_field(events: bytes) -> dict[bytes, list[re.Match[bytes]]]:
    fields = defaultdict(list)
    for piece in _PIECE.finditer(events):
        fields[piece["field"]].append(piece)
    return fields


def _masked_in_pieces(events: bytes, key: bytes, before: Mapping[bytes, bytes]) -> bytes:
    """`events` without a key that only their pieces, joined, would spell."""
    changes: dict[int, bytes] = {}  # what takes the place of each of the key's bytes
    for field, pieces in _pieces_by_field(events).items():
        earlier = before.get(field, b"")[1 - len(key) :]
        text = earlier + b"".join(piece["text"] for piece in pieces)
        if key not in text:
            continue
        places = [place for piece in pieces for place in range(*piece.span("text"))]
        for found in re.finditer(re.escape(key), text):
            start, end = (max(0, at - len(earlier)) for at in found.span())
            changes |= dict.fromkeys(places[start:end], b"") | {places[start]: _MASK}
    kept, done = [], 0
    for place in sorted(changes):
        kept += [events[done:place], changes[place]]
        done = place + 1
    return b"".join([*kept, events[done:]])
