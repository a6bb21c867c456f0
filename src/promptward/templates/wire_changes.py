"""What changed on the wire between two versions of an application, over all their cases."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from promptward.core.call import Request
from promptward.core.comparison import CaseChange
from promptward.core.explanation import Edit, Passage, Span
from promptward.core.run import CaseResult
from promptward.templates.request_edits import RequestEdits, TextEdits
from promptward.templates.sent import SentPrompt, sent_in

_SAMPLES = 3  # of each case and side
_MOST_TEMPLATES = 50  # kept from other cases, for a request that took another route
_ALIKE = 0.4  # the share of terms that two versions of one request have in common
# An old request is a likelier origin if it is no longer sent, or stood in the same place.
_GONE, _IN_PLACE = 0.25, 0.15


class WireChanges:
    """The edits between two sides' requests. An edit's number is its index in `found`."""

    def __init__(self, changes: Sequence[CaseChange]) -> None:
        self.cases: dict[Edit, list[str]] = {}  # in which each edit was seen
        # Cases with a difference that is no edit: a call of one side only, or text that varies.
        self.unsteady: set[str] = set()
        self._texts: dict[TextEdits, None] = {}
        old = {change.id: _requests(change.old) for change in changes}
        new = {change.id: _requests(change.new) for change in changes}
        self._old = {case: _flat(samples) for case, samples in old.items()}
        templates = {sent.wording: sent for sent in _flat(list(self._old.values()))}
        self._templates = list(templates.values())[:_MOST_TEMPLATES]
        self._still_sent = {sent.wording for samples in new.values() for sent in _flat(samples)}
        sightings = Counter[Edit]()
        for case, samples in new.items():
            for before, after in zip(old[case], samples, strict=False):
                sightings.update(self._compare(case, before, after))
        for edit, times in sightings.items():
            case = self.cases[edit][0]
            if times == 1 and min(len(old[case]), len(new[case])) > 1:
                del self.cases[edit]
                self.unsteady.add(case)
        self.found = list(self.cases)

    def _compare(self, case: str, old: list[SentPrompt], new: list[SentPrompt]) -> list[Edit]:
        """Note the edits between one sample of each side, and return them."""
        found: dict[Edit, None] = {}
        partners = [self._partner(sent, old) for sent in new]
        if Counter(p and p.wording for p in partners) != Counter(sent.wording for sent in old):
            self.unsteady.add(case)
        for partner, sent in zip(partners, new, strict=True):
            if not partner:
                continue
            edits = RequestEdits(partner, sent)
            found |= dict.fromkeys(edits.found)
            self._texts |= dict.fromkeys(change.edits for change in edits.texts)
        for edit in found:
            if case not in self.cases.setdefault(edit, [])[-1:]:
                self.cases[edit].append(case)
        return list(found)

    def _partner(self, new: SentPrompt, own: list[SentPrompt]) -> SentPrompt | None:
        """The old request that `new` is a version of, from its own case's where one fits."""
        nearest = sorted(own, key=lambda old: abs(old.position - new.position))
        candidates = nearest + self._templates
        if same := next((old for old in candidates if old.wording == new.wording), None):
            return same
        scores: dict[SentPrompt, float] = {}
        for old in candidates:
            gone = old.wording not in self._still_sent
            in_place = old in own and old.position == new.position
            likeness = _likeness(old, new)
            if likeness >= _ALIKE or (gone and in_place):  # else it is another of its calls
                scores[old] = likeness + _GONE * gone + _IN_PLACE * in_place
        return max(scores, key=scores.__getitem__, default=None)

    def reverting(
        self, edits: Collection[Edit], case: str, sent: SentPrompt
    ) -> tuple[str, Request]:
        """The model's name and the request, for one that is on its way, with `edits` reverted."""
        partner = self._partner(sent, self._old.get(case, [])) if edits else None
        return RequestEdits(partner, sent).without(edits) if partner else (sent.model, sent.request)

    @cached_property
    def passages(self) -> list[Passage]:
        """The new texts and settings that changed, with each edit marked."""
        numbers = {edit: number for number, edit in enumerate(self.found)}
        passages, unmarked = [], dict(numbers)
        for text in self._texts:
            if not any(edit in unmarked for edit in text.found):
                continue
            spans = []
            for span in text.spans():
                edit = None if span.mark is None else text.found[span.mark]
                if edit in numbers:
                    unmarked.pop(edit, None)
                    spans.append(Span(span.text, numbers[edit], span.old_text))
                else:
                    spans.append(Span(span.text))
            passages.append(Passage(text.part, spans))
        for edit, number in unmarked.items():
            passages.append(Passage(edit.part, [Span(edit.new_text, number, edit.old_text)]))
        return passages


def _requests(result: CaseResult) -> list[list[SentPrompt]]:
    """The requests of a case's first few samples that were carried out."""
    samples = [sample for sample in result.samples if sample.answered][:_SAMPLES]
    return [sent_in(sample, result.case) for sample in samples]


def _flat(samples: list[list[SentPrompt]]) -> list[SentPrompt]:
    return [sent for sample in samples for sent in sample]


def _likeness(old: SentPrompt, new: SentPrompt) -> float:
    return 2 * len(old.terms & new.terms) / (len(old.terms) + len(new.terms) + 1)
