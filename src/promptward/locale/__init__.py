"""Says sentences in the reader's language, from the gettext catalogues in `zh/`.

A catalogue's msgid is the English wording. In its msgstr, {fact!t} looks a fact up too, for the
product's own names, and {fact!l} does so for each name in a list such as "refusal (2), language".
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


class Words(Formatter):
    """Says things in one language. What the catalogue lacks stays English."""

    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.catalogue = chinese() if language == "zh" else {}

    def say(self, wording: str, /, **facts: object) -> str:
        """Translate `wording` and fill in its facts. {s} is the plural ending for {count}."""
        return self.vformat(self.catalogue.get(wording, wording), (), fields(facts))

    def reason(self, reason: Reason) -> str:
        return self.translate(reason.text)

    def translate(self, text: str) -> str:
        """Translate a sentence by its wording, or a fixed text by itself. Others stay as given."""
        if not isinstance(text, Sentence):
            return self.catalogue.get(text, text)
        if text.wording not in self.catalogue:
            return text
        try:
            return self.say(text.wording, **text.facts)
        except (KeyError, ValueError, TypeError):  # it was stored with other facts
            return text

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        """Translate a fact that is a sentence, or that the catalogue marks with !t or !l."""
        if isinstance(value, list):
            return type(value)(self.convert_field(part, conversion) for part in value)
        if isinstance(value, Sentence) and conversion != "l":
            return self.translate(value)
        if conversion == "t":
            return self.translate(str(value))
        if conversion == "l":
            return "、".join(map(self._name, str(value).split(", ")))
        return super().convert_field(value, conversion)

    def _name(self, text: str) -> str:
        """Translate a name, which may have a count in brackets after it."""
        name, _, count = text.removesuffix(")").partition(" (")
        return f"{self.translate(name)}（{count}）" if count else self.translate(text)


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
    import polib

    found = {}
    for file in sorted(Path(__file__).with_name("zh").glob("*.po")):
        for entry in polib.pofile(file, encoding="utf-8").translated_entries():
            found[entry.msgid] = entry.msgstr
    return found


def _locale() -> str:
    """The name of the user's locale, such as zh_CN.UTF-8."""
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return locale.getlocale()[0] or ""
