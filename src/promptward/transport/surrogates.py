"""Half characters in JSON, which a model leaves when a limit or a chunk ends inside an emoji."""

import re

_HIGH, _LOW = rb"\\u[dD][89abAB][0-9a-fA-F]{2}", rb"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_HALF = re.compile(_HIGH + b"|" + _LOW)
_ESCAPE = re.compile(
    rb"\\\\"  # an escaped backslash comes first, so that what follows is not taken for an escape
    rb"|%(high)s%(low)s"
    rb'|(?P<high>%(high)s)(?P<between>"[^\n]*\n(?:(?!%(high)s|%(low)s).)*")(?P<low>%(low)s)'
    rb"|(?P<lone>%(high)s|%(low)s)" % {b"high": _HIGH, b"low": _LOW},
    re.DOTALL,
)


def whole_characters(body: bytes) -> bytes:
    """JSON, or a stream of it, with no lone surrogate escape left.

    Two halves that a stream sent in separate chunks are joined in the first. Any other half
    becomes U+FFFD, which is how a reader's screen shows it.
    """
    return _ESCAPE.sub(_mended, body) if _HALF.search(body) else body


def ends_in_half(text: bytes) -> bool:
    """Whether a JSON string's text ends in a character's first half."""
    return bool(re.fullmatch(_HIGH, text[-6:]))


def _mended(escape: re.Match[bytes]) -> bytes:
    if escape["between"]:
        return escape["high"] + escape["low"] + escape["between"]
    return rb"\ufffd" if escape["lone"] else escape[0]
