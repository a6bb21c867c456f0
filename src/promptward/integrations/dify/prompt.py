"""A node's messages and model settings as a prompt: `app.yml#node`."""

import json
import re
from collections import Counter
from collections.abc import Callable
from keyword import iskeyword
from pathlib import Path
from typing import Any

from msgspec import structs

from promptward.core.conversation import Truncation
from promptward.core.errors import InputError, Where, unknown
from promptward.core.model import PARAMETERS, Model
from promptward.core.prompt import Line, Prompt, PromptScript, Template
from promptward.core.sentence import sentence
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
from promptward.integrations.dify.references import (
    MODEL_NODES,
    REFERENCE,
    messages,
    origin,
    references,
    text_key,
)
from promptward.integrations.dify.secrets import find_secrets

RoleTemplates = list[tuple[str, str]]  # each message's role and template

_CLASSIFY = "Put the user's message in one of these classes. Reply with the class alone."
_EXTRACT = "Extract these parameters from the user's message. Reply with a JSON object alone."
_KNOWLEDGE = "{% if context %}<context>\n{{ context }}\n</context>\n\n{% endif %}"
# A prompt file may end in .yml too, and need not be valid YAML.
_EXPORT_HOLDS = (
    rf"""\bmode"?: *["']?(?:{"|".join(MODES)})\b""",
    r"""(?m)^(?:app:| *\{? ?"app":)""",
    r"""(?m)^(?:workflow|model_config|agent):|"(?:graph|model_config)":""",
)
_IN_NODE = re.compile(rf"\{{\{{#(?:context|histories)#\}}\}}|{REFERENCE.pattern}", re.ASCII)
_RESERVED = ("vars", "true", "false", "none", "self", "loop")
_NOTHING, _CONTEXT = '""', 'context | default("")'


def read(path: Path, part: str, named_at: Where) -> Prompt | None:
    """Return the prompt of the node `part`, or None if the file is not a Dify export."""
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
        raise InputError(
            sentence("a {mode} app has no nodes. Leave out #{part}.", mode=export.mode, part=part),
            Where(at.file),
        )
    return _of_basic_app(export, at)


def find_node(export: Export, part: str) -> Node:
    """Return the node with this id or title; with no `part`, the only LLM node."""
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
        raise InputError(
            sentence("several nodes fit. Name one as FILE#id: {names}.", names=names), file
        )
    if not found:
        known = [node.title or node.id for node in usable]
        raise InputError(
            unknown("node", part, known) if part else sentence("no node has a prompt."), file
        )
    if found[0].kind not in MODEL_NODES:
        raise InputError(
            sentence(
                "the {kind} node {name} has no prompt.", kind=found[0].kind, name=found[0].name
            ),
            file,
        )
    return found[0]


def _of_node(export: Export, node: Node, at: Where) -> Prompt:
    data = node.data
    memory = mapping(data.get("memory") if export.mode == "advanced-chat" else None)
    said = _llm_messages(export, node, memory) if node.kind == "llm" else _instructed(export, node)
    prompt = _prompt(said, bool(memory), at)
    if node.kind != "llm":  # Dify's own wording around the instruction is not in the export
        prompt = structs.replace(prompt, version="approximate")
    elif data.get("structured_output_enabled"):
        schema = plain(mapping(data, "structured_output", "schema"))
        prompt = structs.replace(prompt, schema=schema or None)
    chosen = mapping(data, "agent_parameters", "model").get("value")
    window = mapping(memory, "window")
    if window.get("enabled") and text(window.get("size")).isdecimal() and prompt.script:
        examples = sum(line.role == "user" for line in prompt.script.lines)
        kept = Truncation(max_turns=int(window["size"]), keep_first=examples)
        prompt = structs.replace(prompt, truncate=kept)
    return _with_model(prompt, mapping(data.get("model") or chosen))


def _llm_messages(export: Export, node: Node, memory: Map) -> RoleTemplates:
    query = text(memory.get("query_prompt_template")) or ("{{#sys.query#}}" if memory else "")
    read = [each.selector for each in references(node) if each.needed and not each.is_context]
    names = _Placeholders(export, node, [*read, ("sys", "query")] if memory else read)
    bound = by_key(mapping(node.data, "prompt_config").get("jinja2_variables"), "variable")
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


def _instructed(export: Export, node: Node) -> RoleTemplates:
    """Return approximate messages for an agent, a classifier or an extractor."""
    data = node.data
    if node.kind == "agent":
        names = _Placeholders(export, node, [each.selector for each in references(node)])
        given = mapping(data, "agent_parameters")
        told, asked = (text(mapping(given, k).get("value")) for k in ("instruction", "query"))
        return [("system", names.fill(told)), ("user", names.fill(asked) or "{{ input }}")]
    if node.kind == "question-classifier":
        task = _CLASSIFY
        choices = [text(each.get("name")) for each in mappings(data.get("classes"))]
    else:
        task, choices = _EXTRACT, list(map(_parameter, mappings(data.get("parameters"))))
    names = _Placeholders(export, node, [("sys", "query")])
    lines = [task, *(f"- {choice}" for choice in choices), "", text(data.get("instruction"))]
    return [("system", names.fill("\n".join(lines).strip())), ("user", "{{ input }}")]


def _parameter(parameter: Map) -> str:
    facts = [text(parameter.get("type")), *map(text, items(parameter.get("options")))]
    facts += ["required"] if parameter.get("required") else []
    name, description = text(parameter.get("name")), text(parameter.get("description"))
    return f"{name} ({', '.join(facts)}): {description}"


