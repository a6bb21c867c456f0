"""A prompt: templates with their model settings."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from promptward.core.conversation import Truncation
from promptward.core.errors import NOWHERE, Where
from promptward.core.model import Model

# All but the first are Spring AI's: {name}, <name>, or text that is never given a parameter.
Syntax = Literal["jinja", "braces", "angle", "literal"]


class Template(Struct, frozen=True, omit_defaults=True):
    """A template's text, with its place and syntax."""

    text: str
    where: Where = NOWHERE  # of its first line
    syntax: Syntax = "jinja"


class Tool(Struct, frozen=True, omit_defaults=True):
    """A function that the model may call."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class Line(Struct, frozen=True):
    """One templated message of a script."""

    role: str
    template: Template


class Script(Struct, frozen=True, omit_defaults=True):
    """Another tool's exact messages. An input or a context goes only where they name it."""

    lines: list[Line] = []  # between the system message and the user's
    remembers: bool = True  # whether earlier turns are sent

    def named(self) -> dict[str, Template]:
        return {f"{e.role} message {n}": e.template for n, e in enumerate(self.lines, 1)}

    def using(self, templates: Mapping[str, Template]) -> "Script":
        lines = zip(self.lines, self.named(), strict=True)
        return Script([Line(line.role, templates[name]) for line, name in lines], self.remembers)


class Prompt(Struct, frozen=True, omit_defaults=True):
    """Templates, tools and model settings. It holds its includes, so it can be stored."""

    system: Template
    user: Template | None = None
    includes: dict[str, Template] = {}
    model: Model = Model()
    tools: list[Tool] = []
    schema: dict[str, Any] | None = None
    version: str = ""
    max_steps: int | None = None  # model calls in one turn
    truncate: Truncation | None = None
    script: Script | None = None

    def wording(self) -> object:
        """What the model reads, apart from a case: equal for two copies of one prompt."""
        includes = {name: template.text for name, template in self.includes.items()}
        texts = [self.system.text, self.user and self.user.text, includes, self.tools, self.schema]
        if not self.script:
            return texts
        return [
            *texts,
            self.script.remembers,
            [[e.role, e.template.text] for e in self.script.lines],
        ]
