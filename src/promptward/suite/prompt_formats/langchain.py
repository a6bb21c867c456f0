"""LangChain's saved prompts: what `save` and `dumps` write, and the hub's manifests."""

from typing import Any

from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Line, Prompt, Syntax, Template
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.nodes import Map, place, plain
from promptward.files.text import read_text, shown
from promptward.suite.prompt_formats import messages
from promptward.suite.prompt_formats.source import Source, mapping, text_of
from promptward.templates.jinja import Templates
from promptward.templates.slots import Slots

_SYNTAXES: dict[str, Syntax] = {"f-string": "format", "jinja2": "jinja", "mustache": "handlebars"}
_KINDS = {
    "PromptTemplate": "prompt",
    "FewShotPromptTemplate": "few_shot",
    "ChatPromptTemplate": "chat",
    "StructuredPrompt": "chat",
    "chat_prompt": "chat",
}
_NO_PARAMETERS = ("key", "base", "url", "model", "retries", "header", "usage", "version")


def read(source: Source) -> Prompt:
    kind, fields = _unpacked(mapping(source.data, "manifest") or source.data)
    settings = Map(source.start)
    if kind in ("RunnableSequence", "PromptPlayground"):  # a prompt, then a model
        steps = [*messages.listed(fields, "middle"), fields.get("last")]
        settings = _model_fields(steps[0])
        kind, fields = _unpacked(fields.get("first"))
    elif kind == "llm_chain":
        settings = mapping(fields, "llm")
        kind, fields = _unpacked(fields.get("prompt"))
    reader = _Reader(source)
    lines = reader.lines(kind, fields)
    parameters = Map(settings.where)
    for holder in (settings, mapping(settings, "model_kwargs")):
        for key, value in holder.items():
            if not any(word in key for word in _NO_PARAMETERS) and key not in ("_type", "tools"):
                parameters[key], parameters.lines[key] = value, holder.lines[key]
    model = source.model(settings.get("model") or settings.get("model_name"), parameters)
    schema = plain(mapping(fields, "schema_") or mapping(fields, "schema")) or None
    tools = source.tools(settings.get("tools"))
    return source.prompt(lines, reader.defaults, model=model, schema=schema, tools=tools)


def _unpacked(node: Any) -> tuple[str, Map]:
    """An object's kind and fields."""
    fields = mapping(node)
    if "lc" in fields:
        name = text_of((messages.listed(fields, "id") or [""])[-1])
        if "kwargs" not in fields:
            raise _unsupported(name, fields.where)
        fields = mapping(fields, "kwargs")
    else:
        name = text_of(fields.get("_type")) or ("chat" if "messages" in fields else "prompt")
    return _KINDS.get(name, name), fields


def _model_fields(node: Any) -> Map:
    kind, fields = _unpacked(node)
    if kind == "RunnableBinding":
        merged = _model_fields(fields.get("bound")) | mapping(fields, "kwargs")
        return Map.of(merged, fields.where)
    return Map(fields.where) if "Parser" in kind else fields


def _unsupported(kind: str, where: Where) -> InputError:
    return InputError(sentence('LangChain\'s "{kind}" is not supported.', kind=kind), where)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.defaults: dict[str, Any] = {}

    def lines(self, kind: str, fields: Map) -> list[Line]:
        if kind != "chat":
            return [Line("user", self._template(kind, fields))]
        self.defaults |= mapping(fields, "partial_variables")
        items = messages.listed(fields, "messages")
        if not any(mapping(item).keys() & {"lc", "prompt"} for item in items):
            return messages.read_lines(self._source, fields, self._syntax(fields))
        return [line for item in items for line in self._message(item)]

    def _message(self, item: Any) -> list[Line]:
        kind, fields = _unpacked(item)
        if kind == "MessagesPlaceholder" or "variable_name" in fields:  # for the earlier turns
            return []
        role = fields.get("role") or kind.partition("Message")[0].partition("_")[0]
        if "content" in fields:
            return [messages.line(self._source, role, fields["content"], fields.where, "literal")]
        if "prompt" not in fields:
            raise _unsupported(kind, fields.where)
        parts = fields["prompt"] if isinstance(fields["prompt"], list) else [fields["prompt"]]
        texts = [self._template(*_unpacked(part)) for part in parts or [None]]
        role = messages.role_of("user" if role == "prompt" else role, fields.where)
        return [Line(role, self._source.joined(texts, "\n"))]

    def _template(self, kind: str, fields: Map) -> Template:
        self.defaults |= mapping(fields, "partial_variables")
        if kind == "prompt" and fields.keys() & {"template", "template_path"}:
            return self._text(fields, "template")
        if kind != "few_shot" or mapping(fields, "example_selector"):
            raise _unsupported(kind, fields.where or self._source.start)
        texts = [
            self._text(fields, "prefix"),
            *self._examples(fields),
            self._text(fields, "suffix"),
        ]
        texts = [text for text in texts if text.text] or texts[:1]
        whole = self._source.joined(texts, str(fields.get("example_separator", "\n\n")))
        return structs.replace(whole, syntax=self._syntax(fields))

    def _examples(self, fields: Map) -> list[Template]:
        """Each example written out. As in LangChain, the result is itself a template."""
        reader, pattern = self, mapping(fields, "example_prompt")
        where = place(fields, "examples", fields.where)
        if name := text_of(fields.get("example_prompt_path")):
            other = Source(self._source.beside(name, where), where)
            reader, pattern = _Reader(other), other.data
        template = reader._text(_unpacked(pattern)[1], "template")
        examples = fields.get("examples")
        if name := text_of(examples):
            examples = read_document(self._source.beside(name, where), named_at=where)
        texts = []
        for example in messages.listed(Map.of({"examples": examples}, where), "examples"):
            values = plain(mapping(example), as_typed=True)
            if template.syntax == "format":
                text = Slots(template).render(values)
            else:
                text = Templates({"": template}).render("", values)
            texts.append(Template(text, where if name else place(example, None, where), lines=[]))
        return texts

    def _text(self, fields: Map, key: str) -> Template:
        """The template under `key`, or in the file under `key_path`."""
        where, syntax = place(fields, key, self._source.start), self._syntax(fields)
        if name := text_of(fields.get(f"{key}_path")):
            path = self._source.beside(name, where)
            return Template(read_text(path, named_at=where), Where(shown(path), 1), syntax)
        return self._source.template(fields.get(key) or "", where, syntax)

    def _syntax(self, fields: Map) -> Syntax:
        name = text_of(fields.get("template_format")) or "f-string"
        if name not in _SYNTAXES:
            raise _unsupported(name, place(fields, "template_format", fields.where))
        return _SYNTAXES[name]