def _of_basic_app(export: Export, at: Where) -> Prompt:
    settings, chat = export.settings, export.mode != "completion"
    inputs, written = form(settings), basic_messages(settings)
    named = {name for _, message in written for name in FORM_VARIABLE.findall(message)}
    sole = not chat and len(named & inputs.keys()) == 1

    def expression(name: str) -> str:
        if name in inputs:
            return _form_field(name, inputs[name], sole)
        built_in = {"#query#": "input", "#context#": _CONTEXT, "#histories#": _NOTHING}
        return built_in.get(name, "")

    said = [(role, _filled(message, FORM_VARIABLE, expression)) for role, message in written]
    if settings.get("prompt_type") != "advanced":
        knowledge = _KNOWLEDGE if has_knowledge(settings) else ""
        said = [("system" if chat else "user", knowledge + said[0][1])]
    if chat and "#query#" not in named:
        said.append(("user", "{{ input }}"))
    return _with_model(_prompt(said, chat, at), mapping(settings, "model"))


def _prompt(said: RoleTemplates, remembers: bool, at: Where) -> Prompt:
    # A template drops its last line break, which Dify sends.
    lines = [Line(role, Template(t + "\n" * t.endswith("\n"), at)) for role, t in said if t]
    if not lines:
        raise InputError("the prompt is empty.", Where(at.file))
    system = lines.pop(0).template if lines[0].role == "system" else Template("", at)
    user = lines.pop().template if lines and lines[-1].role == "user" else None
    return Prompt(system, user, script=PromptScript(lines, remembers))


def _with_model(prompt: Prompt, chosen: Map) -> Prompt:
    """Return `prompt` with a node's model, and with its plugin if that has settings of its own."""
    model, script = _model(chosen), prompt.script
    if script and model.extra:
        plugin = text(chosen.get("provider")).rpartition("/")[2]
        script = structs.replace(script, plugin=plugin or "unnamed")
    return structs.replace(prompt, model=model, script=script)


def _model(model: Map) -> Model:
    """Return a node's model name and parameters. The endpoint is left to the suite."""
    given: dict[str, Any] = plain(mapping(model, "completion_params"))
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
    return convert(own | {"name": name, "extra": given}, Model, sentence("the model"), model.where)


def _literal(written: str) -> str:
    return re.sub(r"\{(?=[{%#]|\Z)", '{{ "{" }}', written)


def _filled(written: str, pattern: re.Pattern[str], expression: Callable[[str], str]) -> str:
    """Return `written` as Jinja. `expression` translates a name, or gives "" to keep it as text."""
    pieces, done = [], 0
    for found in pattern.finditer(written):
        if value := expression(found[0].strip("{}")):
            pieces += [_literal(written[done : found.start()])]
            pieces += [f"{{{{ {value} }}}}"] if value != _NOTHING else []
            done = found.end()
    return "".join([*pieces, _literal(written[done:])])


def _variable(name: str) -> str:
    plain = name.isidentifier() and not iskeyword(name) and name not in _RESERVED
    return name if plain else f"vars[{_constant(name)}]"


def _form_field(name: str, field: Map, is_input: bool) -> str:
    if is_input:
        return f"{_variable(name)} | default(input)"
    if field.get("required") and not text(field.get("default")):
        return _variable(name)
    return f"{_variable(name)} | default({_constant(text(field.get('default')))})"


def _constant(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class _Placeholders:
    """Turns one node's variables into Jinja. `read` is every selector that its prompt names."""

    def __init__(self, export: Export, node: Node, read: list[tuple[str, ...]]) -> None:
        self._export = export
        self._has_context = node.has_context
        self._secrets = {secret.value for secret in find_secrets(export)}
        self._titles = Counter(other.title for other in export.nodes.values())
        free = set()  # what only a case can give; `input` stands for it if there is just one
        for selector in filter(None, map(origin, read)):
            source = export.nodes.get(selector[0])
            if source.kind != "knowledge-retrieval" if source else selector == ("sys", "query"):
                free.add(selector)
        self._input = free.pop() if len(free) == 1 else None

    def fill(self, written: str) -> str:
        return _filled(written, _IN_NODE, self._named)

    def _named(self, name: str) -> str:
        if name == "#context#" and self._has_context:
            return _CONTEXT
        return self.expression(tuple(name.strip("#").split("."))) if "." in name else _NOTHING

    def expression(self, selector: tuple[str, ...]) -> str:
        if len(selector := origin(selector)) < 2:
            return _NOTHING
        scope, name = selector[0], "_".join(selector[1:])
        if scope == "sys":
            return {"query": "input", "files": _NOTHING}.get(name) or _variable(name)
        if scope in ("env", "conversation"):
            value = self._export.variables(scope).get(name, mapping(None))
            initial = value.get("value")
            written = initial if isinstance(initial, str) else _constant(initial)
            leaks = any(secret in written for secret in self._secrets)
            if initial is None or value.get("value_type") == "secret" or leaks:
                return _variable(name)
            return f"{_variable(name)} | default({_constant(written)})"
        source = self._export.nodes.get(scope)
        if source and source.kind == "knowledge-retrieval":
            return _CONTEXT
        if source and source.kind == "start":
            field = by_key(source.data.get("variables"), "variable").get(selector[1])
            return _form_field(name, field, selector == self._input) if field else _variable(name)
        own = source.title if source and self._titles[source.title] == 1 else ""
        name = re.sub(r"\W+", "_", f"{own or f'node_{scope}'}_{name}").strip("_")
        return _variable(name) + (" | default(input)" if selector == self._input else "")
