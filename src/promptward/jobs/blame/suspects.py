"""The edits that blame chooses among: those of a prompt, or those seen on the wire."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Protocol

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.digest import digest
from promptward.core.errors import NOWHERE, Where
from promptward.core.explanation import Edit, Passage
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.engine.rewriting import rewritten
from promptward.engine.session import Session
from promptward.engine.trial import Contender
from promptward.gate.culprits import Mixture
from promptward.sides.readying import ready
from promptward.sides.side import ApplicationSide, PromptSide, Side
from promptward.sides.source import SourceTree
from promptward.templates.edits import Edits
from promptward.templates.wire_changes import WireChanges
from promptward.transport.http import public_url


class Suspects(Protocol):
    found: list[Edit]  # an edit's number is its index

    def passages(self) -> list[Passage]:
        """The new side's texts, with each edit marked."""

    def mixture(self, applied: Mixture, label: str, prepare: bool) -> Contender:
        """The version that has only these edits. Raises InputError if it is not valid."""

    def series(self, case: str) -> str:
        """Return the name under which the samples of one case's search are recorded."""

    def elsewhere(self, case: str) -> str:
        """Return the likely cause when a case still fails with every edit reverted."""


class PromptSuspects:
    """The edits between two prompt files."""

    def __init__(self, session: Session, old: Contender, new: Contender) -> None:
        self._session = session
        self._sides = old, new
        before, after = old.prompts[""], new.prompts[""]
        self._edits = Edits(_reached_like(before, after), after)
        self.found = self._edits.found

    def passages(self) -> list[Passage]:
        return self._edits.passages()

    def mixture(self, applied: Mixture, label: str, prepare: bool) -> Contender:
        side = PromptSide(label, {"": self._edits.mixture(applied)})
        return ready([side], self._session, prepare)[0]

    def series(self, case: str) -> str:
        return digest("blame", *(side.fingerprints[case] for side in self._sides))[:12]

    def elsewhere(self, case: str) -> str:
        return sentence("the two prompts are the same, so the cause lies outside them")


def _reached_like(old: Prompt, new: Prompt) -> Prompt:
    """Return `old` with the address of `new`, if the two differ only in their secrets."""
    if public_url(old.model.base_url or "") != public_url(new.model.base_url or ""):
        return old
    return structs.replace(old, model=structs.replace(old.model, base_url=new.model.base_url))


class WireSuspects:
    """The edits in an application's requests. A mixture is the new code with the rest reverted."""

    def __init__(
        self, comparison: Comparison, running: Contender, old: Side, new: ApplicationSide
    ) -> None:
        self._comparison = comparison
        self._running = running
        self._changes = WireChanges(comparison.cases)
        self._source = SourceTree(new)
        self._old_source = SourceTree(old) if isinstance(old, ApplicationSide) else None
        self.found = [
            structs.replace(edit, where=self._where(number, edit))
            for number, edit in enumerate(self._changes.found)
        ]

    def _where(self, number: int, edit: Edit) -> Where:
        """An edit's line in the new source; for a removal, that of the text next to it."""
        if edit.new_text:
            return self._source.find(edit.new_text, edit.old_text, self._old_source)
        return next((where for where in self._beside(number) if where.file), NOWHERE)

    def _beside(self, number: int) -> Iterator[Where]:
        for passage in self.passages():
            spans = [s for s in passage.spans if s.mark == number or any(map(str.isalpha, s.text))]
            for before, after in pairwise(spans):
                if after.mark == number:
                    yield self._source.find_end(before.text)
                    yield self._source.find(before.text)
                elif before.mark == number:
                    yield self._source.find(after.text)

    def passages(self) -> list[Passage]:
        return self._changes.passages

    def mixture(self, applied: Mixture, label: str, prepare: bool) -> Contender:
        reverted = {edit for n, edit in enumerate(self._changes.found) if n not in applied}
        cases = {change.id: change.case for change in self._comparison.cases}
        mixed = rewritten(self._running, partial(self._changes.reverting, reverted), cases)
        version = structs.replace(mixed.setup.version, label=label)
        if any(edit.part == "model" or edit.part.startswith("setting ") for edit in reverted):
            # What the new suite states of its model is no longer meant to reach it.
            stated = self._comparison.old.version.application_model
            version = structs.replace(version, application_model=stated)
        return replace(mixed, setup=replace(mixed.setup, version=version, imposed_name=""))

    def series(self, case: str) -> str:
        return digest("blame", sorted(digest(e.old_text, e.new_text) for e in self.found))[:12]

    def elsewhere(self, case: str) -> str:
        if case in self._changes.unsteady:
            return sentence(
                "no edit on the wire explains it, but the sides make different calls, or send "
                "text that varies, and neither can be reverted"
            )
        return sentence(
            "the cause is not on the wire. It fails with the old prompts, tools and settings too, "
            "so look at the code around the model calls, and at what its tools return"
        )
