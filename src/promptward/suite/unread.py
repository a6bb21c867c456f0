"""What a team wrote that never reaches the model or a check."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, PromptScript
from promptward.core.sentence import sentence
from promptward.core.text import squeezed
from promptward.suite.lint.problem import Problem
from promptward.suite.references import is_compared, is_reference
from promptward.templates.jinja import has_syntax, included_names, literal_text
from promptward.templates.parts import parts
from promptward.templates.request import Renderer
from promptward.wire.dify_plugins import unknown_settings

_TAG = re.compile(r"\{[{%]([^{}]*)[}%]\}")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""["']([^"']*)["']""")
_ALL_VARIABLES = re.compile(r"\bvars\b(?!\s*(\[\s*[\"']|\.\w+\b(?!\()))")
_EVERY_NAME = "everyvariable#"  # stands for a template that reads `vars` as a whole
_NAME = r" ?(\w[\w -]{0,60}?) ?"
_STEP = re.compile(r"""\.(\w+)|\[["']?(\w+)["']?\]""")
_PATH = r"""(?:\.\w+|\[["']?\w+["']?\])*"""
# {name}, {name.key}, {name[key]}, {name:>8}, ${name}, #{name}, full-width braces,
# [[name]], %(name)s and $name
_PLACEHOLDER = re.compile(
    rf"[$#]?\{{{_NAME}{_PATH} ?(?:![rsa]|:[<>^,.\d]+[a-z%]?)?\}}"
    rf"|｛{{1,2}}{_NAME}{_PATH} ?｝{{1,2}}|\[\[{_NAME}\]\]"
    rf"|%\({_NAME}\)[sdr]|\$([A-Za-z_][A-Za-z0-9_]*)"
)
_SAYS_NOTHING = re.compile(
    r"(?m:^(?:# )?(?:system|user|assistant):$)|\{\{role \"\w+\"\}\}|"
    r"\{#.*?(?:#\}|\Z)|<!--.*?(?:-->|\Z)|\{%[-+]?\s*include\s[^{}]*%\}|[\s\u200b-\u200d\u2060\ufeff]+",
    re.DOTALL,
)


def mentioned_names(node: Any) -> Iterator[str]:
    """Whatever a template in `node` may mean as a variable, as `name` or `vars["a name"]`."""
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from mentioned_names(child)
    elif isinstance(node, str) and has_syntax(node):
        for tag in _TAG.findall(node):
            yield from (*_WORD.findall(tag), *_QUOTED.findall(tag))
            if _ALL_VARIABLES.search(tag):
                yield _EVERY_NAME


def used_names(prompt: Prompt | None, mentioned: set[str]) -> set[str]:
    """The squeezed names in `mentioned` and in the prompt's templates."""
    names = set(mentioned)
    if prompt:
        names.update(Renderer(prompt).variables)
        names.update(mentioned_names([template.text for template in parts(prompt).values()]))
    return set(map(squeezed, names))


def is_used(name: str, used: set[str]) -> bool:
    """Whether templates that use these names may read the variable `name`."""
    return squeezed(name) in used or _EVERY_NAME in used


