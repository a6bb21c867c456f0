"""JSON whose strings are templates. Values go into data, never into JSON text."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Template
from promptward.core.sentence import sentence
from promptward.templates.jinja import Templates, has_syntax

_LONE_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class JsonTemplate:
    """JSON with templates in its strings. A lone variable keeps its type, such as a list."""

    def __init__(
        self, shape: Any, where: Where, first: Callable[[str], str | None] = lambda text: text
    ) -> None:
        """`first` rewrites each string before it is read as a template."""
        if isinstance(shape, str):
            try:
                shape = msgspec.json.decode(shape)
            except msgspec.DecodeError:
                problem = sentence(
                    'this is not JSON. Put each variable in quotes: {{"q": "{{{{ input }}}}"}}.'
                )
                raise InputError(problem, where) from None
        texts: dict[str, Template] = {}

        def note(text: str) -> str:
            if has_syntax(text := first(text) or ""):
                texts[text] = Template(text, where)
            return text

        self._shape = _mapped(shape, note)
        self._templates = Templates(texts)
        self.variables = self._templates.variables

    def render(self, variables: Mapping[str, Any]) -> Any:
        def fill(text: str) -> Any:
            if (lone := _LONE_VARIABLE.fullmatch(text)) and lone[1] in variables:
                return variables[lone[1]]
            return self._templates.render(text, variables) if has_syntax(text) else text

        return _mapped(self._shape, fill)


def _mapped(node: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(node, dict):
        return {key: _mapped(value, change) for key, value in node.items()}
    if isinstance(node, list):
        return [_mapped(item, change) for item in node]
    return change(node) if isinstance(node, str) else node
