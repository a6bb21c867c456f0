"""Sentences that remember how they were made, so that a report can translate them."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any, TypeAlias

Fact: TypeAlias = str | int | float | list[str]


class Sentence(StrEnum):
    """English text, with the wording and the facts that it was made from. `sentence` makes one.

    It serves as any `str`. `+` keeps it translatable; a slice or an f-string is plain English.
    It is an enum with no members because msgspec encodes no other subclass of `str`.
    """

    wording: str
    facts: Mapping[str, Fact]

    def __repr__(self) -> str:
        return repr(str(self))

    def __add__(self, other: str) -> str:
        return joined("", [self, other]) if other else self

    def __radd__(self, other: str) -> str:
        return joined("", [other, self]) if other else self

    def __reduce_ex__(self, protocol: object) -> tuple[Callable[..., str], tuple[Any, ...]]:
        return assembled, (str(self), self.wording, self.facts)


class _Series(list[str]):
    def __format__(self, separator: str) -> str:
        return separator.join(self)


def sentence(wording: str, /, **facts: object) -> str:
    """Fill in `wording`, which is a literal that the catalogues in locale/ translate.

    A fact may itself be a sentence. Whatever is no number, text or list is kept as its text.
    """
    kept: dict[str, Fact] = {}
    for name, fact in facts.items():
        if isinstance(fact, list):  # a user's file may put one where a text belongs
            kept[name] = [part if isinstance(part, str) else str(part) for part in fact]
        elif isinstance(fact, str | int | float) and not isinstance(fact, bool):
            kept[name] = fact
        elif isinstance(fact, BaseException):
            kept[name] = message_of(fact)
        else:
            kept[name] = str(fact)
    return assembled(wording.format_map(fields(kept)), wording, kept)


def joined(separator: str, parts: Iterable[str]) -> str:
    """Join sentences as `separator.join` does, and keep each of them translatable."""
    return sentence(f"{{parts:{separator}}}", parts=list(parts))


def labelled(label: object, text: object) -> str:
    """`label: text`, where either may be a sentence, and `text` an error."""
    return sentence("{where}: {message}", where=label, message=text)


def remarked(text: str, remark: object) -> str:
    """`text (remark)`, where either may be a sentence."""
    return sentence("{message} ({remark})", message=text, remark=remark)


def clause(text: str) -> str:
    """`text` without its full stop, to go inside another sentence."""
    return assembled(text.rstrip(".。"), "{clause}", {"clause": text})


def message_of(error: BaseException) -> str:
    """`str(error)`, still translatable if it was raised with a sentence."""
    text = str(error)
    own = (getattr(error, "in_full", None), *error.args)
    return next((each for each in own if isinstance(each, str) and each == text), text)


def edited(text: str, edit: Callable[[str], str]) -> str:
    """`edit(text)`, still translatable if editing each fact by itself comes to the same.

    So what an edit hides in English, such as a secret, is hidden in every language.
    """
    if (wanted := edit(text)) == text:
        return text
    if not isinstance(text, Sentence):
        return wanted
    facts = dict(text.facts)
    for name, fact in facts.items():
        if isinstance(fact, list):
            facts[name] = [edited(part, edit) for part in fact]
        elif isinstance(fact, str):
            facts[name] = edited(fact, edit)
    made = sentence(text.wording, **facts)
    return made if made == wanted else wanted


def fields(facts: Mapping[str, object]) -> dict[str, object]:
    """What a wording can name: its facts, and {s} as the plural ending for {count}.

    A list is joined by its format: {parts:, }.
    """
    named: dict[str, object] = {"s": "" if facts.get("count") in (1, "1") else "s"}
    for name, fact in facts.items():
        named[name] = _Series(fact) if isinstance(fact, list) else fact
    return named


def assembled(text: str, wording: str, facts: Mapping[str, Fact]) -> Sentence:
    """A sentence whose English is already known, such as a stored one."""
    made = str.__new__(Sentence, text)
    made._value_, made.wording, made.facts = text, wording, facts
    return made
