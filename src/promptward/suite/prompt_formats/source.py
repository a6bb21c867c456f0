"""A prompt file as it is being read, and the steps that the formats share."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.model import PARAMETERS, Model
from promptward.core.prompt import Line, Marks, Prompt, PromptScript, Syntax, Template, Tool
from promptward.core.sentence import sentence
from promptward.files.json_document import parse_json
from promptward.files.nodes import Map, is_null, place, plain
from promptward.files.text import locate, read_text, shown
from promptward.files.typed import convert
from promptward.suite.prompt_file import has_front_matter

DATA = (".json", ".jsonc", ".json5", ".toml")  # never text

_JSON_MESSAGES = re.compile(r'\s*(?:\{\s*"messages"\s*:\s*)?\[\s*\{\s*"role"\s*:')
# It opens as JSON does, or with a key that another key follows.
_MEANT_AS_YAML = re.compile(
    r"(?:\s*(?:#.*|```.*|---[ \t]*)\n)*+\s*"
    r"""(?:[\[{]\s*["{]|(?:- +)?[\w$"-]+:(?=\s)(?s:.*?)\n[ \t-]*+[\w"-]+:\s)"""
)
_FRONT_MATTER = re.compile(
    r"(?:\s*#.*\n)*+\s*---[ \t]*\n((?s:.*?))^---[ \t]*(?:\n|\Z)", re.MULTILINE
)
_OTHER_NAMES = {
    **dict.fromkeys(("max_output_tokens", "max_new_tokens"), "max_tokens"),
    **dict.fromkeys(("stop_sequences", "stop_words"), "stop"),
    "allow_multiple_tool_calls": "parallel_tool_calls",
}
_PASSED_ON = ("tool_choice", "parallel_tool_calls", "logit_bias", "verbosity")
_NO_BEARING = ("stream", "streaming", "n", "user", "store")


def mapping(node: Any, *keys: str) -> Map:
    """The mapping under these keys, or an empty one."""
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, Map) else Map(Where())


def text_of(node: Any) -> str:
    return str(node) if isinstance(node, str) and not is_null(node) else ""


class Source:
    """One file's text and data."""

    def __init__(self, path: Path, named_at: Where, text: str | None = None) -> None:
        self.path, self.start = path, Where(shown(path), 1)
        self.text = read_text(path, named_at=named_at) if text is None else text
        self.left_out: list[str] = []  # the names of settings that are not sent
        is_json = path.suffix.lower() in (".json", ".jsonc")
        self.is_json = is_json or bool(_JSON_MESSAGES.match(self.text))

    @cached_property
    def document(self) -> Any:
        """What the file holds as JSON or YAML, or None if it is text."""
        if self.is_json:
            return parse_json(self.text, self.start)
        if self.path.suffix.lower() not in (".yaml", ".yml"):
            return None
        from promptward.files.yaml_document import parse_yaml

        try:
            return parse_yaml(self.text, self.start)
        except InputError:
            if _MEANT_AS_YAML.match(self.text) and not has_front_matter(self.text):
                raise
            return None

    @cached_property
    def data(self) -> Map:
        """The document as a mapping. A list counts as the mapping's `messages`."""
        if isinstance(self.document, list):
            return Map.of({"messages": self.document}, self.start)
        return mapping(self.document)

    @cached_property
    def _scalars(self) -> dict[str, list[tuple[int, list[int]]]]:
        from promptward.files.scalars import json_scalars, yaml_scalars

        found: dict[str, list[tuple[int, list[int]]]] = {}
        for value, line, starts in (json_scalars if self.is_json else yaml_scalars)(self.text):
            found.setdefault(value, []).append((line, starts))
        return found

    def template(self, text: Any, near: Where, syntax: Syntax) -> Template:
        """A text of the document, at its first place from `near` on."""
        if text is None or mapping(text).get("type") == "text":
            raise InputError(sentence("this message has no text."), place(text, None, near))
        if not isinstance(text, str):
            problem = sentence('a template must be text. Put one that starts with "{{" in quotes.')
            raise InputError(problem, near)
        places = self._scalars.get(text, [(near.line, [])])
        line, starts = next((each for each in places if each[0] >= near.line), places[-1])
        lines = list({start: number for number, start in enumerate(starts, line + 1)}.items())
        first = dict(lines).get(0, line)
        return Template(text_of(text), Where(self.start.file, first), syntax, lines)

    def front_matter(self, syntax: Syntax) -> tuple[Map, Template]:
        """The settings between two `---` lines, and the text after them."""
        from promptward.files.yaml_document import parse_yaml

        def at(offset: int) -> Where:
            return Where(self.start.file, self.text.count("\n", 0, offset) + 1)

        if not (found := _FRONT_MATTER.match(self.text)):
            if self.text.lstrip().startswith("---"):
                raise InputError(sentence('the front matter has no closing "---".'), self.start)
            return Map(self.start), Template(self.text, self.start, syntax)
        front = parse_yaml(found[1], at(found.start(1)))
        if not (is_null(front) or isinstance(front, Map)):
            raise InputError(sentence("the front matter must be a mapping."), self.start)
        return mapping(front), Template(self.text[found.end() :], at(found.end()), syntax)

    def beside(self, name: str, named_at: Where) -> Path:
        """The path of a file that this one names."""
        path = locate(self.path.parent, name)
        if Path(name).is_absolute() or path.name.startswith("."):
            problem = sentence(
                'cannot read "{name}": use a relative path to a file that is not hidden.', name=name
            )
            raise InputError(problem, named_at)
        return path

    def model(self, name: Any, settings: Mapping[str, Any]) -> Model:
        """The model's name and parameters. The endpoint and its key are left to the suite."""
        own, extra = Map(place(settings, None, self.start)), {}
        for written, value in settings.items():
            key = re.sub(r"(?<=[a-z])[A-Z]", r"_\g<0>", written).lower()
            key = _OTHER_NAMES.get(key, key)
            if is_null(value) or value in ([], {}) or key in _NO_BEARING:
                continue
            if key == "response_format" and isinstance(value, str):
                value = {"type": value}
            if key in PARAMETERS:
                own.put(key, value, place(settings, written, self.start).line)
            elif key in _PASSED_ON:
                extra[key] = plain(value)
            else:
                self.left_out.append(written)
        model = convert(own, Model, sentence("the model"), own.where)
        return structs.replace(model, name=text_of(name) or None, extra=extra)

    def tools(self, node: Any) -> list[Tool]:
        """The functions that are defined in the file, in OpenAI's or Anthropic's way."""
        tools = []
        for item in node if isinstance(node, list) else [] if is_null(node) else [node]:
            tool = mapping(item, "function") or mapping(item)
            schema = mapping(tool, "parameters") or mapping(tool, "input_schema")
            if tool.get("name") and tool.get("kind", tool.get("type", "function")) == "function":
                about = text_of(tool.get("description")) or None
                tools.append(Tool(text_of(tool["name"]), about, plain(schema) or None))
            else:
                self.left_out.append(f"tools: {text_of(tool.get('name', tool.get('type', item)))}")
        return tools

    def prompt(
        self,
        said: Sequence[Line] | Template,
        defaults: Mapping[str, Any] | None = None,
        marks: Marks = "",
        **settings: Any,
    ) -> Prompt:
        """The prompt with these messages, or with one text in which `marks` begin the messages."""
        lines = [Line("system", said)] if isinstance(said, Template) else list(said)
        if not lines:
            raise InputError(sentence("the prompt has no messages."), self.start)
        system, user = Template("", self.start, "literal"), None
        if lines[0].role == "system" and lines[0].template.where.file == self.start.file:
            system = lines.pop(0).template
        if lines and lines[-1].role == "user":
            user = lines.pop().template
        values = plain(dict(defaults or {}), as_typed=True)
        script = PromptScript(
            lines, fits=True, marks=marks, defaults=values, left_out=self.left_out
        )
        return Prompt(system, user, script=script, **settings)

    def joined(self, templates: Sequence[Template], separator: str) -> Template:
        """Several texts as one, each of which keeps its place in the file."""
        if len(templates) == 1:
            return templates[0]
        text, places = "", []
        for number, template in enumerate(templates):
            text += separator if number else ""
            breaks = [found.end() for found in re.finditer("\n", template.text)]
            for offset in [0, *(breaks if template.lines is None else dict(template.lines))]:
                where = template.place(offset)
                is_here = where.file == self.start.file
                places.append((len(text) + offset, where.line if is_here else self.start.line))
            text += template.text
        return Template(text, Where(self.start.file, places[0][1]), templates[0].syntax, places)
