"""How close an answer is to a reference answer."""

from collections import Counter
from math import hypot
from typing import Annotated

import msgspec
from msgspec import Meta

from promptward.checks.base import (
    NEEDS_A_MODEL,
    Check,
    Context,
    Finding,
    Texts,
    about,
    fewer,
    higher,
    shown,
)
from promptward.checks.reading import folded_as_read
from promptward.checks.words import is_unspaced, words
from promptward.core.call import Caller, Request
from promptward.core.errors import SampleError
from promptward.core.message import user_message
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote

# Chosen by benchmarks/similarity.py.
THRESHOLDS = {"embedding": 0.65, "lexical": 0.55}
_MOST_TEXTS = {"text-embedding-v3": 10, "text-embedding-v4": 10}  # in one call to Qwen


def lexical_similarity(one: str, other: str) -> float:
    """From 0 to 1: the cosine of two texts' shared fragments. It needs no spaces."""
    first, second = fragments(one), fragments(other)
    if not first or not second:
        return float(folded_as_read(one).strip() == folded_as_read(other).strip())
    shared = sum(count * second[fragment] for fragment, count in first.items())
    return round(shared / (hypot(*first.values()) * hypot(*second.values())), 6)


def fragments(text: str) -> Counter[str]:
    """Count a text's Chinese characters, and the three-letter pieces of its other words."""
    found = Counter[str]()
    for word in words(folded_as_read(text)):
        padded = f" {word} "
        found.update([word] if is_unspaced(word) else (padded[i : i + 3] for i in range(len(word))))
    return found


class Similar(Check, frozen=True):
    """The answer is close to this reference answer, or to one of these.

    With `embeddings` in the suite file, closeness is the cosine of embeddings; without, it is
    shared wording, and results say "lexical similarity". Neither checks facts: "12 days" is close
    to "15 days", so hold figures with `contains`.
    """

    shorthand = "to"
    example = "similar: 签收后七天内可以退货"
    title = "Close to the reference"
    needs = "model"
    cell = "text"
    tightening = {"to": fewer, "threshold": higher}

    to: Annotated[Texts, about("A reference answer, or a list of them.")]
    threshold: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        about(
            "The least similarity: {embedding} with embeddings, else {lexical}.".format(
                **THRESHOLDS
            )
        ),
    ] = None

    async def check(self, trace: Trace, context: Context) -> Finding:
        measure = "embedding" if "embeddings" in context.models else "lexical"
        least = self.threshold or THRESHOLDS[measure]
        if not trace.output.strip():
            scores = [0.0] * len(self.to)
        elif measure == "lexical":
            scores = [lexical_similarity(trace.output, reference) for reference in self.to]
        elif context.mocked:
            return NEEDS_A_MODEL
        else:
            model = context.models["embeddings"]
            scores = await cosines(trace.output, self.to, model, context.caller)
        score, nearest = max(zip(scores, self.to, strict=True))
        if score >= least:
            return Finding(
                "pass",
                sentence("{measure} similarity {score:.2f}", measure=measure, score=score),
                score,
            )
        reason = sentence(
            "expected {measure} similarity of at least {least:g} to {reference}; found "
            "{score:.3f} for {answer}",
            measure=measure,
            least=least,
            reference=quote(nearest),
            score=score,
            answer=shown(trace.output),
        )
        return Finding("fail", reason, score)


async def cosines(text: str, others: list[str], model: Model, caller: Caller) -> list[float]:
    """Ask the embeddings model how close `text` is to each of `others`."""
    room = _MOST_TEXTS.get(model.name or "", len(others) + 1) - 1
    if len(others) > room:
        batches = (others[at : at + room] for at in range(0, len(others), room))
        return [score for batch in batches for score in await cosines(text, batch, model, caller)]
    texts = [user_message(each) for each in (text, *others)]
    reply = (await caller.call(model, Request(texts, [], model.extra), "embeddings")).reply.text
    try:
        scores = msgspec.json.decode(reply, type=list[float])
    except ValueError:
        scores = []
    if len(scores) != len(others):
        raise SampleError(
            "check",
            sentence("the embeddings provider gave no similarities: {reply}", reply=quote(reply)),
        )
    return scores
