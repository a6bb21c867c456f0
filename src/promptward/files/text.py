"""Users' files as text."""

import errno
import logging
import os
from pathlib import Path

import chardet

from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import quote

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 128 * 2**20


def shown(path: Path | str) -> str:
    """`path` as messages name it: relative to the working folder when it lies inside."""
    full, here = Path(path).absolute(), Path.cwd()
    return (full.relative_to(here) if full.is_relative_to(here) else Path(path)).as_posix()


def locate(folder: Path, name: str) -> Path:
    """A path that a file in `folder` names, with either kind of slash."""
    path = folder / name.replace("\\", "/")
    try:
        path.lstat()
    except (OSError, ValueError) as error:
        # Even asking whether such a file exists would raise.
        if isinstance(error, ValueError) or error.errno == errno.ENAMETOOLONG:
            raise InputError(
                sentence("{name} is too long or odd for a file's name.", name=quote(name))
            ) from None
    return path


def read_bytes(path: Path | str, named_at: Where = NOWHERE) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            size = os.fstat(file.fileno()).st_size or MAX_FILE_BYTES  # a pipe has none
            data = file.read(min(size, MAX_FILE_BYTES) + 1)
    except OSError as error:
        raise InputError(
            sentence("cannot read {path}: {reason}.", path=shown(path), reason=error.strerror),
            named_at,
        ) from None
    if len(data) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 2**20
        raise InputError(
            sentence("the file is over {limit} MiB. Split it.", limit=limit), Where(shown(path))
        )
    return data


def read_text(path: Path, encoding: str | None = None, named_at: Where = NOWHERE) -> str:
    """The file's text with LF line ends, in whichever encoding it was saved."""
    data = read_bytes(path, named_at)
    encoding = encoding or encoding_of(data)
    log.debug("reading %s as %s", path, encoding)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(
            sentence('unknown encoding "{encoding}".', encoding=encoding), Where(shown(path))
        ) from None
    except UnicodeDecodeError as error:
        where = Where(shown(path), data.count(b"\n", 0, error.start) + 1)
        raise InputError(
            sentence("this is not {encoding} text. Save the file as UTF-8.", encoding=encoding),
            where,
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """The name of the encoding that `data` is most likely in."""
    # The 7-bit escape encodings would claim plain ASCII that holds "~{" or "+A".
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        exclude_encodings=["hz", "utf-7"],
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    return found["encoding"] or "utf-8"
