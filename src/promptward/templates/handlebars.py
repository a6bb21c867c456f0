"""Handlebars and Mustache, rendered by the engine of dotprompt's own library."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Template
from promptward.core.sentence import sentence
from promptward.templates import trial
from promptward.templates.role_marks import role_mark
from promptward.templates.slots import undefined

_TAG = re.compile(
    r"\\\{\{|\{\{~?!--.*?--~?\}\}|\{\{~?![^}]*\}\}"
    r"|\{\{[~{&]*\s*(?P<sign>[#^/>]?)(?P<call>[^{}]*?)~?\}\}",
    re.DOTALL,
)
_NO_NAME = re.compile(r""""[^"]*"|'[^']*'|\bas \|.*\||\w+=|\(\w+""")
_NAME = re.compile(r"(?<![\w.@/-])((?:\.\./)+|@root\.|this\.)?([^\W\d][\w-]*)")
_WORDS = {"this", "else", "true", "false", "null", "undefined", "history"}
# Blocks that neither loop nor change what a name means.
_SAME_SCOPE = {"if", "unless", "ifEquals", "unlessEquals", "role", "section"}
_PLAIN_LOOPS, _PLAIN_DEPTH = 2, 20
_HELPERS = {*_SAME_SCOPE, "each", "with", "lookup", "log", "else", "json"}


def require_library(where: Where) -> None:
    if not find_spec("dotpromptz_handlebars"):
        problem = sentence(
            'a Handlebars template needs the "dotprompt" extra. In promptward\'s checkout: '
            'pip install ".[dotprompt]"'
        )
        raise InputError(problem, where)


def partial_names(text: str) -> list[str]:
    """The partials that `text` uses and does not define."""
    used = [tag["call"].split()[:1] for tag in _TAG.finditer(text) if tag["sign"] == ">"]
    names = [name.strip("\"'") for first in used for name in first]
    return [name for name in names if f'inline "{name}"' not in text]


def _uses(template: Template) -> Iterator[tuple[str, bool, Where]]:
    """Each variable from outside, whether it is always printed, and where."""
    blocks: list[str] = []
    for tag in _TAG.finditer(template.text):
        if not (words := (tag["call"] or "").split()):
            continue
        if tag["sign"] == "/":
            blocks = blocks[:-1]
            continue
        where, is_call = template.place(tag.start()), len(words) > 1 or tag["sign"] == ">"
        if is_call and tag["sign"] != ">" and words[0] not in {*_HELPERS, "*inline"}:
            problem = sentence(
                'the helper "{name}" cannot be run here. Give what it writes as a variable.',
                name=words[0],
            )
            if words[0] == "media":
                problem = sentence("a prompt with a picture or sound is not supported.")
            raise InputError(problem, where)
        arguments = words[(2 if words[0] == "else" else 1) if is_call else 0 :]
        for outward, name in _NAME.findall(_NO_NAME.sub(" ", " ".join(arguments))):
            is_outer = outward not in ("", "this.") or _SAME_SCOPE.issuperset(blocks)
            if is_outer and (name not in _WORDS or (is_call and name == "history")):
                yield name, not (set(blocks) - {"role", "section"} or tag["sign"]), where
        if tag["sign"] in ("#", "^"):
            blocks.append(words[0] if tag["sign"] == "#" else "unless")


def _may_run_away(texts: Iterable[str]) -> bool:
    """Whether a partial may use itself, or blocks are nested deep enough to multiply the work."""
    using = 0
    for text in texts:
        blocks: list[bool] = []  # whether each open block may loop
        for tag in _TAG.finditer(text):
            if tag["sign"] in ("#", "^"):
                blocks.append(_SAME_SCOPE.isdisjoint(tag["call"].split()[:1]))
            elif tag["sign"] == "/":
                del blocks[-1:]
            if sum(blocks) > _PLAIN_LOOPS or len(blocks) > _PLAIN_DEPTH:
                return True
        using += bool(partial_names(text)) + 2 * ("*inline" in text)
    return using > 1


def _json(values: list[Any], options: Any) -> str:
    indent = min(int(options.hash_value("indent") or 0), 10) or None
    separators = (",", ": " if indent else ":")
    return json.dumps(values[0], ensure_ascii=False, indent=indent, separators=separators)


def _compared(wanted: bool, values: list[Any], options: Any) -> Any:
    return options.fn() if (values[0] == values[1]) == wanted else options.inverse()


class Handlebars:
    """One template, with dotprompt's helpers and the partials that it may use."""

    def __init__(
        self, template: Template, partials: Mapping[str, Template], on_trial: bool = False
    ) -> None:
        require_library(template.where)
        from dotpromptz_handlebars import Handlebars as Engine

        self._where = template.where
        texts = {name: str(each.text) for name, each in {**partials, "": template}.items()}
        self._untried = texts if not on_trial and _may_run_away(texts.values()) else None
        self._try(None)
        uses = list(_uses(template))
        self._printed = [(name, where) for name, always, where in uses if always]
        self.printed = {name for name, _ in self._printed}
        engine = Engine(escape_html=False)
        engine.register_helper("role", lambda values, block: role_mark(values[0]) + block.fn())
        engine.register_helper("section", lambda _, block: block.fn())
        engine.register_helper("json", _json)
        engine.register_helper("ifEquals", partial(_compared, True))
        engine.register_helper("unlessEquals", partial(_compared, False))
        engine.register_helper("log", lambda *_: "")
        for name, included in partials.items():
            engine.register_partial(name, included.text)
            uses += _uses(included)
        self.variables = {name for name, _, _ in uses}
        # The earlier turns are put in later. What follows them is the model's, as in dotprompt.
        text = re.sub(r"\{\{\s*history\s*\}\}", '{{role "model"}}', template.text)
        try:
            self._render = engine.compile(text.strip())
        except (ValueError, RecursionError) as error:
            raise self._invalid(error) from None

    def render(self, variables: Mapping[str, Any]) -> str:
        for name, where in self._printed:
            if name not in variables:
                raise undefined(name, variables, where)
        self._try(dict(variables))
        self._untried = None
        try:
            return str(self._render(dict(variables)))
        except (ValueError, TypeError, IndexError, RecursionError) as error:
            raise self._invalid(error) from None

    def _try(self, variables: dict[str, Any] | None) -> None:
        """Compile or render in a child process first, since nothing can interrupt the engine."""
        if self._untried:
            trial.require_end(__name__, [self._untried, variables], self._where)

    def _invalid(self, error: Exception) -> InputError:
        problem = sentence("invalid Handlebars template: {problem}.", problem=error)
        return InputError(problem, self._where)


def _stand_trial() -> None:
    texts, variables = json.load(sys.stdin.buffer)
    templates = {name: Template(text) for name, text in texts.items()}
    trial.confine()
    with suppress(InputError):  # which the caller meets for itself, with its file and line
        compiled = Handlebars(templates.pop(""), templates, on_trial=True)
        if variables is not None:
            compiled.render(variables)


if __name__ == "__main__":
    _stand_trial()
