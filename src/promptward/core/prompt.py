"""A prompt: templates with their model settings."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, structs

from promptward.core.conversation import Truncation
from promptward.core.errors import NOWHERE, Where
from promptward.core.model import Model

# "braces" and "angle" are Spring AI's {name} and <name>, "format" is Python's {name}, and "slots"
# is {{name}} with no logic. A "literal" text has no variables.
Syntax = Literal["jinja", "braces", "angle", "literal", "format", "slots", "handlebars"]
# The format whose role marks part a prompt's one text into messages.
Marks = Literal["", "prompty", "dotprompt"]


class Template(Struct, frozen=True, omit_defaults=True):
    """A template's text, with its place and syntax."""

    text: str
    where: Where = NOWHERE  # of its first line
    syntax: Syntax = "jinja"
    # Offsets in the text and their lines, where its line breaks are not the file's, as in JSON.
    lines: list[tuple[int, int]] | None = None

    def place(self, offset: int) -> Where:
        """Where the character at `offset` stands in the file."""
        if self.lines is None:
            return Where(self.where.file, self.where.line + self.text.count("\n", 0, offset))
        begun = [line for start, line in self.lines if start <= offset]
        return Where(self.where.file, begun[-1]) if begun else self.where


class Tool(Struct, frozen=True, omit_defaults=True):
    """A function that the model may call."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class Line(Struct, frozen=True):
    """One templated message of a script."""

    role: str
    template: Template


class PromptScript(Struct, frozen=True, omit_defaults=True):
    """Another tool's exact messages. Unless it `fits`, an input goes only where they name it."""

    lines: list[Line] = []  # between the system message and the user's
    remembers: bool = True  # whether earlier turns are sent
    fits: bool = False  # whether a case's input and context fill the variables that it leaves open
    marks: Marks = ""  # if set, the prompt's `system` holds every message
    defaults: dict[str, Any] = {}  # for the variables that a case does not give
    left_out: list[str] = []  # the file's settings that are not sent
    plugin: str = ""  # the Dify plugin whose settings are under the model's `extra`

    def named(self) -> dict[str, Template]:
        return {f"{e.role} message {n}": e.template for n, e in enumerate(self.lines, 1)}

    def using(self, templates: Mapping[str, Template]) -> "PromptScript":
        lines = zip(self.lines, self.named(), strict=True)
        return structs.replace(self, lines=[Line(e.role, templates[name]) for e, name in lines])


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
    script: PromptScript | None = None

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
            *([self.script.defaults] if self.script.defaults else []),
        ]
