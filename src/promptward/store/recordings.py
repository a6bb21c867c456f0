"""Recorded replies, by source and by the key of their request.

New ones go into packs. The loose files of format 1 are read beside them. Where one draw was
recorded twice, the reply of the later job counts.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from promptward.core.call import Draw, Reply, Request
from promptward.core.digest import digest
from promptward.core.errors import StoreError
from promptward.core.message import Message
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.store.loose import LooseFiles
from promptward.store.packs import Packs, Recording
from promptward.store.source import RecordingSource as RecordingSource

KEY_VERSION = 1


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
        self.loose = LooseFiles(store)
        self.packs = Packs(store)
        self._writable: set[RecordingSource] = set()
        self._held: list[Recording] = []

    def sources(self) -> list[RecordingSource]:
        return sorted(self.loose.sources() | self.packs.sources(), key=repr)

    def replies(self, source: RecordingSource, key: str) -> dict[Draw, Reply]:
        """Return the latest recorded reply for each draw of a request."""
        return _latest(chain(self.loose.replies(source, key), self.packs.replies(source, key)))

    def requests(self, source: RecordingSource, most: int) -> Iterator[Request]:
        return islice(chain(self.packs.requests(source), self.loose.requests(source)), most)

    def open_for_writing(self, source: RecordingSource) -> None:
        """Raises StoreError if replies could not be kept, so that none is paid for in vain."""
        if source not in self._writable:
            self.packs.paths()  # each refuses a newer format
            self.loose.require_readable(source)
            self.packs.journal.require_writable()
            self._writable.add(source)

    def add(
        self, source: RecordingSource, key: str, request: Request, draw: Draw, reply: Reply
    ) -> None:
        self.packs.add([Recording(source, key, request, draw, reply)])

    def hold(self, recording: Recording) -> None:
        """Add a reply at the next `flush`, which costs about the same for one as for many."""
        self._held.append(recording)

    def flush(self) -> None:
        """Write the replies that are held. After a StoreError they are still held."""
        if self._held:
            self.packs.add(self._held)
            self._held.clear()

    def convert(self) -> int:
        """Move the loose files' replies into a pack, and return how many files that replaced.

        No file is deleted before its replies are on the disk and have been read back.
        """
        files = {source: dict(self.loose.files(source)) for source in self.loose.sources()}
        written = set()
        for source in sorted(files, key=repr):
            self.open_for_writing(source)
            for key, path in files[source].items():
                request = self.loose.request_in(path)
                packed = _latest(self.packs.replies(source, key))
                for draw, reply in self.replies(source, key).items():
                    if packed.get(draw) != reply:
                        written.add(self.packs.add([Recording(source, key, request, draw, reply)]))
        for pack in written:
            with pack.open("ab") as file:
                os.fsync(file.fileno())
        afresh = Packs(self._store)
        for source, paths in files.items():
            for key, path in paths.items():
                if _latest(afresh.replies(source, key)) != self.replies(source, key):
                    raise StoreError(
                        sentence("{file} did not read back, so it stays.", file=shown(path))
                    )
        for source, paths in files.items():
            self.loose.remove(source, paths.values())
        return sum(map(len, files.values()))


def _latest(replies: Iterable[tuple[Draw, Reply]]) -> dict[Draw, Reply]:
    found: dict[Draw, Reply] = {}
    for draw, reply in replies:
        if draw not in found or found[draw].recorded <= reply.recorded:
            found[draw] = reply
    return found
