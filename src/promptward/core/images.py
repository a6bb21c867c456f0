"""Images in requests. In memory one is a data URL; in a stored file its digest stands for it."""

import binascii
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from hashlib import sha256

import msgspec

from promptward.core.message import Message, Part

_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
}
# In JSON: a data URL, or a field that holds bare base64, as in Anthropic's format.
_LEAD = rb'("data:image/[\w.+-]+;base64,|"data": ?")'
_INLINE = re.compile(_LEAD + rb'([A-Za-z0-9+/]+={0,2})"')
_NAMED = re.compile(_LEAD + rb'sha256:([0-9a-f]{64}\.[a-z]+)"')


def image_kind(content: bytes) -> str:
    """Return "png", "jpeg", "gif" or "webp" by the first bytes, or "" for anything else."""
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return kind
    return ""


def by_digest(json: bytes, keep: Callable[[str, bytes], None] | None = None) -> bytes:
    """Return JSON with a name in place of each image. `keep` is given the name and the image."""

    def named(found: re.Match[bytes]) -> bytes:
        lead, encoded = found.groups()
        try:
            content = b64decode(encoded)
        except binascii.Error:
            return found[0]
        kind = image_kind(content)
        if b64encode(content) != encoded or not (kind or lead.endswith(b"base64,")):
            return found[0]
        name = f"{sha256(content).hexdigest()}.{kind or 'bin'}"
        if keep:
            keep(name, content)
        return b'%ssha256:%s"' % (lead, name.encode())

    return _INLINE.sub(named, json) if b'"data' in json else json


def inlined(json: bytes, fetch: Callable[[str], bytes | None]) -> bytes:
    """Undo `by_digest`. An image that `fetch` does not have keeps its name."""

    def whole(found: re.Match[bytes]) -> bytes:
        content = fetch(found[2].decode())
        return found[0] if content is None else b'%s%s"' % (found[1], b64encode(content))

    return _NAMED.sub(whole, json) if b"sha256:" in json else json


def json_by_digest(value: object) -> str:
    """Return a value as JSON that is the same whether its images are at hand or only named."""
    return by_digest(msgspec.json.encode(value)).decode()


def message_with_images(message: Message, urls: list[str]) -> Message:
    """Return a text message with these images ahead of its text."""
    if not urls:
        return message
    parts: list[Part] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    if text := message.get("content"):
        parts.append({"type": "text", "text": text})
    return {**message, "content": parts}


def image_url(part: object) -> str:
    """Return the URL of a part of a message in any wire format, or "" if it is no image."""
    match part:
        case {"image_url": {"url": str(url)} | str(url)}:
            return url
        case {"type": "image", "source": {"url": str(url)}}:
            return url
        case {"type": "image", "source": {"media_type": str(kind), "data": str(data)}}:
            return f"data:{kind};base64,{data}"
    return ""
