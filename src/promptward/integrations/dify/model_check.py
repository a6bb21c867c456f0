"""Whether the query and the context reach a model."""

import re
from collections import defaultdict
from collections.abc import Iterator

from promptward.core.errors import NOWHERE
from promptward.core.inspection import Remark
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place
from promptward.integrations.dify.export import (
    Export,
    Judged,
    Node,
    by_key,
    mapping,
    mappings,
    text,
)
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.references import (
    CONTEXT,
    MODEL_NODES,
    origin,
    references,
    wording,
)

FORM_VARIABLE = re.compile(r"\{\{([A-Za-z_]\w{0,29}|#context#|#query#|#histories#)\}\}", re.ASCII)

_QUERY, _RETRIEVAL = "sys.query", "knowledge-retrieval"
_NO_CONTEXT = sentence(
    "the context never reaches the model: the prompt lacks {context}.", context=CONTEXT
)


def model_problems(export: Export, flow: Flow) -> Iterator[Judged]:
    """Yield problems with each node's model and prompt, and with what reaches them."""
    readers = _readers(export, flow)
    for node in flow.live.values():
        chooses = node.kind in MODEL_NODES and node.kind != "agent"
        if chooses and not mapping(node.data, "model").get("name"):
            yield True, node.remark("no-model", sentence("no model is chosen."))
        if node.kind == "llm":
            yield from _prompt(node, export)
        if node.kind == _RETRIEVAL and not readers[node.id]:
            problem = sentence("what it retrieves never reaches a model, or any other node.")
            yield False, node.remark("unused-context", problem)
    yield from _query(export, flow, readers)


def _prompt(node: Node, export: Export) -> Iterator[Judged]:
    chosen, written = node.has_context, wording(node)
    at = place(node.data, "context", node.data.where)
    if chosen and CONTEXT not in written:
        yield False, node.remark("unused-context", _NO_CONTEXT, at)
    if CONTEXT in written and not chosen:
        problem = sentence(
            "the prompt has {context}, but no context is chosen, so it stays empty.",
            context=CONTEXT,
        )
        yield False, node.remark("empty-context", problem, at)
    sees = mapping(node.data, "vision").get("enabled")
    if not (written.strip() or sees or _remembers(node, export)):
        yield (
            True,
            node.remark(
                "empty-prompt", sentence("the prompt is empty, and no query is added to it.")
            ),
        )


def _remembers(node: Node, export: Export) -> bool:
    return export.mode == "advanced-chat" and bool(node.data.get("memory"))


def _readers(export: Export, flow: Flow) -> dict[str, set[str]]:
    """Who reads each node, system variable and conversation variable."""
    readers: dict[str, set[str]] = defaultdict(set)
    for node in flow.live.values():
        for reference in references(node):
            selector = origin(reference.selector)
            name = ".".join(selector[: 1 if selector[:1] and selector[0] in export.nodes else 2])
            readers[name].add(node.id)
            if node.kind == "assigner" and name.startswith("conversation."):
                readers[node.id].add(name)  # it may be the one that is written
        template = mapping(node.data, "memory").get("query_prompt_template")
        if _remembers(node, export) and not template:
            readers[_QUERY].add(node.id)
        if mapping(node.data, "vision").get("enabled"):
            readers["sys.files"].add(node.id)
    return readers


def _reached(sources: list[str], readers: dict[str, set[str]], flow: Flow) -> set[str]:
    """Return all that the sources' values flow into. A search does not pass its query on."""
    found, waiting = set(sources), list(sources)
    while waiting:
        for reader in readers[waiting.pop()] - found:
            found.add(reader)
            if reader not in flow.live or flow.live[reader].kind != _RETRIEVAL:
                waiting.append(reader)
    return found


def _query(export: Export, flow: Flow, readers: dict[str, set[str]]) -> Iterator[Judged]:
    models = [node for node in flow.live.values() if node.kind in ("llm", "agent")]
    chat, forms = export.mode == "advanced-chat", [r for r in flow.roots if r.data.get("variables")]
    if not (chat or forms):
        return
    informed = _reached([_QUERY, "sys.files", *(root.id for root in flow.roots)], readers, flow)
    deaf = [node for node in models if node.id not in informed]
    # A chatflow that reads its form and not the query is driven by the form, as a workflow is.
    if not readers[_QUERY] and any(readers[form.id] for form in forms):
        chat = False
    # Else the app may work as meant: from a file, or a menu that the query picks from.
    ignored = chat and not readers[_QUERY] and len(deaf) == len(models)
    for node in deaf:
        advice = (
            sentence("Switch memory on, or name {{{{#sys.query#}}}}")
            if chat
            else sentence("Name an input")
        )
        problem = sentence(
            "the user's {what} never reaches the model. {advice}.",
            what="query" if chat else "input",
            advice=advice,
        )
        yield ignored, node.remark("unused-query", problem)
    if chat and models and not deaf and not readers[_QUERY]:
        problem = sentence("the user's query never reaches a model: only the files do.")
        yield False, models[0].remark("unused-query", problem)


def basic_messages(settings: Map) -> list[tuple[str, str]]:
    """The role and text of each message of an app that has no graph."""
    if settings.get("prompt_type") != "advanced":
        return [("system", text(settings.get("pre_prompt")))]
    if mapping(settings, "model").get("mode") == "completion":
        prompt = mapping(settings, "completion_prompt_config", "prompt")
        return [("user", text(prompt.get("text")))]
    written = mappings(mapping(settings, "chat_prompt_config").get("prompt"))
    return [(text(each.get("role")), text(each.get("text"))) for each in written]


def form(settings: Map) -> dict[str, Map]:
    """The inputs of an app that has no graph."""
    fields = [f for entry in mappings(settings.get("user_input_form")) for f in entry.values()]
    return by_key(fields + mappings(settings.get("external_data_tools")), "variable")


def has_knowledge(settings: Map) -> bool:
    return bool(mapping(settings, "dataset_configs", "datasets").get("datasets"))


def basic_problems(export: Export) -> Iterator[Judged]:
    """Yield problems with the prompt and model of an app that has no graph."""
    settings, inputs = export.settings, form(export.settings)
    written = "\n".join(message for _, message in basic_messages(settings))
    named, model = dict.fromkeys(FORM_VARIABLE.findall(written)), mapping(settings, "model")
    advanced = settings.get("prompt_type") == "advanced"
    at = place(settings, "prompt_type" if advanced else "pre_prompt", NOWHERE)
    if not model.get("name"):
        yield (
            True,
            Remark("no-model", sentence("no model is chosen."), place(settings, "model", at)),
        )
    for name in named:
        if name not in inputs and not name.startswith("#"):
            problem = sentence(
                "{{{{{name}}}}} is not among the inputs: the model reads it as it stands.",
                name=name,
            )
            yield False, Remark("missing-variable", problem, at)
    if advanced and has_knowledge(settings) and CONTEXT not in written:
        yield False, Remark("unused-context", _NO_CONTEXT, at)
    if export.mode != "completion":
        if advanced and model.get("mode") == "completion" and "#query#" not in named:
            problem = sentence(
                "the user's query never reaches the model: the prompt lacks {{{{#query#}}}}."
            )
            yield True, Remark("unused-query", problem, at)
    elif has_knowledge(settings) and text(settings.get("dataset_query_variable")) not in inputs:
        problem = sentence(
            '"dataset_query_variable" names no input, so the knowledge cannot be searched.'
        )
        yield True, Remark("missing-variable", problem, place(settings, "dataset_configs", at))
    elif inputs and not named.keys() & inputs.keys():
        yield False, Remark("unused-query", sentence("no input reaches the model."), at)
