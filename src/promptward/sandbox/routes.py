"""Which wire format answers a path."""

from msgspec import structs

from promptward.transport.http import Response
from promptward.wire import served_formats
from promptward.wire.base import ServedFormat


def format_at(path: str) -> ServedFormat | None:
    """The format that is served at this path, if any is."""
    return next((wire for wire in served_formats() if path.endswith(wire.path)), None)


def error_at(path: str, status: int, code: str, message: str) -> Response:
    """An error in the format served at this path, or else in the first format."""
    response = (format_at(path) or served_formats()[0]).encode_error(status, code, message)
    # Clients that heed this header retry at once, which keeps faults quick.
    return structs.replace(response, headers={**response.headers, "retry-after-ms": "1"})
