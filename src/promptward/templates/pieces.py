"""A template's text as the pieces that a person would add or remove: sentences and list items."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.templates.role_marks import ROLE_LINE

MAX_PIECES = 5000

# What is never cut, whatever punctuation it holds.
_WHOLE = re.compile(
    r"^[ \t]*```.*?(?:^[ \t]*```|\Z)"
    r"|\{%[-+]?\s*(raw|for|macro)\b.*?(?:\{%[-+]?\s*end\1\s*[-+]?%\}|\Z)"
    r"|\{\{~?#each\b.*?(?:\{\{~?/each~?\}\}|\Z)"
    r"|(?P<tag>\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)"
    r"|\{\{~?(?:[#/^>!](?![\w.]+#)|else\b|role [\"']).*?(?:\}\}|\Z))"  # of Handlebars
    r"|\{\{.*?(?:\}\}|\Z)",
    re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|「[^」\n]{1,300}」|`[^`\n]{1,300}`')
_NUMBER = r"(?:[（(]\d{1,3}[)）]|\d{1,3}[.．](?!\d)|\d{1,3}[)）、]|[①-⑳])"
MARKER = re.compile(
    rf"(?:(?:[-*+]|[a-z][.)])[ \t]|[•·●▪]|{_NUMBER}"
    r"|[一二三四五六七八九十]{1,3}、|[（(][一二三四五六七八九十]{1,3}[)）])[ \t]*"
)
_RUN_IN = re.compile(
    rf"(?:^\s*|(?<=[。；！？，])\s?|(?<=[.;!?一-鿿])\s|(?P<colon>[：:])\s?)(?P<number>{_NUMBER})"
    r"(?!\d+[、)）])"
)
_SPACE = re.compile(r"\s*")
_SENTENCE_END = re.compile(
    r"[。！？；]+[）)]*|[!?;](?=[一-鿿])|(?<=[一-鿿])\.(?=[一-鿿])"
    r"|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)"
    r"(?<!\bSt)(?<!\bProf)(?!(?<=\bNo)\.\s+\d)"
    r"[.!?][)']*(?=\s+[^\sa-z]|\s*\Z)"
)
_WRAP_WIDTH = 50  # a shorter line was ended on purpose
_MOST_STEP = 3  # a list that lost items has gaps
_HIDDEN, _TAG = "\ue000", "\ue001"


class Piece(NamedTuple):
    start: int
    end: int
    text: str  # without its list marker
    tag: bool = False  # a template tag or comment, which the model never reads
    marker: str = ""  # its list marker, with the space up to `start`


def split(text: str) -> list[Piece]:
    """Cut a text into pieces, with only white space and list markers left between them."""
    mask = _mask(text)
    pieces: list[Piece] = []
    for first, last in _lines(mask):
        items = _run_in_items(mask, first, last)
        for start, end in pairwise([first, *items, last]):
            pieces += _pieces(text, mask, start, end, in_prose=bool(items))
    if len(pieces) > MAX_PIECES:
        raise InputError(
            sentence(
                "a template of over {most:,} sentences is too long to take apart.", most=MAX_PIECES
            )
        )
    return pieces


def _pieces(text: str, mask: str, start: int, end: int, in_prose: bool) -> Iterator[Piece]:
    """Yield one span's pieces. A list item on a line of its own is not cut into sentences."""
    item = MARKER.match(mask, _skip(mask, start, end), end)
    start, marker = (item.end(), item[0]) if item else (start, "")
    cuts = {at for tag in re.finditer(f"{_TAG}+", mask[start:end]) for at in tag.span()}
    if in_prose or not item:
        cuts |= {found.end() for found in _SENTENCE_END.finditer(mask[start:end])}
    for stop in [*(start + cut for cut in sorted(cuts)), end]:
        at = _skip(mask, start, stop)
        if body := text[at:stop].rstrip():
            lead = marker and marker + text[start:at]
            yield Piece(at, at + len(body), body, mask[at] == _TAG, lead)
            marker = ""
        start = stop


def _run_in_items(mask: str, start: int, end: int) -> list[int]:
    """Where the items of a list within one line start: numbers that rise in small steps."""
    places: list[int] = []
    last = 0
    for found in _RUN_IN.finditer(mask[start:end]):
        number = int(re.sub(r"\D", "", fold(found["number"])))
        if 0 <= number - last <= _MOST_STEP and not (found["colon"] and places):
            places.append(start + found.start("number"))
            last = number
    return places if len(places) > 1 else []


def without(text: str, piece: Piece) -> str:
    """`text` less one piece, and less its line if nothing else is on it."""
    first = text.rfind("\n", 0, piece.start) + 1
    start = piece.start - len(piece.marker)
    rest = text[piece.end :].lstrip(" \t")
    if rest and not rest.startswith("\n"):
        return text[: piece.start if rest.startswith(("{%", "{#")) else start] + rest
    if text[first:start].strip():
        return text[:start].rstrip(" \t") + rest
    return text[:first] + rest[1:]


def _skip(text: str, start: int, end: int) -> int:
    found = _SPACE.match(text, start, end)
    return found.end() if found else start


def _lines(mask: str) -> Iterator[tuple[int, int]]:
    """Yield each line's start and end, joining lines where a sentence was wrapped."""
    start = end = 0
    for line, following in pairwise([*mask.split("\n"), ""]):
        end += len(line) + 1
        if not _wrapped(line.rstrip(), following.lstrip()):
            yield start, end - 1
            start = end


def _wrapped(line: str, following: str) -> bool:
    if not (line and following) or MARKER.match(following) or line[-1] in ".!?:。！？：":
        return False
    if ROLE_LINE.match(following):
        return False
    return line[-1] in ",，、" or (len(line) >= _WRAP_WIDTH and following[0].islower())


def _mask(text: str) -> str:
    """`text` at the same length, with the insides of whatever must stay whole blanked out."""
    mask = _WHOLE.sub(lambda m: (_TAG if m["tag"] else _HIDDEN) * len(m[0]), text)
    mask = _QUOTED.sub(lambda m: m[0] if _TAG in m[0] else _blank_quote(m[0]), mask)
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for brace in re.finditer(f"[{{}}{_TAG}]", mask):  # such as an example in JSON
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == _TAG:
            opened.clear()
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, brace.end()))
    letters = list(mask)
    for start, end in spans:
        letters[start:end] = _HIDDEN * (end - start)
    return "".join(letters)


def _blank_quote(quote: str) -> str:
    """Blank a quotation, keeping a final stop so that it can end the sentence."""
    return _HIDDEN * (len(quote) - 1) + (quote[-2] if quote[-2] in ".!?" else _HIDDEN)


def terms(text: str) -> set[str]:
    """What two texts on one subject would share: word stems, and pairs of Chinese characters."""
    found: set[str] = set()
    for chinese, word in re.findall(r"([一-鿿]+)|([^\W_一-鿿]+)", fold(text)):
        found |= {chinese[k : k + 2] for k in range(len(chinese) - 1)} or {chinese or word[:5]}
    return found
