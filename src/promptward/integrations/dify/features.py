"""What an export uses that some Dify releases lack, and what can be done about each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from promptward.core.errors import NOWHERE, Where
from promptward.files.nodes import Map, place
from promptward.integrations.dify import rewrites
from promptward.integrations.dify.export import Export, Node, items, mapping, mappings, text, within
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.references import conditions, origin, references
from promptward.integrations.dify.releases import version

# The release that brought each kind of node.
NODES = {
    kind: release
    for release, kinds in {
        "0.6.0": "start end answer llm knowledge-retrieval if-else code template-transform "
        "question-classifier http-request tool variable-assigner",
        "0.6.9": "variable-aggregator iteration parameter-extractor",
        "0.7.0": "assigner",
        "0.8.0": "iteration-start",
        "0.10.0": "document-extractor list-operator",
        "1.0.0": "agent",
        "1.0.1": "loop loop-start",
        "1.2.0": "loop-end",
        "1.9.0": "datasource knowledge-index",
        "1.10.0": "trigger-webhook trigger-schedule trigger-plugin",
        "1.13.0": "human-input",
        "1.18.0": "knowledge-retrieval-v2",
    }.items()
    for kind in kinds.split()
}
_TYPES = {
    "file": "0.10.0",
    "file-list": "0.10.0",
    "boolean": "1.8.0",
    "array[boolean]": "1.8.0",
    "checkbox": "1.8.0",
    "json_object": "1.11.0",
}
_SAME = "It behaves as before."


@dataclass(frozen=True)
class _Field:
    """A node's field that older releases ignore. `loss` is what follows if it `matters`."""

    kind: str  # of node; "" for any
    key: str
    since: str
    loss: str = ""
    matters: Callable[[Any], object] = bool
    effect: str = _SAME  # of removing it where it is set, and nothing is lost


_FIELDS = [
    _Field(
        "iteration", "is_parallel", "0.11.0", effect="Items run one by one, to the same result."
    ),
    _Field("iteration", "parallel_nums", "0.11.0"),
    _Field(
        "iteration",
        "error_handle_mode",
        "0.11.0",
        "one failed item would fail the run",
        lambda mode: mode not in (None, "terminated"),
    ),
    _Field(
        "list-operator",
        "extract_by",
        "0.12.0",
        "the whole list would pass, not one item",
        lambda setting: mapping(setting).get("enabled"),
    ),
    _Field("", "error_strategy", "0.14.0", "an error would fail the run, not be handled"),
    _Field("", "default_value", "0.14.0"),
    _Field(
        "",
        "retry_config",
        "0.14.2",
        "a failure would not be retried",
        lambda setting: mapping(setting).get("retry_enabled"),
    ),
    _Field(
        "knowledge-retrieval",
        "metadata_filtering_mode",
        "1.1.0",
        "documents would not be filtered",
        lambda mode: mode not in (None, "disabled"),
    ),
    _Field("knowledge-retrieval", "metadata_filtering_conditions", "1.1.0"),
    _Field("knowledge-retrieval", "metadata_model_config", "1.1.0"),
    _Field("loop", "loop_variables", "1.2.0", "the loop's variables would not exist"),
    _Field("agent", "memory", "1.2.0", "the agent would forget the conversation"),
    _Field("llm", "structured_output_enabled", "1.3.0", "the reply would not follow the schema"),
    _Field("llm", "structured_output", "1.3.0"),
    _Field(
        "http-request",
        "ssl_verify",
        "1.3.0",
        "an untrusted certificate would be refused",
        lambda verify: verify is False,
    ),
    _Field("tool", "credential_id", "1.7.0", effect="The tool uses the workspace's credential."),
    _Field(
        "llm",
        "reasoning_format",
        "1.9.0",
        "a reasoning model's <think> block would stay in the text",
        lambda form: form == "separated",
    ),
    _Field(
        "knowledge-retrieval",
        "query_attachment_selector",
        "1.11.0",
        "images would not be searched for",
    ),
    _Field("agent", "agent_node_kind", "1.16.0", "this kind of agent would not run"),
]


