"""A sheet's cells, before anything is known of its header."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from promptward.core.errors import Where

MAX_CELLS = 5_000_000
HEADER_ROWS = 50

# How much a row looks like the header that the caller wants; 0 if not at all.
Likeness = Callable[[list[str]], int]

_INVISIBLE = "\u200b\u2060\ufeff"


class Unreadable(str):
    """Stands for a cell without a value, and says why. It is an error only inside a table."""

    def __init__(self, why: str) -> None:
        self.why = why  # as a sentence, which the text of a `str` cannot be


class GridRow(NamedTuple):
    """A row of a sheet, and its number there."""

    number: int
    cells: dict[int, str]  # by column from 0, without the empty ones


class Grid(NamedTuple):
    """One sheet's rows."""

    name: str
    where: Where
    lines: list[GridRow]  # without the empty ones
    hidden: bool = False


def trimmed(cell: str) -> str:
    """`cell` without the space and invisible characters at its ends."""
    return cell.strip().strip(_INVISIBLE).strip()


def find_header(lines: Iterable[GridRow], likeness: Likeness) -> tuple[int, int]:
    """The likeness and position of the best header in the first lines; the earliest of equals."""
    scores = [likeness(list(line.cells.values())) for line in islice(lines, HEADER_ROWS)]
    return (max(scores), scores.index(max(scores))) if scores else (0, 0)
