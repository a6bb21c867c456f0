"""Sandboxed Jinja: no file or Python access, bounded work, and values that stay text."""

import json
import posixpath
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from minijinja import Environment, TemplateError

from promptward.core.digest import digest
from promptward.core.errors import InputError, Where, nearest
from promptward.core.prompt import Template
from promptward.core.sentence import edited, sentence
from promptward.core.text import squeezed
from promptward.templates import trial

MAX_STEPS = 1_000_000
MAX_RENDERED_CHARACTERS = 8_000_000

_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+(["'])(.+?)\1""")
_INERT = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:\{%[-+]?\s*endraw\s*[-+]?%\}|\Z)", re.DOTALL
)
_TAG = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.DOTALL)
_ODD_SPACE = re.compile(r"\{[{%][^{}]*[\u00a0\u3000]")
_AWKWARD_NAME = re.compile(r"\{\{-?\s*([^\W\d]\w*(?:[- ]\w+)+)\s*-?\}\}")
_UNDEFINED = re.compile(r"`(.+?)` is undefined")
# What went wrong inside an include is given only as text.
_CAUSE = re.compile(r"^caused by: (.+) \(in (.+):(\d+)\)$", re.MULTILINE)
_KINDS = {"OutOfFuel": "ran out of fuel", "UndefinedError": "undefined value"}
_WIDEST_INDENT = 100
_TRIED: set[str] = set()  # a check's options are compiled anew for each case


def has_syntax(text: str) -> bool:
    return "{{" in text or "{%" in text


def literal_text(text: str) -> str:
    """`text` with its tags, comments and raw blocks blanked out. Offsets stay the same."""
    for pattern in (_INERT, _TAG):
        text = pattern.sub(lambda found: "\0" * len(found[0]), text)
    return text


def included_names(text: str, parent: str) -> list[str]:
    """The templates that `text` includes, as paths from the prompt's folder."""
    return [_join(found[2], parent) for found in _INCLUDE.finditer(_INERT.sub("", text))]


def _join(name: str, parent: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(parent), name.replace("\\", "/")))


def _to_json(value: Any, indent: int | None = None) -> str:
    if isinstance(indent, int) and indent > _WIDEST_INDENT:
        raise OverflowError
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


class Templates:
    """Named templates that may include each other, compiled once."""

    def __init__(self, templates: Mapping[str, Template], on_trial: bool = False) -> None:
        self._templates = templates
        computing = (t for t in templates.values() if trial.computes(_INERT.sub("", t.text)))
        self._suspect = None if on_trial else next(computing, None)
        self._try(None, {})
        self._printed = 0
        self._environment = Environment(
            fuel=MAX_STEPS,
            auto_escape_callback=lambda _: False,
            path_join_callback=_join,
            finalizer=self._print,
            filters={"tojson": _to_json},
        )
        # Printing an undefined variable is an error, while `{% if name %}` may ask for one.
        self._environment.undefined_behavior = "semi_strict"  # type: ignore[assignment]
        self.variables: set[str] = set()
        for name, template in templates.items():
            try:
                self._environment.add_template(name, template.text)
            except TemplateError as error:
                raise self._explain(error, name, {}) from None
            self.variables |= self._environment.undeclared_variables_in_template(name)

    def render(self, name: str, variables: Mapping[str, Any]) -> str:
        self._printed = 0
        if missing := self.variables - variables.keys():  # a column may be headed "Order Date"
            loose = {squeezed(key): value for key, value in variables.items()}
            found = {key: loose[squeezed(key)] for key in missing if squeezed(key) in loose}
            variables = {**found, **variables}
        self._try(name, variables)
        try:
            text = self._environment.render_template(name, **{"vars": variables, **variables})
            if len(text) > MAX_RENDERED_CHARACTERS:
                raise OverflowError
        except TemplateError as error:
            raise self._explain(error, name, variables) from None
        except OverflowError:
            problem = sentence(
                "the template expands past {most:,} characters.", most=MAX_RENDERED_CHARACTERS
            )
            raise InputError(problem, self._templates[name].where) from None
        except (TypeError, ValueError, RecursionError) as error:
            problem = sentence("a value cannot be written as JSON: {error}.", error=error)
            raise InputError(
                edited(problem, lambda text: text.replace("_to_json", "tojson")),
                self._templates[name].where,
            ) from None
        return text

    def _try(self, name: str | None, variables: Mapping[str, Any]) -> None:
        """Try a template that computes in a child process, once. Raises if it runs away."""
        if not self._suspect:
            return
        texts = {key: str(template.text) for key, template in self._templates.items()}
        if (mark := digest(texts, name)) in _TRIED:
            return
        trial.require_end(__name__, [texts, name, {**variables}], self._suspect.where)
        _TRIED.add(mark)

    def _print(self, value: Any) -> Any:
        if value is None:
            return ""
        if isinstance(value, dict | list | bool):
            value = _to_json(value)
        self._printed += len(value) if isinstance(value, str) else 1
        if self._printed > MAX_RENDERED_CHARACTERS:
            raise OverflowError
        return value

    def _explain(self, error: TemplateError, name: str, variables: Mapping[str, Any]) -> InputError:
        kind, detail, inside, number = error.kind, error.detail, error.name, error.line
        if kind == "BadInclude" and (causes := _CAUSE.findall(str(error))):
            detail, inside, number = causes[-1]
            kind = next((known for known, words in _KINDS.items() if words in detail), kind)
        template = self._templates.get(inside or name, self._templates[name])
        offset = int(number or 1) - 1
        where = template.place(sum(len(each) + 1 for each in template.text.split("\n")[:offset]))
        line = "".join(template.text.split("\n")[offset : offset + 1])
        undefined = _UNDEFINED.search(detail or "")
        if kind != "UndefinedError" and (awkward := _AWKWARD_NAME.search(line)):
            fix = f'{{{{ vars["{awkward[1]}"] }}}}'
            return InputError(
                sentence(
                    '"{name}" is not a plain name. Write it as {fix}.', name=awkward[1], fix=fix
                ),
                where,
            )
        if undefined:
            match = nearest(undefined[1], variables)
            hint = (
                sentence('Did you mean "{match}"?', match=match)
                if match
                else sentence('Give it under "vars".')
            )
            return InputError(
                sentence(
                    'the variable "{name}" is not defined. {hint}', name=undefined[1], hint=hint
                ),
                where,
            )
        if kind == "SyntaxError" and _ODD_SPACE.search(line):
            return InputError(
                sentence("a tag holds a no-break or full-width space. Replace it."), where
            )
        if kind == "OutOfFuel":
            return InputError(
                sentence("the template takes more than {most:,} steps.", most=MAX_STEPS), where
            )
        return InputError(
            sentence(
                "invalid template: {detail}. For literal braces, use {{% raw %}}...{{% endraw %}}.",
                detail=detail or kind,
            ),
            where,
        )


def render_text(text: str, variables: Mapping[str, Any], where: Where) -> str:
    """Fill one short template, such as a check's option."""
    if not has_syntax(text):
        return text
    return Templates({"": Template(str(text), where)}).render("", variables)


def _stand_trial() -> None:
    texts, name, variables = json.load(sys.stdin.buffer)
    trial.confine()
    with suppress(InputError):  # which the caller meets for itself, with its file and line
        templates = Templates({key: Template(text) for key, text in texts.items()}, on_trial=True)
        if name is not None:
            templates.render(name, variables)


if __name__ == "__main__":
    _stand_trial()
