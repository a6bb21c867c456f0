"""The store's folder, and the rule for reading a stored file's version."""

from contextlib import suppress
from pathlib import Path

import msgspec

from promptward.core.errors import InputError, StoreError, Where
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.files.writing import write_whole

DEFAULT_FOLDER = ".promptward"

_GENERATED = b"""\
recordings/** linguist-generated gitlab-generated
history/** linguist-generated gitlab-generated
"""
_GIT_FILES = {
    ".gitignore": b"runs/\ncomparisons/\nrepair.patch\n*.tmp\n",
    # Files of lines only grow by whole lines, so keeping both branches' lines is always right.
    ".gitattributes": b"*.jsonl text eol=lf merge=union\n" + _GENERATED,
}


class _Versioned(msgspec.Struct):
    format: int


def prepare(folder: Path) -> None:
    """Make the folder, and tell git how to treat it."""
    for name, content in _GIT_FILES.items():
        if not (folder / name).exists():
            write_whole(folder / name, content)


def mark_as_generated(folder: Path) -> None:
    """Tell GitHub and GitLab to fold the recordings, in a store from before that was said."""
    with suppress(OSError, StoreError):  # the store works without it
        attributes = (path := folder / ".gitattributes").read_bytes()
        if b"-generated" not in attributes:
            write_whole(path, attributes.replace(b"\r\n", b"\n").rstrip() + b"\n" + _GENERATED)


def local_folder(store: Path) -> Path:
    """Return the folder for what is this checkout's alone, which git ignores."""
    if not (path := store / "local" / ".gitignore").exists():
        write_whole(path, b"*\n")
    return path.parent


def require_format(data: bytes, newest: int, path: Path) -> None:
    """Refuse a JSON object from a later release. Raises msgspec.DecodeError if it has no format."""
    try:
        found = msgspec.json.decode(data, type=_Versioned).format
    except RecursionError:
        raise msgspec.DecodeError(sentence("it is nested too deep")) from None
    if found > newest:
        raise InputError(
            sentence(
                "this file has format {found}, and this promptward reads up to {newest}. "
                "Upgrade promptward.",
                found=found,
                newest=newest,
            ),
            Where(shown(path)),
        )
