"""The manual's pages, split into their code blocks and their prose."""

import re
from pathlib import Path
from typing import NamedTuple

import click

from promptward.cli import promptward

ROOT = Path(__file__).parents[1]
# api.md is written from the docstrings, and test_manual.py holds it to them.
PAGES = {
    page.stem: page.read_text("utf-8")
    for page in sorted(ROOT.glob("docs/*.md"))
    if page.name != "api.md"
}
_FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


class Block(NamedTuple):
    page: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page}: {self.text.splitlines()[0][:50]}"

    @property
    def commands(self):
        """The lines of a shell block, or those after a console's prompts."""
        if self.language == "console":
            return re.findall(r"(?m)^\$ (.*)", self.text)
        return self.text.splitlines() if self.language == "sh" else []


def prose(page):
    return _FENCED.sub("", PAGES[page])


BLOCKS = [Block(page, *found) for page, text in PAGES.items() for found in _FENCED.findall(text)]
# An indented block has no language, so nothing knows how to run it.
BLOCKS += [
    Block(page, "", line) for page in PAGES for line in re.findall(r"\n\n {4}(.+)", prose(page))
]


def entry_for(table, page, text):
    """The value in `{"page: opening": value}` whose opening fits `text` furthest, if any."""
    fitting = [key for key in table if f"{page}: {text}".startswith(key)]
    return table[max(fitting, key=len)] if fitting else None


def parse(arguments):
    """Have the real command line read these arguments, and do nothing. Raises click.UsageError."""
    command, context = promptward, click.Context(promptward)
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        name, command, arguments = command.resolve_command(context, arguments)
        context = click.Context(command, context, name)
    command.make_context(context.info_name, list(arguments), context.parent)
