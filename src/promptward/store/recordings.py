"""Recorded replies: a folder for each source, a file for each request, a line for each reply.

    recordings/<model>-<digest>/source.json
    recordings/<model>-<digest>/<ab>/<key>.jsonl

Lines are only ever appended. A line torn by a crash is passed over, and where one draw was
recorded twice the later reply counts. A request's images are kept apart, by digest.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from promptward.core.call import Draw, Reply, Request
from promptward.core.digest import digest
from promptward.core.errors import InputError, Where
from promptward.core.message import Message
from promptward.files.text import read_bytes, shown
from promptward.files.writing import cannot_write, write_whole
from promptward.store.folder import prepare, require_format
from promptward.store.images import put_images_aside, put_images_back

FORMAT = 1
KEY_VERSION = 1


class Source(Struct, frozen=True):
    """Who gave a reply. One source's recordings are never served for another."""

    role: str
    provider: str
    endpoint: str
    model: str


class _Line(Struct, omit_defaults=True):
    """A file's first line holds the request; each later one, a draw and its reply."""

    format: int
    request: Request | None = None
    draw: Draw = Draw()
    reply: Reply | None = None


_DECODER = msgspec.json.Decoder(_Line)


def request_key(model: str, request: Request) -> str:
    """Return a request's recording key. It lists its fields, so that a new one changes no key."""
    messages = [_decisive(message) for message in request.messages]
    orders = request.field_orders()
    return digest(KEY_VERSION, model, messages, request.tools, request.parameters, *orders)


def _decisive(message: Message) -> list[object]:
    """A message without the call ids and signatures that differ on every run."""
    calls = [call.get("function") for call in message.get("tool_calls") or []]
    return [message.get("role"), message.get("name"), message.get("content") or "", calls]


class Recordings:
    """The recorded replies of a store."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._root = store / "recordings"
        self._folders: dict[Source, Path] = {}
        self._writable: set[Source] = set()

    def sources(self) -> list[Source]:
        return [_read_source(path) for path in sorted(self._root.glob("*/source.json"))]

    def replies(self, source: Source, key: str) -> dict[Draw, Reply]:
        """Return the latest recorded reply for each draw of a request."""
        found: dict[Draw, Reply] = {}
        path = self._path(source, key)
        for line in _read_lines(path) if os.access(path, os.F_OK) else ():
            earlier = found.get(line.draw)
            if line.reply is not None and not (earlier and earlier.recorded > line.reply.recorded):
                found[line.draw] = line.reply
        return found

    def requests(self, source: Source, most: int) -> Iterator[Request]:
        for _, path in islice(self.files(source), most):
            if request := self.request_in(path):
                yield request

    def request_in(self, path: Path) -> Request | None:
        """Return the request that a file records, or None if that line is torn."""
        for line in _read_lines(path):
            if line.request:
                whole = put_images_back(msgspec.json.encode(line.request), self._store)
                return msgspec.json.decode(whole, type=Request)
        return None

    def files(self, source: Source | None = None) -> Iterator[tuple[str, Path]]:
        """Each recorded request's key and file, for one source or for all."""
        folder = self._folder(source).name if source else "*"
        for path in sorted(self._root.glob(f"{folder}/??/*.jsonl")):
            yield path.parent.name + path.stem, path

    def open_for_writing(self, source: Source) -> None:
        """Raises StoreError if replies could not be kept, so that none is paid for in vain."""
        if source not in self._writable:
            path = self._folder(source) / "source.json"
            if path.exists():
                with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a damaged one is mended
                    require_format(read_bytes(path), FORMAT, path)
            prepare(self._store)
            about = msgspec.json.encode({"format": FORMAT, **msgspec.structs.asdict(source)})
            write_whole(path, msgspec.json.format(about) + b"\n")
            self._writable.add(source)

    def add(self, source: Source, key: str, request: Request, draw: Draw, reply: Reply) -> None:
        path = self._path(source, key)
        try:
            with _appending(path) as file:
                if file.tell():
                    file.seek(-1, 2)
                    lead = b"" if file.read(1) == b"\n" else b"\n"
                else:
                    lead = put_images_aside(_encode(_Line(FORMAT, request)), self._store)
                file.write(lead + _encode(_Line(FORMAT, draw=draw, reply=reply)))
        except OSError as error:
            raise cannot_write(Path(path), error) from None

    def _folder(self, source: Source) -> Path:
        if source not in self._folders:
            name = re.sub(r"[^a-z0-9]+", "-", source.model.lower())[:24].strip("-") or "model"
            mark = digest(source.role, source.provider, source.endpoint, source.model)[:10]
            self._folders[source] = self._root / f"{name}-{mark}"
        return self._folders[source]

    def _path(self, source: Source, key: str) -> str:
        """Return a request's file as text, since making a Path is slower than reading it."""
        return f"{self._folder(source)}/{key[:2]}/{key[2:]}.jsonl"


def _appending(path: str) -> BinaryIO:
    try:
        return open(path, "a+b")  # noqa: PTH123
    except FileNotFoundError:
        Path(path).parent.mkdir(exist_ok=True)
        return open(path, "a+b")  # noqa: PTH123


def _encode(line: _Line) -> bytes:
    return msgspec.json.format(msgspec.json.encode(line), indent=0) + b"\n"


def _read_lines(path: Path | str) -> Iterator[_Line]:
    """Yield a recording's whole lines. Raises InputError for one in a newer format."""
    for data in read_bytes(path).splitlines():
        try:
            line = _DECODER.decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            line = None
        if line and line.format <= FORMAT:
            yield line
        else:  # torn, which is passed over, or newer, which is refused
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                require_format(data, FORMAT, Path(path))


def _read_source(path: Path) -> Source:
    data = read_bytes(path)
    try:
        require_format(data, FORMAT, path)
        return msgspec.json.decode(data, type=Source)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"this file is damaged: {error}.", Where(shown(path))) from None
