"""Server-sent events."""

from collections.abc import Iterator


def events(body: bytes) -> Iterator[tuple[str, bytes]]:
    """Each event's name and data, leaving out pings."""
    name, data = "", list[bytes]()
    for line in [*body.removeprefix(b"\xef\xbb\xbf").splitlines(), b""]:
        field, _, value = line.partition(b":")
        if field == b"data":
            data.append(value.removeprefix(b" "))
        elif field == b"event":
            name = value.strip().decode(errors="replace")
        elif not line:
            if data and name != "ping":
                yield name, b"\n".join(data)
            name, data = "", []
