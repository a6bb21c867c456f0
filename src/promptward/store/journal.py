"""A folder of line files that git can always merge, because a committed file never grows.

A checkout appends to one file of its own, until that is committed or full. Then it begins another,
under a name that no other checkout will choose.
"""

import io
import os
import sqlite3
import time
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from promptward.core.errors import StoreError
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.files.writing import cannot_write, write_whole
from promptward.store.folder import local_folder, mark_as_generated, prepare
from promptward.store.git import is_committed

FULL = 32 << 20  # bytes. GitHub warns of a file over 50 MiB
_LONGEST_WAIT = 60  # seconds


class Journal:
    """Appends to a folder of the store. Any number of processes may, and each may be killed."""

    def __init__(self, folder: Path, format: int) -> None:
        self._folder = folder
        self._first_line = b'{"format":%d}\n' % format
        self._lock: sqlite3.Connection | None = None
        self._path: Path | None = None
        self._inode = self._size = 0  # of the file, as this journal left it
        self._headings: set[bytes] = set()

    def require_writable(self) -> None:
        """Raise StoreError unless lines could be appended."""
        with self.locked():
            write_whole(probe := self._folder / ".probe.tmp", b"\n")
            probe.unlink()

    def append(self, lines: bytes, headings: Collection[bytes] = ()) -> tuple[Path, int, bytes]:
        """Append lines, after the `headings` that each file needs once.

        Returns the file, the offset and all that was written there.
        """
        with self.locked():
            try:
                with self._opened() as file:
                    now = os.fstat(file.fileno())
                    if (offset := now.st_size) and self._headings and offset == self._size:
                        lead = b""  # the last line is this journal's own
                    elif offset:
                        file.seek(-1, os.SEEK_END)
                        lead = b"" if file.read(1) == b"\n" else b"\n"  # after a torn line
                    else:
                        lead = self._first_line
                    new = [heading for heading in headings if heading not in self._headings]
                    written = b"".join([lead, *new, lines])
                    file.write(written)
                    self._inode = now.st_ino
            except OSError as error:
                raise cannot_write(self._path or self._folder, error) from None
        assert self._path
        self._size = offset + len(written)
        self._headings.update(headings)
        return self._path, offset, written

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. SQLite's lock works on every system, and ends with a process."""
        try:
            if self._lock is None:
                prepare(self._folder.parent)
                path = local_folder(self._folder.parent) / "lock"
                self._lock = sqlite3.connect(path, timeout=_LONGEST_WAIT, check_same_thread=False)
                weakref.finalize(self, self._lock.close)
                self._lock.execute("PRAGMA journal_mode = MEMORY")
            self._lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            write_whole(probe := self._folder / ".probe.tmp", b"\n")  # the system says why best
            probe.unlink(missing_ok=True)
            problem = sentence(
                "cannot lock {folder}: {error}.", folder=shown(self._folder), error=error
            )
            raise StoreError(problem) from None
        try:
            yield
        finally:
            self._lock.rollback()

    def _opened(self) -> BinaryIO:
        if self._path is None or not self._is_as_left(self._path):
            self._path = self._own_file()
            self._headings.clear()
        return self._path.open("a+b", io.DEFAULT_BUFFER_SIZE)  # which spares it asking the system

    def _is_as_left(self, path: Path) -> bool:
        """Whether the file has room, and has not been pruned, or swapped by git, meanwhile."""
        try:
            now = path.stat()
        except FileNotFoundError:
            return False
        return now.st_ino == self._inode and self._size <= now.st_size < FULL

    def _own_file(self) -> Path:
        note = local_folder(self._folder.parent) / self._folder.name
        with suppress(OSError, ValueError):
            path = self._folder / Path(note.read_text("ascii")).name
            has_room = path.is_file() and path.stat().st_size < FULL
            if has_room and os.access(path, os.W_OK) and not is_committed(path):
                return path
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(4).hex()}.jsonl"
        write_whole(note, name.encode())
        mark_as_generated(self._folder.parent)
        self._folder.mkdir(exist_ok=True)
        return self._folder / name
