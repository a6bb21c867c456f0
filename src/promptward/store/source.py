"""Who gave a recorded reply."""

from msgspec import Struct


class RecordingSource(Struct, frozen=True):
    """The role, provider, endpoint and model of a reply. It is replayed only for the same."""

    role: str
    provider: str
    endpoint: str
    model: str
