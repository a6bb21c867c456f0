"""What an export uses that some Dify releases lack, and what can be done about each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from promptward.core.errors import NOWHERE, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place
from promptward.integrations.dify.export import Export, Node, items, mapping, mappings, text, within
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.references import REFERENCE, conditions, origin, references
from promptward.integrations.dify.releases import FACTS, NODES, version

_TYPES, _FIELDS = FACTS["types"], FACTS["fields"]
_NEWER_VARIABLES = {("sys", "timestamp"): "1.10.0", ("llm", "reasoning_content"): "1.9.0"}
_SAME = sentence("It behaves as before.")
Downgrade = Callable[[], None] | str  # makes the change, or says what no older form can express


@dataclass(frozen=True)
class Feature:
    """Something an export uses. Before `since` it is ignored, needs rewriting, or is lost."""

    since: str
    what: str
    fate: Literal["idle", "rewritable", "lost"]
    effect: str  # of the change, or of the loss
    where: Where
    change: Callable[[], object] | None = None


def features(export: Export, flow: Flow) -> Iterator[tuple[Node | None, Feature]]:
    """Yield each feature that the export uses, with its node, or None for the app's own."""
    yield from ((None, feature) for feature in _of_app(export))
    for node in export.nodes.values():
        yield from ((node, feature) for feature in _of_node(node, export))
    for node, _ in flow.forks:
        yield (
            node,
            _lost(
                "0.8.0",
                sentence("a parallel branch"),
                node.data,
                "type",
                sentence("only one would run"),
            ),
        )


def _lost(since: str, what: str, holder: Map, key: str, loss: str = "") -> Feature:
    return Feature(
        since, what, "lost", loss or sentence("the run would fail"), place(holder, key, NOWHERE)
    )


def _idle(since: str, holder: Map, key: str, effect: str = _SAME) -> Iterator[Feature]:
    if key in holder:
        at = place(holder, key, NOWHERE)
        yield Feature(since, f'"{key}"', "idle", effect, at, partial(holder.pop, key, None))


def _rewritten(since: str, what: str, holder: Map, key: str, new: Any, effect: str) -> Feature:
    change = partial(holder.update, {key: new})
    return Feature(since, what, "rewritable", effect, place(holder, key, NOWHERE), change)


def _of_app(export: Export) -> Iterator[Feature]:
    document, workflow = export.document, export.workflow
    if export.mode == "agent":
        yield _lost(
            "1.16.0",
            sentence('the app mode "agent"'),
            document,
            "app",
            sentence("the import would fail"),
        )
    for key in ("agent", "agent_packages"):
        yield from _idle("1.16.0", document, key)
    yield from _idle("1.18.0", document, "site", sentence("Set the web app's look again in Dify."))
    yield from _idle(
        "1.0.0", document, "dependencies", sentence("Built-in models and tools are used.")
    )
    yield from _idle("1.9.0", workflow, "rag_pipeline_variables")
    if export.variables("conversation"):
        yield _lost(
            "0.7.0", sentence("a conversation variable"), workflow, "conversation_variables"
        )
    for scope in ("env", "conversation"):
        for name, variable in export.variables(scope).items():
            yield from _of_type(name, variable, "value_type")
    for entry in mappings(export.settings.get("user_input_form")):
        for kind in entry.keys() & _TYPES.keys():
            yield _lost(_TYPES[kind], sentence('the input type "{kind}"', kind=kind), entry, kind)
    yield from _providers(export.settings)


def _of_type(name: object, holder: Map, key: str) -> Iterator[Feature]:
    kind = text(holder.get(key))
    what = sentence('the type "{kind}" of "{name}"', kind=kind, name=text(name))
    if kind in ("integer", "float"):
        yield _rewritten(
            "1.7.0", what, holder, key, "number", sentence('It is a "number", of equal value.')
        )
    elif kind in _TYPES:
        yield _lost(_TYPES[kind], what, holder, key)


def _providers(data: Map) -> Iterator[Feature]:
    for holder in within(data):
        for key in ("provider", "provider_id", "provider_name", "embedding_provider_name"):
            if len(parts := text(holder.get(key)).split("/")) == 3:
                what = sentence('the plugin "{plugin}"', plugin=holder[key])
                if parts[0] == "langgenius":
                    effect = sentence(
                        'The built-in "{name}" is used, if that release has it.', name=parts[2]
                    )
                    yield _rewritten("1.0.0", what, holder, key, parts[2], effect)
                else:
                    yield _lost("1.0.0", what, holder, key)


