"""A variant as a row of a case file: its source's row, asking something else."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from msgspec import structs

from promptward.checks import check_traits
from promptward.core.case import Case, Kind
from promptward.core.digest import digest
from promptward.files.nodes import Map, is_null
from promptward.jobs.grow.methods import METHODS
from promptward.jobs.grow.words import CHINESE_FOR, ENGLISH_FOR
from promptward.suite.shapes import split_shape

_NOT_COPIED = ("description", "wordings", "expect", "prefer")


class Variant(NamedTuple):
    source: Case
    method: str
    kind: Kind
    input: str

    def stimulus(self) -> str:
        """Return a key that is equal for two variants which test the same thing."""
        if not self.input:  # one empty input says enough about a category
            return digest(self.source.category)
        return structs.replace(self.source, input=self.input).stimulus()


def can_grow(case: Case) -> bool:
    growable = case.kind in ("standard", "adversarial") and not (case.variant_of or case.skip)
    return growable and bool(case.input.strip()) and not case.converses


def variants_of(case: Case, methods: Sequence[str], seed: int) -> Iterator[Variant]:
    """Yield a variant of `case` for each method that changes its input."""
    keep = _names_to_repeat(case)
    for name in methods:
        text = METHODS[name].change(case.input, Random(f"{seed}/{case.id}/{name}"), keep)
        if text != case.input:
            yield Variant(case, name, METHODS[name].kind, text)


def _names_to_repeat(case: Case) -> list[str]:
    """Return the texts that checks expect and only the input supplies, so must stay intact."""
    wanted = [check.options for check in case.checks if check_traits(check.name).wants_text]
    asked, given = case.input.casefold(), (case.context or "").casefold()
    texts = [text for text in _texts(wanted) if text not in ENGLISH_FOR | CHINESE_FOR]
    return [text for text in texts if text in asked and text not in given]


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node.casefold()
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _texts(child)


def one_of_each_kind(case: Case, seed: int) -> list[Variant]:
    shuffled = Random(f"{seed}/{case.id}").sample(list(METHODS), len(METHODS))
    chosen = {variant.kind: variant for variant in variants_of(case, shuffled, seed)}
    return sorted(chosen.values(), key=lambda variant: list(METHODS).index(variant.method))


def variant_id(variant: Variant, seed: int) -> str:
    return f"{variant.source.id}~{variant.method}" + (f"-{seed}" if seed else "")


def variant_row(variant: Variant, source_row: Map, seed: int) -> dict[str, Any]:
    own, shaped = split_shape(source_row)
    row: dict[str, Any] = {
        "id": variant_id(variant, seed),
        "variant_of": variant.source.id,
        "kind": variant.kind,
        "tags": [*variant.source.tags, variant.method],
        "input": variant.input,
    }
    row |= {key: value for key, value in own.items() if key not in _NOT_COPIED and key not in row}
    checks = {
        "expect": _pairs(shaped) + _pairs(own.get("expect")),
        "prefer": _pairs(own.get("prefer")),
    }
    if not variant.input:
        for level, pairs in checks.items():
            checks[level] = [pair for pair in pairs if not check_traits(pair[0]).needs_question]
        checks["expect"].append(("clean_text", True))
    for level, pairs in checks.items():
        if pairs:
            repeated = len(dict(pairs)) < len(pairs)
            row[level] = [{name: options} for name, options in pairs] if repeated else dict(pairs)
    return row


def _pairs(checks: Any) -> list[tuple[str, Any]]:
    mappings = checks if isinstance(checks, list) else [checks]
    return [pair for mapping in mappings if not is_null(mapping) for pair in mapping.items()]
