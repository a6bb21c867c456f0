"""Dify's variables as those of a template, which a case fills."""

import json
import re
from collections import Counter
from collections.abc import Callable
from keyword import iskeyword

from promptward.files.nodes import Map
from promptward.integrations.dify.export import Export, Node, by_key, mapping, text
from promptward.integrations.dify.references import REFERENCE, origin
from promptward.integrations.dify.secrets import find_secrets

_IN_NODE = re.compile(rf"\{{\{{#(?:context|histories)#\}}\}}|{REFERENCE.pattern}", re.ASCII)
_RESERVED = ("vars", "true", "false", "none", "self", "loop")
_NOTHING = '""'


def literal(written: str) -> str:
    return re.sub(r"\{(?=[{%#]|\Z)", '{{ "{" }}', written)


def filled(written: str, pattern: re.Pattern[str], expression: Callable[[str], str]) -> str:
    """`expression` is given each placeholder's name, and gives "" for one that stays as text."""
    pieces, done = [], 0
    for found in pattern.finditer(written):
        if value := expression(found[0].strip("{}")):
            pieces += [literal(written[done : found.start()])]
            pieces += [f"{{{{ {value} }}}}"] if value != _NOTHING else []
            done = found.end()
    return "".join([*pieces, literal(written[done:])])


def variable(name: str) -> str:
    plain = name.isidentifier() and not iskeyword(name) and name not in _RESERVED
    return name if plain else f"vars[{_constant(name)}]"


def form_field(name: str, field: Map, is_input: bool) -> str:
    if is_input:
        return f"{variable(name)} | default(input)"
    if field.get("required") and not text(field.get("default")):
        return variable(name)
    return f"{variable(name)} | default({_constant(text(field.get('default')))})"


def _constant(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class Placeholders:
    """Those of one node. `read` is every selector that its prompt names."""

    def __init__(self, export: Export, node: Node, read: list[tuple[str, ...]]) -> None:
        self._export = export
        context = mapping(node.data.get("context"))
        self._has_context = bool(context.get("enabled") and context.get("variable_selector"))
        self._secrets = {secret.value for secret in find_secrets(export)}
        self._titles = Counter(other.title for other in export.nodes.values())
        free = {each for each in map(origin, read) if each and self._kind(each) != "retrieved"}
        free = {each for each in free if each[0] in export.nodes or each == ("sys", "query")}
        self._input = next(iter(free)) if len(free) == 1 else None

    def fill(self, written: str) -> str:
        return filled(written, _IN_NODE, self._named)

    def _named(self, name: str) -> str:
        if name == "#context#" and self._has_context:
            return 'context | default("")'
        return self.expression(tuple(name.strip("#").split("."))) if "." in name else _NOTHING

    def _kind(self, selector: tuple[str, ...]) -> str:
        kind = node.kind if (node := self._export.nodes.get(selector[0])) else ""
        return "retrieved" if kind == "knowledge-retrieval" else kind

    def expression(self, selector: tuple[str, ...]) -> str:
        if len(selector := origin(selector)) < 2:
            return _NOTHING
        scope, name, kind = selector[0], "_".join(selector[1:]), self._kind(selector)
        if scope == "sys":
            return {"query": "input", "files": _NOTHING}.get(name) or variable(name)
        if scope in ("env", "conversation"):
            value = self._export.variables(scope).get(name, mapping(None))
            initial = value.get("value")
            written = initial if isinstance(initial, str) else _constant(initial)
            if initial is None or value.get("value_type") == "secret" or self._leaks(written):
                return variable(name)
            return f"{variable(name)} | default({_constant(written)})"
        if kind == "retrieved":
            return 'context | default("")'
        source = self._export.nodes.get(scope)
        if source and kind == "start":
            field = by_key(source.data.get("variables"), "variable").get(selector[1])
            return form_field(name, field, selector == self._input) if field else variable(name)
        own = source.title if source and self._titles[source.title] == 1 else ""
        name = re.sub(r"\W+", "_", f"{own or f'node_{scope}'}_{name}").strip("_")
        return variable(name) + (" | default(input)" if selector == self._input else "")

    def _leaks(self, written: str) -> bool:
        return any(secret in written for secret in self._secrets)
