"""The account of an import: what was converted, what was not, and what differs."""

from typing import Any

from promptward.core.errors import Where
from promptward.core.inspection import Remark
from promptward.core.sentence import edited, sentence
from promptward.integrations.promptfoo.values import literal
from promptward.integrations.secrets import hidden

# A check as a case file holds it: {name: options}.
CheckEntry = dict[str, Any]


class Unconvertible(Exception):
    """Says why something has no equivalent, and what to do about it."""


def _ended(text: str) -> str:
    return sentence("{message}.", message=text)


class ImportLedger:
    """Collects an import's losses and notes, each once however many cases it reaches."""

    def __init__(self) -> None:
        self.losses: dict[Remark, None] = {}
        self.notes: dict[Remark, None] = {}
        self.assertions: dict[object, bool] = {}

    def note(self, where: Where, text: str) -> None:
        self.notes[Remark("differs", _ended(edited(text, hidden)), where)] = None

    def lose(self, where: Where, text: str, source: str = "") -> CheckEntry:
        """List something as not converted. Returns the check that stands in for it."""
        text, source = edited(text, hidden), hidden(source)
        self.losses[Remark("not-converted", _ended(text), where)] = None
        reason = literal(sentence("not converted: {what}", what=text))
        return {"skipped": {"reason": reason, "source": literal(source)} if source else reason}

    def disable(self, where: Where, kind: str) -> None:
        """List code that was carried over, and is skipped until someone has read it."""
        advice = sentence('Read it, then delete "disabled: true", or import with --allow-code')
        self.losses[
            Remark(
                "disabled-code",
                sentence("{kind}: its code is disabled. {advice}.", kind=kind, advice=advice),
                where,
            )
        ] = None

    def count(self, assertion: object, converted: bool) -> None:
        """Count an assertion, as converted only if it is so in every case that it reaches."""
        self.assertions[assertion] = converted and self.assertions.get(assertion, True)
