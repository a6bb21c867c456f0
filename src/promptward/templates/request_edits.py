"""The edits between two requests, and the new request with some of them reverted."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from promptward.core.call import Request
from promptward.core.errors import InputError
from promptward.core.explanation import Edit, Span
from promptward.core.prompt import Prompt, Template
from promptward.templates.edits import Edits
from promptward.templates.sent import (
    SentPrompt,
    SentText,
    as_tool,
    is_only_slots,
    readable,
    written_like,
)


class TextEdits:
    """The edits of one text. One that is new, gone or too long to take apart is a single edit."""

    def __init__(self, part: str, old: str, new: str) -> None:
        self.part = part
        self._old, self._new = old, new
        try:
            both = [Prompt(Template(text)) for text in (old, new) if text]
            self._edits = Edits(*both) if len(both) == 2 else None
        except InputError:
            self._edits = None
        found = self._edits.found if self._edits else [Edit(part, old, new)]
        self.found = [Edit(part, readable(e.old_text), readable(e.new_text)) for e in found]

    def without(self, reverted: Collection[Edit]) -> str:
        kept = [number for number, edit in enumerate(self.found) if edit not in reverted]
        if len(kept) == len(self.found):
            return self._new
        return self._edits.mixture(kept).system.text if self._edits and kept else self._old

    def spans(self) -> list[Span]:
        """The new text, with each edit marked by its index in `found`."""
        spans = self._edits.passages()[0].spans if self._edits else [Span(self._new, 0, self._old)]
        return [Span(readable(span.text), span.mark, readable(span.old_text)) for span in spans]


_text_edits = lru_cache(maxsize=256)(TextEdits)  # most cases send the same templates


class TextChange(NamedTuple):
    old: SentText | None
    new: SentText | None
    before: int  # the new message that a removed text would be put back in front of
    edits: TextEdits


class RequestEdits:
    """What differs between two requests. An edit is equal in every request that it is found in."""

    def __init__(self, old: SentPrompt, new: SentPrompt) -> None:
        self._old, self._new = old, new
        self.texts = list(_text_changes(old, new))
        before, after = old.settings(), new.settings()
        self._settings = None if before == after else Edits(before, after)
        self.found = [edit for change in self.texts for edit in change.edits.found]
        self.found += self._settings.found if self._settings else []

    def without(self, reverted: Collection[Edit]) -> tuple[str, Request]:
        """The model's name and the new request, with these edits reverted."""
        old, new = self._old, self._new
        texts, inserted = {}, []
        for change in self.texts:
            if not any(edit in reverted for edit in change.edits.found):
                continue
            text = new.filled(change.edits.without(reverted), old.values)
            if change.new:
                texts[change.new] = text
            elif change.old:
                role = old.request.messages[change.old.message]["role"]
                inserted.append((change.before, role, text))
        request = new.with_texts(texts, inserted)
        if not self._settings:
            return new.model, request
        kept = [n for n, edit in enumerate(self._settings.found) if edit not in reverted]
        mixed = self._settings.mixture(kept)
        written = {as_tool(tool).name: tool for tool in old.request.tools + new.request.tools}
        tools = [written_like(tool, written[tool.name]) for tool in mixed.tools]
        request = structs.replace(request, tools=tools, parameters=mixed.model.extra)
        return mixed.model.name or new.model, request


def _text_changes(old: SentPrompt, new: SentPrompt) -> Iterator[TextChange]:
    """The texts that differ, less those that hold nothing but the case's or the model's words."""
    before = [text[:2] for text in old.texts]
    after = [text[:2] for text in new.texts]
    if before == after:
        return
    for tag, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        end = new.texts[m].message if new.texts[m:] else len(new.request.messages)
        for was, now, at in reversed(list(_paired(old.texts[i:j], new.texts[k:m], end))):
            present = [text for text in (was, now) if text]
            if not all(is_only_slots(text.text) for text in present):
                texts = (text.text if text else "" for text in (was, now))
                yield TextChange(was, now, at, _text_edits(present[0].part, *texts))


def _paired(
    old: list[SentText], new: list[SentText], end: int
) -> Iterator[tuple[SentText | None, SentText | None, int]]:
    """Pair texts of one kind, from the last: examples come and go in front of the question."""
    waiting = list(new)
    for was in reversed(old):
        if any(text.part == was.part for text in waiting):
            while (now := waiting.pop()).part != was.part:
                yield None, now, now.message
            end = now.message
            yield was, now, end
        else:
            yield was, None, end
    for now in reversed(waiting):
        yield None, now, now.message
