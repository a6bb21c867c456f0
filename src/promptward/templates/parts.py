"""A prompt's templates by name: the system message, the user template and each include."""

from collections.abc import Mapping

from msgspec import structs

from promptward.core.prompt import Prompt, Template
from promptward.templates.jinja import included_names

SYSTEM, USER = "system message", "user template"
_EVERY_MESSAGE = "messages"


def _first(prompt: Prompt) -> str:
    return _EVERY_MESSAGE if prompt.script and prompt.script.marks else SYSTEM


def parts(prompt: Prompt) -> dict[str, Template]:
    lines = prompt.script.named() if prompt.script else {}
    user = {USER: prompt.user} if prompt.user else {}
    return {_first(prompt): prompt.system} | lines | user | prompt.includes


def rewritten(prompt: Prompt, texts: Mapping[str, str]) -> Prompt:
    """`prompt` with other texts for some parts, and only the includes that it then reaches."""
    every = {
        name: structs.replace(template, text=texts.get(name, template.text))
        for name, template in parts(prompt).items()
    }
    system, user = every.pop(_first(prompt)), every.pop(USER, None)
    reached: dict[str, Template] = {}
    waiting = [("", template) for template in (system, user) if template]
    while waiting:
        parent, template = waiting.pop()
        for name in included_names(template.text, parent):
            if name in every and name not in reached:
                reached[name] = every[name]
                waiting.append((name, every[name]))
    if system.syntax == "handlebars":
        reached = {name: every[name] for name in prompt.includes}
    script = prompt.script and prompt.script.using(every)
    return structs.replace(prompt, system=system, user=user, includes=reached, script=script)
