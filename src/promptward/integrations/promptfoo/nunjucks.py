"""Templates rendered as promptfoo's Nunjucks renders them, by way of Jinja."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from minijinja import Environment, TemplateError

from promptward.core.sentence import message_of, sentence
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.values import escaped, printed, stringified
from promptward.templates.jinja import MAX_RENDERED_CHARACTERS, MAX_STEPS

# Raw blocks and comments match too, so that the tags inside them do not.
TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}.*?(?:\{%-?\s*endraw\s*-?%\}|\Z)|\{#.*?(?:#\}|\Z)"
    r"|(?P<tag>\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z))",
    re.DOTALL,
)
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
_UNCLOSED = re.compile(r"\{%[^%\n]*$|\{\{[^}\n]*$|\{#[^#\n]*$", re.MULTILINE)
_SPELLINGS = (
    (r"([=!]=)=", r"\1"),
    (r"\belseif\b", "elif"),
    (r"\bnull\b", "none"),
    (r"(\bfor\s+\w+\s*,\s*\w+\s+in\s+[\w.]+)", r"\1|items"),
)


def in_tags(template: str, change: Callable[[str], str]) -> str:
    """`template` with `change` applied to its code: not to its text, nor to quoted strings."""

    def changed(found: re.Match[str]) -> str:
        if not found["tag"]:
            return found[0]
        parts = _STRING.split(found[0])
        return "".join(part if index % 2 else change(part) for index, part in enumerate(parts))

    return TAG.sub(changed, template)


def as_jinja(template: str, length: str = "length") -> str:
    """A Nunjucks template in Jinja's spelling, with the filter `length` for `.length`."""

    def respelt(code: str) -> str:
        for pattern, spelling in (*_SPELLINGS, (r"\.length\b", f"|{length}")):
            code = re.sub(pattern, spelling, code)
        return code

    return in_tags(template, respelt)


def guarded(template: str) -> str:
    """The template, made literal if a line leaves a tag open, as promptfoo then takes it."""
    left_open = _UNCLOSED.search(template) and "endraw" not in template
    return escaped(template) if left_open else template


class _NunjucksTemplate:
    """A compiled template that prints values as JavaScript does, up to a size limit."""

    def __init__(self, template: str) -> None:
        self._size = 0
        self._environment = Environment(
            fuel=MAX_STEPS,
            keep_trailing_newline=True,
            auto_escape_callback=lambda _: False,
            finalizer=self._print,
            filters={"dump": stringified, "load": json.loads, "own_length": _length},
        )
        self._environment.undefined_behavior = "chainable"
        self._environment.add_template("", as_jinja(template, "own_length"))
        self.variables = self._environment.undeclared_variables_in_template("")

    def _print(self, value: Any) -> str:
        text = printed(value)
        self._size += len(text)
        if self._size > MAX_RENDERED_CHARACTERS:
            raise OverflowError(
                sentence("it expands past {most:,} characters", most=MAX_RENDERED_CHARACTERS)
            )
        return text

    def render(self, variables: Mapping[str, Any]) -> str:
        self._size = 0
        used = {name: _truthy(variables[name]) for name in self.variables if name in variables}
        return self._environment.render_template("", **used)


class _List(list[Any]):
    def __bool__(self) -> bool:
        return True


class _Object(dict[str, Any]):
    def __bool__(self) -> bool:
        return True


def _truthy(value: Any) -> Any:
    """`value` with lists and objects that are true even when empty, as in JavaScript."""
    if isinstance(value, list):
        return _List(map(_truthy, value))
    if isinstance(value, dict):
        return _Object({key: _truthy(item) for key, item in value.items()})
    return value


def _length(value: Any) -> Any:
    if isinstance(value, str):
        return len(value.encode("utf-16-le")) // 2
    if isinstance(value, dict):
        return value.get("length")
    return len(value) if isinstance(value, list) else None


@lru_cache(maxsize=1024)
def _compiled(template: str) -> _NunjucksTemplate:
    try:
        return _NunjucksTemplate(template)
    except TemplateError as error:
        raise Unconvertible(
            sentence("its template cannot be read: {detail}", detail=error.detail or error.kind)
        ) from None


def names_in(template: str) -> set[str]:
    return _compiled(template).variables if "{" in template else set()


def render(template: str, variables: Mapping[str, Any]) -> str:
    """The text that Nunjucks would give. Raises Unconvertible if that cannot be worked out."""
    if not TAG.search(template):
        return template
    if "env" in names_in(template) and "env" not in variables:
        raise Unconvertible(sentence("its template reads the environment, which may hold secrets"))
    try:
        return _compiled(template).render(variables)
    except TemplateError as error:
        problem = error.detail or error.kind
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        problem = message_of(error)
    raise Unconvertible(sentence("its template cannot be filled: {problem}", problem=problem))
