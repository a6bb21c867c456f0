"""The check on what an application reports beside its answer."""

from collections.abc import Iterator
from typing import Annotated, Self

from msgspec import Meta, structs

from promptward.checks.base import HOLDS, Check, Context, Finding, Setup, about, fails
from promptward.checks.json import as_json
from promptward.core.application import Signals
from promptward.core.rates import CONFIDENT
from promptward.core.sample import Trace
from promptward.core.sentence import joined, sentence
from promptward.core.signals import entity_pairs, signals, spelt
from promptward.files.nodes import plain


class Reported(Check, frozen=True):
    """The application reports these values. They are also the labels that its metrics use."""

    example = "reported: {intent: refund, entities: {order: '007'}}"
    title = "Right route or intent"
    basis = "signals"

    intent: Annotated[str | None, about("The intent that it recognised.")] = None
    route: Annotated[str | None, about("The handler or agent that it chose.")] = None
    entities: Annotated[dict[str, object] | None, about("These entities, and no others.")] = None
    fallback: Annotated[bool | None, about("Whether it fell back.")] = None
    by_rule: Annotated[bool | None, about("Whether a rule answered, not a model.")] = None
    confident: Annotated[
        float, Meta(ge=0, le=1), about("The confidence from which a wrong intent is confident.")
    ] = CONFIDENT

    def prepared(self, setup: Setup) -> Self:
        return structs.replace(self, entities=plain(self.entities, as_typed=True))

    async def check(self, trace: Trace, context: Context) -> Finding:
        problems = [
            sentence(
                "expected {text}; found {found}",
                text=f"{name} {as_json(wanted)}",
                found=as_json(found),
            )
            for name, wanted, found in self._differences(signals(trace))
        ]
        return fails(joined(". ", problems)) if problems else HOLDS

    def _differences(self, told: Signals) -> Iterator[tuple[str, object, object]]:
        for name in ("intent", "route"):
            wanted, found = getattr(self, name), getattr(told, name)
            if wanted and spelt(wanted) != spelt(found):
                yield name, wanted, found
        if self.entities is not None and entity_pairs(self.entities) != entity_pairs(told.entities):
            yield "entities", self.entities, told.entities
        for name in ("fallback", "by_rule"):
            wanted, found = getattr(self, name), bool(getattr(told, name))
            if wanted not in (None, found):
                yield name, wanted, found
