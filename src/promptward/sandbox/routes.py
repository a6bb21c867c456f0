"""Which wire format answers a path."""

from urllib.parse import unquote

from msgspec import structs

from promptward.transport.http import Response
from promptward.wire import served_formats
from promptward.wire.base import ServedFormat, json_response


def format_at(path: str) -> ServedFormat | None:
    """The format that is served at this path, if any is."""
    return next((wire for wire in served_formats() if path.endswith(wire.path)), None)


def models_at(path: str, names: list[str]) -> Response | None:
    """The models, or the one, that this path asks for, in a shape that every client reads."""
    _, asks, rest = path.partition("/models")
    if not asks:
        return None
    if name := unquote(rest.strip("/")):
        return json_response(_described(name))
    first, last = (names[0], names[-1]) if names else (None, None)
    page = {"has_more": False, "first_id": first, "last_id": last}
    return json_response({"object": "list", "data": list(map(_described, names)), **page})


def _described(name: str) -> dict[str, object]:
    openai = {"object": "model", "created": 0, "owned_by": "promptward"}
    anthropic = {"type": "model", "display_name": name, "created_at": "1970-01-01T00:00:00Z"}
    return {"id": name, **openai, **anthropic}


def error_at(path: str, status: int, code: str, message: str) -> Response:
    """An error in the format served at or above this path, or else in the first format."""
    above = (wire for wire in served_formats() if f"{wire.path}/" in f"{path}/")
    response = next(above, served_formats()[0]).encode_error(status, code, message)
    # Clients that heed this header retry at once, which keeps faults quick.
    return structs.replace(response, headers={**response.headers, "retry-after-ms": "1"})
