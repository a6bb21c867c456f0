"""Values as JavaScript writes them, and as text that a template leaves alone."""

import json
import re
from typing import Any

from promptward.templates.jinja import has_syntax

_OPENING = re.compile(r"\{+[{%#]")


def stringified(value: Any, indent: int | None = None) -> str:
    """What JavaScript's JSON.stringify gives."""
    separators = (",", ": " if indent else ":")
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)


def printed(value: Any) -> str:
    """What JavaScript's String(value) gives, but "" for null, as in Nunjucks."""
    if isinstance(value, list):
        return ",".join(map(printed, value))
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def escaped(text: str) -> str:
    """`text` as the source of a template that prints it."""
    return _OPENING.sub(lambda found: f'{{{{ "{found[0]}" }}}}', text)


def whole(template: str) -> str:
    """The template with its final line break doubled, since rendering drops one."""
    return template + "\n" if template.endswith("\n") else template


def literal(value: Any) -> Any:
    """A check's options, safe from being rendered a second time."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return whole(escaped(value)) if isinstance(value, str) and has_syntax(value) else value


def slug(text: str) -> str:
    """A short name for an id or a file."""
    return re.sub(r"[\W_]+", "-", text.lower())[:48].strip("-")


class UniqueNames:
    """Gives each name out once: the second "a" is "a-2"."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}-{self._uses[wanted]}"
        self._uses[name] = 1
        return name
