"""A log's lines, one at a time, whatever its size."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from promptward.core.errors import InputError, Where
from promptward.files.text import shown
from promptward.traffic.logs.omissions import Omissions

MAX_RECORD = 16_000_000  # characters
TOO_LONG = f"over {MAX_RECORD:,} characters; write one record a line"

Lines = Iterator[tuple[int, str]]

_HEAD = 2**16
# With every encoding to choose from, one damaged line would pass for a sign of a rare one.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030"]
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: Path, encoding: str | None, omissions: Omissions) -> Lines:
    """Each line that is text, with its number. The others go to `omissions`."""
    file, number = shown(path), 0
    try:
        with io.BufferedReader(io.FileIO(path), _HEAD) as raw:
            zipped = raw.peek().startswith(b"\x1f\x8b")
            data = gzip.GzipFile(fileobj=raw) if zipped else raw
            encoding = encoding or _encoding_of(data.peek(_HEAD))
            text = io.TextIOWrapper(data, encoding, "surrogateescape")
            while line := text.readline(MAX_RECORD + 1):
                number += 1
                if len(line) > MAX_RECORD:
                    omissions.add(Where(file, number), TOO_LONG, damaged=True)
                    while line and not line.endswith("\n"):
                        line = text.readline(_HEAD)
                elif not line.isascii() and _UNDECODED.search(line):
                    why = f"not {encoding} text; see --encoding"
                    omissions.add(Where(file, number), why, damaged=True)
                else:
                    yield number, line.removeprefix("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError):
        omissions.add(Where(file, number + 1), "the file breaks off here", damaged=True)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}.") from None
    except LookupError:
        raise InputError(f'unknown encoding "{encoding}".', Where(file)) from None


def _encoding_of(head: bytes) -> str:
    found = chardet.detect(head, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
