"""The part of an answer that an assertion looks at, and the conditions it can set on it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo import conditions
from promptward.integrations.promptfoo.conditions import Condition, json_at, matches, quoted
from promptward.integrations.promptfoo.js_regex import python_pattern
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.values import stringified

_STRING = {"type": "string"}
_SIZED = {"type": ["array", "string"]}
_CAPITALS = re.compile(r"[A-Z\\]")  # an escape may spell one
_MAX_PIECES = 10_000


@dataclass(frozen=True)
class Operand:
    """The answer's text, or a value in its JSON, after any trimming or change of case."""

    path: tuple[str | int, ...] | None = None  # into the answer's JSON; None for its text
    trimmed: bool = False
    lowered: bool = False
    raised: bool = False  # and then put into capitals

    @property
    def _space(self) -> str:
        return r"\s*" if self.trimmed else ""

    def _any_case(self, text: str) -> bool:
        """Whether `text` is matched in any letter case. Raises if it could never be found."""
        if self.lowered and text != (text.upper() if self.raised else text.lower()):
            raise Unconvertible(
                sentence("it looks for letters in a case that it has taken out of the text")
            )
        if self.trimmed and text != text.strip():
            raise Unconvertible(sentence("it looks for space at the ends of trimmed text"))
        return self.lowered

    def _literal(self, text: str) -> str:
        return quoted(text, self._any_case(text))

    def _text_matching(self, pattern: str) -> Condition:
        if self.path is None:
            return matches(pattern)
        return json_at(self.path, {"pattern": pattern.replace(r"\Z", "$")}, _STRING)

    def includes(self, text: str) -> Condition:
        """JavaScript's `includes`: a part of a text, or an item of a list."""
        if self.path is None:
            return conditions.contains(text, self._any_case(text))
        if self.lowered or self.trimmed:
            return self._text_matching(self._literal(text))
        return json_at(self.path, {"pattern": quoted(text), "contains": {"const": text}}, _SIZED)

    def mentions(self, text: str, any_case: bool) -> Condition:
        """promptfoo's `contains`, which reads anything but text as its JSON."""
        if self.path is None:
            return conditions.contains(text, any_case or self._any_case(text))
        if set(text) & set('"\\{}[]:,\n'):
            raise Unconvertible(sentence("it looks for JSON's own punctuation in a parsed answer"))
        if not self.path:
            return conditions.contains(text, any_case)
        pattern = {"pattern": quoted(text, any_case or self._any_case(text))}
        return json_at(self.path, pattern | {"contains": pattern}, _SIZED | {"items": _STRING})

    def starts_with(self, text: str) -> Condition:
        return self._text_matching("^" + self._space + self._literal(text))

    def ends_with(self, text: str) -> Condition:
        return self._text_matching(self._literal(text) + self._space + r"\Z")

    def matches(self, source: str, flags: str = "") -> Condition:
        if self.lowered:
            if self.raised or _CAPITALS.search(re.sub(r"\\u[4-9]\w{3}|\\[^xup]", "", source)):
                raise Unconvertible(
                    sentence("it applies a regex to text whose case it has changed")
                )
            flags += "i"
        if self.path is not None:
            if flags or self.trimmed:
                raise Unconvertible(sentence("it applies a regex with flags to a JSON value"))
            return json_at(self.path, {"pattern": source}, _STRING)
        return matches(python_pattern(source, flags, self.trimmed))

    def is_(self, value: Any) -> Condition:
        """JavaScript's `===`."""
        if self.path is not None and not (self.lowered or self.trimmed):
            return json_at(self.path, {"const": value}, if_missing=False if self.path else None)
        if not isinstance(value, str):
            raise Unconvertible(sentence("it compares text with what is not text"))
        if self.path is None:
            return conditions.equals(value, self._any_case(value), self.trimmed)
        return self._text_matching(rf"^{self._space}{self._literal(value)}{self._space}\Z")

    def reads(self, text: str) -> Condition:
        """promptfoo's `equals`, which reads anything but text as its JSON."""
        if self.path is not None and not (self.lowered or self.trimmed):
            with suppress(ValueError, RecursionError):
                if not isinstance(data := json.loads(text), str) and stringified(data) == text:
                    return json_at(self.path, {"enum": [text, data]})
        return self.is_(text)

    def at_most(self, limit: int) -> Condition:
        """The condition that its `length` is within `limit`."""
        if self.path is None and not self.lowered:
            return conditions.at_most(limit, self.trimmed)
        if self.path is None or self.trimmed:
            raise Unconvertible(sentence("it measures text that it has changed"))
        if limit < 0:
            return json_at(self.path, {"not": {}}, _SIZED)
        return json_at(self.path, {"maxItems": limit, "maxLength": limit}, _SIZED)

    def splits_into_at_most(self, limit: int, separator: str) -> Condition:
        """The condition that a `split` at the pattern `separator` gives at most `limit` pieces."""
        if self.path is not None or self.lowered or limit > _MAX_PIECES:
            raise Unconvertible(
                sentence("only the text's own pieces are counted, up to {most:,}", most=_MAX_PIECES)
            )
        cuts = rf"(?>[\s\S]*?{separator}){{{max(limit, 0)}}}"
        if self.trimmed and limit > 0:  # the last cut must not lie in the space at the end
            cuts = rf"\s*+{cuts}(?:(?<=\S)|(?=\s*\S))"
        return matches(rf"\A{cuts}").negated()

    def has(self, key: str) -> Condition:
        """JavaScript's `in`."""
        schema = {"type": "object", "required": [key]}
        return json_at(self.json_path(), schema, {"type": ["object", "array"]})

    def json_path(self) -> tuple[str | int, ...]:
        if self.path is None or self.lowered or self.trimmed:
            raise Unconvertible(sentence("it treats text as if it were parsed JSON"))
        return self.path

    def parsed(self) -> "Operand":
        if self.path is not None or self.lowered:
            raise Unconvertible(sentence("it parses something other than the answer"))
        return Operand(())
