"""The check that rewording a question does not change its answer."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal

import msgspec

from promptward.checks.base import HOLDS, Check, Context, Finding, Text, about, fails
from promptward.checks.json_shape import json_shape
from promptward.checks.numbers import numbers_in
from promptward.checks.reading import folded_as_read
from promptward.core.arguments import arguments_of
from promptward.core.case import Case
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, fold, quote

_NOTHING = "none"


class Agree(Check, frozen=True):
    """The answers to a case's `input` and `wordings` are the same in these respects.

    Answers that all lack the thing compared (no number, no such field, none of the options) do
    not agree; answers that all call no tool do.
    """

    shorthand = "same"
    example = "agree: {same: tools, fields: [intent]}"
    title = "Consistent across wordings"
    basis = "wordings"

    same: Annotated[
        list[Literal["text", "numbers", "tools"]],
        about("The whole `text`, the `numbers` written in digits, or the `tools` and arguments."),
    ] = []
    fields: Annotated[list[Text], about("Keys of a JSON answer, such as `order.id`.")] = []
    options: Annotated[list[Text], about("Texts, of which each answer holds the same ones.")] = []

    def __post_init__(self) -> None:
        if not (self.same or self.fields or self.options):
            raise ValueError('say what must agree: text, numbers, tools, "fields" or "options".')

    @classmethod
    def misplaced(cls, case: Case, turn: int) -> str:
        if turn or not case.wordings:  # it could never fail
            return sentence('"agree" goes under the "expect" of a case that has "wordings".')
        return ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        case, own = context.case, dict(self._aspects(trace))
        for wording, other in zip(case.wordings, trace.wordings, strict=False):
            for aspect, value in self._aspects(other):
                if value != own[aspect]:
                    return fails(
                        sentence(
                            "expected the same {aspect}; found {one} for {input} "
                            "but {other} for {wording}",
                            aspect=aspect,
                            one=excerpt(own[aspect]),
                            input=quote(case.input),
                            other=excerpt(value),
                            wording=quote(wording),
                        )
                    )
        lacking = [aspect for aspect, value in own.items() if value == _NOTHING]
        if trace.wordings and lacking:
            return fails(
                sentence("expected the same {aspect}; found none in any answer", aspect=lacking[0])
            )
        return HOLDS

    def _aspects(self, trace: Trace) -> Iterator[tuple[str, str]]:
        text = folded_as_read(trace.output).strip()
        if "text" in self.same:
            yield "text", f'"{text}"' if text else _NOTHING
        if "numbers" in self.same:
            numbers = sorted(numbers_in(trace.output))
            yield "numbers", ", ".join(map(_spelt, numbers)) or _NOTHING
        if "tools" in self.same:
            calls = [f"{c.name}({_json(arguments_of(c) or c.arguments)})" for c in trace.tool_calls]
            yield "tool calls", ", ".join(sorted(calls)) or "no call"
        for path in self.fields:
            value = json_shape(trace.output).value
            for key in path.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            yield sentence('field "{path}"', path=path), _NOTHING if value is None else _json(value)
        if self.options:
            yield (
                "options",
                ", ".join(f'"{o}"' for o in self.options if folded_as_read(o) in text) or _NOTHING,
            )


def _spelt(number: Decimal) -> str:
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _json(value: Any) -> str:
    return fold(msgspec.json.encode(value, order="deterministic").decode())
