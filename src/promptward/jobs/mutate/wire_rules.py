"""The rules in an application's requests, and a request without one of them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import structs

from promptward.core.call import Request
from promptward.core.errors import Where
from promptward.core.explanation import Passage, Span
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.sides.source import SourceTree
from promptward.templates.rules import Rules
from promptward.templates.sent import (
    EXAMPLE,
    SentPrompt,
    as_tool,
    has_slot,
    readable,
    written_like,
)


class WireRules:
    """The sentences of the instructions, user templates and tool descriptions that were sent.

    One that only one of several cases sent is taken for data, such as a retrieved passage, unless
    the application's code holds it.
    """

    def __init__(self, sent: Mapping[str, list[SentPrompt]], source: SourceTree) -> None:
        self._parts: dict[tuple[str, str], None] = {}
        seen: dict[str, set[str]] = {}
        for case, requests in sent.items():
            for part, text in (each for request in requests for each in _parts(request)):
                self._parts[part, text] = None
                for rule in _rules(text).texts:
                    seen.setdefault(rule, set()).add(case)
        self.texts: list[str] = []
        self._cases: list[set[str]] = []  # that send each rule
        self._all_cases = set(sent)
        self._places: list[Where] = []
        for rule, cases in seen.items():
            if has_slot(rule):
                continue
            if len(cases) > 1 or len(sent) == 1 or source.code_holds(rule):
                self.texts.append(rule)
                self._cases.append(cases)
                self._places.append(source.find(rule))

    def where(self, number: int) -> Where:
        return self._places[number]

    def untouched(self, number: int) -> set[str]:
        """The cases that did not send a rule."""
        return self._all_cases - self._cases[number]

    def without(self, number: int, case: str, sent: SentPrompt) -> tuple[str, Request]:
        """The model's name and the request, for one that is on its way, less one rule."""
        rule = self.texts[number]
        texts = {
            text: sent.filled(_without(text.text, rule), {})
            for text in sent.texts
            if text.part != EXAMPLE and rule in text.text
        }
        tools = []
        for written in sent.request.tools:
            tool = as_tool(written)
            description = tool.description and _without(tool.description, rule)
            tools.append(written_like(structs.replace(tool, description=description), written))
        return sent.model, structs.replace(sent.with_texts(texts), tools=tools)

    def passages(self) -> list[Passage]:
        """The texts that hold the rules, with each rule marked."""
        numbers = {rule: number for number, rule in enumerate(self.texts)}
        passages, unmarked = [], set(numbers)
        for part, text in self._parts:
            if unmarked.intersection(rules := _rules(text).texts):
                unmarked.difference_update(rules)
                [passage] = _rules(text).passages()
                spans = [Span(readable(s.text), numbers.get(s.text)) for s in passage.spans]
                passages.append(Passage(part, spans))
        return passages


def _parts(sent: SentPrompt) -> Iterator[tuple[str, str]]:
    yield from ((text.part, text.text) for text in sent.texts if text.part != EXAMPLE)
    for tool in map(as_tool, sent.request.tools):
        if tool.description:
            yield sentence("tool {name} description", name=tool.name), tool.description


@lru_cache(maxsize=256)
def _rules(text: str) -> Rules:
    return Rules(Prompt(Template(text)))


def _without(text: str, rule: str) -> str:
    while rule in text and rule in (rules := _rules(text)).texts:
        text = rules.without(rules.texts.index(rule)).system.text
    return text
