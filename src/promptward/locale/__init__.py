"""Says sentences in the reader's language, from the gettext catalogues in `zh/`.

A catalogue's msgid is the English wording. In its msgstr, {fact!t} looks a fact up too, for the
product's own names and for what libraries say; {fact!l} does so for each name in a list such as
"refusal (2), language"; and {fact!c} does so and drops the full stop.
"""

import re
from string import Formatter
from typing import Any

from promptward.core.errors import InputError, unknown
from promptward.core.language import shows_chinese, wants_chinese
from promptward.core.sentence import Sentence, fields
from promptward.core.verdict import Reason
from promptward.locale.catalogues import chinese as chinese
from promptward.locale.catalogues import recognised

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
        if conversion == "c":
            return self.convert_field(value, "t").rstrip(".。")
        if isinstance(value, Sentence) and conversion != "l":
            return self.translate(value)
        if conversion == "t":
            return self._relayed(str(value))
        if conversion == "l":
            return "、".join(map(self._name, str(value).split(", ")))
        return super().convert_field(value, conversion)

    def _relayed(self, text: str) -> str:
        """Translate a fixed text, or a library's message that has its facts filled in."""
        if text not in self.catalogue and (found := recognised(text)):
            return self.say(found[0], **found[1])
        return self.translate(text)

    def _name(self, text: str) -> str:
        """Translate a name, which may have a count in brackets after it."""
        name, _, count = text.removesuffix(")").partition(" (")
        return f"{self.translate(name)}（{count}）" if count else self.translate(text)


ENGLISH = Words()


def words_for(lang: str | None) -> Words:
    """The language that was asked for, such as "zh" or "zh-CN", else the reader's own."""
    if lang is None:
        return Words("zh" if wants_chinese() else "en")
    if (language := re.split("[-_.]", lang.strip().lower())[0]) not in LANGUAGES:
        raise InputError(unknown("language", lang, LANGUAGES))
    return Words(language)


def words_on(stream: object, words: Words | None = None) -> Words:
    """The language for a console: `words` or the reader's, unless it cannot be shown there."""
    return (words or words_for(None)) if shows_chinese(stream) else ENGLISH
