"""What differs between two exports, apart from how the canvas looks."""

from collections.abc import Iterator
from os.path import commonprefix
from typing import Any

from promptward.core.errors import Where
from promptward.core.inspection import Remark
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.files.nodes import Map, place
from promptward.integrations.dify.check import presented
from promptward.integrations.dify.export import Export, Node, items
from promptward.integrations.dify.references import text_key
from promptward.integrations.dify.releases import FACTS
from promptward.integrations.dify.secrets import Mask, find_secrets

_KEYS = FACTS["diff"]
_LEAD = 20


def differences(old: Export, new: Export) -> list[Remark]:
    """Return a remark for each setting, node and edge that differs, with secrets masked."""
    mask = Mask(find_secrets(old) + find_secrets(new))
    changed = _differing(_app(old), _app(new), (), new.document.where, mask)
    found = [Remark("changed", message, where) for message, where in changed]
    for id_, node in new.nodes.items():
        if id_ not in old.nodes:
            found.append(
                node.remark("added", sentence("the {kind} node was added.", kind=node.kind))
            )
            continue
        changed = _differing(_data(old.nodes[id_]), _data(node), (), node.data.where, mask)
        found += [node.remark("changed", message, where) for message, where in changed]
    for id_, node in old.nodes.items():
        if id_ not in new.nodes:
            found.append(
                node.remark("removed", sentence("the {kind} node was removed.", kind=node.kind))
            )
    found += [*_edges_only_in(new, old, "added"), *_edges_only_in(old, new, "removed")]
    return presented(found, mask)


def _edges_only_in(export: Export, other: Export, code: str) -> Iterator[Remark]:
    shared = {(edge.source, edge.handle, edge.target) for edge in other.edges}
    names = {id_: node.name for id_, node in export.nodes.items()}
    for edge in export.edges:
        if (edge.source, edge.handle, edge.target) not in shared:
            by = (
                ""
                if edge.handle == "source"
                else sentence(' from the branch "{handle}"', handle=edge.handle)
            )
            message = sentence(
                "the edge{by} to {target} was {code}.",
                by=by,
                target=names.get(edge.target, edge.target),
                code=code,
            )
            yield Remark(code, message, edge.where, names.get(edge.source, edge.source))


def _without(holder: Map, keys: Any) -> Map:
    kept = Map(holder.where)
    kept.update({key: value for key, value in holder.items() if key not in keys})
    kept.lines = dict(holder.lines)
    return kept


def _app(export: Export) -> Map:
    """Return the app's own settings and variables, without its graph and looks."""
    found = _without(export.document, ("workflow", "model_config", "kind"))
    found["app"] = _without(found["app"], _KEYS["looks"])
    lists = ("graph", "environment_variables", "conversation_variables")
    for part in (export.settings, _without(export.workflow, lists)):
        found.update(part)
        found.lines |= part.lines
    for scope in ("env", "conversation"):
        found[scope] = Map(export.document.where)
        for name, variable in export.variables(scope).items():
            kept = _without(variable, ("id", "selector", "description"))
            found[scope].put(name, kept, variable.where.line)
    return found


def _data(node: Node) -> Map:
    form = ["params"] if node.kind == "tool" else []
    private = [key for key in node.data if key.startswith("_")]
    return _without(node.data, _KEYS["canvas"] + form + private)


def _comparable(value: Any, path: tuple[str, ...]) -> Any:
    """Return a row without the editor's random id. A branch keeps its id, which edges name."""
    if not isinstance(value, Map) or not (path and path[-1].isdigit()):
        return value
    if path[0] == "prompt_template":
        unused = "text" if text_key(value) != "text" else "jinja2_text"
        return _without(value, ("id", "edition_type", unused))
    return value if path[0] in ("classes", "user_actions") else _without(value, ("id",))


def _differing(
    old: Any, new: Any, path: tuple[str, ...], at: Where, mask: Mask
) -> Iterator[tuple[str, Where]]:
    """Yield a message and a place for each value that differs, at any depth."""
    old, new = _comparable(old, path), _comparable(new, path)
    if isinstance(old, Map) and isinstance(new, Map):
        for key in dict.fromkeys([*new, *old]):
            here = place(new, key, at) if new.where.file else at
            yield from _differing(old.get(key), new.get(key), (*path, key), here, mask)
    elif isinstance(old, list) and len(old) == len(items(new)) and path[-1] != "variable_selector":
        for index, pair in enumerate(zip(old, items(new), strict=True), 1):
            yield from _differing(*pair, (*path, str(index)), at, mask)
    elif old != new and not (_is_unset(old) and _is_unset(new)):
        change = _described(old, new, path[0] in _KEYS["shown"], mask)
        yield sentence("{key} {change}.", key=".".join(path), change=change), at


def _is_unset(value: Any) -> bool:
    return value in (None, "", [], {})


def _described(old: Any, new: Any, shown: bool, mask: Mask) -> str:
    if shown and isinstance(old, str) and isinstance(new, str):
        old, new = mask(old), mask(new)
        start = max(0, len(commonprefix([old, new])) - _LEAD)  # noqa: RUF071
        cut = "…" if start else ""
        return sentence(
            "went from {old} to {new}", old=quote(cut + old[start:]), new=quote(cut + new[start:])
        )
    if shown and isinstance(old, int | float) and isinstance(new, int | float):
        return sentence("went from {old} to {new}", old=str(old).lower(), new=str(new).lower())
    return (
        sentence("was added")
        if _is_unset(old)
        else sentence("was removed")
        if _is_unset(new)
        else "changed"
    )
