"""The difference between two texts as edits that can each be applied or left out."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from promptward.templates.jinja import included_names
from promptward.templates.pieces import Piece, split, terms

_REWORDED = 0.4  # the share of terms that a rewording keeps
_MOST_PAIRS = 250_000

LAYOUT, LOGIC = "layout", "logic"
PiecePair = tuple[Piece | None, Piece | None]


class Stretch(NamedTuple):
    """Both texts' versions of one stretch. Stretches with the same `edit` change together."""

    old: str
    new: str
    edit: str | None = None
    pair: PiecePair = (None, None)


def stretches(old: str, new: str) -> list[Stretch]:
    """Cut two texts into matching stretches, which join to give each text back."""
    before, after = split(old), split(new)
    matcher = SequenceMatcher(None, [p.text for p in before], [p.text for p in after], False)
    found: list[Stretch] = []
    i = j = old_at = new_at = 0
    for a, b, size in matcher.get_matching_blocks():
        for k in range(size or 1):  # the last block is empty, and stands for the end
            old_to = before[a + k].start if size else len(old)
            new_to = after[b + k].start if size else len(new)
            pairs = _paired(before[i : a + k], after[j : b + k])
            found += _between(pairs, (old, old_at, old_to), (new, new_at, new_to))
            if size:
                found.append(Stretch(before[a + k].text, after[b + k].text))
                i, j, old_at, new_at = a + k + 1, b + k + 1, before[a + k].end, after[b + k].end
    return _joined(found)


def _between(
    pairs: list[PiecePair], old: tuple[str, int, int], new: tuple[str, int, int]
) -> Iterator[Stretch]:
    """The stretches between two pieces that stayed. Each edit carries the gap on one side of it."""
    old_gaps, new_gaps = _gaps([o for o, _ in pairs], *old), _gaps([n for _, n in pairs], *new)
    if not pairs:
        yield Stretch(old_gaps[0], new_gaps[0], LAYOUT if old_gaps != new_gaps else None)
        return
    trailing = old_gaps[0] == new_gaps[0] and old_gaps[-1] != new_gaps[-1]
    if trailing:
        yield Stretch(old_gaps.pop(0), new_gaps.pop(0))

    def text(piece: Piece | None, gaps: list[str]) -> str:
        if piece is None:
            return ""
        return piece.text + gaps.pop(0) if trailing else gaps.pop(0) + piece.text

    for o, n in pairs:
        edit = f"{o and o.start}:{n and n.start}"
        yield Stretch(text(o, old_gaps), text(n, new_gaps), edit, (o, n))
    if not trailing:
        yield Stretch(old_gaps[0], new_gaps[0], edit if old_gaps != new_gaps else None)


def _gaps(pieces: list[Piece | None], text: str, start: int, end: int) -> list[str]:
    cuts = [start, *(at for piece in pieces if piece for at in (piece.start, piece.end)), end]
    return [text[a:b] for a, b in list(pairwise(cuts))[::2]]


def _paired(old: list[Piece], new: list[Piece]) -> list[PiecePair]:
    """Pair each old piece with its rewording or replacement. None marks no partner."""
    pairs: list[PiecePair] = []
    i = j = 0
    for a, b in [*_rewordings(old, new), (len(old), len(new))]:
        if a - i == b - j == 1 and old[i].tag == new[j].tag:
            pairs.append((old[i], new[j]))
        else:
            pairs += [(piece, None) for piece in old[i:a]] + [(None, piece) for piece in new[j:b]]
        if a < len(old):
            pairs.append((old[a], new[b]))
        i, j = a + 1, b + 1
    return pairs


def _rewordings(old: list[Piece], new: list[Piece]) -> list[tuple[int, int]]:
    """The pairing in order that shares most terms."""
    if len(old) * len(new) > _MOST_PAIRS:
        return []
    others = [terms(piece.text) for piece in new]
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(new) + 1)
    for a, piece in enumerate(old):
        own, above, best = terms(piece.text), best, [best[0]]
        for b, other in enumerate(others):
            alike = 2 * len(own & other) / (len(own) + len(other) or 1)
            options = [best[b], above[b + 1]]
            if alike >= _REWORDED and piece.tag == new[b].tag:
                options.append((above[b][0] + alike, (*above[b][1], (a, b))))
            best.append(max(options, key=lambda option: option[0]))
    return list(best[-1][1])


def _joined(found: list[Stretch]) -> list[Stretch]:
    """Make one edit of a move, and one of all template logic, which is invalid by halves."""
    pairs = [stretch.pair for stretch in found]
    moved = {old.text for old, _ in pairs if old} & {new.text for _, new in pairs if new}
    names: dict[str | None, str] = {}
    for stretch in found:
        pieces = [piece for piece in stretch.pair if piece]
        if any(piece.tag and not included_names(piece.text, "") for piece in pieces):
            names[stretch.edit] = LOGIC
        elif len(pieces) == 1 and pieces[0].text in moved:
            names[stretch.edit] = f"move {pieces[0].text}"
    return [stretch._replace(edit=names.get(stretch.edit, stretch.edit)) for stretch in found]
