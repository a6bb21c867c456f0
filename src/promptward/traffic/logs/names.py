"""Finding names and street addresses, with the libraries of the "names" extra."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.traffic.logs import chinese_names

_MODEL = "en_core_web_sm"
# Pieces this short bound the libraries' time and memory. They end at a sentence if they can.
_PIECE = re.compile(r".{1,1000}\Z|.{500,1000}[\n。！？!?]|.{500,1000}\s|.{1000}", re.DOTALL)
_CHINESE = re.compile("[\u3000-\u9fff]+")
_WORDS = re.compile(r"[^\W\d_]{2,}(?:[ .'’-]{1,2}[^\W\d_]+)*")
_INTRODUCED = re.compile(
    r"\b(?i:my name is|name:|recipient:|attn:|mr\.?|mrs\.?|ms\.?) "
    r"([A-Z][a-z]+(?: [A-Z][a-z]+\b(?!:)){0,2})\b"
)
_FLAT = r"(?:\b(?i:apt|apartment|flat|unit|suite)\W{1,2}\w{1,5},? )?"
# What tells a street that has no town from "a 2 TB hard drive".
_STREET = re.compile(r"\b(?:[A-Z][a-z]+ [A-Z]|(?i:st|street|ave|avenue|rd|blvd|box)\b)")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str  # NAME or ADDRESS


class NameFinder:
    """Finds names and addresses in English and Chinese. Raises InputError without the extra."""

    def __init__(self) -> None:
        try:
            self._pyap, self._jieba = import_module("pyap"), import_module("rjieba")
            self._english = _english_model()
        except (ImportError, OSError):
            problem = sentence(
                '--mask-names needs the "names" extra and its English model. In promptward\'s '
                'checkout: pip install ".[names]", then python -m spacy download {model}',
                model=_MODEL,
            )
            raise InputError(problem) from None

    def spans(self, text: str) -> list[Mention]:
        """The names and addresses in `text`, in order. Those that overlap are one."""
        found = [
            Mention(piece.start() + start, piece.start() + end, kind)
            for piece in _PIECE.finditer(text)
            for start, end, kind in self._in_piece(piece[0])
        ]
        merged: list[Mention] = []
        for span in sorted(found):
            if merged and span.start < merged[-1].end:
                last = merged.pop()
                kind = span.kind if span.kind == last.kind else "ADDRESS"
                span = Mention(last.start, max(last.end, span.end), kind)
            merged.append(span)
        return merged

    def _in_piece(self, text: str) -> Iterator[tuple[int, int, str]]:
        if _CHINESE.search(text):
            yield from chinese_names.spans(text, self._jieba)
            text = _CHINESE.sub(lambda run: ";".ljust(len(run[0])), text)
        if _WORDS.search(text):
            yield from self._english_names(text)
            if any(map(str.isdigit, text)):
                yield from self._english_addresses(text)

    def _english_names(self, text: str) -> Iterator[Mention]:
        for found in _INTRODUCED.finditer(text):
            yield Mention(*found.span(1), "NAME")
        for entity in self._english(text).ents:
            name = entity.text.removesuffix("'s").removesuffix("’s").strip(" \n.,;-")
            if entity.label_ == "PERSON" and _WORDS.fullmatch(name):
                start = entity.start_char + entity.text.index(name)
                yield Mention(start, start + len(name), "NAME")

    def _english_addresses(self, text: str) -> Iterator[Mention]:
        whole = [a for country in ("US", "CA", "GB") for a in self._pyap.parse(text, country)]
        streets = self._pyap.parse_single_street(text, "US")
        for address in [*map(str, whole), *filter(_STREET.search, map(str, streets))]:
            # pyap gives an address with its spacing tidied.
            for found in re.finditer(_FLAT + r"\W+".join(re.findall(r"\w+", address)), text):
                yield Mention(*found.span(), "ADDRESS")


@cache
def _english_model() -> Any:
    return import_module("spacy").load(_MODEL, enable=["ner"])
