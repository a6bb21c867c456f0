"""The variables that a node reads, and those that it gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from promptward.core.errors import NOWHERE, Where
from promptward.files.nodes import Map, place
from promptward.integrations.dify.export import Node, by_key, items, mapping, mappings, text, within
from promptward.integrations.dify.releases import NODES

REFERENCE = re.compile(r"\{\{#(\w{1,50}(?:\.[A-Za-z_]\w{0,29}){1,10})#\}\}", re.ASCII)
CONTEXT = "{{#context#}}"
MODEL_NODES = ("llm", "question-classifier", "parameter-extractor", "agent")


@dataclass(frozen=True)
class Reference:
    """One place where a node reads a variable."""

    selector: tuple[str, ...]  # empty if the author chose none
    where: Where
    needed: bool = True  # else the node does its work without it
    is_context: bool = False

    def __str__(self) -> str:
        return ".".join(self.selector)


def is_aggregator(node: Node) -> bool:
    return node.kind in ("variable-aggregator", "variable-assigner")  # its old name


def outputs(node: Node) -> set[str] | None:
    """Return the names of a node's outputs, or None if they are not known."""
    if "outputs" not in NODES.get(node.kind, {}):
        return None
    data, names = node.data, set(NODES[node.kind]["outputs"])
    if node.kind == "start":
        names |= set(by_key(data.get("variables"), "variable"))
    if node.kind == "code":
        names |= set(mapping(data, "outputs")) | set(by_key(data.get("outputs"), "variable"))
    if data.get("structured_output_enabled"):
        names.add("structured_output")
    if data.get("error_strategy"):
        names |= {"error_message", "error_type"}
    return names.union(
        by_key(data.get("parameters"), "name"),
        by_key(data.get("loop_variables"), "label"),
        by_key(_groups(data), "group_name"),
        mapping(data, "output_schema", "properties"),
    )


def messages(node: Node) -> list[Map]:
    """Return an LLM node's messages. A completion model has one, with no role."""
    template = node.data.get("prompt_template")
    return [template] if isinstance(template, Map) else mappings(template)


def text_key(message: Map) -> str:
    """Return the key of the text in use: the editor keeps a plain and a Jinja edition."""
    return "jinja2_text" if message.get("edition_type") == "jinja2" else "text"


def wording(node: Node) -> str:
    return "\n".join(text(message.get(text_key(message))) for message in messages(node))


def conditions(node: Node) -> list[Map]:
    """Return the conditions in use. An if-else may keep stale ones beside its `cases`."""
    groups = mappings(node.data.get("cases")) or [node.data]
    found = [each for group in groups for each in mappings(group.get("conditions"))]
    return found + mappings(node.data.get("break_conditions"))


def references(node: Node) -> list[Reference]:
    """Return the variables that a node reads, leaving out settings that are switched off."""
    data, found = node.data, list(_of_kind(node))
    if key := NODES.get(node.kind, {}).get("subject"):
        found.append(_selected(data, key, needed=not data.get("query_attachment_selector")))
    vision = mapping(data, "vision", "configs")
    if mapping(data, "vision").get("enabled") and vision.get("variable_selector"):
        found.append(_selected(vision, "variable_selector", needed=False))
    for condition in conditions(node):
        found += [_selected(condition, "variable_selector"), *_written(condition, "value")]
    return found


