"""Finding the lines of packs by the name that each begins with, without reading the packs.

The index is only ever a copy. A large store keeps it on disk, outside git, and a job reads just
what changed since. It is built for one job where the store is small or cannot be written.
"""

import os
import sqlite3
import time
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from promptward.core.errors import InputError, StoreError
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.store.folder import local_folder, require_format

_SMALL = 256 << 10  # bytes of packs
_LOOK_UP = 16 << 10  # bytes of packs whose index is copied in the time of one look-up's lock
_LONGEST_WAIT = 120  # seconds, for another job that builds the index
_FRESH = 1.0  # seconds, before a name that is not found makes it look at the packs again
_SORTED_ROWS = 50_000
_HELD_NAMES = 5000  # of what this job appended, before they go into the database
_READ_AHEAD = 16 << 10  # bytes. A job mostly asks for lines in the order that they were written
_PACKS_AHEAD = 64  # the two sides of a comparison were often recorded in different packs

_TABLES = """
CREATE TABLE IF NOT EXISTS packs (
    id INTEGER PRIMARY KEY, file TEXT UNIQUE, size, modified, indexed, checksum);
CREATE TABLE IF NOT EXISTS lines (name, pack, start, PRIMARY KEY (name, pack, start)) WITHOUT ROWID;
PRAGMA temp.journal_mode = OFF;
PRAGMA cache_size = -8000;
CREATE TEMP TABLE added (name, file, start, PRIMARY KEY (name, file, start)) WITHOUT ROWID;
"""
_PLACES = """
SELECT file, start FROM lines JOIN packs ON pack = id WHERE name = ?1
UNION ALL SELECT file, start FROM added WHERE name = ?1
"""
_NAMES = """
SELECT name FROM lines WHERE name BETWEEN ?1 AND ?2
UNION SELECT name FROM added WHERE name BETWEEN ?1 AND ?2
"""

Stamps = dict[str, tuple[int, int]]  # each pack's size and time


def name_of(line: bytes) -> str:
    """Return the name that a line begins with, as in `["name",`, or "" if it has none."""
    end = line.find(b'"', 2, 40)
    return line[2:end].decode("latin-1") if end > 0 and line.startswith(b'["') else ""


