"""Templates that only fill in values: Python's `{name}`, GitHub's `{{name}}`, or none at all."""

import re
from collections.abc import Mapping
from typing import Any

from promptward.core.arguments import as_text
from promptward.core.errors import InputError, Where, nearest
from promptward.core.prompt import Template
from promptward.core.sentence import sentence

_PATTERNS = {
    "format": re.compile(r"\{\{|\}\}|\{(?P<name>[^\W\d][\w -]*)(?P<more>[.\[!:][^{}\s\"']+)?\}"),
    "slots": re.compile(r"\{\{ *(?P<name>\w[\w.-]*) *\}\}(?P<more>)"),
    "literal": re.compile(r"(?!)"),
}


def as_printed(value: Any) -> str:
    """Text as it is, nothing for null, and any other value as JSON."""
    return value if isinstance(value, str) else "" if value is None else as_text(value)


def undefined(name: str, variables: Mapping[str, Any], where: Where) -> InputError:
    """The error for a variable that a template prints and the case lacks."""
    if match := nearest(name, variables):
        problem = sentence(
            'the variable "{name}" is not defined. Did you mean "{match}"?', name=name, match=match
        )
    else:
        problem = sentence('the variable "{name}" is not defined. Give it under "vars".', name=name)
    return InputError(problem, where)


class Slots:
    """One template whose syntax is `format`, `slots` or `literal`."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._pattern = _PATTERNS[template.syntax]
        found = [each for each in self._pattern.finditer(template.text) if each["name"]]
        self.variables = self.printed = {each["name"] for each in found}
        for each in found:
            if each["more"]:
                problem = sentence("{slot} is not supported: name a plain variable.", slot=each[0])
                raise InputError(problem, template.place(each.start()))

    def render(self, variables: Mapping[str, Any]) -> str:
        escapes = "{{" in self._template.text  # else "}}" closes an example in JSON

        def filled(found: re.Match[str]) -> str:
            if not (name := found["name"]):
                return found[0][0] if escapes else found[0]
            if name not in variables:
                raise undefined(name, variables, self._template.place(found.start()))
            return as_printed(variables[name])

        return self._pattern.sub(filled, self._template.text)
