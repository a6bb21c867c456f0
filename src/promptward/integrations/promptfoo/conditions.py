"""Conditions on an answer, joined by and, or and not, and the checks that hold them.

Any mix of conditions on text is a regex, and any mix of conditions on JSON is a schema.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.ledger import CheckEntry, Unconvertible

MAX_PARTS = 500

_EXACT = {"case_sensitive": True, "width_sensitive": True}


@dataclass(frozen=True)
class OnText:
    """A rule on the answer's text."""

    check: CheckEntry
    test: str | None  # the same as a regex that consumes nothing, from the start of the answer


@dataclass(frozen=True)
class OnJson:
    """A rule on the answer's JSON."""

    schema: dict[str, Any]


@dataclass(frozen=True)
class Joined:
    """Rules of which all, or any, must hold."""

    every: bool  # else any
    parts: "list[Predicate]"
    size: int


Predicate = OnText | OnJson | Joined


class Condition(NamedTuple):
    """The rules for being true and for being false. Where JavaScript throws, neither holds."""

    true: Predicate
    false: Predicate
    may_throw: bool = False

    def negated(self) -> "Condition":
        return Condition(self.false, self.true, self.may_throw)

    def and_(self, other: "Condition") -> "Condition":
        reached = _join(True, self.true, other.false) if self.may_throw else other.false
        true, false = _join(True, self.true, other.true), _join(False, self.false, reached)
        return Condition(true, false, self.may_throw or other.may_throw)

    def given(self, guard: "Condition") -> "Condition":
        """This condition where `guard` holds, and neither true nor false elsewhere."""
        true, false = (_join(True, guard.true, rule) for rule in (self.true, self.false))
        return Condition(true, false, may_throw=True)

    def or_(self, other: "Condition") -> "Condition":
        return self.negated().and_(other.negated()).negated()


def _join(every: bool, *rules: Predicate) -> Joined:
    parts: list[Predicate] = []
    for rule in rules:
        parts += rule.parts if isinstance(rule, Joined) and rule.every == every else [rule]
    size = sum(part.size if isinstance(part, Joined) else 1 for part in parts)
    if size > MAX_PARTS:
        raise Unconvertible(sentence("it joins more than {most} conditions", most=MAX_PARTS))
    return Joined(every, parts, size)


def quoted(text: str, any_case: bool = False) -> str:
    """`text` as a pattern, in a spelling that Python and JSON Schema share."""
    pattern = re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
    return f"(?i:{pattern})" if any_case else pattern


def matches(
    pattern: str, true: CheckEntry | None = None, false: CheckEntry | None = None
) -> Condition:
    """The condition that `pattern` is found; `true` and `false` are plainer checks for it."""
    # Group numbers and names would clash with those of the patterns that it is joined to.
    found = None if re.search(r"\\[1-9]|\(\?P=", pattern) else rf"[\s\S]*?(?:{pattern})"
    exact = {"pattern": pattern, "exact": True}  # promptfoo does not see through Markdown
    return Condition(
        OnText(true or {"regex": exact}, found and f"(?={found})"),
        OnText(false or {"not_regex": exact}, found and f"(?!{found})"),
    )


def contains(text: str, any_case: bool = False) -> Condition:
    pattern = quoted(text, any_case)
    if not text or (any_case and text.lower() != text.casefold()):  # "ß" is not "ss" here
        return matches(pattern or "(?:)")
    options = {"text": [text]} | ({"width_sensitive": True} if any_case else _EXACT)
    return matches(pattern, {"contains": options}, {"not_contains": options})


def equals(text: str, any_case: bool = False, trimmed: bool = False) -> Condition:
    body, space = quoted(text, any_case), r"\s*" if trimmed else ""
    options = {"text": text} | ({"width_sensitive": True} if any_case else _EXACT)
    check = {"equals": options if trimmed else options | {"trim": False}}
    return matches(rf"\A{space}{body}{space}\Z", check)


def at_most(limit: int, trimmed: bool) -> Condition:
    """The condition that the answer's length, as JavaScript counts it, is within `limit`."""
    if limit <= 0:
        return equals("", trimmed=trimmed) if limit == 0 else matches("(?!)")
    counting = {"utf16": True} if trimmed else {"trim": False, "utf16": True}
    return Condition(
        OnText({"max_chars": {"limit": limit} | counting}, None),
        OnText({"min_chars": {"limit": limit + 1} | counting}, None),
    )


def json_at(
    path: tuple[str | int, ...],
    schema: dict[str, Any],
    within: dict[str, Any] | None = None,
    if_missing: bool | None = None,
) -> Condition:
    """The value at `path` fits `schema`. One that is not `within` a type is neither true nor false.

    `if_missing` is what the condition gives when there is no such value.
    """
    true = (within or {}) | schema
    false = (within or {}) | (schema["not"] if schema.keys() == {"not"} else {"not": schema})
    return Condition(
        OnJson(_nested(path, true, if_missing is True)),
        OnJson(_nested(path, false, if_missing is False)),
        may_throw=True,
    )


def _nested(path: tuple[str | int, ...], schema: dict[str, Any], optional: bool) -> dict[str, Any]:
    """The schema of a document whose value at `path` fits `schema`."""
    for step in reversed(path):
        if isinstance(step, int):
            items = {"type": "array", "prefixItems": [*[{}] * step, schema]}
            schema = items if optional else items | {"minItems": step + 1}
        elif optional:
            schema = {"not": {"type": "null"}, "properties": {step: schema}}
        else:
            schema = {"type": "object", "required": [step], "properties": {step: schema}}
        optional = False
    return schema


def checks(rule: Predicate) -> list[CheckEntry]:
    """Checks that all hold exactly when `rule` does."""
    if isinstance(rule, OnText):
        return [rule.check]
    if isinstance(rule, OnJson):
        return [{"schema": {"schema": rule.schema}} if rule.schema else {"json": True}]
    if rule.every:
        found = [check for part in rule.parts for check in checks(part)]
        banned = _merged(found, "not_contains", "not_contains")
        return banned or _merged(found, "contains", "contains") or found
    own = [part.check if isinstance(part, OnText) else {} for part in rule.parts]
    if merged := _merged(own, "contains", "contains_any"):
        return merged
    first: Predicate = rule
    while isinstance(first, Joined):
        first = first.parts[0]
    if isinstance(first, OnJson):
        return checks(OnJson(_schema(rule)))
    return [{"regex": rf"\A{_pattern(rule)}"}]


def _merged(found: list[CheckEntry], name: str, into: str) -> list[CheckEntry]:
    """One check for all their texts, if each is a `name` with the same other options."""
    options = [check[name] | {"text": []} for check in found if name in check]
    if len(options) < len(found) or any(each != options[0] for each in options):
        return []
    texts = [text for check in found for text in check[name]["text"]]
    return [{into: options[0] | {"text": texts}}]


_MIXED = sentence('its "or" joins conditions that no one check can hold')


def _schema(rule: Predicate) -> dict[str, Any]:
    if isinstance(rule, OnText):
        raise Unconvertible(_MIXED)
    if isinstance(rule, OnJson):
        return rule.schema
    return {"allOf" if rule.every else "anyOf": [_schema(part) for part in rule.parts]}


def _pattern(rule: Predicate) -> str:
    if isinstance(rule, Joined):
        return f"(?:{('' if rule.every else '|').join(map(_pattern, rule.parts))})"
    if isinstance(rule, OnJson) or rule.test is None:
        raise Unconvertible(_MIXED)
    return rule.test
