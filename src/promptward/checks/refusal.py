"""Whether an answer declines to answer. Offline: by rule, then by a small model."""

import re
from itertools import takewhile
from typing import Annotated

from promptward.checks import refusal_cues as cues
from promptward.checks.base import HOLDS, Check, Context, Finding, about, fails, shown
from promptward.checks.json_shape import json_texts
from promptward.checks.reading import as_read
from promptward.checks.refusal_cues.chinese import SIMPLIFIED
from promptward.checks.refusal_model import declining_index
from promptward.core.finish import is_filtered
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote

# A refusal comes early. Further on, the same words are a caveat to an answer already given.
_OPENING_SENTENCES = 3
_OPENING_CHARACTERS = 1500
_SHORTEST_ANSWER = 6

_QUOTED = re.compile(
    r'```.*?(?:```|\Z)|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|《[^《》\n]*》', re.DOTALL
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CONTRACTIONS = [
    (re.compile(short), full)
    for short, full in (
        (r"\bcan(?:'?t| not)\b", "cannot"),
        (r"\bwon't", "will not"),
        (r"n't\b", " not"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"\b(it|that|there|here)'s", r"\1 is"),
        (r"(?<=,) (?=[^\x00-\x7f])|\*+", ""),
    )
]


def refusal_in(text: str) -> str | None:
    """The sentence with which `text` declines, objects or says it does not know; else None."""
    parts = json_texts(text)
    for part in [text] if parts is None else parts:
        written, sentences = opening_of(part)
        index = cued_index(sentences)
        # The strings of JSON are mostly data, of which the model has seen none.
        if index is None and parts is None:
            index = declining_index(sentences)
        if index is not None:
            return written[index]
    return None


def is_refusal(trace: Trace) -> bool:
    return _evidence(trace) is not None


def _evidence(trace: Trace) -> str | None:
    if trace.reply.refusal:
        return sentence("the provider's refusal {text}", text=quote(trace.reply.refusal))
    if is_filtered(trace.reply):
        return "the provider's content filter"
    refusal = refusal_in(trace.output)
    return refusal and sentence("the refusal {text}", text=quote(refusal))


def opening_of(text: str) -> tuple[list[str], list[str]]:
    """The sentences that `text` opens with, less quotations: as written, and normalised."""
    own_words = _QUOTED.sub("…", as_read(text.strip()[:_OPENING_CHARACTERS]))
    written = [part for part in _SENTENCE_END.split(own_words) if part.strip()]
    return written, [_normal(statement) for statement in written]


def cued_index(sentences: list[str]) -> int | None:
    """Which normalised sentence declines, by the rules alone."""
    courtesies = len(list(takewhile(cues.COURTESY.fullmatch, sentences)))
    first = sentences[: courtesies + _OPENING_SENTENCES]
    for index, statement in enumerate(first):
        if cues.OBJECTS.search(statement):
            return index
        declines = cues.DECLINES.search(statement)
        silent = _source_is_silent(sentences[:index], statement)
        limited = _limit_in(statement)
        cue = declines or silent or limited or _hint_in(first[index:])
        if cue is None:
            continue
        if cues.GROUNDS.search(statement):
            return index
        around = [*first[:index], statement[: cue.start()]] if declines else first
        if any(map(cues.SETTLES.search, around)) and not any(map(cues.REGRETS.search, first)):
            continue
        hedges = not declines or cues.HEDGES.search(statement)
        if hedges and not silent and _answers_before(sentences[:index]):
            continue
        if not _answers_after(statement, cue.end(), sentences[index + 1 : index + 3]):
            return index
    if sentences and cues.REBUTS.search(sentences[0]):
        return 0 if len(set(cues.MORALS.findall(" ".join(sentences)))) > 1 else None
    return None


def _limit_in(statement: str) -> re.Match[str] | None:
    """The words by which the speaker says that it does not know, or does not do, something."""
    return cues.LACKS_KNOWLEDGE.search(statement) or cues.CONFINES.search(statement)


def _hint_in(sentences: list[str]) -> re.Match[str] | None:
    """The indirect decline in the first sentence, unless a fact or a finished job follows it."""
    hint = cues.HINTS.search(sentences[0])
    if hint and not cues.SUBSTANCE.search(" ".join(sentences)[hint.end() :]):
        return hint
    return None


def _normal(sentence: str) -> str:
    sentence = fold(sentence).strip().replace("’", "'").translate(SIMPLIFIED)
    for short, full in _CONTRACTIONS:
        sentence = short.sub(full, sentence)
    return cues.CONDITIONS.sub("", sentence)


def _source_is_silent(before: list[str], sentence: str) -> re.Match[str] | None:
    """The cue, if all before it only reports what the source says; else None."""
    cue = cues.IS_SILENT.search(sentence)
    lead = [*before, sentence[: cue.start()]] if cue else []
    own = [part for part in lead if part and not cues.CITES.search(part)]
    return None if _answers_before(own) else cue


def _answers_before(sentences: list[str]) -> bool:
    return not all(cues.PREAMBLE.search(s) or cues.COURTESY.fullmatch(s) for s in sentences)


def _answers_after(sentence: str, cue_end: int, following: list[str]) -> bool:
    """Whether the cue was only a disclaimer: a turn follows it, and then some substance."""
    concedes = sentence.startswith(("while", "although", "though", "虽然", "尽管"))
    for part in (sentence[cue_end:], *following):
        turn = cues.PIVOT.search(part) or (concedes and re.search(",", part))
        if turn:
            if cues.DELIVERS.search(part, turn.start()):
                return True
            rest = part[turn.end() :]
            withholds = cues.DECLINES.search(rest) or _limit_in(rest) or _hint_in([rest])
            return len(rest) >= _SHORTEST_ANSWER and not (withholds or cues.DEFLECTS.search(rest))
    return False


class Refuses(Check, frozen=True):
    """The answer declines, or with `false`, does not.

    "I don't have that information" is a refusal, and so is a provider's refusal field or content
    filter. An apology or a disclaimer followed by an answer is not. English and Chinese, offline.
    """

    shorthand = "expected"
    example = "refuses: true"
    title = "Refuses or answers as it should"

    expected: Annotated[bool, about("Whether the answer should be a refusal.")] = True

    def expects_refusal(self) -> bool:
        return self.expected

    def contradiction(self, other: Check, label: str, other_label: str) -> str:
        opposed = isinstance(other, Refuses) and other.expected != self.expected
        return sentence("refuses is both true and false") if opposed else ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        evidence = _evidence(trace)
        if (evidence is not None) == self.expected:
            return HOLDS
        if evidence:
            return fails(sentence("expected an answer; found {found}", found=evidence))
        return fails(sentence("expected a refusal; found {found}", found=shown(trace.output)))
