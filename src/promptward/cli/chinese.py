"""Has click speak Chinese: its own words, our help, and lines wrapped by their width on screen."""

import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from unicodedata import east_asian_width

import click

from promptward.locale import chinese

_MODULES = ("core", "decorators", "exceptions", "formatting", "parser", "types")
_AS_IT_STANDS = "\b\n"  # click's mark of a paragraph that it must not wrap
# What a line may not break within: a word or one character, with the punctuation around it.
_UNIT = re.compile(r"[（“]*(?:[!-~]+|.)[，。；：、）”？]* *")


def translate_click(undo: ExitStack) -> None:
    """Stand in for gettext in click's modules, until `undo` closes.

    gettext itself would need compiled catalogues, and a language set for the whole process.
    """

    def replace(owner: object, name: str, value: object) -> None:
        if hasattr(owner, name):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    for module in (sys.modules[f"click.{name}"] for name in _MODULES):
        replace(module, "_", _said)
        replace(module, "ngettext", lambda one, many, count: _said(one if count == 1 else many))
    replace(click.Context, "formatter_class", _Help)


def _said(text: str) -> str:
    return chinese().get(text, text)


class _Help(click.HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        words = re.sub("OPTIONS|COMMAND|ARGS", lambda word: _said(word[0]), args)
        super().write_usage(prog, words, _said("Usage:"))

    def write_heading(self, heading: str) -> None:
        """A word that means something else in a table has an entry of its own, with the colon."""
        said = chinese().get(f"{heading}:") or f"{_said(heading)}："
        self.write(f"{' ' * self.current_indent}{said}\n")

    def write_text(self, text: str) -> None:
        """Translate paragraph by paragraph. One of example commands stays as it is."""
        paragraphs = []
        for paragraph in text.split("\n\n"):
            said = chinese().get(" ".join(paragraph.removeprefix(_AS_IT_STANDS).split()))
            width = self.width - self.current_indent
            paragraphs.append(_wrapped(said, width) if said else paragraph)
        super().write_text("\n\n".join(paragraphs))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2
    ) -> None:
        rows = list(rows)
        names = min(max(len(name) for name, _ in rows), col_max) + col_spacing
        translated = []
        for name, text in rows:
            own, bracket, added = text.partition("  [")  # such as "[required]"
            said = _said(own) + bracket + added.replace("required", _said("required"))
            translated.append((name, _wrapped(said, self.width - names - self.current_indent)))
        super().write_dl(translated, col_max, col_spacing)


def _wrapped(text: str, width: int) -> str:
    lines = [""]
    for unit in _UNIT.findall(text):
        cells = sum(1 + (east_asian_width(sign) in "WF") for sign in lines[-1] + unit.rstrip())
        if lines[-1] and cells > width:
            lines.append("")
        lines[-1] += unit
    return _AS_IT_STANDS + "\n".join(line.rstrip() for line in lines) if text else ""
