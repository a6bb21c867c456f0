"""A node's messages and model settings as a prompt: `app.yml#node`."""

import json
import re
from pathlib import Path
from typing import Any

from msgspec import structs

from promptward.core.conversation import Truncation
from promptward.core.errors import InputError, Where, unknown
from promptward.core.model import PARAMETERS, Model
from promptward.core.prompt import Line, Prompt, Script, Template
from promptward.core.text import fold, listed
from promptward.files.nodes import Map, plain
from promptward.files.text import read_text, shown
from promptward.files.typed import convert
from promptward.integrations.dify.export import (
    BASIC_MODES,
    MODES,
    Export,
    Node,
    by_key,
    items,
    mapping,
    mappings,
    read_export,
    text,
)
from promptward.integrations.dify.model_check import (
    FORM_VARIABLE,
    basic_messages,
    form,
    has_knowledge,
)
from promptward.integrations.dify.placeholders import (
    Placeholders,
    filled,
    form_field,
)
from promptward.integrations.dify.references import MODEL_NODES, messages, references, text_key

Said = list[tuple[str, str]]  # each message's role and template

# Dify's own wording around these nodes' instructions is not in the export.
_APPROXIMATE = "approximate"
_CLASSIFY = "Put the user's message in one of these classes. Reply with the class alone."
_EXTRACT = "Extract these parameters from the user's message. Reply with a JSON object alone."
_KNOWLEDGE = "{% if context %}<context>\n{{ context }}\n</context>\n\n{% endif %}"
# A prompt file may end in .yml too, and need not be valid YAML.
_EXPORT_HOLDS = (
    rf"""\bmode"?: *["']?(?:{"|".join(MODES)})\b""",
    r"""(?m)^(?:app:| *\{? ?"app":)""",
    r"""(?m)^(?:workflow|model_config|agent):|"(?:graph|model_config)":""",
)


def read(path: Path, part: str, named_at: Where) -> Prompt | None:
    written = read_text(path, named_at=named_at)
    if not all(re.search(sign, written) for sign in _EXPORT_HOLDS):
        return None
    export = read_export(path, named_at)
    at = Where(shown(path) + (f"#{part}" if part else ""), 1)
    if export.mode == "agent":
        raise InputError('an agent app has no prompt here. Use the "dify" target.', Where(at.file))
    if export.mode not in BASIC_MODES:
        return _of_node(export, find_node(export, part), at)
    if part not in ("", "app"):
        raise InputError(f"a {export.mode} app has no nodes. Leave out #{part}.", Where(at.file))
    return _of_basic_app(export, at)


def find_node(export: Export, part: str) -> Node:
    """By its id or its title. With no `part`, the only LLM node."""
    file = Where(export.document.where.file)
    usable = [node for node in export.nodes.values() if node.kind in MODEL_NODES]
    if part in export.nodes:
        found = [export.nodes[part]]
    elif part:
        found = [node for node in usable if fold(node.title) == fold(part.strip())]
    else:
        found = [node for node in usable if node.kind == "llm"] or usable
    if len(found) > 1:
        names = listed([node.name for node in found], 20)
        raise InputError(f"several nodes fit. Name one as FILE#id: {names}.", file)
    if not found:
        known = [node.title or node.id for node in usable]
        raise InputError(unknown("node", part, known) if part else "no node has a prompt.", file)
    if found[0].kind not in MODEL_NODES:
        raise InputError(f"the {found[0].kind} node {found[0].name} has no prompt.", file)
    return found[0]


def _of_node(export: Export, node: Node, at: Where) -> Prompt:
    data = node.data
    memory = mapping(data.get("memory") if export.mode == "advanced-chat" else None)
    if node.kind == "llm":
        schema = mapping(data.get("structured_output")).get("schema")
        prompt = _prompt(_llm_messages(export, node, memory), bool(memory), at)
        shape = plain(mapping(schema)) if data.get("structured_output_enabled") else None
        prompt = structs.replace(prompt, schema=shape or None)
    else:
        prompt = _prompt(_instructed(export, node), bool(memory), at)
        prompt = structs.replace(prompt, version=_APPROXIMATE)
    chosen = mapping(mapping(data.get("agent_parameters")).get("model")).get("value")
    window = mapping(memory.get("window"))
    if window.get("enabled") and text(window.get("size")).isdecimal() and prompt.script:
        examples = sum(line.role == "user" for line in prompt.script.lines)
        kept = Truncation(max_turns=int(window["size"]), keep_first=examples)
        prompt = structs.replace(prompt, truncate=kept)
    return structs.replace(prompt, model=_model(mapping(data.get("model") or chosen)))


