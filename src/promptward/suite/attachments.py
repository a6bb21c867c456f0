"""The images that a case attaches."""

from base64 import b64encode
from pathlib import Path

from promptward.core.errors import InputError, Where
from promptward.core.images import image_kind
from promptward.core.sentence import sentence
from promptward.files.text import locate, read_bytes


def image_url_of(name: str, folder: Path, where: Where) -> str:
    """The data URL of an image that a case file in `folder` names, or holds as such a URL."""
    if name.startswith("data:image/"):
        return name
    content = read_bytes(locate(folder, name.strip()), where)
    if not (kind := image_kind(content)):
        problem = sentence('"{name}" is not a PNG, JPEG, GIF or WebP image.', name=name)
        raise InputError(problem, where)
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
