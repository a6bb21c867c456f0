"""Chinese and English. The English wording is the key into the files in `zh/`.

Any wording can be said. Those in a [retold] table are also recognised in a finished sentence, as
runs store them, and those in a [parts] table inside such a sentence. Other tables only group.
"""

import locale
import os
import re
import sys
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from promptward.core.errors import InputError, unknown
from promptward.core.sentence import Sentence, fields
from promptward.core.verdict import Reason

LANGUAGES = ("en", "zh")

_LONGEST_RETOLD = 1200  # matching a wording takes more than linear time
_NEXT_PROBLEM = re.compile(r"[.;] (?=expected |\d+ more differ$)")


class Words(Formatter):
    """Says things in one language. What the catalogue lacks stays English."""

    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.catalogue = chinese() if language == "zh" else {}
        self._retold: dict[str, str] = {}

    def say(self, wording: str, /, **facts: object) -> str:
        """`wording` with its facts. {s} is the plural ending for {count}."""
        return self.vformat(self.catalogue.get(wording, wording), (), fields(facts))

    def reason(self, reason: Reason) -> str:
        if reason.wording not in self.catalogue:
            return self.retell(reason.text)
        return self.say(reason.wording, **reason.all_facts)

    def retell(self, text: str) -> str:
        """A finished English sentence, such as a stored warning, by the wording that it fits."""
        if isinstance(text, Sentence) and text.wording in self.catalogue:
            return self.say(text.wording, **text.facts)
        if not self.catalogue or len(text) > _LONGEST_RETOLD:
            return text
        if text not in self._retold:
            problems = _NEXT_PROBLEM.split(text) if text.startswith("expected ") else [text]
            self._retold[text] = "。".join(self._fitted(each, inner=False) for each in problems)
        return self._retold[text]

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        """{fact!t} is itself translated, {fact!l} lists such, and {fact!b} has them in brackets."""
        if isinstance(value, Sentence):
            return self.retell(value)
        if isinstance(value, list):
            return type(value)(self.convert_field(part, conversion) for part in value)
        if conversion == "t":
            return self._fitted(str(value))
        if conversion == "l":
            return self._each(str(value).split(", "))
        if conversion == "b":
            return re.sub(r" \((.*?)\)", lambda m: f"（{self._each(m[1].split('; '))}）", value)
        return super().convert_field(value, conversion)

    def _each(self, parts: list[str]) -> str:
        return "、".join(map(self._fitted, parts))

    def _fitted(self, text: str, inner: bool = True) -> str:
        if text in self.catalogue and "{" not in text:
            return self.catalogue[text]
        for wording, literals in _wordings(inner) if len(text) <= _LONGEST_RETOLD else ():
            if all(part in text for part in literals) and (fit := _shape(wording).fullmatch(text)):
                unformatted = re.sub(r"(\{\w+):[^{}]*}", r"\1}", self.catalogue[wording])
                return self.vformat(unformatted, (), fit.groupdict())
        return text


ENGLISH = Words()


def words_for(lang: str | None) -> Words:
    """The language that was asked for, such as "zh" or "zh-CN", else the locale's."""
    if lang is None:
        return Words("zh" if _locale().lower().startswith("zh") else "en")
    if (language := re.split("[-_.]", lang.strip().lower())[0]) not in LANGUAGES:
        raise InputError(unknown("language", lang, LANGUAGES))
    return Words(language)


@cache
def chinese() -> dict[str, str]:
    """The Chinese for each English wording, from all of the catalogues."""
    return {entry.msgid: entry.msgstr for entry in _entries() if entry.translated()}


@cache
def _entries() -> list[Any]:
    import polib

    files = sorted(Path(__file__).with_name("zh").glob("*.po"))
    return [entry for file in files for entry in polib.pofile(file, encoding="utf-8")]


def _locale() -> str:
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return locale.getlocale()[0] or ""


@cache
def _wordings(inner: bool) -> list[tuple[str, list[str]]]:
    """The wordings that have facts, with their fixed parts; the most particular first."""
    found = [
        (entry.msgid, [part for part, *_ in Formatter().parse(entry.msgid)])
        for entry in _entries()
        if "retold" in entry.flags or (inner and "parts" in entry.flags)
    ]
    return sorted(found, key=lambda entry: -sum(map(len, entry[1])))


@cache
def _shape(wording: str) -> re.Pattern[str]:
    """Each fact ends at the first place where the rest can follow. Counts are numbers.

    A fact that opens with a quotation mark runs past its closing one, whatever it quotes.
    """
    pattern, seen = "", set()
    for literal, name, spec, _ in Formatter().parse(wording):
        pattern += re.escape(literal)
        if name == "s":
            pattern += "s?"
        elif name in seen:
            pattern += f"(?P={name})"
        elif name:
            seen.add(name)
            fact = r"[-+]?\d[\d,.]*%?" if spec or name == "count" else '(?:"[^"]*")?+.*?'
            pattern += f"(?P<{name}>{fact})"
    return re.compile(pattern, re.DOTALL)
