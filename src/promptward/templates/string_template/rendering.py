"""A tree and its variables as text."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from promptward.core.text import from_java
from promptward.templates.jinja import MAX_RENDERED_CHARACTERS, MAX_STEPS
from promptward.templates.string_template.syntax import Tree, arguments

Scope = ChainMap[str, Any]


class _Pending(NamedTuple):
    """A subtemplate with its arguments. It is rendered where it is written."""

    body: Tree
    variables: dict[str, Any]


class _Page:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.indents: list[str] = []
        self.length = 0
        self.line_ends = 0  # those that stand in the template, which do not count as output
        self._line_begun = False

    @property
    def output(self) -> int:
        return self.length - self.line_ends

    def write(self, text: str) -> None:
        for number, line in enumerate(text.replace("\r", "").split("\n")):
            indent = "" if (self._line_begun and not number) or not line else "".join(self.indents)
            if piece := "\n" * bool(number) + indent + line:
                self._line_begun = bool(line)
                self.pieces.append(piece)
                self.length += len(piece)
                if self.length > MAX_RENDERED_CHARACTERS:
                    raise OverflowError


def render(tree: Tree, variables: Mapping[str, Any]) -> str:
    """Render a tree. Raises OverflowError past the limits, IndexError for last() of nothing."""
    page = _Page()
    _Rendering().block(tree, ChainMap(dict(variables)), page, blank=True)
    return from_java("".join(page.pieces))


class _Rendering:
    def __init__(self) -> None:
        self._steps = 0
        self._line_has_text = False

    def _step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > MAX_STEPS:
            raise OverflowError

    def block(self, block: Tree, scope: Scope, page: _Page, blank: bool = False) -> bool:
        """Write a block, dropping lines of empty tags. `blank`: the line has had no tag so far."""
        for node in block.parts:
            self._step()
            if node.kind == "newline":
                if blank or self._line_has_text:
                    page.write("\n")
                    page.line_ends += 1
                self._line_has_text, blank = False, True
            elif node.kind == "indent":
                page.indents.append(node.token.text)
                self.block(node, scope, page, blank=True)
                page.indents.pop()
                blank = False
            elif node.kind == "if":
                blank = self._branch(node.parts, scope, page)
            else:
                before, blank = page.output, False
                if node.kind == "text":
                    page.write(node.token.text)
                else:
                    value, *options = node.parts
                    self._write(self._value(value, scope), scope, page, self._set(options, scope))
                self._line_has_text |= page.output > before
        return blank

    def _branch(self, parts: Sequence[Tree], scope: Scope, page: _Page) -> bool:
        for at in range(0, len(parts), 2):
            if at + 1 == len(parts):
                return self.block(parts[at], scope, page)
            if self._holds(parts[at], scope):
                return self.block(parts[at + 1], scope, page) and at + 2 == len(parts)
        return False

    def _holds(self, node: Tree, scope: Scope) -> bool:
        if node.kind in ("or", "and", "not"):
            results = [self._holds(part, scope) for part in node.parts]
            return {"or": any(results), "and": all(results), "not": not any(results)}[node.kind]
        value = self._value(node, scope)
        return bool(value) if isinstance(value, bool | list | dict) else value is not None

    def _set(self, options: list[Tree], scope: Scope) -> dict[str, str | None]:
        given = [option for option in options if option.parts]
        return {o.token.text: self._text(self._value(o.parts[0], scope), scope) for o in given}

    def _write(self, value: Any, scope: Scope, page: _Page, options: dict[str, Any]) -> None:
        self._step()
        value = options.get("null") if value is None else value
        if isinstance(value, _Pending):
            self.block(value.body, scope.new_child(value.variables), page)
        elif isinstance(value, list | dict):
            begun = False
            for item in value:
                if begun and (item is not None or options.get("null") is not None):
                    page.write(options.get("separator") or "")
                before = page.output
                self._write(item, scope, page, options)
                begun |= page.output > before
        elif value is not None:
            page.write(str(value).lower() if isinstance(value, bool) else str(value))

    def _text(self, value: Any, scope: Scope) -> str | None:
        if value is None or isinstance(value, str):
            return value
        page = _Page()
        self._write(value, scope, page, {})
        self._step(page.length // 100)
        return "".join(page.pieces)

    def _value(self, node: Tree, scope: Scope) -> Any:
        kind, text = node.kind, node.token.text
        if kind == "subtemplate":
            return _Pending(node.parts[0], dict.fromkeys([*arguments(node), "i", "i0"]))
        values = [self._value(part, scope) for part in node.parts if kind not in ("map", "zip")]
        self._step(1 + sum(len(value) for value in values if isinstance(value, list)))
        match kind:
            case "name":
                return scope.get(text)
            case "property":
                return _property(values[0], self._text(values[1], scope))
            case "call":
                return _call(text, values[0])
            case "str":
                return self._text(values[0], scope)
            case "list":
                return [item for value in values for item in _items(value)]
            case "map":
                return self._mapped(self._value(node.parts[0], scope), node.parts[1:])
            case "zip":
                columns = [self._value(part, scope) for part in node.parts[:-1]]
                rows = list(zip_longest(*([] if c is None else _items(c) for c in columns)))
                self._step(len(rows))
                return [_applied(node.parts[-1], row, at) for at, row in enumerate(rows)]
        return {"string": text, "true": True, "false": False, "null": None}[kind]

    def _mapped(self, value: Any, templates: Sequence[Tree]) -> Any:
        results, count = list[_Pending | None](), 0
        for item in _items(value):
            self._step()
            template = templates[count % len(templates)]
            results.append(None if item is None else _applied(template, [item], count))
            count += item is not None
        return results if isinstance(value, list | dict) else results[0]


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [value]


def _applied(template: Tree, values: Sequence[Any], index: int) -> _Pending:
    names = arguments(template)
    given = dict.fromkeys(names) | dict(zip(names, values, strict=False))
    return _Pending(template.parts[0], given | {"i": index + 1, "i0": index})


def _property(owner: Any, key: str | None) -> Any:
    if not isinstance(owner, dict) or key is None:
        return None
    return owner.get(key, {"keys": list(owner), "values": list(owner.values())}.get(key))


def _call(function: str, value: Any) -> Any:
    if function == "length":
        return 0 if value is None else len(_items(value))
    if function == "strlen":  # Java counts UTF-16 units
        return sum(1 + (sign > "\uffff") for sign in value) if isinstance(value, str) else 0
    if function == "trim":
        return value.strip("".join(map(chr, range(33)))) if isinstance(value, str) else value
    if not isinstance(value, list | dict):
        return None if function in ("rest", "trunc") else value
    items = list(value)
    if function == "first":
        return items[0] if items else value
    if function == "last":
        return items[-1] if items or isinstance(value, list) else value
    if function in ("rest", "trunc"):
        return (items[1:] if function == "rest" else items[:-1]) or None
    return items[::-1] if function == "reverse" else [item for item in items if item is not None]
