"""Cases that may have changed, and the evidence against each."""

from dataclasses import dataclass, field

from promptward.gate.e_values import (
    Stakes,
    best_fixed_evidence,
    discoveries,
    fall_evidence,
    fixed_fall_evidence,
    stakes_after,
)
from promptward.gate.rules import FIRST_RULES, SamplingRules
from promptward.gate.subject import WHOLE, Outcome, Subject, Want, failures, measures, pairs_up_to

# Unproven evidence above this is worth a mention.
_SUGGESTIVE = 8.0
# How many suspects are pursued at once. If a thousand broke, a few dozen prove it.
_WIDTH = 40
# Roughly what it costs to name a broken case.
_CALLS_TO_NAME = 10
# A case gets a second look if its samples so far fail this much more often on the new side.
_LOOKS_FALLEN = 0.35


@dataclass(eq=False, slots=True)
class Suspect:
    """A case that may have changed, and the e-value that it did."""

    subject: Subject
    measures: list[str]  # chosen before any of the samples that test them
    evidence: float = 1.0
    pairs: int = 0
    named: bool = False
    start: int = 0  # fresh pairs that raised the suspicion, and so prove nothing
    stakes: dict[str, Stakes] = field(default_factory=dict)  # by measure


class Lineup:
    """The suspects for one direction of change: falls if `worse` is true, else rises.

    Of those that it names as proven, on average at most a share `alpha` are false.
    """

    def __init__(
        self, worse: bool, alpha: float, max_pairs: int, rules: SamplingRules = FIRST_RULES
    ) -> None:
        self._rules = rules
        self.suspects: list[Suspect] = []
        self._worse = worse
        self._alpha = alpha
        self._max_pairs = max_pairs
        self._open: list[Suspect] = []

    @property
    def named(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.named]

    def unresolved(self) -> list[Suspect]:
        """Suspects left open, or that looked bad without proof."""
        still_open = set(self._open)
        return [
            suspect
            for suspect in self.suspects
            if not suspect.named
            if suspect in still_open
            or suspect.evidence >= (1 if suspect.pairs == self._max_pairs else _SUGGESTIVE)
        ]

    def screen(self, subjects: list[Subject], least_move: float = -1.0) -> None:
        """List the subjects whose screen suggests a change.

        One failed sample suggests a fall. A rise is no risk, so all new samples must pass. With
        `least_move`, the share of samples that fail must also move by that much.
        """
        for subject in subjects:
            old, new = subject.old, subject.new
            if self._worse:
                moved = [m for m in measures(new) if failures(old, m) < len(old)]
            else:
                moved = [m for m in measures(old) if not failures(new, m)]
            good, bad = self._sides(old, new)
            if moved := [m for m in moved if _fall(good, bad, m) >= least_move]:
                self._suspect(subject, moved, old, new)
        self._open = sorted(self.suspects, key=lambda suspect: _priority(suspect.subject))

    def look_again(self, subjects: list[Subject]) -> None:
        """Suspect the cases that look fallen in all that is known. Only later pairs will count."""
        for subject in subjects:
            old, new = subject.known + subject.all_old, subject.all_new
            moved = [
                m
                for m in measures(new)
                if failures(new, m) > 1 and _fall(old, new, m) >= _LOOKS_FALLEN
            ]
            if moved:
                self._suspect(subject, moved, old, new, max(map(len, subject.sides(True))))
        self._open = sorted(self.suspects, key=lambda suspect: _priority(suspect.subject))

    def _suspect(
        self,
        subject: Subject,
        moved: list[str],
        old: list[Outcome],
        new: list[Outcome],
        start: int = 0,
    ) -> None:
        """List a suspect, with stakes on the falls that best explain `old` and `new`."""
        good, bad = self._sides(old, new)
        suspect = Suspect(subject, moved, start=start)
        for measure in moved:
            few, many = failures(good, measure), failures(bad, measure)
            suspect.stakes[measure] = stakes_after(
                len(good) - few, few, len(bad) - many, many, self._rules.prior
            )
        self.suspects.append(suspect)

    def wants(self, allowance: int | None = None) -> list[Want]:
        """Return the next pair of each of the likeliest open suspects.

        With `allowance`, only as many are pursued as that number of calls could prove.
        """
        width = max(_WIDTH, len(self.suspects) // 10)
        if allowance is not None:
            width = min(width, 1 + allowance // _CALLS_TO_NAME)
        # Twins share replies, so they move together: neither may be chosen knowing its next pair.
        chosen = {s.subject.group for s in self._open[:width]}
        wants = []
        for suspect in self._open:
            if suspect.subject.group in chosen:
                wants += pairs_up_to(suspect.subject, suspect.start + suspect.pairs + 1)
        return wants

    def weigh(self) -> None:
        """Take in new pairs, name the suspects that are proven, and drop the hopeless ones."""
        for suspect in self._open:
            subject = suspect.subject
            if subject.pairs > suspect.start + suspect.pairs and not subject.errors:
                suspect.pairs = subject.pairs - suspect.start
                old, new = (side[suspect.start :] for side in subject.sides(True))
                good, bad = self._sides(old, new, suspect.pairs)
                suspect.evidence = sum(
                    fall_evidence(suspect.pairs, failures(good, m), failures(bad, m), stakes)
                    for m, stakes in suspect.stakes.items()
                ) / len(suspect.stakes)
        self._name()
        self._open = [
            suspect
            for suspect in self._open
            if not (suspect.named or suspect.subject.errors)
            and suspect.evidence >= self._rules.futile
            and suspect.pairs < self._max_pairs
        ]
        self._open.sort(key=lambda suspect: -suspect.evidence)

    def weigh_fixed(self, subjects: list[Subject]) -> None:
        """Test a fixed count of samples. Cases that could prove most get most of the stake.

        That weight depends only on a case's total of failures, not on which side had them.
        """
        weights = []
        for subject in subjects:
            pairs = subject.screen_pairs
            good, bad = self._sides(subject.old, subject.new, pairs)
            counts = {m: (failures(good, m), failures(bad, m)) for m in measures(good + bad)}
            best = {m: best_fixed_evidence(pairs, sum(both)) for m, both in counts.items()}
            if mixed := [m for m, both in counts.items() if sum(both) < 2 * pairs]:
                won = sum(best[m] * fixed_fall_evidence(pairs, *counts[m]) for m in mixed)
                evidence = won / sum(best[m] for m in mixed)
                self.suspects.append(Suspect(subject, mixed, evidence, pairs))
                weights.append(max(best[m] for m in mixed))
        scale = len(weights) / (sum(weights) or 1)
        for suspect, weight in zip(self.suspects, weights, strict=True):
            suspect.evidence *= weight * scale
        self._name()

    def vote(self, subjects: list[Subject]) -> None:
        """Name the cases whose majority flipped. This has no bound on false alarms."""
        for subject in subjects:
            good, bad = self._sides(subject.old, subject.new)
            flipped = [
                m
                for m in measures(bad)
                if 2 * failures(good, m) < len(good) and 2 * failures(bad, m) >= len(bad)
            ]
            if flipped:
                self.suspects.append(Suspect(subject, flipped, named=True))

    def changed_checks(self, suspect: Suspect) -> list[str]:
        """The checks that moved at least half as far as the one that moved most."""
        good, bad = self._sides(suspect.subject.all_old, suspect.subject.all_new)
        moves = {m: _fall(good, bad, m) for m in measures(bad) if m != WHOLE}
        return [m for m, move in moves.items() if move > 0 and 2 * move >= max(moves.values())]

    def _name(self) -> None:
        for index in discoveries([suspect.evidence for suspect in self.suspects], self._alpha):
            self.suspects[index].named = True

    def _sides(
        self, old: list[Outcome], new: list[Outcome], pairs: int | None = None
    ) -> tuple[list[Outcome], list[Outcome]]:
        """The side suspected of being better, then the other."""
        return (old[:pairs], new[:pairs]) if self._worse else (new[:pairs], old[:pairs])


def _fall(old: list[Outcome], new: list[Outcome], measure: str) -> float:
    """Return by how much the share of samples that fail `measure` grew from `old` to `new`."""
    return failures(new, measure) / len(new) - failures(old, measure) / len(old)


def _priority(subject: Subject) -> tuple[bool, float]:
    """The sort key of suspects: critical cases first, then the lowest new score."""
    return not subject.critical, sum(outcome.score for outcome in subject.new) / len(subject.new)
