"""The images in a store: `images/<digest>.<kind>`, each kept once however often it was sent."""

from pathlib import Path

from promptward.core.images import by_digest, inlined
from promptward.files.writing import write_whole


def put_images_aside(json: bytes, store: Path) -> bytes:
    """Write the images in this JSON to the store, and return it with their names instead."""

    def keep(name: str, content: bytes) -> None:
        if not (path := store / "images" / name).exists():
            write_whole(path, content)

    return by_digest(json, keep)


def put_images_back(json: bytes, store: Path) -> bytes:
    """Return stored JSON with its images inline again, as far as the store has them."""

    def fetch(name: str) -> bytes | None:
        try:
            return (store / "images" / name).read_bytes()
        except OSError:
            return None

    return inlined(json, fetch)