def prompt_problems(prompt: Prompt, cases: list[Case], used: set[str]) -> Iterator[Problem]:
    """An empty prompt, and each placeholder that would go to the model unfilled."""
    if _is_empty(prompt):
        message = (
            "the prompt is empty, so the model gets no instructions. "
            'To send the input alone, put user: "{{ input }}" in the front matter.'
        )
        yield Problem("empty-prompt", message, prompt.system.where, level="error")
    if prompt.script and prompt.script.fits:
        yield from _unsent(prompt, prompt.script, cases)
    if prompt.script and (plugin := prompt.script.plugin):
        for setting in unknown_settings(plugin, prompt.model.extra):
            message = sentence(
                'Dify\'s plugin "{plugin}" may translate the setting "{setting}". Here it is sent '
                "as written, and the endpoint may refuse or ignore it.",
                plugin=plugin,
                setting=setting,
            )
            yield Problem("unknown-setting", message, prompt.system.where, level="warning")
    yield from _unsent_variables(prompt, cases, used)
    supplied = {"question": "input"}
    for name in {name for case in cases for name in case.variables()}:
        supplied[squeezed(name)] = name
    reported = set()
    for template in parts(prompt).values():
        if template.syntax != "jinja":
            continue
        for found in _PLACEHOLDER.finditer(literal_text(template.text)):
            variable = supplied.get(squeezed(found[found.lastindex or 0]))
            if variable is None or found[0] in reported:
                continue
            reported.add(found[0])
            tag = variable if variable.isidentifier() else f'vars["{variable}"]'
            after_name = found.string[found.end(found.lastindex or 0) : found.end()]
            for attribute, key in _STEP.findall(after_name.partition(":")[0]):
                tag += f".{attribute or key}"
            message = sentence(
                "{placeholder} is not filled in: the model gets it as written. Write "
                "{tag}, or mark it as literal with a raw block.",
                placeholder=found[0],
                tag=f"{{{{ {tag} }}}}",
            )
            # The input and the context reach the model even where no template names them.
            is_used = variable in ("input", "context") or used & {squeezed(variable), _EVERY_NAME}
            where = template.place(found.start())
            yield Problem(
                "unfilled-placeholder", message, where, level="warning" if is_used else "error"
            )


def _unsent(prompt: Prompt, script: PromptScript, cases: list[Case]) -> Iterator[Problem]:
    """The settings of another tool's prompt file, and the inputs, that the model does not get."""
    from promptward.templates.chat import Chat

    file = Where(prompt.system.where.file)
    if script.left_out:
        message = sentence(
            "these settings of the prompt file are not sent: {names}.",
            names=", ".join(script.left_out),
        )
        yield Problem("unsent", message, file)
    chat, dropped = Chat(prompt, script), []
    for case in cases:
        with suppress(InputError):  # which rendering reports
            dropped += [case] if chat.drops_input(case.variables()) else []
    if dropped:
        message = sentence(
            'the input of {count} case{s}, such as "{id}", is not sent: the prompt has no variable '
            "left for it.",
            count=len(dropped),
            id=dropped[0].id,
        )
        yield Problem("unsent", message, file)


def _unsent_variables(prompt: Prompt, cases: list[Case], used: set[str]) -> Iterator[Problem]:
    """In a case with no input, a variable that nothing reads may be the input, misnamed."""
    sent, reported = used_names(prompt, set()), set()
    for case in cases:
        if case.only_vars and not any(is_used(name, sent) for name in case.only_vars):
            yield Problem("no-input", case.nothing_asked(), case.where, case.id, "error")
            return
        for name in case.only_vars:
            if not (name in reported or is_used(name, used) or is_reference(name)):
                reported.add(name)
                message = sentence(
                    'this case has no input, and nothing reads "{name}". If that is the input, '
                    'name it "input".',
                    name=name,
                )
                yield Problem("no-input", message, case.where, case.id)


def _is_empty(prompt: Prompt) -> bool:
    """Whether the prompt has no tools, no schema, and no text but comments and includes."""
    texts = [template.text for template in parts(prompt).values()]
    if all(included_names(text, "") for text in texts):
        return False  # a circle of includes, which rendering reports
    return not (prompt.tools or prompt.schema or any(_SAYS_NOTHING.sub("", t) for t in texts))


def unread_references(cases: list[Case], used: set[str]) -> Iterator[Problem]:
    """Each variable that looks like a reference answer and that nothing reads."""
    if _EVERY_NAME in used:
        return
    holders: dict[str, list[Case]] = {}
    for case in cases:
        if is_compared(case) or case.variant_of:
            continue
        for name, value in case.vars.items():
            if value not in (None, "", []) and is_reference(name) and squeezed(name) not in used:
                holders.setdefault(name, []).append(case)
    for name, found in holders.items():
        message = sentence(
            '"{name}" looks like a reference answer in {count} case{s}, but no check '
            "reads it. To compare replies with it, add the check {example}.",
            name=name,
            count=f"{len(found):,}",
            example="same_answer: auto",
        )
        yield Problem("unread-reference", message, found[0].where)
