"""How answers behave, whatever their checks say: refusal, language, tools, JSON shape, meaning."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import combinations, product
from statistics import fmean
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from promptward.checks.json_shape import json_shape
from promptward.checks.language import languages_of
from promptward.checks.numbers import numbers_in
from promptward.checks.similar import THRESHOLDS, lexical_similarity
from promptward.core.sample import Trace

Aspect = Literal["refusal", "language", "tool calls", "JSON shape", "meaning"]

# How much further two sides must be from each other than each is from itself.
_MARGIN = 0.1


class Behaviour(Struct, frozen=True):
    """What one answer does, in the respects that two sides are compared by."""

    refuses: bool
    languages: frozenset[str]  # those that it may be in
    tools: tuple[str, ...]
    shape: str
    figures: frozenset[Decimal]
    text: str


class Closeness(NamedTuple):
    """A measure of two texts, and the least value at which they say the same."""

    measure: Callable[[str, str], float]
    least: float


LEXICAL = Closeness(lexical_similarity, THRESHOLDS["lexical"])


def behaviour(trace: Trace) -> Behaviour:
    """Read the behaviour off one trace."""
    from promptward.checks.refusal import is_refusal  # its patterns are slow to compile

    text, data = trace.output.strip(), json_shape(trace.output)
    return Behaviour(
        is_refusal(trace),
        frozenset(languages_of(text)),
        tuple(sorted({call.name for call in trace.tool_calls})),
        f"{data.form} {_outline(data.value)}" if _is_data(data.value) else "",
        numbers_in(text),
        text,
    )


def differences(
    old: Sequence[Behaviour], new: Sequence[Behaviour], closeness: Closeness = LEXICAL
) -> list[Aspect]:
    """The aspects in which one input's old answers differ from its new ones. One a side will do.

    What one side also does some of the time is no difference, so more answers mean less noise.
    """
    pairs = list(product(old, new))
    apart: dict[Aspect, bool] = {
        "refusal": all(a.refuses != b.refuses for a, b in pairs),
        "language": all(_disjoint(a.languages, b.languages) for a, b in pairs),
        "tool calls": all(a.tools != b.tools for a, b in pairs),
        "JSON shape": all(a.shape != b.shape for a, b in pairs),
    }
    if found := [aspect for aspect, differs in apart.items() if differs]:
        return found
    if all(a.refuses and b.refuses for a, b in pairs):
        return []
    other_figures = all(_disjoint(a.figures, b.figures) for a, b in pairs)
    return ["meaning"] if other_figures or _say_otherwise(old, new, closeness) else []


def _say_otherwise(old: Sequence[Behaviour], new: Sequence[Behaviour], by: Closeness) -> bool:
    """Whether the sides' answers are far apart, and further than each is from itself."""

    def close(a: Behaviour, b: Behaviour) -> float:
        return 1.0 if a.text == b.text else by.measure(a.text, b.text)

    across = fmean(close(a, b) for a, b in product(old, new))
    within = [close(a, b) for side in (old, new) for a, b in combinations(side, 2)]
    return across < by.least and across < fmean(within or [1.0]) - _MARGIN


def _disjoint(one: frozenset[Any], other: frozenset[Any]) -> bool:
    return bool(one and other) and not one & other


def _is_data(value: object) -> bool:
    return isinstance(value, dict | list)


def _outline(value: Any) -> str:
    """A JSON value's keys and types, without its content or the length of its lists."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_outline(value[key])}" for key in sorted(value)) + "}"
    return "number" if type(value) in (int, float) else type(value).__name__
