"""A JSON list on one line that is too long to hold, as Langfuse exports one."""

import json
import re
from collections.abc import Callable, Iterator

_OPENING = re.compile(r'\ufeff?\s*(?:\{\s*"data"\s*:\s*)?\[\s*(?=\{)')
_BETWEEN = re.compile(r"[\s,]*")


def opens_list(line: str) -> bool:
    return bool(_OPENING.match(line))


def list_items(text: str, read_on: Callable[[], str], most: int) -> Iterator[str | None]:
    """The text of each item of the list that begins in `text`, which `read_on` continues.

    It ends with None at an item that is damaged, or over `most` characters.
    """
    opening, decoder = _OPENING.match(text), json.JSONDecoder()
    at = opening.end() if opening else 0
    while True:
        at = between.end() if (between := _BETWEEN.match(text, at)) else at
        if text.startswith("]", at):
            return
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError):
            if len(text) - at > most or not (more := read_on()):
                yield None
                return
            text, at = text[at:] + more, 0
        else:
            yield text[at:end]
            at = end
