"""Whether a reply gives the reference answer, compared in the way that suits that answer."""

import re
from typing import Annotated, Any, Literal, Self

from msgspec import structs

from promptward.checks.base import (
    HOLDS,
    Check,
    Context,
    Finding,
    Setup,
    Text,
    about,
    fails,
    fewer,
    shown,
)
from promptward.checks.json_shape import json_shape
from promptward.checks.judge import Judge
from promptward.checks.numbers import numbers_in
from promptward.checks.reading import folded_as_read
from promptward.checks.short_answers import as_number, figures, gives_label, gives_number, sentences
from promptward.checks.similar import THRESHOLDS, Similar, lexical_similarity
from promptward.checks.words import is_unspaced, words
from promptward.core.arguments import as_text, same_value
from promptward.core.sample import Trace
from promptward.core.sentence import joined, sentence
from promptward.core.text import quote

MatchMethod = Literal["auto", "label", "number", "json", "exact", "judge", "similarity", "off"]

_LABEL_WORDS = 4  # a Chinese character is half a word
_NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t|[不没无未]")
_NEARLY_THE_SAME = 0.75
_RUBRIC = (
    "Agrees with {references}. The answer meets this rubric if it gives the same facts and "
    "conclusion as that reference answer, in any words. Added detail is fine. It fails if it "
    "contradicts the reference, leaves out its main point or does not answer."
)


def kind_of(reference: str) -> MatchMethod:
    """How a reference answer is compared when no model judges it."""
    if as_number(reference) is not None:
        return "number"
    shape = json_shape(reference)
    if shape.form in ("valid", "fenced") and isinstance(shape.value, dict | list):
        return "json"
    length = sum(0.5 if is_unspaced(word) else 1 for word in words(reference))
    is_sentence = length > 2 and re.search(r"[，。！？!?\n]|\.$", reference)
    return "label" if length <= _LABEL_WORDS and not is_sentence else "similarity"


class SameAnswer(Check, frozen=True):
    """The answer is the case's [reference answer](golden-sets.md#reference-answers).

    A case that has a reference and no checks gets this one. Write it to compare in another way,
    or to compare beside other checks.
    """

    shorthand = "by"
    example = "same_answer: auto"
    title = "Gives the reference answer"
    needs = "model"
    tightening = {"to": fewer, "rivals": lambda old, new: True}

    by: Annotated[
        MatchMethod,
        about(
            "`label`, `number`, `json`, `exact`, `judge` or `similarity`. `auto` goes by the "
            "reference, and `off` compares nothing."
        ),
    ] = "auto"
    to: Annotated[list[Text], about("The answers that are right. By default, the case's.")] = []
    rivals: Annotated[
        list[Text], about("Labels that are wrong. By default, those of the file's other cases.")
    ] = []

    def prepared(self, setup: Setup) -> Self:
        """This check with `auto` settled, once it has its references."""
        if self.by == "judge":
            self.as_judge().prepared(setup)
        kinds = set(map(kind_of, self.to))
        if self.by in ("number", "json") and kinds - {self.by}:
            odd = next(reference for reference in self.to if kind_of(reference) != self.by)
            raise ValueError(
                sentence(
                    'the reference {odd} cannot be compared by "{by}".', odd=quote(odd), by=self.by
                )
            )
        if self.by != "auto" or not kinds:
            return self
        if "similarity" in kinds and "judge" in setup.models:
            return structs.replace(self, by="judge")
        return structs.replace(self, by=kinds.pop()) if len(kinds) == 1 else self

    def as_judge(self) -> Judge:
        """The judge's check that asks the same."""
        return Judge(_RUBRIC.format(references=" or ".join(map(as_text, self.to))))

    async def check(self, trace: Trace, context: Context) -> Finding:
        if self.by == "off" or not self.to:
            return Finding("skip", sentence("there is no reference answer to compare with"))
        if self.by == "judge":
            return await self.as_judge().check(trace, context)
        prose = []
        for reference in self.to:
            method = kind_of(reference) if self.by == "auto" else self.by
            if method == "similarity":
                prose.append(reference)
            elif self._gives(trace.output, reference, method, context.case.input):
                return HOLDS
        if prose:
            findings = [await _resembles(reference, trace, context) for reference in prose]
            return max(findings, key=lambda found: (found.status == "pass", found.score or 0))
        wanted = joined(", ", map(quote, self.to))
        return fails(
            sentence("expected {text}; found {found}", text=wanted, found=shown(trace.output))
        )

    def _gives(self, reply: str, reference: str, method: MatchMethod, question: str) -> bool:
        if method == "exact":
            return folded_as_read(reply).split() == folded_as_read(reference).split()
        if method == "json":
            found = json_shape(reply)
            return found.has_value and _same_data(json_shape(reference).value, found.value)
        if method == "number" and (number := as_number(reference)) is not None:
            return gives_number(reply, number, question)
        return gives_label(reply, [reference], self.rivals, question)


def _same_data(wanted: Any, found: Any) -> bool:
    """Whether two JSON values are equal but for the order of keys and the spelling of values."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        same_keys = wanted.keys() == found.keys()
        return same_keys and all(_same_data(wanted[key], found[key]) for key in wanted)
    if isinstance(wanted, list) and isinstance(found, list):
        return len(wanted) == len(found) and all(map(_same_data, wanted, found))
    return same_value(wanted, found)


async def _resembles(reference: str, trace: Trace, context: Context) -> Finding:
    """Compare prose by similarity, which alone would miss a changed figure or an added "not"."""
    reply = trace.output
    finding = await Similar([reference]).check(trace, context)
    closest = max([reply, *sentences(reply)], key=lambda part: lexical_similarity(part, reference))
    closeness = lexical_similarity(closest, reference)
    if finding.status == "fail" and "embeddings" not in context.models:
        if closeness < THRESHOLDS["lexical"]:
            return finding
        finding = await Similar([reference]).check(Trace(closest), context)
    if finding.status != "pass":
        return finding
    given = figures(reference) | figures(context.case.input)
    other_figure = figures(reference) - figures(reply) and numbers_in(reply) - given
    opposite = closeness >= _NEARLY_THE_SAME and _denies(closest) != _denies(reference)
    if other_figure or opposite:
        reason = sentence(
            "expected {reference}; found {found}, which differs in a figure or a negation",
            reference=quote(reference),
            found=shown(reply),
        )
        return Finding("fail", reason, finding.score)
    return finding


def _denies(text: str) -> bool:
    return _NEGATION.search(folded_as_read(text)) is not None