def _of_kind(node: Node) -> Iterator[Reference]:
    data = node.data
    match node.kind:
        case "llm":
            yield from _of_llm(node)
        case "answer":
            yield from _written(data, "answer")
        case "human-input":
            yield from _written(data, "form_content")
        case "question-classifier" | "parameter-extractor":
            yield from _written(data, "instruction")
            for each in mappings(data.get("classes")):
                yield from _written(each, "name")
        case "code" | "end":
            for bound in mappings(data.get("outputs" if node.kind == "end" else "variables")):
                yield _selected(bound, "value_selector", bool(bound.get("value_selector")))
        case "template-transform":
            yield from _bound_in(text(data.get("template")), data.get("variables"))
        case "variable-aggregator" | "variable-assigner":
            for group in _groups(data) or [data]:
                choices, at = items(group.get("variables")), place(group, "variables", NOWHERE)
                yield from (Reference(_selector(each), at, len(choices) == 1) for each in choices)
        case "iteration":
            yield _selected(data, "output_selector", bool(data.get("output_selector")))
        case "loop":
            for each in mappings(data.get("loop_variables")):
                if each.get("value_type") == "variable":
                    yield _selected(each, "value")
        case "assigner":
            yield from _of_assigner(data)
        case "http-request":
            yield from _of_request(data)
        case "tool" | "agent":
            for key in ("tool_parameters", "tool_configurations", "agent_parameters"):
                for setting in within(data.get(key)):
                    if setting.get("type") == "variable" and items(setting.get("value")):
                        yield _selected(setting, "value")
                    yield from _written(setting, "value")
        case "knowledge-retrieval" if data.get("metadata_filtering_mode") == "manual":
            for condition in within(data.get("metadata_filtering_conditions")):
                yield from _written(condition, "value")


def _of_llm(node: Node) -> Iterator[Reference]:
    data = node.data
    jinja = []
    for message in messages(node):
        if text_key(message) == "text":
            yield from _written(message, "text")
        else:
            jinja.append(text(message.get("jinja2_text")))
    if jinja:
        bound = mapping(data, "prompt_config").get("jinja2_variables")
        yield from _bound_in("\n".join(jinja), bound)
    yield from _written(mapping(data, "memory"), "query_prompt_template")
    if node.has_context and CONTEXT in wording(node):
        yield replace(_selected(data["context"], "variable_selector"), is_context=True)


def _of_assigner(data: Map) -> Iterator[Reference]:
    if "items" not in data:
        yield _selected(data, "assigned_variable_selector")
        if data.get("write_mode") != "clear":
            yield _selected(data, "input_variable_selector")
    for item in mappings(data.get("items")):
        yield _selected(item, "variable_selector")
        takes_none = item.get("operation") in ("clear", "remove-first", "remove-last")
        if item.get("input_type") == "variable" and not takes_none:
            yield _selected(item, "value")


def _of_request(data: Map) -> Iterator[Reference]:
    for key in ("url", "headers", "params"):
        yield from _written(data, key)
    if (authorization := mapping(data, "authorization")).get("type") == "api-key":
        yield from _written(mapping(authorization, "config"), "api_key")
    if (body := mapping(data, "body")).get("type") != "none":
        yield from _written(body, "data")
        for part in mappings(body.get("data")):
            if part.get("type") == "file":
                yield _selected(part, "file", bool(part.get("file")))
            else:
                yield from (*_written(part, "key"), *_written(part, "value"))


def _groups(data: Map) -> list[Map]:
    settings = mapping(data, "advanced_settings")
    return mappings(settings.get("groups")) if settings.get("group_enabled") else []


def _bound_in(template: str, bound: object) -> Iterator[Reference]:
    words = set(re.findall(r"\w+", template))
    for name, each in by_key(bound, "variable").items():
        yield _selected(each, "value_selector", name in words)


def _selector(value: object) -> tuple[str, ...]:
    """Return a selector's parts. `[start, "sys.query"]` is an old `[start, sys, query]`."""
    return tuple(part for each in items(value) for part in text(each).split(".") if part)


def _selected(holder: Map, key: str, needed: bool = True) -> Reference:
    return Reference(_selector(holder.get(key)), place(holder, key, NOWHERE), needed)


def _written(holder: Map, key: str) -> list[Reference]:
    names = dict.fromkeys(REFERENCE.findall(text(holder.get(key))))
    return [Reference(tuple(name.split(".")), place(holder, key, NOWHERE)) for name in names]


def origin(selector: tuple[str, ...]) -> tuple[str, ...]:
    """Return the selector without a start node that only passes a system variable on."""
    return selector[1:] if selector[1:2] == ("sys",) and len(selector) > 2 else selector