def _of_node(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    if node.kind in NODES:
        yield _lost(
            NODES[node.kind]["since"], sentence("the {kind} node", kind=node.kind), data, "type"
        )
    for key, field in (_FIELDS["any"] | _FIELDS.get(node.kind, {})).items():
        if "loss" in field and _in_use(data.get(key), field):
            yield _lost(field["since"], f'"{key}"', data, key, field["loss"])
        else:
            effect = field.get("effect", _SAME) if data.get(key) else _SAME
            yield from _idle(field["since"], data, key, effect)
    yield from _providers(data)
    yield from _of_variables(node, export)
    yield from _of_kind(node, export)


def _in_use(value: object, field: dict[str, Any]) -> bool:
    """Whether a field's value changes what its node does, by the field's rule in facts.toml."""
    if "when" in field:
        return bool(value == field["when"])
    if "unless" in field:
        return value not in (None, field["unless"])
    return bool(mapping(value).get(field["switch"]) if "switch" in field else value)


def _of_variables(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    for variable in mappings(data.get("variables")) if node.kind == "start" else []:
        yield from _of_type(variable.get("variable"), variable, "type")
        shown = sentence("The web app's form shows the input.") if variable.get("hide") else _SAME
        yield from _idle("1.4.3", variable, "hide", shown)
    for name, output in mapping(data, "outputs").items():
        yield from _of_type(name, mapping(output), "type")
    for parameter in mappings(data.get("parameters")):
        yield from _of_type(parameter.get("name"), parameter, "type")
    for variable in mappings(data.get("loop_variables")):
        yield from _of_type(variable.get("label"), variable, "var_type")
    for condition in conditions(node):
        if condition.get("sub_variable_condition"):
            yield _lost(
                "0.10.0", sentence("a condition on files"), condition, "sub_variable_condition"
            )
        if isinstance(condition.get("value"), bool):
            yield _lost("1.8.0", sentence("a condition on a boolean"), condition, "value")
    for reference in references(node):
        scope, name, *_ = (*origin(reference.selector), "", "")
        kind = export.nodes[scope].kind if scope in export.nodes else scope
        if since := _NEWER_VARIABLES.get((kind, name)):
            what = sentence("the variable {reference}", reference=reference)
            yield Feature(since, what, "lost", sentence("it would have no value"), reference.where)


def _of_kind(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    match node.kind:
        case "assigner" if text(data.get("version")) == "2":
            rewrite = _old_assigner(data)
            yield _converted(
                "0.13.0", sentence("version 2 of the assigner"), data, "items", rewrite
            )
            for item in mappings(data.get("items")):
                if (operation := item.get("operation")) in ("remove-first", "remove-last"):
                    yield _lost(
                        "1.4.0",
                        sentence('the operation "{operation}"', operation=operation),
                        item,
                        "operation",
                    )
        case "http-request" if isinstance(mapping(data, "body").get("data"), list):
            yield _converted(
                "0.10.0", sentence("a body in parts"), data, "body", _old_request_body(data)
            )
        case "knowledge-retrieval":
            ranking = mapping(data, "multiple_retrieval_config")
            if ranking.get("reranking_mode") == "weighted_score":
                loss = sentence("documents would rank differently")
                yield _lost(
                    "0.7.0", sentence("ranking by weights"), ranking, "reranking_mode", loss
                )
        case "iteration" if data.get("flatten_output") is False and _gathers_lists(node, export):
            loss = sentence("the lists would be joined into one")
            yield _lost("1.10.0", '"flatten_output"', data, "flatten_output", loss)
        case "iteration":
            yield from _idle("1.10.0", data, "flatten_output")
        case "tool" | "agent":
            yield from _of_plugin_node(data)


def _of_plugin_node(data: Map) -> Iterator[Feature]:
    what = sentence("version 2 of tool settings")
    for key, since in (("version", "1.6.0"), ("tool_node_version", "1.7.0")):
        if text(data.get(key)) == "2" and "agent_node_kind" not in data:
            yield _converted(since, what, data, key, _old_tool_settings(data))
    for holder in within(data):
        for key in ("provider_type", "type"):
            if holder.get(key) == "mcp":
                yield _lost("1.6.0", sentence("an MCP tool"), holder, key)
    meta = mapping(data, "meta")
    if version(needed := text(meta.get("minimum_dify_version"))):
        loss = sentence("the plugin would not install")
        yield _lost(
            needed, sentence("this version of its plugin"), meta, "minimum_dify_version", loss
        )


def _converted(since: str, what: str, data: Map, key: str, change: Downgrade) -> Feature:
    if isinstance(change, str):
        return _lost(since, what, data, key, change)
    effect = sentence("It is written in the older form, and behaves as before.")
    return Feature(since, what, "rewritable", effect, place(data, key, NOWHERE), change)


def _gathers_lists(node: Node, export: Export) -> bool:
    """Whether the rounds of an iteration may give lists."""
    id_, name, *_ = (*map(text, items(node.data.get("output_selector"))), "", "")
    source = export.nodes.get(id_)
    if source and source.kind == "code":
        declared = mapping(source.data, "outputs", name)
        return text(declared.get("type")).startswith("array")
    texts = {("llm", "text"), ("tool", "text"), ("template-transform", "output")}
    return not source or (source.kind, name) not in texts


def _old_assigner(data: Map) -> Downgrade:
    """Rewrite a version 2 assigner as version 1."""
    steps = mappings(data.get("items"))
    if len(steps) != 1:
        return sentence("the older assigner writes exactly one variable")
    [step] = steps
    operation = step.get("operation")
    copies = operation in ("over-write", "append") and step.get("input_type") == "variable"
    if not copies and operation != "clear":
        return sentence("the older assigner only copies, appends or clears a variable")

    def change() -> None:
        del data["items"], data["version"]
        data["assigned_variable_selector"] = step.get("variable_selector")
        data["input_variable_selector"] = step.get("value") if copies else []
        data["write_mode"] = operation

    return change


def _old_request_body(data: Map) -> Downgrade:
    """Rewrite a request body in parts as one text."""
    body = data["body"]
    parts = [] if body.get("type") == "none" else mappings(body["data"])
    if any(part.get("type") == "file" for part in parts):
        return sentence("the file would not be sent")
    lines = [text(part.get("value")) for part in parts]
    if body.get("type") in ("form-data", "x-www-form-urlencoded"):
        keys = [text(part.get("key")) for part in parts]
        if any("\n" in line for line in lines) or any(":" in key for key in keys):
            return sentence("the older form cannot hold a line break, or a colon in a name")
        lines = [f"{key}:{line}" for key, line in zip(keys, lines, strict=True) if key]
    return lambda: body.update(data="\n".join(lines))


def _old_tool_settings(data: Map) -> Downgrade:
    """Rewrite a tool's settings from version 2's {type, value} to bare values."""
    settings = mapping(data, "tool_configurations")
    slots = [(settings, name) for name in settings]
    for parameter in mapping(data, "agent_parameters").values():
        for tool in mappings(mapping(parameter).get("value")):
            for key in ("settings", "parameters"):
                slots += [(mapping(slot), "value") for slot in mapping(tool, key).values()]
    wrapped = [(holder, key, holder[key]) for holder, key in slots if _is_wrapped(holder.get(key))]
    for holder, _, setting in wrapped:
        # An agent fills references anywhere in its parameters; a tool's settings are fixed.
        written = holder is settings and REFERENCE.search(text(setting.get("value")))
        if written or (setting["type"] == "variable" and setting.get("value")):
            return sentence("a setting that comes from a variable would have no value")
    parameters = mapping(data, "tool_parameters")
    values = {name: mapping(parameter).get("value") for name, parameter in parameters.items()}
    for name, value in values.items():
        if isinstance(value, dict | list) and parameters[name].get("type") == "constant":
            return sentence(
                'the parameter "{name}" would be refused, being a list or an object', name=name
            )

    def change() -> None:
        for holder, key, setting in wrapped:
            holder[key] = setting.get("value")
        for name, value in values.items():
            if value is None:  # newer releases skip it, and older ones refuse it
                parameters.pop(name, None)
        data.pop("tool_node_version", None)
        data.pop("version", None)

    return change


def _is_wrapped(setting: Any) -> bool:
    return mapping(setting).get("type") in ("constant", "mixed", "variable")
