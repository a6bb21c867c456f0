"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from promptward.core.errors import StoreError
from promptward.core.sentence import sentence
from promptward.files.text import shown


def write_whole(path: Path, content: bytes | Iterable[bytes], durable: bool = False) -> None:
    """Replace a file in one step. With `durable`, it outlasts a power cut too."""
    chunks = [content] if isinstance(content, bytes) else content
    draft = path.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():  # a pipe or device cannot be swapped
            path.write_bytes(b"".join(chunks))
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def cannot_write(path: Path, error: OSError) -> StoreError:
    return StoreError(
        sentence("cannot write {path}: {reason}.", path=shown(path), reason=error.strerror)
    )
