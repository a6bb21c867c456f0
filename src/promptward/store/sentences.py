"""Keeps the wording and facts of sentences beside their English, in a line of a stored file.

They go under one further key, so a line with none reads as it always did.
"""

from collections.abc import Iterator

import msgspec
from msgspec import Struct, structs

from promptward.core.run import Run
from promptward.core.sample import Sample, Trace
from promptward.core.sentence import Fact, Sentence, assembled
from promptward.core.verdict import Reason

Speaker = Run | Sample | Reason
_KEY = b',"sentences":'


class _StoredSentence(Struct, frozen=True):
    text: str
    wording: str
    facts: "dict[str, str | int | float | _StoredSentence | list[str | _StoredSentence] | None]"


class _SentencesOfLine(Struct):
    sentences: list[_StoredSentence] = []


def with_sentences(line: bytes, *speakers: Speaker) -> bytes:
    """Add the sentences of `speakers` to `line`, which is a JSON object."""
    found: dict[str, _StoredSentence] = {}
    for holder, field in _places(speakers):
        value = getattr(holder, field)
        if isinstance(value, dict):
            value = list(value.values())
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, Sentence) and text not in found:
                found[text] = _packed(text)
    if not found:
        return line
    return line[:-1] + _KEY + msgspec.json.encode(list(found.values())) + b"}"


def restore_sentences(line: bytes, *speakers: Speaker) -> None:
    """Put the sentences that `line` keeps back into `speakers`, which were just read from it."""
    if _KEY not in line:
        return
    stored = msgspec.json.decode(line, type=_SentencesOfLine).sentences
    known = {each.text: _unpacked(each) for each in stored}
    for holder, field in _places(speakers):
        value = getattr(holder, field)
        if isinstance(value, dict):
            value = {name: known.get(fact, fact) for name, fact in value.items()}
        elif isinstance(value, list):
            value = [known.get(text, text) for text in value]
        else:
            value = known.get(value, value)
        structs.force_setattr(holder, field, value)


def _places(speakers: tuple[Speaker, ...]) -> Iterator[tuple[Struct, str]]:
    """Each field that may hold sentences, with the value that has it."""
    for speaker in speakers:
        if isinstance(speaker, Run):
            yield speaker, "warnings"
        elif isinstance(speaker, Reason):
            yield speaker, "facts"
        else:
            yield from ((check, "reason") for check in speaker.checks if check.reason)
            yield from _halts(speaker.trace)
            if speaker.failure:
                yield speaker.failure, "message"


def _halts(trace: Trace) -> Iterator[tuple[Struct, str]]:
    if trace.halt:
        yield trace.halt, "reason"
    for part in (*trace.turns, *trace.wordings):
        yield from _halts(part)


def _packed(sentence: Sentence) -> _StoredSentence:
    stored = _StoredSentence(str(sentence), sentence.wording, {})
    for name, fact in sentence.facts.items():
        if isinstance(fact, list):
            stored.facts[name] = [_packed_text(part) for part in fact]
        else:
            stored.facts[name] = _packed_text(fact) if isinstance(fact, str) else fact
    return stored


def _packed_text(text: str) -> str | _StoredSentence:
    """Pack a sentence. Other text becomes a plain `str`: msgspec encodes no subclass of it."""
    return _packed(text) if isinstance(text, Sentence) else str(text)


def _unpacked(stored: _StoredSentence) -> Sentence:
    facts: dict[str, Fact] = {}
    for name, fact in stored.facts.items():
        if isinstance(fact, list):
            facts[name] = [p if isinstance(p, str) else _unpacked(p) for p in fact]
        elif isinstance(fact, _StoredSentence):
            facts[name] = _unpacked(fact)
        else:
            facts[name] = float("nan") if fact is None else fact  # JSON has no NaN
    return assembled(stored.text, stored.wording, facts)
