"""A JSON or YAML list of messages, alone or in a request's body."""

import re
from typing import Any

from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Line, Prompt, Syntax
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.files.nodes import Map, is_null, place
from promptward.suite.chats import ROLES
from promptward.suite.prompt_formats.source import Source, mapping, text_of
from promptward.templates.chat import is_case_slot

_ABOUT = ("$schema", "id", "name", "title", "description", "author", "authors", "tags", "metadata")
_READ = ("messages", "system", "model", "tools", "functions", "version")
_SLOT = re.compile(r"(?<![{$])\{([^\W\d]\w*)\}(?!\})")
_SETTINGS = ("parameters", "params", "config", "settings", "options")


def read(source: Source) -> Prompt:
    data = source.data
    if any("lc" in mapping(item) for item in listed(data, "messages")):
        from promptward.suite.prompt_formats import langchain

        return langchain.read(source)
    lines = read_lines(source, data, "jinja")
    if not is_null(data.get("system")):
        where = place(data, "system", source.start)
        lines.insert(0, line(source, "system", data["system"], where, "jinja"))
    if _has_single_braces(lines):
        lines = [Line(e.role, structs.replace(e.template, syntax="format")) for e in lines]
    settings = Map(data.where)
    for holder in (data, mapping(data, "model"), *(mapping(data, key) for key in _SETTINGS)):
        for key in [key for key in holder if key not in (*_ABOUT, *_READ, *_SETTINGS)]:
            settings[key], settings.lines[key] = holder[key], holder.lines[key]
    model = source.model(mapping(data, "model").get("name") or data.get("model"), settings)
    tools = source.tools(data.get("tools") or data.get("functions"))
    return source.prompt(lines, model=model, tools=tools, version=text_of(data.get("version")))


def _has_single_braces(lines: list[Line]) -> bool:
    """Whether the messages are written for Python's `format`, as in `{question}`."""
    text = "\n".join(each.template.text for each in lines)
    is_open = any(e.role == "user" and _SLOT.search(e.template.text) for e in lines[-1:])
    has_slot = is_open or any(map(is_case_slot, _SLOT.findall(text)))
    return has_slot and not re.search(r"\{%|\{\{\s*\w+\s*\}\}", text)


def listed(holder: Map, key: str) -> list[Any]:
    """The list under a key, which may be absent."""
    items = [] if is_null(holder.get(key)) else holder[key]
    if not isinstance(items, list):
        raise InputError(sentence('"{key}" must be a list.', key=key), place(holder, key, Where()))
    return items


def read_lines(source: Source, holder: Map, syntax: Syntax) -> list[Line]:
    """The `messages`, each as `{role, content}`, `{user: text}` or `[role, text]`."""
    lines: list[Line] = []
    for item in listed(holder, "messages"):
        near = lines[-1].template.where if lines else place(holder, "messages", source.start)
        fields = mapping(item)
        role_key = next((key for key in ("role", "type", "from") if key in fields), "")
        text_key = next((key for key in ("content", "text", "value", "parts") if key in fields), "")
        if fields.get("tool_calls") or fields.get("function_call"):
            role, content = "tool", ""
        elif role_key and text_key:
            role, content = fields[role_key], fields[text_key]
            source.left_out += [f"name: {fields['name']}"] if text_of(fields.get("name")) else []
        elif len(fields) == 1 and next(iter(fields)).lower() in ROLES:
            ((role, content),) = fields.items()
        elif isinstance(item, list) and len(item) == 2:
            role, content = item
        else:
            problem = sentence(
                'a message needs "role" and "content". To send this file as text, name it .txt.'
            )
            raise InputError(problem, place(item, None, near))
        if role != "placeholder":  # for the earlier turns
            lines.append(line(source, role, content, place(item, text_key, near), syntax))
    return lines


def role_of(name: Any, where: Where) -> str:
    role = ROLES.get(fold(str(name)).strip(), "tool")
    if role == "tool":
        raise InputError(sentence('a message from "{role}" is not supported.', role=name), where)
    return role


def line(source: Source, role: Any, content: Any, where: Where, syntax: Syntax) -> Line:
    """One message, whose content is text or a list of parts that are text."""
    parts = content if isinstance(content, list) and content else [content]
    if any(mapping(part) and "text" not in part and part.get("type") != "text" for part in parts):
        raise InputError(sentence("a prompt with a picture or sound is not supported."), where)
    texts = [source.template(mapping(part).get("text", part), where, syntax) for part in parts]
    return Line(role_of(role, where), source.joined(texts, "\n"))
