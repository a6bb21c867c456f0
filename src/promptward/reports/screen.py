"""Printing to a terminal or a log. Text from users and models is never taken as markup."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from promptward.core.sentence import Sentence
from promptward.core.text import printable
from promptward.locale import Words, words_on
from promptward.reports.sections import Section
from promptward.reports.summary import translated

if TYPE_CHECKING:  # slow to import, and a plain line in a log does without
    from rich.console import Console
    from rich.text import Text

_LOG_WIDTH = 120
_MOST_ROWS = 12
_ASCII = {"→": "->", "…": "...", "·": "|", "•": "-"}

StyledText = str | tuple[str, str]  # text, or text and its style


class Screen:
    def __init__(self, words: Words | None = None) -> None:
        forced = "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ
        self._styled = (sys.stdout.isatty() or forced) and self._console.is_terminal
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        self.words = words_on(sys.stdout, words)
        lacking = {
            sign: text for sign, text in _ASCII.items() if not sign.encode(encoding, "ignore")
        }
        self._plainer = str.maketrans(lacking)

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console

        return Console(width=None if sys.stdout.isatty() else _LOG_WIDTH)

    def line(self, *pieces: StyledText, indent: int = 0) -> None:
        """On a terminal, wrapped lines keep their indent. In a log, a line stays whole."""
        if self._styled:
            from rich.padding import Padding

            self._console.print(Padding(self._text(pieces), (0, 0, 0, indent), expand=False))
        else:
            print(" " * indent + "".join(text for text, _ in self._safe(pieces)), flush=True)

    def table(self, section: Section, most: int | None = _MOST_ROWS) -> None:
        from rich.table import Table

        section = translated(section, self.words)
        table = Table(box=None, pad_edge=False, header_style="bold")
        for column in section.columns:
            table.add_column(self._text([column]), overflow="fold")
        for row in section.rows[:most]:
            table.add_row(*(self._text([cell]) for cell in row))
        self.line()
        self._console.print(table)
        self.more(len(section.rows) - (most or len(section.rows)))

    def more(self, count: int) -> None:
        if count > 0:
            self.line((self.words.say("… and {count:,} more", count=count), "dim"))

    def _text(self, pieces: Iterable[StyledText]) -> "Text":
        from rich.text import Text

        return Text.assemble(*self._safe(pieces))

    def _safe(self, pieces: Iterable[StyledText]) -> Iterator[tuple[str, str]]:
        for piece in pieces:
            text, style = (piece, "") if isinstance(piece, str) else piece
            text = self.words.translate(text) if isinstance(text, Sentence) else text
            yield printable(text).translate(self._plainer), style
