"""The messages of another tool's prompt file, with a case's input and context fitted into them."""

import re
from collections.abc import Mapping
from typing import Any, Protocol

from msgspec import structs

from promptward.core.errors import InputError
from promptward.core.prompt import Prompt, PromptScript, Template
from promptward.core.sentence import sentence
from promptward.core.text import squeezed
from promptward.templates.handlebars import Handlebars
from promptward.templates.jinja import Templates
from promptward.templates.role_marks import marked_messages, with_role_marks
from promptward.templates.slots import Slots, as_printed

Said = list[tuple[str, str]]  # each message's role and text

# Variables' names, squeezed. For the input, the surest come first.
_INPUTS = [
    re.compile(r"(user|human|customer|用户)?(input|question|query|message|prompt|问题|输入|提问)"),
    re.compile(
        r"(?!system).*(input|question|query|message|request|(?<!con)text|问题|输入)(str|text)?"
    ),
]
_CONTEXT = re.compile(r"contexts?(str|text)?|documents|docs|summaries|passages|资料|上下文")
_HISTORY = re.compile(r"(chat|conversation)?history|agentscratchpad")


def input_among(names: list[str]) -> str:
    """The one name that sounds most like a case's input, or ""."""
    for pattern in _INPUTS:
        if len(found := [name for name in names if pattern.fullmatch(squeezed(name))]) == 1:
            return found[0]
    return ""


def is_case_slot(name: str) -> bool:
    """Whether a variable of this name usually takes a case's input or context."""
    return bool(input_among([name]) or _CONTEXT.fullmatch(squeezed(name)))


class _Compiled(Protocol):
    variables: set[str]
    printed: set[str]  # those that it cannot do without

    def render(self, variables: Mapping[str, Any]) -> str: ...


class _Jinja:
    def __init__(self, template: Template) -> None:
        kept = structs.replace(template, text=template.text + "\n")  # Jinja drops the last one
        self._templates = Templates({"": kept})
        self.variables = self.printed = self._templates.variables

    def render(self, variables: Mapping[str, Any]) -> str:
        return self._templates.render("", variables)


def _compiled(template: Template, prompt: Prompt, script: PromptScript) -> _Compiled:
    if script.marks == "prompty":
        template = structs.replace(template, text=with_role_marks(template.text))
    if template.syntax == "handlebars":
        return Handlebars(template, prompt.includes)
    return _Jinja(template) if template.syntax == "jinja" else Slots(template)


class Chat:
    """Renders a prompt whose script `fits` its cases."""

    def __init__(self, prompt: Prompt, script: PromptScript) -> None:
        self._script, self._where = script, prompt.system.where
        templates = [("system", prompt.system), *((e.role, e.template) for e in script.lines)]
        templates += [("user", prompt.user)] if prompt.user else []
        self._lines = [(role, _compiled(each, prompt, script)) for role, each in templates]
        self.variables = {name for _, each in self._lines for name in each.variables}
        printed = {name for _, each in self._lines for name in each.printed}
        self._needed = printed - script.defaults.keys()

    def messages(self, variables: Mapping[str, Any]) -> Said:
        return self._fitted(variables)[0]

    def drops_input(self, variables: Mapping[str, Any]) -> bool:
        """Whether the case's variables fill the whole prompt, and leave no place for its input."""
        return self._fitted(variables)[1]

    def _fitted(self, variables: Mapping[str, Any]) -> tuple[Said, bool]:
        loose = {squeezed(name): value for name, value in variables.items()}
        given = {name: loose[squeezed(name)] for name in self.variables if squeezed(name) in loose}
        given |= {name: variables[name] for name in self.variables & variables.keys()}
        text, context = variables.get("input", ""), variables.get("context")
        left = sorted(self.variables - given.keys())
        empty = {name: "" for name in left if _HISTORY.fullmatch(squeezed(name))}
        passages = [name for name in left if _CONTEXT.fullmatch(squeezed(name))]
        if context and "context" not in given and len(passages) == 1:
            given[passages[0]] = context
        values = {**variables, **empty, **self._script.defaults, **given}
        holders = [name for name, value in given.items() if as_printed(value) == text]
        if "input" not in variables:  # the case has variables only
            said, is_dropped = self._said(values), False
            said = [("user", said[0][1])] if len(said) == 1 else said
        elif "input" in given or input_among(holders):
            said, is_dropped = self._said(values) or [("user", text)], False
        else:
            left = [name for name in left if name not in {*empty, *given}]
            if len(self.variables) > 1:  # else even a "context" is the one place for the input
                left = [name for name in left if name not in passages]
            said, is_dropped = self._with_input(text, values, left, bool(given))
        if context and context not in given.values():
            said[-1] = said[-1][0], f"{context}\n\n{said[-1][1]}"
        return said, is_dropped and bool(text) and not holders

    def _input_name(self, left: list[str]) -> str:
        """Which of the variables that the case leaves open takes its input, or ""."""
        needed = [name for name in left if name in self._needed]
        only = needed or left
        return input_among(needed) or input_among(left) or (only[0] if len(only) == 1 else "")

    def _with_input(
        self, text: str, values: dict[str, Any], left: list[str], has_own: bool
    ) -> tuple[Said, bool]:
        name = self._input_name(left)
        if name and (name in self._needed or input_among([name]) or not has_own):
            said = self._said(values | {name: text})
            # A setting in the system message, such as the shop's name, is no place for it.
            if input_among([name]) or any(role != "system" and text in t for role, t in said):
                return said, False
        said = self._said(values)
        roles = [role for role, _ in said]
        # A last message from the assistant opens its answer, if the case has filled the question.
        is_asked = roles[-1:] == ["user"] or any(r == "user" and text in t for r, t in said[-2:-1])
        if not (self.variables and is_asked):
            return [*said, ("user", text)], False
        if left and not has_own:
            problem = sentence(
                'the input may fill any of {names}. Give all but one of them under "vars".',
                names=", ".join(f'"{name}"' for name in left),
            )
            raise InputError(problem, self._where)
        return said, True

    def _said(self, values: Mapping[str, Any]) -> Said:
        said = [(role, template.render(values)) for role, template in self._lines]
        if self._script.marks == "dotprompt":
            said = marked_messages(said[0][1], "user")
        elif self._script.marks == "prompty":
            said = [(role, text.strip()) for role, text in marked_messages(said[0][1], "system")]
        for role, text in said:
            if role not in ("system", "user", "assistant") and text.strip():
                problem = sentence('a message from "{role}" is not supported.', role=role)
                raise InputError(problem, self._where)
        last = len(said) - 1  # an empty input is still sent
        return [(r, t) for at, (r, t) in enumerate(said) if t.strip() or (at, r) == (last, "user")]
