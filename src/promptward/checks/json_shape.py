"""How a text stands to JSON: valid, fenced, amid prose, cut off, broken or none at all."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from promptward.core.sentence import sentence

Form = Literal["valid", "fenced", "prose", "truncated", "invalid", "empty", "text"]

MAX_DEPTH = 200

_FENCE = re.compile(r"(?:```|~~~)(?:[A-Za-z]\w*)?(.*?)(```|~~~)?", re.DOTALL)
# Brackets that open data, unlike those of a citation, a link or a {placeholder}.
_OPENING = re.compile(r"""\{\s*["'“]|\[\s*[{"]|\[\s*-?\d+\s*,|\A(?:\{|\[\s*(?:[\[\]]|\Z))""")


class JsonShape(Struct, frozen=True):
    """How far a text is JSON, with its value or what is wrong with it."""

    form: Form
    value: Any = None  # the data, when `has_value`
    problem: str = ""  # why an "invalid" text does not parse

    @property
    def has_value(self) -> bool:
        return self.form in ("valid", "fenced", "prose")


def json_shape(text: str) -> JsonShape:
    """Tell whether `text` is JSON that is valid, fenced, amid prose, cut off or broken."""
    text = text.strip()
    if not text:
        return JsonShape("empty")
    if (whole := _parse(text)).has_value:
        return whole
    if fence := _FENCE.fullmatch(text):
        if (inner := _parse(fence[1])).has_value:
            return JsonShape("fenced", inner.value)
        text = fence[1].strip()
    if not (opening := _OPENING.search(text)):
        return JsonShape("text")
    rest = text[opening.start() :]
    try:
        _, end = json.JSONDecoder().raw_decode(rest)
    except json.JSONDecodeError as error:
        # The digit completes a number cut after its sign, point or exponent mark.
        if "truncated" in (_parse(rest).form, _parse(rest + "0").form):
            return JsonShape("truncated")
        near = " ".join(rest[max(error.pos - 12, 0) : error.pos + 12].split())
        return JsonShape(
            "invalid",
            problem=sentence(
                "{error} near `{text}`", error=error.msg.removesuffix(" at"), text=near
            ),
        )
    except (RecursionError, ValueError):
        return _parse(rest)
    part = _parse(rest[:end])
    return JsonShape("prose", part.value) if part.has_value else part


def _parse(text: str) -> JsonShape:
    too_deep = JsonShape(
        "invalid", problem=sentence("nested more than {count} deep", count=MAX_DEPTH)
    )
    try:
        value = msgspec.json.decode(text.encode(errors="replace"))
    except RecursionError:
        return too_deep
    except ValueError as error:
        return JsonShape("truncated" if "truncated" in str(error) else "invalid", None, str(error))
    if any(depth > MAX_DEPTH for _, depth in _walk(value)):
        return too_deep
    return JsonShape("valid", value)


def _walk(value: Any) -> Iterator[tuple[Any, int]]:
    waiting = [(value, 0)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        if isinstance(node, dict | list):
            children = node.values() if isinstance(node, dict) else node
            waiting.extend((child, depth + 1) for child in reversed(children))


def json_texts(text: str) -> list[str] | None:
    """The string values in order, if `text` is JSON, bare or fenced."""
    shape = json_shape(text)
    if shape.form not in ("valid", "fenced"):
        return None
    return [node for node, _ in _walk(shape.value) if isinstance(node, str)]
