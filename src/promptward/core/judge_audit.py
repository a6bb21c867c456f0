"""The side-by-side judge against people's grades: how far it agrees, and what to correct it by.

People grade each answer 0, 1 or 2. They prefer the answer of a pair that has the higher grade.
"""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean, variance

from msgspec import Struct

from promptward.core.digest import digest
from promptward.core.pairwise import Corrected, JudgedPair, Pairwise
from promptward.core.review import Review

ENOUGH_GRADES = 20  # for a judge to count as checked, and for its estimate to be corrected
_Z = 1.96  # of a 95% interval
# How much people's preference is expected to vary among the pairs of each kind.
_DOUBT = {"unsure": 0.9, "loss": 0.6, "win": 0.6, "tie": 0.4}


class Proportion(Struct, frozen=True):
    """So many of so many."""

    count: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        spread = _Z * math.sqrt(self.count * (1 - self.count / (self.total or 1)) + _Z**2 / 4)
        middle, scale = self.count + _Z**2 / 2, self.total + _Z**2
        return max(0.0, (middle - spread) / scale), min(1.0, (middle + spread) / scale)

    def __str__(self) -> str:
        low, high = self.interval
        share = self.count / (self.total or 1)
        return f"{self.count}/{self.total} ({share:.0%}) [{low:.0%}, {high:.0%}]"


class GradedPair(Struct, frozen=True):
    """A judged pair whose two answers people graded."""

    pair: JudgedPair
    old: Review
    new: Review

    @property
    def preference(self) -> int:
        """1 if people prefer the new answer, -1 if the old, 0 if they graded them alike."""
        difference = (self.new.grade or 0) - (self.old.grade or 0)
        return (difference > 0) - (difference < 0)


class JudgeAudit(Struct, frozen=True):
    """The side-by-side judge on the pairs that people graded."""

    graded: int
    agrees: Proportion  # of the pairs in which people prefer one answer
    picks_first: Proportion  # of its choices, in either order
    picks_longer: Proportion  # of the pairs that it decided
    people_pick_longer: Proportion
    differing: list[GradedPair]  # those in which it chose the other answer come first


def graded_pairs(pairs: Iterable[JudgedPair], reviews: Mapping[str, Review]) -> list[GradedPair]:
    """Those of `pairs` that have a review of both answers, each once."""
    found = {}
    for pair in pairs:
        if pair.old in reviews and pair.new in reviews:
            found[pair.old, pair.new] = GradedPair(pair, reviews[pair.old], reviews[pair.new])
    return list(found.values())


def reviewed_pairs(reviews: Iterable[Review]) -> list[JudgedPair]:
    """The judged pairs that reviews remember, from whichever comparison."""
    pairs = [review.automatic.pair for review in reviews]
    return [pair for pair in pairs if pair and pair.winners]


def audit(graded: list[GradedPair]) -> JudgeAudit:
    """Measure the judge's agreement with people, and its bias for a position and for length."""
    told_apart = [each for each in graded if each.preference]
    differing = [each for each in told_apart if each.preference != each.pair.value]
    choices = [winner for each in graded for winner in each.pair.winners if winner != "tie"]
    return JudgeAudit(
        len(graded),
        Proportion(len(told_apart) - len(differing), len(told_apart)),
        Proportion(choices.count("A"), len(choices)),
        _for_longer([each.pair.value * each.pair.growth for each in graded]),
        _for_longer([each.preference * each.pair.growth for each in graded]),
        sorted(differing, key=lambda each: (not each.pair.value, each.pair.case)),
    )


def _for_longer(leads: list[int]) -> Proportion:
    """Each lead is how much longer a chosen answer was than the other."""
    return Proportion(sum(lead > 0 for lead in leads), sum(lead != 0 for lead in leads))


def _by_kind(pairs: list[JudgedPair]) -> dict[str, list[JudgedPair]]:
    """The pairs of unequal answers by what the judge made of them, each kind in a random order."""
    kinds: dict[str, list[JudgedPair]] = {}
    for pair in sorted(pairs, key=lambda pair: digest(pair.old, pair.new)):
        if pair.winners or pair.error:
            sure = pair.value or pair.winners == ["tie", "tie"]
            kinds.setdefault(pair.outcome if sure else "unsure", []).append(pair)
    return kinds


def most_telling(pairs: list[JudgedPair]) -> list[JudgedPair]:
    """The pairs in the order in which their grades would narrow the corrected estimate most."""
    ranked = []
    for kind, own in _by_kind(pairs).items():
        for before, pair in enumerate(own):
            # Each kind needs two grades. After that, Neyman's allocation, one pair at a time.
            gain = _DOUBT[kind] * len(own) / math.sqrt(before * (before + 1) or 1)
            ranked.append(((min(before, 2), -gain if before > 1 else -_DOUBT[kind]), pair))
    return [pair for _, pair in sorted(ranked, key=lambda entry: entry[0])]


def corrected(pairwise: Pairwise, reviews: Mapping[str, Review]) -> Corrected | None:
    """What people would make of all the first pairs. None until enough of them are graded.

    This is stratified prediction-powered inference: the judge's estimate, plus its mean error on
    a random sample of each kind of pair. Only a kind's unbroken run of grades from the start of its
    random order counts, so that grading the pairs which catch the eye cannot bias it.
    """
    total = spread = 0.0
    used = unequal = 0
    for own in _by_kind(pairwise.pairs).values():
        errors = []
        for pair in own:
            if not (graded := graded_pairs([pair], reviews)):
                break
            errors.append(graded[0].preference - pair.value)
        if len(errors) < min(2, len(own)):
            return None
        value = own[0].value
        total += len(own) * (value + fmean(errors))
        # Both extremes are added, since a few grades that agree do not show that all would.
        noise = variance([*errors, -1 - value, 1 - value])
        spread += len(own) * (len(own) - len(errors)) * noise / len(errors)
        used, unequal = used + len(errors), unequal + len(own)
    if not used or used < min(ENOUGH_GRADES, unequal):
        return None
    cases = len(pairwise.pairs) + pairwise.untouched
    change, reach = total / cases, _Z * math.sqrt(spread) / cases
    figures = change, max(-1.0, change - reach), min(1.0, change + reach)
    change, low, high = (round(figure, 4) + 0.0 for figure in figures)
    return Corrected(change, low, high, used)
