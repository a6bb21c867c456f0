"""Sentences that remember how they were made, so that a report can translate them."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any, TypeAlias

Fact: TypeAlias = str | int | float | list[str]


class Sentence(StrEnum):
    """English text, with the wording and the facts that it was made from. `sentence` makes one.

    It serves as any `str`, but slicing it or putting it in an f-string leaves plain English.
    It is an enum with no members because msgspec encodes no other subclass of `str`.
    """

    wording: str
    facts: Mapping[str, Fact]

    def __repr__(self) -> str:
        return repr(str(self))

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
        if isinstance(fact, str | int | float | list) and not isinstance(fact, bool):
            kept[name] = fact
        elif isinstance(fact, Exception) and str(fact) in fact.args:
            kept[name] = fact.args[
                fact.args.index(str(fact))
            ]  # its message, which may be a sentence
        else:
            kept[name] = str(fact)
    return assembled(wording.format_map(fields(kept)), wording, kept)


def joined(separator: str, parts: Iterable[str]) -> str:
    """Join sentences as `separator.join` does, and keep each of them translatable."""
    return sentence(f"{{parts:{separator}}}", parts=list(parts))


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
