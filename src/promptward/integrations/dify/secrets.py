"""Keys and passwords written into an export. They are located, and never repeated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptward.core.errors import NOWHERE, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place
from promptward.integrations.dify.export import Export, items, mapping, text, within
from promptward.integrations.secrets import HIDDEN, PLACEHOLDER, SECRET_NAME, secrets_in

_SHORTEST = 6


@dataclass(frozen=True)
class Secret:
    """A key or password, and where in the export it stands."""

    value: str
    what: str
    where: Where
    part: str


def find_secrets(export: Export) -> list[Secret]:
    """Return what looks like a secret in the app's variables and anywhere in its document."""
    found: dict[tuple[str, Where], Secret] = {}

    def add(value: str, what: str, where: Where, part: str = "") -> None:
        if value and not PLACEHOLDER.search(value):
            found.setdefault((value, where), Secret(value, what, where, part))

    for scope in ("env", "conversation"):
        for name, variable in export.variables(scope).items():
            value = variable.get("value")
            named = SECRET_NAME.search(f"_{name}") and len(text(value)) >= _SHORTEST
            if variable.get("value_type") == "secret" or (named and isinstance(value, str)):
                add(
                    text(value),
                    sentence('the variable "{name}"', name=name),
                    place(variable, "value", NOWHERE),
                )
    owners = {id(m): node.name for node in export.nodes.values() for m in within(node.data)}
    for holder in within(export.document):
        for key, value in _suspects(holder):
            add(value, f'"{key}"', place(holder, key, NOWHERE), owners.get(id(holder), ""))
    return list(found.values())


def _suspects(holder: Map) -> Iterator[tuple[str, str]]:
    for key, value in holder.items():
        inner = mapping(value).get("value", value)  # a tool's setting is {type, value}
        name = text(holder.get("key")) if key == "value" else key  # a form's field is {key, value}
        if isinstance(inner, str) and SECRET_NAME.search(name) and len(inner) >= _SHORTEST:
            yield key, inner
            continue
        for line in text(value).splitlines() if key in ("headers", "params") else ():
            field, _, given = map(str.strip, line.partition(":"))
            if SECRET_NAME.search(f"_{field}") and len(given) >= _SHORTEST:
                yield key, given.rpartition(" ")[2]
        for each in items(value) or [value]:
            if isinstance(each, str):
                yield from ((key, secret) for secret in secrets_in(each))


class Mask:
    """Hides some secrets wherever they recur, as in a node's title."""

    def __init__(self, secrets: list[Secret]) -> None:
        values = {secret.value for secret in secrets if len(secret.value) > 3}
        longest_first = sorted(values, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def __call__(self, written: str) -> str:
        return self._pattern.sub(HIDDEN, written)