def _llm_messages(export: Export, node: Node, memory: Map) -> Said:
    query = text(memory.get("query_prompt_template")) or ("{{#sys.query#}}" if memory else "")
    read = [each.selector for each in references(node) if each.needed and not each.is_context]
    names = Placeholders(export, node, read + [("sys", "query")] * bool(memory))
    bound = by_key(mapping(node.data.get("prompt_config")).get("jinja2_variables"), "variable")
    said = []
    for message in messages(node):
        written = text(message.get(text_key(message)))
        if text_key(message) == "text":
            written = names.fill(written)
        else:
            used = [name for name in bound if name in re.findall(r"\w+", written)]
            selectors = (map(text, items(bound[name].get("value_selector"))) for name in used)
            values = [names.expression(tuple(selector)) for selector in selectors]
            # Bound together, so that one name cannot hide another's value.
            if used:
                binding = f"({', '.join(used)},) = [{', '.join(values)}]"
                written = f"{{% set {binding} %}}" + written.removesuffix("\n")
        said.append((text(message.get("role")) or "user", written))
    return [*said, ("user", names.fill(query))]


def _instructed(export: Export, node: Node) -> Said:
    data = node.data
    names = Placeholders(export, node, [("sys", "query")])
    if node.kind == "agent":
        names = Placeholders(export, node, [each.selector for each in references(node)])
        given = mapping(data.get("agent_parameters"))
        told, asked = (text(mapping(given.get(k)).get("value")) for k in ("instruction", "query"))
        return [("system", names.fill(told)), ("user", names.fill(asked) or "{{ input }}")]
    if node.kind == "question-classifier":
        task, choices = (
            _CLASSIFY,
            [text(each.get("name")) for each in mappings(data.get("classes"))],
        )
    else:
        task, choices = _EXTRACT, list(map(_parameter, mappings(data.get("parameters"))))
    lines = [task, *(f"- {choice}" for choice in choices), "", text(data.get("instruction"))]
    return [("system", names.fill("\n".join(lines).strip())), ("user", "{{ input }}")]


def _parameter(parameter: Map) -> str:
    facts = [text(parameter.get("type")), *map(text, items(parameter.get("options")))]
    facts += ["required"] if parameter.get("required") else []
    return (
        f"{text(parameter.get('name'))} ({', '.join(facts)}): {text(parameter.get('description'))}"
    )


def _of_basic_app(export: Export, at: Where) -> Prompt:
    settings, chat = export.settings, export.mode != "completion"
    inputs, written = form(settings), basic_messages(settings)
    named = {name for _, message in written for name in FORM_VARIABLE.findall(message)}
    sole = not chat and len(named & inputs.keys()) == 1

    def expression(name: str) -> str:
        if name in inputs:
            return form_field(name, inputs[name], sole)
        built_in = {"#query#": "input", "#context#": 'context | default("")'}
        return (built_in | {"#histories#": '""'}).get(name, "")

    said = [(role, filled(message, FORM_VARIABLE, expression)) for role, message in written]
    if settings.get("prompt_type") != "advanced":
        knowledge = _KNOWLEDGE if has_knowledge(settings) else ""
        said = [("system" if chat else "user", knowledge + said[0][1])]
    if chat and "#query#" not in named:
        said.append(("user", "{{ input }}"))
    return structs.replace(_prompt(said, chat, at), model=_model(mapping(settings.get("model"))))


def _prompt(said: Said, remembers: bool, at: Where) -> Prompt:
    # A template drops its last line break, which Dify sends.
    lines = [Line(role, Template(t + "\n" * t.endswith("\n"), at)) for role, t in said if t]
    if not lines:
        raise InputError("the prompt is empty.", Where(at.file))
    system = lines.pop(0).template if lines[0].role == "system" else Template("", at)
    user = lines.pop().template if lines and lines[-1].role == "user" else None
    return Prompt(system, user, script=Script(lines, remembers))


def _model(model: Map) -> Model:
    """The endpoint is the suite's: an export names a provider, never its address."""
    given: dict[str, Any] = plain(mapping(model.get("completion_params")))
    given = {key: value for key, value in given.items() if value not in (None, "", [])}
    schema, kind = given.pop("json_schema", None), given.pop("response_format", None)
    own = {key: given.pop(key) for key in PARAMETERS if key in given}
    if isinstance(kind, str):
        if kind.lower() in ("json", "json_object"):
            own["response_format"] = {"type": "json_object"}
        elif kind == "json_schema" and isinstance(schema, str):
            try:
                own["response_format"] = {"type": kind, kind: json.loads(schema)}
            except (ValueError, RecursionError):
                raise InputError('"json_schema" is not JSON.', model.where) from None
    name = text(model.get("name") or model.get("model")) or None
    return convert(own | {"name": name, "extra": given}, Model, "the model", model.where)
