"""Recordings in format 2: `recordings/<time>-<random>.jsonl`, each a pack of many replies.

After `{"format":2}`, each line is a list that begins with its name:

    ["@<digest>", {"source": ..., "recorded": ...}]     a batch: what one job's replies share
    ["=<digest>", ...]                                  a piece of any number of requests
    ["?<key>", {"messages": ...}]                       a request, in pieces
    ["<key>", "@<digest>", index, series, text, ...]    one draw of that request

No line's meaning depends on its place, and a torn one is passed over. A reply needs only its batch,
which is in the same pack. Requests and pieces serve to explain a miss, and may be in any pack.
"""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct, structs
from msgspec.json import Decoder

from promptward.core.call import Draw, Reply, Request, Tokens, Usage
from promptward.files.text import read_bytes
from promptward.files.writing import write_whole
from promptward.store.images import put_images_aside, put_images_back
from promptward.store.index import Index, name_of
from promptward.store.journal import Journal
from promptward.store.pieces import PIECE, Cutter, Outline, name_for, put_together
from promptward.store.source import RecordingSource

FORMAT = 2

_BATCH, _REQUEST = "@", "?"
_REMEMBERED_PIECES = 5000

T = TypeVar("T")


class Recording(NamedTuple):
    """One draw of a request, to be kept. `request` is None where only its key is known."""

    source: RecordingSource
    key: str
    request: Request | None
    draw: Draw
    reply: Reply


class _Batch(Struct, frozen=True, omit_defaults=True):
    source: RecordingSource
    recorded: str = ""
    model: str = ""
    fingerprint: str = ""


class _Drawn(Struct, array_like=True):
    """A reply's line. What nearly every reply has goes without a field's name."""

    key: str
    batch: str
    index: int
    series: str
    text: str
    latency: float
    usage: Annotated[list[Tokens], Meta(max_length=len(Usage.__struct_fields__))] | None
    rest: Reply | None = None

    @staticmethod
    def line(key: str, batch: str, draw: Draw, reply: Reply) -> bytes:
        usage = list(structs.astuple(reply.usage)) if reply.usage else None
        while usage and not usage[-1]:
            usage.pop()
        rest = structs.replace(reply, **_SET_APART)
        usual = key, batch, draw.index, draw.series, reply.text, reply.latency, usage
        return _line(usual if rest == _PLAIN else (*usual, rest))

    def reply(self, batch: _Batch) -> Reply:
        return structs.replace(
            self.rest or _PLAIN,
            text=self.text,
            latency=self.latency,
            usage=None if self.usage is None else Usage(*self.usage),
            recorded=batch.recorded,
            model=batch.model,
            fingerprint=batch.fingerprint,
        )


_PLAIN = Reply()
_SET_APART = {
    field: getattr(_PLAIN, field)
    for field in ("text", "latency", "usage", "recorded", "model", "fingerprint")
}
_BATCH_LINE = Decoder(tuple[str, _Batch])
_PIECE_LINE = Decoder(tuple[str, Any])
_REQUEST_LINE = Decoder(tuple[str, Outline])
_REPLY_LINE = Decoder(_Drawn)


