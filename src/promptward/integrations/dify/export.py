"""An exported app, with the values that Dify would read and the line of each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.core.inspection import Remark
from promptward.core.sentence import sentence
from promptward.files.nodes import Bare, Map, place
from promptward.files.text import read_bytes, read_text, shown
from promptward.files.yaml_document import parse_yaml

MAX_BYTES = 10 * 2**20  # Dify's own limit
GRAPH_MODES = ("workflow", "advanced-chat")
BASIC_MODES = ("chat", "agent-chat", "completion")
MODES = (*GRAPH_MODES, *BASIC_MODES, "agent")

Judged = tuple[bool, Remark]  # True for a finding, False for a warning


@dataclass(frozen=True, eq=False)
class Node:
    """One node of the graph. `data` holds its settings."""

    id: str
    kind: str
    data: Map
    parent: str  # the id of the iteration or loop that holds it

    @property
    def title(self) -> str:
        return text(self.data.get("title")).strip()

    @property
    def name(self) -> str:
        return f'"{self.title}" ({self.id})' if self.title else self.id

    @property
    def has_context(self) -> bool:
        context = mapping(self.data, "context")
        return bool(context.get("enabled") and context.get("variable_selector"))

    def remark(self, code: str, message: str, where: Where | None = None) -> Remark:
        return Remark(code, message, where or place(self.data, "type", NOWHERE), self.name)


@dataclass(frozen=True)
class Edge:
    """A link between two nodes. `handle` names the branch by which it leaves."""

    source: str
    target: str
    handle: str
    where: Where


@dataclass
class Export:
    """An exported app: the whole document, and its graph if it has one."""

    document: Map
    mode: str
    nodes: dict[str, Node] = field(default_factory=dict)  # without the canvas's notes
    twins: list[Node] = field(default_factory=list)  # those whose id a later node takes
    edges: list[Edge] = field(default_factory=list)

    @property
    def workflow(self) -> Map:
        return mapping(self.document, "workflow")

    @property
    def settings(self) -> Map:
        """The prompt and model settings of an app that has no graph."""
        return mapping(self.document, "model_config")

    @property
    def version(self) -> str:
        return text(self.document.get("version")) or "0.1.0"

    def where(self, key: str) -> Where:
        return place(self.document, key, NOWHERE)

    def variables(self, scope: str) -> dict[str, Map]:
        """The app's `env` or `conversation` variables, by name."""
        key = "environment_variables" if scope == "env" else "conversation_variables"
        return by_key(self.workflow.get(key), "name")


def mapping(value: object, *keys: str) -> Map:
    """Return the mapping under `keys`, or an empty one: Dify omits or nulls what is unset."""
    for key in keys:
        value = mapping(value).get(key)
    return value if isinstance(value, Map) else Map(NOWHERE)


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Map]:
    return [item for item in items(value) if isinstance(item, Map)]


def by_key(value: object, key: str) -> dict[str, Map]:
    return {text(item.get(key)): item for item in mappings(value)}


def text(value: object) -> str:
    """Return a scalar as text, else "". YAML may type an id as a number or a boolean."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def within(value: object) -> Iterator[Map]:
    """Every mapping in `value`, itself included."""
    if isinstance(value, Map):
        yield value
    for child in value.values() if isinstance(value, Map) else items(value):
        yield from within(child)


def read_export(path: Path, named_at: Where = NOWHERE, shown_as: str = "") -> Export:
    """Read an exported app. Raises InputError for a file that is not one."""
    data, file = read_bytes(path, named_at), Where(shown_as or shown(path))
    if data.startswith(b"PK\x03\x04"):
        raise InputError("this is an archive. Export the app as YAML.", file)
    if len(data) > MAX_BYTES:
        raise InputError(
            sentence("the file is over {most} MiB, which Dify refuses.", most=MAX_BYTES // 2**20),
            file,
        )
    parsed = parse_yaml(read_text(path), Where(file.file, 1))
    document = mapping(_typed(parsed, yaml.SafeLoader("")))
    if not isinstance(app := document.get("app"), Map):
        pipeline = "rag_pipeline" in document
        why = sentence("it is a knowledge pipeline") if pipeline else sentence('it has no "app"')
        raise InputError(sentence("this is not an exported Dify app: {why}.", why=why), file)
    export = Export(document, text(app.get("mode")))
    if export.mode not in MODES:
        raise InputError(
            unknown(sentence("app mode"), export.mode, MODES), place(app, "mode", file)
        )
    if export.mode in BASIC_MODES and not export.settings:
        raise InputError(
            sentence('a {mode} app needs "model_config".', mode=export.mode), export.where("app")
        )
    if export.mode in GRAPH_MODES:
        _read_graph(export)
    return export


def _read_graph(export: Export) -> None:
    graph = mapping(export.workflow, "graph")
    at = place(export.document.get("workflow"), "graph", export.where("app"))
    for key, found in {"nodes": graph.get("nodes"), "edges": graph.get("edges") or []}.items():
        if not isinstance(found, list) or len(mappings(found)) < len(found):
            raise InputError(
                sentence('"workflow.graph.{key}" must be a list of {key}.', key=key), at
            )
    for entry in graph["nodes"]:
        data, id_ = entry.get("data"), text(entry.get("id"))
        if entry.get("type") == "custom-note":
            continue
        if not (id_ and isinstance(data, Map)):
            raise InputError('a node needs "id" and "data".', entry.where)
        parent = entry.get("parentId") or data.get("iteration_id") or data.get("loop_id")
        if id_ in export.nodes:
            export.twins.append(export.nodes[id_])
        export.nodes[id_] = Node(id_, text(data.get("type")), data, text(parent))
    for entry in mappings(graph.get("edges")):
        source, target = text(entry.get("source")), text(entry.get("target"))
        handle = text(entry.get("sourceHandle")) or "source"
        export.edges.append(Edge(source, target, handle, place(entry, "source", at)))


def _typed(value: Any, loader: Any) -> Any:
    """Return a copy with scalars typed as in YAML 1.1, which Dify reads: `no` is false."""
    if isinstance(value, Bare):
        tag = loader.resolve(yaml.ScalarNode, value, (True, False))
        if tag.endswith((":null", ":bool", ":int", ":float")):
            with suppress(ValueError):
                return loader.yaml_constructors[tag](loader, yaml.ScalarNode(tag, value))
        return str(value)
    if isinstance(value, Map):
        copy = Map(value.where)
        for key, child in value.items():
            copy.put(key, _typed(child, loader), value.lines[key])
        return copy
    return [_typed(item, loader) for item in value] if isinstance(value, list) else value