@dataclass(frozen=True)
class Feature:
    """Where it is lacking, it is `idle` (harmless), `rewritable` (fails as written) or `lost`."""

    since: str
    what: str
    fate: Literal["idle", "rewritable", "lost"]
    effect: str  # of the change, or of the loss
    where: Where
    change: Callable[[], object] | None = None


def features(export: Export, flow: Flow) -> Iterator[tuple[Node | None, Feature]]:
    yield from ((None, feature) for feature in _of_app(export))
    for node in export.nodes.values():
        yield from ((node, feature) for feature in _of_node(node, export))
    for node, _ in flow.forks:
        yield node, _lost("0.8.0", "a parallel branch", node.data, "type", "only one would run")


def _lost(since: str, what: str, holder: Map, key: str, loss: str = "") -> Feature:
    return Feature(since, what, "lost", loss or "the run would fail", place(holder, key, NOWHERE))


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
        yield _lost("1.16.0", 'the app mode "agent"', document, "app", "the import would fail")
    for key in ("agent", "agent_packages"):
        yield from _idle("1.16.0", document, key)
    yield from _idle("1.18.0", document, "site", "Set the web app's look again in Dify.")
    yield from _idle("1.0.0", document, "dependencies", "Built-in models and tools are used.")
    yield from _idle("1.9.0", workflow, "rag_pipeline_variables")
    if export.variables("conversation"):
        yield _lost("0.7.0", "a conversation variable", workflow, "conversation_variables")
    for scope in ("env", "conversation"):
        for name, variable in export.variables(scope).items():
            yield from _of_type(name, variable, "value_type")
    for entry in mappings(export.settings.get("user_input_form")):
        for kind in entry.keys() & _TYPES.keys():
            yield _lost(_TYPES[kind], f'the input type "{kind}"', entry, kind)
    yield from _providers(export.settings)


def _of_type(name: object, holder: Map, key: str) -> Iterator[Feature]:
    kind = text(holder.get(key))
    what = f'the type "{kind}" of "{text(name)}"'
    if kind in ("integer", "float"):
        yield _rewritten("1.7.0", what, holder, key, "number", 'It is a "number", of equal value.')
    elif kind in _TYPES:
        yield _lost(_TYPES[kind], what, holder, key)


def _providers(data: Map) -> Iterator[Feature]:
    for holder in within(data):
        for key in ("provider", "provider_id", "provider_name", "embedding_provider_name"):
            if len(parts := text(holder.get(key)).split("/")) == 3:
                what = f'the plugin "{holder[key]}"'
                if parts[0] == "langgenius":
                    effect = f'The built-in "{parts[2]}" is used, if that release has it.'
                    yield _rewritten("1.0.0", what, holder, key, parts[2], effect)
                else:
                    yield _lost("1.0.0", what, holder, key)


