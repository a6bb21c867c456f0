"""A prompt as Spring AI's ChatClient renders it."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from promptward.core.errors import InputError, Where, nearest
from promptward.core.prompt import Template
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.templates.jinja import MAX_RENDERED_CHARACTERS, MAX_STEPS
from promptward.templates.string_template import rendering, syntax
from promptward.templates.string_template.tokens import Lexer, Token

MAX_TEMPLATE_CHARACTERS = 1_000_000

_DELIMITERS = {"braces": "{}", "angle": "<>"}
_ALWAYS_GIVEN = {"input", "context"}


class SpringTemplate:
    """A Spring AI prompt: a StringTemplate if it is given a parameter, else plain text."""

    def __init__(self, template: Template) -> None:
        if len(template.text) > MAX_TEMPLATE_CHARACTERS:
            problem = sentence(
                "the prompt is over {most:,} characters.", most=MAX_TEMPLATE_CHARACTERS
            )
            raise InputError(problem, template.where)
        self._template = template
        self._delimiters = _DELIMITERS.get(template.syntax, "")
        self._tree: syntax.Tree | None = None
        self.invalid: syntax.Invalid | None = None
        self.tokens: list[Token] = []
        self.uses: dict[str, Token] = {}  # the first of each variable
        if self._delimiters:
            self._parse()
        self.variables = set(self.uses)

    def _parse(self) -> None:
        self.tokens = list(Lexer(self._template.text, self._delimiters).tokens())
        try:
            self._tree = syntax.Parser(self.tokens).parse()
            uses = list(syntax.free_names(self._tree))
        except syntax.Invalid as invalid:
            self.invalid, uses = invalid, self.plain_tags
        for use in uses:
            self.uses.setdefault(use.text, use)

    @cached_property
    def plain_tags(self) -> list[Token]:
        """Whatever reads as `{name}`, even where the text around it is no valid template."""
        start, stop = map(re.escape, self._delimiters)
        pattern = rf"\n|(?<!\\){start} *([A-Za-z_][\w-]*) *{stop}"
        tags, line = [], 0
        for found in re.finditer(pattern, self._template.text, re.ASCII):
            line += found[0] == "\n"
            if found[1]:
                tags.append(Token("name", found[1], found.start(), line))
        return tags

    def is_rendered(self, variables: Mapping[str, Any]) -> bool:
        """Whether the application would pass a parameter: a case's own, or one that is named."""
        unasked = _ALWAYS_GIVEN - self.variables
        return bool(self._delimiters and variables.keys() - unasked)

    def where(self, token: Token) -> Where:
        return Where(self._template.where.file, self._template.where.line + token.line)

    def excerpt(self, token: Token) -> str:
        return quote(self._template.text[token.offset : token.offset + 400].split("\n")[0], 40)

    def refusal(self, invalid: syntax.Invalid) -> InputError:
        start, at = self._delimiters[0], self.excerpt(invalid.token)
        if isinstance(invalid, syntax.Unsupported):
            problem = sentence(
                "{at} cannot be rendered here: named templates, regions, anchor and "
                "nesting past {max_depth} levels are not supported.",
                at=at,
                max_depth=syntax.MAX_DEPTH,
            )
        else:
            problem = sentence(
                'given a parameter, Spring AI throws "The template string is not valid" '
                "at {at}. Write a literal {start} as \\{start} (\\\\{start} in a "
                ".properties file), and name variables in ASCII.",
                at=at,
                start=start,
            )
        return InputError(problem, self.where(invalid.token))

    def render(self, variables: Mapping[str, Any]) -> str:
        if not self.is_rendered(variables):
            for tag in self.plain_tags if self._delimiters else []:
                problem = sentence(
                    'the variable "{text}" is not defined, so the model would read its '
                    'name. Give it under "vars", or add ~literal after the key if that is '
                    "meant.",
                    text=tag.text,
                )
                raise InputError(problem, self.where(tag))
            return self._template.text
        if self.invalid:
            raise self.refusal(self.invalid)
        for name, use in self.uses.items():
            if name not in variables and name not in syntax.FUNCTIONS:
                match = nearest(name, variables)
                hint = (
                    sentence('Did you mean "{match}"?', match=match)
                    if match
                    else sentence('Give it under "vars".')
                )
                raise InputError(
                    sentence('the variable "{name}" is not defined. {hint}', name=name, hint=hint),
                    self.where(use),
                )
        assert self._tree
        try:
            return rendering.render(self._tree, variables)
        except IndexError:
            problem = sentence(
                "last() is given an empty list, so Spring AI would cut the prompt off there."
            )
            raise InputError(problem, self._template.where) from None
        except (OverflowError, RecursionError):
            limits = sentence(
                "{max_rendered_characters:,} characters or {max_steps:,} steps",
                max_rendered_characters=MAX_RENDERED_CHARACTERS,
                max_steps=MAX_STEPS,
            )
            raise InputError(
                sentence("the template expands past {limits}.", limits=limits), self._template.where
            ) from None
