"""How text is matched and quoted, the same way in Chinese and English."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from promptward.core.sentence import Sentence, joined, sentence

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def fold(text: str, case_sensitive: bool = False) -> str:
    """Remove full-width/half-width differences and, unless told not to, letter case."""
    text = unicodedata.normalize("NFKC", text)
    return text if case_sensitive else text.casefold()


@lru_cache(maxsize=1024)  # every row of a file has the same names
def squeezed(name: str) -> str:
    """A name without letter case, spacing or punctuation: "Order Date" is "order_date"."""
    return re.sub(r"[^\w#]|_", "", fold(name))


def excerpt(text: str, limit: int = 60) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or words, two texts begin with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def quote(text: str, limit: int = 60) -> str:
    return f'"{excerpt(text, limit)}"'


def counted(number: int, noun: str) -> str:
    """Such as "3 cases". The catalogues have each noun as "{count:,} case{s}"."""
    return sentence(f"{{count:,}} {noun}{{s}}", count=number)


def printable(text: str) -> str:
    """`text` without the control characters by which it could steer a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def listed(names: list[str], most: int | None = 5) -> str:
    """The first few names, or all, to be separated as the reader's language does it.

    Sentences among them stay translatable.
    """
    if len(names) < 2:
        return names[0] if names else ""
    kept = names[:most]
    if any(isinstance(name, Sentence) for name in kept):
        text = joined(", ", kept)
    else:
        text = sentence("{names:, }", names=kept)
    more = len(names) - len(kept)
    return sentence("{names}, … (+{more})", names=text, more=more) if more else text


def split_thinking(text: str) -> tuple[str, str]:
    """The answer and a leading <think> block, which may lack either of its tags."""
    thought, closed, answer = text.partition("</think>")
    opened = thought.lstrip().startswith("<think>")
    if opened or (closed and "<think>" not in thought):
        return answer.lstrip(), thought.lstrip().removeprefix("<think>").strip()
    return text, ""


def from_java(text: str) -> str:
    """Join UTF-16 pairs into characters, and turn half of one into "?" as Java does."""
    units = text.encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "surrogatepass").encode(errors="replace").decode()


def shared_start(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