def _of_node(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    if node.kind in NODES:
        yield _lost(NODES[node.kind], f"the {node.kind} node", data, "type")
    for field in _FIELDS:
        if field.kind in ("", node.kind) and field.key in data:
            if field.loss and field.matters(data[field.key]):
                yield _lost(field.since, f'"{field.key}"', data, field.key, field.loss)
            else:
                effect = field.effect if data[field.key] else _SAME
                yield from _idle(field.since, data, field.key, effect)
    yield from _providers(data)
    yield from _of_variables(node, export)
    yield from _of_kind(node, export)


def _of_variables(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    for variable in mappings(data.get("variables")) if node.kind == "start" else []:
        yield from _of_type(variable.get("variable"), variable, "type")
        shown = "The web app's form shows the input." if variable.get("hide") else _SAME
        yield from _idle("1.4.3", variable, "hide", shown)
    for name, output in mapping(data.get("outputs")).items():
        yield from _of_type(name, mapping(output), "type")
    for parameter in mappings(data.get("parameters")):
        yield from _of_type(parameter.get("name"), parameter, "type")
    for variable in mappings(data.get("loop_variables")):
        yield from _of_type(variable.get("label"), variable, "var_type")
    for condition in conditions(node):
        if condition.get("sub_variable_condition"):
            yield _lost("0.10.0", "a condition on files", condition, "sub_variable_condition")
        if isinstance(condition.get("value"), bool):
            yield _lost("1.8.0", "a condition on a boolean", condition, "value")
    for reference in references(node):
        scope, name, *_ = (*origin(reference.selector), "", "")
        kind = export.nodes[scope].kind if scope in export.nodes else scope
        newer = {("sys", "timestamp"): "1.10.0", ("llm", "reasoning_content"): "1.9.0"}
        if since := newer.get((kind, name)):
            what = f"the variable {reference}"
            yield Feature(since, what, "lost", "it would have no value", reference.where)


def _of_kind(node: Node, export: Export) -> Iterator[Feature]:
    data = node.data
    match node.kind:
        case "assigner" if text(data.get("version")) == "2":
            yield _converted(
                "0.13.0", "version 2 of the assigner", data, "items", rewrites.assigner
            )
            for item in mappings(data.get("items")):
                if (operation := item.get("operation")) in ("remove-first", "remove-last"):
                    yield _lost("1.4.0", f'the operation "{operation}"', item, "operation")
        case "http-request" if isinstance(mapping(data.get("body")).get("data"), list):
            yield _converted("0.10.0", "a body in parts", data, "body", rewrites.request_body)
        case "knowledge-retrieval":
            ranking = mapping(data.get("multiple_retrieval_config"))
            if ranking.get("reranking_mode") == "weighted_score":
                loss = "documents would rank differently"
                yield _lost("0.7.0", "ranking by weights", ranking, "reranking_mode", loss)
        case "iteration" if data.get("flatten_output") is False and _gathers_lists(node, export):
            loss = "the lists would be joined into one"
            yield _lost("1.10.0", '"flatten_output"', data, "flatten_output", loss)
        case "iteration":
            yield from _idle("1.10.0", data, "flatten_output")
        case "tool" | "agent":
            yield from _of_plugin_node(data)


def _of_plugin_node(data: Map) -> Iterator[Feature]:
    for key, since in (("version", "1.6.0"), ("tool_node_version", "1.7.0")):
        if text(data.get(key)) == "2" and "agent_node_kind" not in data:
            yield _converted(since, "version 2 of tool settings", data, key, rewrites.tool_settings)
    for holder in within(data):
        for key in ("provider_type", "type"):
            if holder.get(key) == "mcp":
                yield _lost("1.6.0", "an MCP tool", holder, key)
    meta = mapping(data.get("meta"))
    if version(needed := text(meta.get("minimum_dify_version"))):
        loss = "the plugin would not install"
        yield _lost(needed, "this version of its plugin", meta, "minimum_dify_version", loss)


def _converted(
    since: str, what: str, data: Map, key: str, convert: Callable[[Map], rewrites.Rewrite]
) -> Feature:
    change = convert(data)
    if isinstance(change, str):
        return _lost(since, what, data, key, change)
    effect = "It is written in the older form, and behaves as before."
    return Feature(since, what, "rewritable", effect, place(data, key, NOWHERE), change)


def _gathers_lists(node: Node, export: Export) -> bool:
    """False only where each round is known to give something else."""
    id_, name, *_ = (*map(text, items(node.data.get("output_selector"))), "", "")
    source = export.nodes.get(id_)
    if source and source.kind == "code":
        declared = mapping(mapping(source.data.get("outputs")).get(name))
        return text(declared.get("type")).startswith("array")
    texts = {("llm", "text"), ("tool", "text"), ("template-transform", "output")}
    return not source or (source.kind, name) not in texts
