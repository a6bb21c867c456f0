"""Microsoft's `.prompty`, in its first layout (`configuration`) and its second (`options`)."""

import os
import re
from typing import Any

from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, Syntax
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.nodes import Bare, Map, is_null, place, plain
from promptward.suite.prompt_formats.source import Source, mapping, text_of

_SYNTAXES: dict[str, Syntax] = {"jinja2": "jinja", "mustache": "handlebars"}
_REFERENCE = re.compile(r"\$\{(env|file):([^:}]+)(?::([^}]*))?\}", re.IGNORECASE)
_SECRET = re.compile(r"key|secret|password|token(?!s)", re.IGNORECASE)
_PICTURE = re.compile(r"!\[[^\]\n]*\]\(\s*\{\{")
_DESCRIBING = {"type", "kind", "description", "default", "sample", "example", "required"}
_TYPES = {"float": "number", "int": "integer", "bool": "boolean", "list": "array"}


def read(source: Source) -> Prompt:
    front, body = source.front_matter("jinja")
    if picture := _PICTURE.search(body.text):
        problem = sentence("a prompt with a picture or sound is not supported.")
        raise InputError(problem, body.place(picture.start()))
    written = _resolved(source, front, "model")
    model = mapping(written)
    where = _resolved(source, model, "configuration")
    keys = ("azure_deployment", "name", "model", "model_name", "deployment")
    names = [_resolved(source, mapping(where), key) for key in keys]
    name = next(filter(text_of, [written, _resolved(source, model, "id"), *names]), "")
    parameters = Map(model.where)
    for key in ("parameters", "options"):
        holder = mapping(_resolved(source, model, key))
        for each in (holder, mapping(holder, "additionalProperties")):
            parameters.update({name: _resolved(source, each, name) for name in each})
            parameters.lines |= each.lines
    parameters.pop("additionalProperties", None)
    tools = parameters.pop("tools", None) or _resolved(source, front, "tools")
    for tool in tools if isinstance(tools, list) else []:
        if isinstance(mapping(tool).get("parameters"), list):
            tool["parameters"] = Map.of(_schema(tool["parameters"]), tool.where)
    # Only the second layout, whose properties have a `kind`, sends its outputs as a schema.
    is_sent = any("kind" in each for each in _properties(front.get("outputs")).values())
    source.left_out += ["base"] if front.get("base") else []
    return source.prompt(
        structs.replace(body, syntax=_syntax(front)),
        _defaults(source, front),
        "prompty",
        model=source.model(name, parameters),
        tools=source.tools(tools),
        schema=_schema(front["outputs"]) if is_sent else None,
        version=text_of(front.get("version")),
    )


def _syntax(front: Map) -> Syntax:
    written = front.get("template")
    written = mapping(written).get("format") or mapping(written).get("type") or written
    name = text_of(mapping(written).get("kind") or written) or "jinja2"
    if name not in _SYNTAXES:
        problem = sentence('the template format "{name}" is not supported.', name=name)
        raise InputError(problem, place(front, "template", Where()))
    return _SYNTAXES[name]


def _resolved(source: Source, holder: Map, key: str) -> Any:
    """A value, with `${env:NAME:default}` or `${file:name}` looked up. None if that is absent."""
    if not (found := _REFERENCE.fullmatch(text_of(holder.get(key)))):
        return holder.get(key)
    kind, name, default = found.groups()
    if kind.lower() == "env":
        value = default if _SECRET.search(name) else os.environ.get(name, default)
        if value:
            return Bare(value)
    elif (path := source.beside(name, where := place(holder, key, source.start))).exists():
        return read_document(path, named_at=where)
    source.left_out.append(f"{key}: {found[0]}")
    return None


def _properties(node: Any) -> dict[str, Map]:
    """Inputs, outputs or parameters by name, from a list or a mapping. A bare value is a sample."""
    if isinstance(node, list):
        return {text_of(mapping(each).get("name")): mapping(each) for each in node}
    return {
        name: each if mapping(each).keys() & _DESCRIBING else Map.of({"sample": each}, Where())
        for name, each in mapping(node).items()
    }


def _defaults(source: Source, front: Map) -> dict[str, Any]:
    """What fills a variable that a case leaves out: its default, else its sample."""
    sample = _resolved(source, front, "sample")
    if text_of(sample) and (path := source.beside(sample, source.start)).is_file():
        sample = read_document(path)
    values = dict(mapping(sample))
    for name, each in _properties(_resolved(source, front, "inputs")).items():
        if each.get("kind") == "thread" or plain(each.get("required")) is False:
            values.setdefault(name, "")
        for key in ("example", "sample", "default"):
            if not is_null(value := _resolved(source, each, key)):
                values[name] = value
    return values


def _schema(node: Any) -> dict[str, Any]:
    """The JSON Schema of an object with these properties."""
    properties = _properties(node)
    required = [name for name, each in properties.items() if plain(each.get("required")) is True]
    shapes = {name: _shape(each) for name, each in properties.items()}
    return {"type": "object", "properties": shapes} | ({"required": required} if required else {})


def _shape(each: Map) -> dict[str, Any]:
    kind = text_of(each.get("kind") or each.get("type")) or "string"
    shape: dict[str, Any] = (
        _schema(each["properties"]) if "properties" in each else {"type": _TYPES.get(kind, kind)}
    )
    if "items" in each:
        shape["items"] = _shape(mapping(each, "items"))
    keys = {"description": "description", "enumValues": "enum", "enum": "enum"}
    return shape | {name: plain(each[key]) for key, name in keys.items() if key in each}
