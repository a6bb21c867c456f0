"""Recordings in format 1, which is read and no longer written: a file for each request.

    recordings/<model>-<digest>/source.json
    recordings/<model>-<digest>/<ab>/<key>.jsonl

A file's first line holds the request, and each later one a draw and its reply.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from promptward.core.call import Draw, Reply, Request
from promptward.core.digest import digest
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.text import read_bytes, shown
from promptward.store.folder import require_format
from promptward.store.images import put_images_back
from promptward.store.source import RecordingSource

FORMAT = 1


class _Line(Struct, omit_defaults=True):
    format: int
    request: Request | None = None
    draw: Draw = Draw()
    reply: Reply | None = None


_DECODER = msgspec.json.Decoder(_Line)


class LooseFiles:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._root = store / "recordings"
        self._folders: dict[RecordingSource, Path | None] = {}

    def sources(self) -> set[RecordingSource]:
        return {_read_source(path) for path in self._root.glob("*/source.json")}

    def require_readable(self, source: RecordingSource) -> None:
        """Raise InputError if a source's folder is in a newer format."""
        if (folder := self._folder(source)) and (path := folder / "source.json").exists():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                require_format(read_bytes(path), FORMAT, path)

    def replies(self, source: RecordingSource, key: str) -> Iterator[tuple[Draw, Reply]]:
        if folder := self._folder(source):
            path = f"{folder}/{key[:2]}/{key[2:]}.jsonl"  # making a Path is slower than reading it
            lines = _read_lines(path) if os.access(path, os.F_OK) else ()
            yield from ((line.draw, line.reply) for line in lines if line.reply)

    def requests(self, source: RecordingSource) -> Iterator[Request]:
        return filter(None, (self.request_in(path) for _, path in self.files(source)))

    def request_in(self, path: Path) -> Request | None:
        """Return the request that a file records, or None if that line is torn."""
        for line in _read_lines(path):
            if line.request:
                whole = put_images_back(msgspec.json.encode(line.request), self._store)
                return msgspec.json.decode(whole, type=Request)
        return None

    def files(self, source: RecordingSource) -> Iterator[tuple[str, Path]]:
        """Yield each recorded request's key and file."""
        folder = self._folder(source)
        for path in sorted(folder.glob("??/*.jsonl")) if folder else ():
            yield path.parent.name + path.stem, path

    def remove(self, source: RecordingSource, files: Iterable[Path]) -> None:
        """Delete files of a source, and with the last of them the source."""
        for path in files:
            path.unlink(missing_ok=True)
        if (folder := self._folder(source)) and not any(self.files(source)):
            (folder / "source.json").unlink(missing_ok=True)
            for empty in [*folder.glob("??"), folder]:
                with suppress(OSError):
                    empty.rmdir()

    def _folder(self, source: RecordingSource) -> Path | None:
        if source not in self._folders:
            name = re.sub(r"[^a-z0-9]+", "-", source.model.lower())[:24].strip("-") or "model"
            mark = digest(source.role, source.provider, source.endpoint, source.model)[:10]
            folder = self._root / f"{name}-{mark}"
            self._folders[source] = folder if folder.is_dir() else None
        return self._folders[source]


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


def _read_source(path: Path) -> RecordingSource:
    data = read_bytes(path)
    try:
        require_format(data, FORMAT, path)
        return msgspec.json.decode(data, type=RecordingSource)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            sentence("this file is damaged: {error}.", error=error), Where(shown(path))
        ) from None
