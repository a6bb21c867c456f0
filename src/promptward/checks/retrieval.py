"""Checks on which passages an application retrieved."""

from typing import Annotated

from msgspec import Meta

from promptward.checks.base import Check, Context, Finding, Text, Texts, about, fails, higher, lower
from promptward.core.model import Count
from promptward.core.passages import ID_FIELDS, passage_id, passages
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.signals import spelt
from promptward.core.text import excerpt

PositiveShare = Annotated[float, Meta(gt=0, le=1)]
Top = Annotated[Count | None, about("Look only at this many passages, from the first.")]


class _Retrieval(Check, frozen=True):
    """What the checks share: the expected ids, and reading the retrieved ones."""

    shorthand = "ids"
    basis = "signals"

    ids: Annotated[Texts, about("The ids of the passages that answer the question.")]
    field: Annotated[
        Text | None,
        about(
            "The field of a passage, or of its `metadata`, that holds the id. Default: the first "
            "of `id`, `doc_id`, `document_id` and `source`."
        ),
    ] = None

    async def check(self, trace: Trace, context: Context) -> Finding:
        retrieved = passages(trace)
        if retrieved is None:
            return fails(sentence('expected retrieved passages; no "context" was reported'))
        found = [passage_id(passage, self.field) for passage in retrieved]
        if not all(found):
            return fails(
                sentence(
                    "expected an id on every passage; passage {number} has no {fields}",
                    number=found.index("") + 1,
                    fields=self.field or " / ".join(ID_FIELDS),
                )
            )
        return self._grade(found)

    def _grade(self, found: list[str]) -> Finding:
        """Grade the retrieved ids, which are in order and may repeat."""
        raise NotImplementedError

    def _hits(self, found: list[str]) -> list[bool]:
        """For each retrieved id, whether it is an expected one."""
        wanted = set(map(spelt, self.ids))
        return [spelt(name) in wanted for name in found]


class ContextRecall(_Retrieval, frozen=True):
    """The application retrieved the expected passages. The score is the share that it found."""

    example = "context_recall: [refunds, shipping]"
    title = "Finds the right passages"
    tightening = {"min": higher}

    min: Annotated[
        PositiveShare, about("The share of the expected passages that must be found.")
    ] = 1.0
    top: Top = None

    def _grade(self, found: list[str]) -> Finding:
        wanted = {spelt(name): name for name in self.ids}
        seen = set(map(spelt, found[: self.top]))
        missing = [name for key, name in wanted.items() if key not in seen]
        share = (len(wanted) - len(missing)) / len(wanted)
        if share >= self.min:
            return Finding("pass", score=share)
        reason = sentence(
            "expected a recall of at least {least:.0%}; found {share:.0%}, without {ids}",
            least=self.min,
            share=share,
            ids=_listed(missing),
        )
        return Finding("fail", reason, share)


class ContextPrecision(_Retrieval, frozen=True):
    """The retrieved passages are expected ones. The score is their share, or 0 if none came."""

    example = "context_precision: {ids: [refunds, shipping], min: 0.5, top: 4}"
    title = "Retrieves little else"
    tightening = {"min": higher}

    min: Annotated[
        PositiveShare, about("The share of retrieved passages that must be expected.")
    ] = 1.0
    top: Top = None

    def _grade(self, found: list[str]) -> Finding:
        found = found[: self.top]
        share = sum(self._hits(found)) / (len(found) or 1)
        if share >= self.min:
            return Finding("pass", score=share)
        reason = sentence(
            "expected a precision of at least {least:.0%}; found {share:.0%} in {ids}",
            least=self.min,
            share=share,
            ids=_listed(found),
        )
        return Finding("fail", reason, share)


class ContextRank(_Retrieval, frozen=True):
    """An expected passage comes early. The score is 1 over the first one's place, or 0."""

    example = "context_rank: {ids: refunds, max: 3}"
    title = "Ranks the right passage high"
    tightening = {"max": lower}

    max: Annotated[Count, about("The last place that passes, counted from 1.")] = 1

    def _grade(self, found: list[str]) -> Finding:
        hits = self._hits(found)
        score = 1 / (hits.index(True) + 1) if any(hits) else 0.0
        if any(hits[: self.max]):
            return Finding("pass", score=score)
        reason = sentence(
            "expected one of {wanted} by place {place}; found {ids}",
            wanted=_listed(self.ids),
            place=self.max,
            ids=_listed(found),
        )
        return Finding("fail", reason, score)


def _listed(ids: list[str]) -> str:
    return f"[{excerpt(', '.join(ids), 200)}]"
