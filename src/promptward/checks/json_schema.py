"""Validating by JSON Schema, with nothing fetched and no pattern left to run away."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from promptward.checks.pattern import matches, validate
from promptward.core.errors import SampleError
from promptward.core.sentence import labelled, sentence
from promptward.core.text import excerpt

# Only those that need no further package, so that a verdict is the same on every machine.
_FORMATS = FormatChecker(("date", "date-time", "time", "email", "ipv4", "ipv6", "uuid"))


def misfits(schema: dict[str, Any], data: Any) -> list[str]:
    """Each way in which the data does not fit `schema`. Raises ValueError for a bad schema."""
    errors = _validator(msgspec.json.encode(schema)).iter_errors(data)
    try:
        return [problem_at(error.absolute_path, error.message) for error in errors]
    except RecursionError:
        raise SampleError("check", sentence("the schema refers to itself without end")) from None
    except re.error as error:
        raise SampleError(
            "check", sentence('"patternProperties" cannot be used: {error}', error=error)
        ) from None


def require_valid(schema: dict[str, Any]) -> None:
    _validator(msgspec.json.encode(schema))


def problem_at(path: Iterable[str | int], message: str) -> str:
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    # A message opens with the offending value, which may be long, and ends with the rule.
    message = message if len(message) <= 160 else f"{message[:60]}…{message[-100:]}"
    return labelled(place.removeprefix("."), message) if place else message


@lru_cache(maxsize=256)
def _validator(encoded: bytes) -> Validator:
    schema = msgspec.json.decode(encoded)
    try:
        draft = Draft202012Validator
        if isinstance(schema.get("$schema"), str):
            draft = validators.validator_for(schema, draft)  # type: ignore[assignment]
        draft.check_schema(schema, format_checker=FormatChecker(()))
    except SchemaError as error:
        raise ValueError(
            sentence("invalid JSON Schema: {message}", message=excerpt(error.message, 200))
        ) from None
    root = Resource.from_contents(schema, DRAFT202012)
    _require_usable(root, Registry().resolver_with_root(root))
    guarded: Any = validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]
    # Left in, "$schema" would bring the unguarded validator back at a reference to the root.
    schema.pop("$schema", None)
    found: Validator = guarded(schema, registry=Registry(), format_checker=_FORMATS)
    return found


def _require_usable(part: Resource[Any], resolver: Any) -> None:
    """Raise ValueError now for faults that validation would meet only on some answer."""
    keywords = part.contents if isinstance(part.contents, dict) else {}
    try:
        for key in ("$ref", "$dynamicRef"):
            if key in keywords:
                resolver.lookup(keywords[key])
    except Unresolvable:
        problem = sentence(
            'a "$ref" may point only inside the schema, and "{target}" is not there.',
            target=keywords[key],
        )
        raise ValueError(sentence("invalid JSON Schema: {problem}", problem=problem)) from None
    validate([*keywords.get("patternProperties", []), *filter(None, [keywords.get("pattern")])])
    for inner in part.subresources():
        _require_usable(inner, resolver.in_subresource(inner))


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not matches(pattern, value, case_sensitive=True):
        yield ValidationError(f"{value!r} does not match {pattern!r}")