class Packs:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._index = Index(store / "recordings", FORMAT)
        self.journal = Journal(store / "recordings", FORMAT)
        self._batches: dict[str, _Batch] = {}
        self._pieces: set[str] = set()  # some that are known to be stored

    def paths(self) -> list[Path]:
        """Return the packs, oldest first. Raises InputError for one in a newer format."""
        return self._index.packs()

    def sources(self) -> set[RecordingSource]:
        return {batch.source for name in self._index.names(_BATCH) if (batch := self._batch(name))}

    def replies(self, source: RecordingSource, key: str) -> Iterator[tuple[Draw, Reply]]:
        for drawn, batch in self._drawn(source, self._index.lines(key)):
            yield Draw(drawn.index, drawn.series), drawn.reply(batch)

    def requests(self, source: RecordingSource) -> Iterator[Request]:
        """Yield the requests that a source answered, newest first."""
        piece, seen = cache(self._piece), set()
        for path in reversed(self.paths() if source in self.sources() else []):
            for drawn, _ in self._drawn(source, reversed(read_bytes(path).splitlines())):
                if drawn.key not in seen:
                    seen.add(drawn.key)
                    if request := self._request(drawn.key, piece):
                        yield request

    def add(self, recordings: Iterable[Recording]) -> Path:
        """Append replies in one write, with whatever of their requests is new. Returns the pack."""
        cutter = Cutter(self._has_piece)
        outlines: dict[str, Outline] = {}
        headings: dict[str, bytes] = {}
        replies = []
        for source, key, request, draw, reply in recordings:
            name = _REQUEST + key
            if request and name not in outlines and not self._value(_REQUEST_LINE, name):
                outlines[name] = cutter.outline(request)
            batch, line = _heading(_Batch(source, reply.recorded, reply.model, reply.fingerprint))
            headings[batch] = line
            replies.append(_Drawn.line(key, batch, draw, reply))
        requests = b"".join(map(_line, [*cutter.new.items(), *outlines.items()]))
        lines = b"".join([put_images_aside(requests, self._store), *replies])
        pack, start, written = self.journal.append(lines, headings.values())
        self._index.add(pack, start, written)
        return pack

    def keys(self, pack: Path) -> set[str]:
        """Return the keys of the requests that have a reply in a pack."""
        names = map(name_of, read_bytes(pack).splitlines())
        return {name for name in names if name[:1].isalnum()}

    def without(self, unused: dict[Path, set[str]]) -> Iterator[tuple[Path, bytes]]:
        """Yield each pack that would shrink without these keys' replies, and what it would hold."""
        paths, needed = self.paths(), set()

        @cache
        def piece(name: str) -> Any:
            needed.add(name)
            return self._piece(name)

        for key in {key for path in paths for key in self.keys(path) - unused.get(path, set())}:
            needed.add(_REQUEST + key)
            self._request(key, piece)
        for path in paths:
            lines = read_bytes(path).splitlines(keepends=True)
            kept = _kept(lines, unused.get(path, set()), needed)
            if len(kept) < len(lines):
                yield path, b"".join(kept) if any(map(name_of, kept)) else b""

    def drop(self, unused: dict[Path, set[str]]) -> None:
        """Take these keys' replies out of their packs, and all that only they needed."""
        with self.journal.locked():
            for path, content in self.without(unused):
                if content:
                    before = path.stat()
                    write_whole(path, content, durable=True)
                    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # nothing is new
                else:
                    path.unlink()

    def _drawn(
        self, source: RecordingSource, lines: Iterable[bytes]
    ) -> Iterator[tuple[_Drawn, _Batch]]:
        """Yield the whole replies of one source that are among these lines."""
        for line in lines:
            drawn = _decoded(_REPLY_LINE, line)
            if drawn and (batch := self._batch(drawn.batch)) and batch.source == source:
                yield drawn, batch

    def _value(self, decoder: Decoder[tuple[str, T]], name: str) -> T | None:
        for line in self._index.lines(name):
            if whole := _decoded(decoder, line):
                return whole[1]
        return None

    def _batch(self, name: str) -> _Batch | None:
        if name not in self._batches and (batch := self._value(_BATCH_LINE, name)):
            self._batches[name] = batch
        return self._batches.get(name)

    def _piece(self, name: str) -> Any:
        """Raises KeyError for a piece that another branch pruned."""
        if (value := self._value(_PIECE_LINE, name)) is None:
            raise KeyError(name)
        return value

    def _has_piece(self, name: str) -> bool:
        if len(self._pieces) > _REMEMBERED_PIECES:
            self._pieces.clear()
        if name not in self._pieces and self._value(_PIECE_LINE, name) is not None:
            self._pieces.add(name)
        return name in self._pieces

    def _request(self, key: str, piece: Callable[[str], Any]) -> Request | None:
        with suppress(LookupError, TypeError, msgspec.ValidationError):
            outline = self._value(_REQUEST_LINE, _REQUEST + key) or {}
            json = msgspec.json.encode(put_together(outline, piece))
            return msgspec.json.decode(put_images_back(json, self._store), type=Request)
        return None


@lru_cache(maxsize=16)
def _heading(batch: _Batch) -> tuple[str, bytes]:
    """Return a batch's name and line."""
    name = _BATCH + name_for(msgspec.json.encode(batch))
    return name, _line((name, batch))


def _kept(lines: list[bytes], unused: Container[str], needed: set[str]) -> list[bytes]:
    replies = filter(None, (_decoded(_REPLY_LINE, line) for line in lines))
    batches = {drawn.batch for drawn in replies if drawn.key not in unused}

    def stays(name: str) -> bool:
        if name.startswith((_BATCH, PIECE, _REQUEST)):
            return name in batches or name in needed
        return name not in unused

    return [line for line in lines if stays(name_of(line))]


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def _decoded(decoder: Decoder[T], line: bytes) -> T | None:
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
