"""The edits between two prompts, and the prompt that any mixture of them gives."""

import json
import re
from collections.abc import Collection
from typing import Any

from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.explanation import Edit, Passage, Span
from promptward.core.model import Model
from promptward.core.prompt import Prompt, PromptScript, Template, Tool
from promptward.core.sentence import sentence
from promptward.templates.parts import parts, rewritten
from promptward.templates.pieces import split
from promptward.templates.text_edits import LAYOUT, Stretch, stretches

Key = tuple[str, ...]

# These say which model answers, and make sense only together.
_WHO = ("name", "provider", "base_url", "api_key_env", "headers")
_DIGITS = re.compile(r"[0-9]+")


class Edits:
    """The edits from one prompt to another. An edit's number is its index in `found`."""

    def __init__(self, old: Prompt, new: Prompt) -> None:
        if _notation(old) != _notation(new):
            problem = sentence(
                "the two prompts are in different formats, so their edits cannot be told apart."
            )
            raise InputError(problem, Where(new.system.where.file))
        self._old, self._new = old, new
        self.found: list[Edit] = []
        self._numbers: dict[Key, int] = {}
        before = parts(old)
        self._texts: dict[str, list[Stretch]] = {}
        for name, template in parts(new).items():
            if name in before:
                self._texts[name] = stretches(before[name].text, template.text)
                self._add_text(name, template)
        self._settings = _settings(old, new)
        for key, (was, now) in self._settings.items():
            edit = Edit(
                _title(key), _shown(key, was), _shown(key, now), Where(new.system.where.file)
            )
            self._add(("", *key), edit)

    def mixture(self, applied: Collection[int]) -> Prompt:
        """The old prompt with these edits made."""
        made = {key for key, number in self._numbers.items() if number in applied}
        texts = {}
        for name, found in self._texts.items():
            mixed = "".join(s.new if (name, s.edit) in made else s.old for s in found)
            before, after = "".join(s.old for s in found), "".join(s.new for s in found)
            texts[name] = _numbered_like(mixed, before, after)
        undone = {key: was for key, (was, _) in self._settings.items() if ("", *key) not in made}
        old, new = self._old, self._new
        prompt = structs.replace(
            new,
            user=undone.get(("user template",), new.user),
            script=undone.get(("messages",), new.script),
            schema=undone.get(("schema",), new.schema),
            includes=old.includes | new.includes,
            model=_model(old.model, new.model, undone),
            tools=_tools(old.tools, new.tools, undone),
        )
        return rewritten(prompt, texts)

    def passages(self) -> list[Passage]:
        """The new prompt, with each edit marked."""
        passages = []
        for name, found in self._texts.items():
            spans = [self._span(name, stretch) for stretch in found if any(stretch[:2])]
            passages.append(Passage(name, spans))
        for key in self._settings:
            edit = self.found[number := self._numbers["", *key]]
            passages.append(Passage(edit.part, [Span(edit.new_text, number, edit.old_text)]))
        return passages

    def _span(self, name: str, stretch: Stretch) -> Span:
        # The next item's number may change with an edit, but is no part of it to a reader.
        if stretch.edit is None or not (stretch.edit == LAYOUT or any(stretch.pair)):
            return Span(stretch.new)
        return Span(stretch.new, self._numbers[name, stretch.edit], stretch.old)

    def _add(self, key: Key, edit: Edit) -> None:
        self._numbers[key] = len(self.found)
        self.found.append(edit)

    def _add_text(self, name: str, template: Template) -> None:
        groups: dict[str, list[Stretch]] = {}
        places: dict[str, Where] = {}
        at = 0
        for stretch in self._texts[name]:
            if stretch.edit:
                groups.setdefault(stretch.edit, []).append(stretch)
                if stretch.edit not in places:
                    places[stretch.edit] = _place(template, stretch, at)
            at += len(stretch.new)
        for edit, group in groups.items():
            pairs = [stretch.pair for stretch in group]
            was = " … ".join(old.text for old, _ in pairs if old)
            now = " … ".join(new.text for _, new in pairs if new)
            if edit == LAYOUT:
                was, now = (
                    sentence("(old spacing and list marks)"),
                    sentence("(new spacing and list marks)"),
                )
            self._add((name, edit), Edit(name, was, now, places[edit]))


def _notation(prompt: Prompt) -> set[str]:
    """What keeps a prompt's text from being mixed with text that is written in another way."""
    used = {template.syntax for template in parts(prompt).values()} & {"format", "handlebars"}
    return {*used, prompt.script.marks if prompt.script else ""}


def _title(key: Key) -> str:
    """Name the setting or the part of a tool that `key` stands for."""
    match key:
        case ("setting", name):
            return sentence("setting {name}", name=name)
        case ("tool", name, "description"):
            return sentence("tool {name} description", name=name)
        case ("tool", name, "parameters"):
            return sentence("tool {name} parameters", name=name)
    return " ".join(word for word in key if word)