class Index:
    def __init__(self, folder: Path, format: int) -> None:
        self._folder = folder
        self._format = format
        self._database: sqlite3.Connection | None = None
        self._is_empty = False  # the database is known to have no lines
        self._looked = 0.0
        self._before_copy = 0  # look-ups in the index on disk, until a copy pays
        self._sizes: dict[str, int] = {}  # as far as each pack is known
        self._added: dict[str, list[tuple[str, int]]] = {}  # each name's packs and offsets
        self._ahead: dict[str, tuple[int, bytes]] = {}  # a pack's bytes from an offset on

    def packs(self) -> list[Path]:
        """Return the packs, oldest first. Raises InputError for one in a newer format."""
        self._refresh()
        return [self._folder / file for file in sorted(self._stamps())]

    def lines(self, name: str) -> list[bytes]:
        """Return the lines of this name, oldest first. Some may be torn."""
        self._before_copy -= 1
        if self._before_copy == 0:
            self._take_copy()
        found = self._read(name)
        if found is None or (not found and self._others_wrote()):
            self._refresh()
            found = self._read(name)
        return found or []

    def names(self, prefix: str) -> list[str]:
        self._note_added()
        return [name for (name,) in self._select(_NAMES, prefix, prefix + "~")]

    def add(self, pack: Path, start: int, written: bytes) -> None:
        """Take note of what this job appended."""
        file = pack.name
        self._ahead.pop(file, None)
        if self._sizes.get(file, 0) == start:
            self._sizes[file] = start + len(written)
        for line in written.splitlines(keepends=True):
            self._added.setdefault(name_of(line), []).append((file, start))
            start += len(line)
        if len(self._added) > _HELD_NAMES:
            self._note_added()

    def _note_added(self) -> None:
        rows = [(name, *place) for name in sorted(self._added) for place in self._added[name]]
        self._added.clear()
        self._is_empty &= not rows
        if self._database:
            with suppress(sqlite3.Error), self._database:  # the next job finds them in the pack
                self._database.executemany("INSERT OR IGNORE INTO added VALUES (?, ?, ?)", rows)

    def _others_wrote(self) -> bool:
        if time.monotonic() < self._looked + _FRESH:
            return False
        self._looked = time.monotonic()
        return self._sizes != {file: size for file, (size, _) in self._stamps().items()}

    def _read(self, name: str) -> list[bytes] | None:
        """Return None if a pack is no longer as it was indexed."""
        found, rows = [], [] if self._is_empty else self._select(_PLACES, name)
        for file, start in sorted({*rows, *self._added.get(name, ())}):
            if name_of(line := self._line_at(file, start)) != name:
                return None
            found.append(line)
        return found

    def _line_at(self, file: str, start: int) -> bytes:
        offset, data = self._ahead.get(file, (0, b""))
        if offset <= start and (end := data.find(b"\n", start - offset) + 1):
            return data[start - offset : end]
        if len(self._ahead) > _PACKS_AHEAD:
            self._ahead.clear()
        try:
            with open(f"{self._folder}/{file}", "rb") as pack:  # noqa: PTH123  # Path is slow
                pack.seek(start)
                line = pack.readline()
                self._ahead[file] = start + len(line), pack.read(_READ_AHEAD)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise _unreadable(self._folder / file, error) from None
        return line

    def _select(self, query: str, *values: str) -> list[Any]:
        try:
            return (self._database or self._refresh()).execute(query, values).fetchall()
        except sqlite3.Error as error:
            return self._start_over(error).execute(query, values).fetchall()

    def _refresh(self) -> sqlite3.Connection:
        stamps = self._stamps()
        try:
            if self._database:
                self._database.executescript("DELETE FROM added")
            else:
                size = sum(size for size, _ in stamps.values())
                self._database = self._connect(self._file() if size > _SMALL else "")
                self._before_copy = size // _LOOK_UP if size > _SMALL else 0
            self._catch_up(self._database, stamps)
        except (sqlite3.Error, StoreError) as error:
            return self._start_over(error)
        except BaseException:
            self._database = None  # so that half an index answers nothing
            raise
        self._looked = time.monotonic()
        return self._database

    def _take_copy(self) -> None:
        """Go on with a copy of the index, which needs no lock because no other job shares it."""
        if shared := self._database:
            with suppress(sqlite3.Error):
                shared.backup(copy := self._connect(""))
                self._database = copy
                shared.close()
                self._refresh()  # this job's own lines are no part of the copy

    def _start_over(self, error: Exception) -> sqlite3.Connection:
        """Do without the index on disk. A damaged one is deleted, for the next job to rebuild."""
        if self._database:
            self._database.close()
        self._database = None
        if type(error) is sqlite3.DatabaseError:
            with suppress(OSError, StoreError):
                self._file().unlink()
        self._catch_up(database := self._connect(""), self._stamps())
        self._database, self._looked = database, time.monotonic()
        return database

    def _file(self) -> Path:
        return local_folder(self._folder.parent) / f"index-{self._format}.sqlite"

    def _connect(self, file: Path | str) -> sqlite3.Connection:
        database = sqlite3.connect(file, timeout=_LONGEST_WAIT, check_same_thread=False)
        weakref.finalize(self, database.close)
        try:
            database.executescript(_TABLES)
        except sqlite3.Error:
            database.close()
            raise
        return database

    def _stamps(self) -> Stamps:
        stamps = {}
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self._folder) as found:
                for entry in found:
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        with suppress(FileNotFoundError):
                            about = os.stat(entry)  # noqa: PTH116  # Windows lists stale sizes
                            stamps[entry.name] = about.st_size, about.st_mtime_ns
        except OSError as error:
            raise _unreadable(self._folder, error) from None
        return stamps

    def _catch_up(self, database: sqlite3.Connection, stamps: Stamps) -> None:
        def known() -> Stamps:
            rows = database.execute("SELECT file, size, modified FROM packs")
            return {file: (size, modified) for file, size, modified in rows}

        self._sizes = {file: size for file, (size, _) in stamps.items()}
        self._added, self._ahead, self._is_empty = {}, {}, not stamps
        if known() == stamps:
            return
        with database:
            database.execute("BEGIN IMMEDIATE")
            before, stamps = known(), self._stamps()  # another job may have gone first
            _forget(database, before.keys() - stamps.keys())
            for file, stamp in stamps.items():
                if before.get(file) != stamp:
                    try:
                        with (self._folder / file).open("rb") as pack:
                            self._take_in(database, file, stamp, pack)
                    except OSError as error:
                        raise _unreadable(self._folder / file, error) from None

    def _take_in(
        self, database: sqlite3.Connection, file: str, stamp: tuple[int, int], pack: BinaryIO
    ) -> None:
        """Index what was appended to a pack, or all of it if it changed in another way."""
        query = "SELECT id, indexed, checksum FROM packs WHERE file = ?"
        number, indexed, checksum = database.execute(query, [file]).fetchone() or (None, 0, 0)
        if _checksum(pack, indexed) != checksum:
            _forget(database, [file])
            number, indexed, checksum = None, pack.seek(0), 0
        if number is None:
            number = database.execute("INSERT INTO packs (file) VALUES (?)", [file]).lastrowid

        def rows() -> Iterator[tuple[str, Any, int]]:
            nonlocal indexed, checksum
            for line in pack:
                if name := name_of(line):
                    yield name, number, indexed
                else:
                    with suppress(msgspec.DecodeError, UnicodeDecodeError):
                        require_format(line, self._format, self._folder / file)
                if not line.endswith(b"\n"):  # torn, or being written: it is read again
                    return
                indexed, checksum = indexed + len(line), zlib.crc32(line, checksum)

        found = rows()
        while some := sorted(islice(found, _SORTED_ROWS), key=itemgetter(0)):
            database.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?, ?)", some)
        update = "UPDATE packs SET size = ?, modified = ?, indexed = ?, checksum = ? WHERE id = ?"
        database.execute(update, [*stamp, indexed, checksum, number])


def _forget(database: sqlite3.Connection, files: Iterable[str]) -> None:
    if database.executemany("DELETE FROM packs WHERE file = ?", zip(files)).rowcount > 0:
        database.execute("DELETE FROM lines WHERE pack NOT IN (SELECT id FROM packs)")


def _checksum(pack: BinaryIO, size: int) -> int:
    checksum = 0
    while chunk := pack.read(min(1 << 18, size - pack.tell())):
        checksum = zlib.crc32(chunk, checksum)
    return checksum


def _unreadable(path: Path, error: OSError) -> InputError:
    problem = sentence("cannot read {path}: {reason}.", path=shown(path), reason=error.strerror)
    return InputError(problem)
