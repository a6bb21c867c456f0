"""Who gave a recorded reply."""

from msgspec import Struct


class RecordingSource(Struct, frozen=True):
    """One source's recordings are never served for another."""

    role: str
    provider: str
    endpoint: str
    model: str