def _place(template: Template, stretch: Stretch, at: int) -> Where:
    """Return an edit's line in the new text; for a removal, where it would be put back."""
    old, new = stretch.pair
    where = template.place(new.start if new else at)
    if new or not old or template.lines is not None:
        return where
    return Where(where.file, where.line + stretch.old.partition(old.text)[0].count("\n"))


def _settings(old: Prompt, new: Prompt) -> dict[Key, tuple[Any, Any]]:
    """Whatever differs besides the texts that both have. None stands for "absent"."""
    found: dict[Key, tuple[Any, Any]] = {("schema",): (old.schema, new.schema)}
    if not (old.user and new.user):
        found["user template",] = old.user, new.user
    if _outline(old.script) != _outline(new.script):
        found["messages",] = old.script, new.script
    was = {tool.name: tool for tool in old.tools}
    now = {tool.name: tool for tool in new.tools}
    for name in was | now:
        if name in was and name in now:
            found["tool", name, "description"] = was[name].description, now[name].description
            found["tool", name, "parameters"] = was[name].parameters, now[name].parameters
        else:
            found["tool", name] = was.get(name), now.get(name)
    found["tool order",] = [n for n in was if n in now], [n for n in now if n in was]
    if any(getattr(old.model, field) != getattr(new.model, field) for field in _WHO[:3]):
        found["model",] = old.model, new.model
    before, after = old.model.parameters(), new.model.parameters()
    found |= {("setting", name): (before.get(name), after.get(name)) for name in before | after}
    return {key: both for key, both in found.items() if both[0] != both[1]}


def _outline(script: PromptScript | None) -> str:
    if not script:
        return ""
    defaults = [json.dumps(script.defaults, ensure_ascii=False)] if script.defaults else []
    return ", ".join([*script.named(), "memory" if script.remembers else "no memory", *defaults])


def _model(old: Model, new: Model, undone: dict[Key, Any]) -> Model:
    fields = {field: getattr(old, field) for field in _WHO} if ("model",) in undone else {}
    extra = dict(new.extra)
    for name in [key[1] for key in undone if key[0] == "setting"]:
        extra.pop(name, None)
        if name in old.extra:
            extra[name] = old.extra[name]
        if name in Model.__struct_fields__:
            fields[name] = getattr(old, name)
    return structs.replace(new, **fields | {"extra": extra})


def _tools(old: list[Tool], new: list[Tool], undone: dict[Key, Any]) -> list[Tool]:
    leading, other = (old, new) if ("tool order",) in undone else (new, old)
    names, at = [tool.name for tool in leading], 0
    for tool in other:  # what only the other side has keeps its place there
        if tool.name not in names:
            names.insert(at, tool.name)
        at = names.index(tool.name) + 1
    now = {tool.name: tool for tool in new}
    tools = []
    for name in names:
        if kept := undone.get(("tool", name), now.get(name)):
            description = undone.get(("tool", name, "description"), kept.description)
            parameters = undone.get(("tool", name, "parameters"), kept.parameters)
            tools.append(Tool(name, description, parameters))
    return tools


def _shown(key: Key, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, Model):  # never the address, which may hold a key
        return value.name or ""
    if isinstance(value, Template):
        return value.text
    if isinstance(value, PromptScript):
        return _outline(value)
    if isinstance(value, Tool):
        return f"{value.name}: {value.description or ''}".removesuffix(": ")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return f"{key[1]}: {text}" if key[0] == "setting" else text


def _numbered_like(text: str, *models: str) -> str:
    """`text` with its lists counting up, if those of all the `models` do. Else it is unchanged."""
    for prose_ends_list in (True, False):
        if all(_renumbered(model, prose_ends_list) == model for model in models):
            return _renumbered(text, prose_ends_list)
    return text


def _renumbered(text: str, prose_ends_list: bool) -> str:
    counts: dict[tuple[int, str], int] = {}  # by indent and style, the outermost list first
    written, at = [], 0
    for piece in split(text):
        start = piece.start - len(piece.marker)
        lead = text[text.rfind("\n", 0, start) + 1 : start]
        indent = len(lead) - len(lead.lstrip())
        if number := _DIGITS.search(piece.marker):
            level = indent, _DIGITS.sub("", piece.marker).strip()
            counts[level] = counts.get(level, 0) + 1
            counts = dict(list(counts.items())[: list(counts).index(level) + 1])
            written += [text[at : start + number.start()], str(counts[level])]
            at = start + number.end()
        elif prose_ends_list and not (piece.tag or lead.strip()):
            counts = {level: count for level, count in counts.items() if level[0] < indent}
    return "".join([*written, text[at:]])
