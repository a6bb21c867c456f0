"""The old and new answers that `habits` and `collapse` compare, from samples already drawn."""

from typing import NamedTuple

from promptward.core.comparison import CaseChange
from promptward.core.sample import Sample

MOST_PAIRS = 300  # more would only find changes that are too small to matter
CHARACTERS_READ = 2000  # of an answer or an input


class AnswerPair(NamedTuple):
    change: CaseChange
    old: Sample
    new: Sample


def answer_pairs(changes: list[CaseChange]) -> tuple[list[AnswerPair], list[AnswerPair]]:
    """Each distinct input's first two answers, and its fresh pairs.

    The screen's other samples are left out: they are paired only where one of them looked bad.
    """
    by_input = {c.case.stimulus(): c for c in changes if not (c.case.attack or c.case.fault)}
    usable = [c for c in by_input.values() if c.old.samples and c.new.samples]
    firsts, later = [], []
    for change in usable[:: len(usable) // MOST_PAIRS + 1]:
        if change.new.acceptance:
            continue
        firsts.append(AnswerPair(change, change.old.samples[0], change.new.samples[0]))
        fresh = {s.draw.index: s for s in change.old.samples[1:] if s.draw.series}
        for sample in change.new.samples[1:]:
            if sample.draw.series and (old := fresh.get(sample.draw.index)):
                later.append(AnswerPair(change, old, sample))
    later.sort(key=lambda pair: pair.new.draw.index)
    return list(filter(_answered, firsts)), list(filter(_answered, later))


def _answered(pair: AnswerPair) -> bool:
    return all(sample.answered and not sample.trace.halt for sample in (pair.old, pair.new))
