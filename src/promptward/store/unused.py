"""Finding and deleting the recordings of requests that are no longer needed, in either format.

A recording is named by a path: that of its loose file, or its pack's with `#<key>` after it.
"""

from collections.abc import Container
from pathlib import Path

from promptward.store.recordings import Recordings


def unused_recordings(recordings: Recordings, needed: Container[str], until: int) -> list[Path]:
    """Return the recordings whose key is not needed, in files written by `until` nanoseconds."""
    loose, packs = recordings.loose, recordings.packs
    found = [
        path
        for source in loose.sources()
        for key, path in loose.files(source)
        if key not in needed and path.stat().st_mtime_ns <= until
    ]
    for pack in packs.paths():
        if pack.stat().st_mtime_ns <= until:
            found += [Path(f"{pack}#{key}") for key in packs.keys(pack) if key not in needed]
    return sorted(found)


def size_of(recordings: Recordings, unused: list[Path]) -> int:
    """Return the bytes that deleting these recordings would free."""
    files, packed = _by_format(unused)
    shrunk = recordings.packs.without(packed) if packed else ()
    freed = sum(path.stat().st_size - len(content) for path, content in shrunk)
    return freed + sum(path.stat().st_size for path in files)


def delete_recordings(recordings: Recordings, unused: list[Path]) -> None:
    files, packed = _by_format(unused)
    for path in files:
        path.unlink(missing_ok=True)
    if packed:
        recordings.packs.drop(packed)


def _by_format(unused: list[Path]) -> tuple[list[Path], dict[Path, set[str]]]:
    """Return the loose files, and the keys in each pack."""
    files = []
    packed: dict[Path, set[str]] = {}
    for path in unused:
        if path.suffix == ".jsonl":
            files.append(path)
        else:
            pack, _, key = str(path).rpartition("#")
            packed.setdefault(Path(pack), set()).add(key)
    return files, packed
