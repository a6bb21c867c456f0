"""A case as the gate sees it, and how the gate asks for samples of it."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

OldOrNew = Literal["old", "new"]

# Stands beside the checks' labels for "the case meets its min_grade".
WHOLE = ""


class Outcome(Struct, frozen=True):
    """What the gate needs of a sample."""

    failed: frozenset[str]  # labels of failed checks, and WHOLE if the sample did not pass
    score: float
    values: dict[str, float] = {}  # quantities such as tokens, and rates as 0 or 1
    recorded: str = ""
    calls: int = 1  # that it takes to draw and grade it
    scores: dict[str, float] = {}  # by the label of the check that gave each


@dataclass(eq=False, slots=True)
class Subject:
    """One case and its outcomes so far.

    `old` and `new` are the screen, which picks suspects and may come from old recordings.
    `fresh_old` and `fresh_new` are drawn afterwards, pair by pair, and alone count as proof.
    """

    id: str
    critical: bool = False
    twin: str = ""  # equal for cases that send identical requests, and so share replies
    untouched: bool = False  # both sides send the same request, so they share replies
    repeated: bool = False  # the new side sends the request that a stored old side sent
    paired: bool = True  # False when only the new side has this case
    stored_old: int = 0  # samples that a stored run holds; 0 for a side that is played now
    stored_new: int = 0
    old_drawable: bool = True
    accepted: bool = False  # a reviewer accepted what its new samples fail, so it cannot block

    checked: bool = True  # False when any answer passes
    strict: bool = False  # an attack: one failure is one too many
    known: list[Outcome] = field(default_factory=list)  # old samples from earlier comparisons
    old: list[Outcome] = field(default_factory=list)
    new: list[Outcome] = field(default_factory=list)
    fresh_old: list[Outcome] = field(default_factory=list)
    fresh_new: list[Outcome] = field(default_factory=list)
    errors: int = 0

    @property
    def comparable(self) -> bool:
        """Whether both sides answered the case, with different requests and no error."""
        return self.paired and not self.untouched and not self.errors

    @property
    def group(self) -> str:
        """A key that the case shares with its twins."""
        return self.twin or self.id

    @property
    def screen_pairs(self) -> int:
        return min(len(self.old), len(self.new))

    @property
    def pairs(self) -> int:
        """How many fresh pairs are complete."""
        return min(len(self.fresh_old), len(self.fresh_new))

    @property
    def all_old(self) -> list[Outcome]:
        return self.old + self.fresh_old

    @property
    def all_new(self) -> list[Outcome]:
        return self.new + self.fresh_new

    def sides(self, fresh: bool) -> tuple[list[Outcome], list[Outcome]]:
        """The old and the new outcomes: the fresh ones, or the screen's."""
        return (self.fresh_old, self.fresh_new) if fresh else (self.old, self.new)


class Want(NamedTuple):
    """One sample to take. `number` counts within its side's screen or fresh samples."""

    subject: Subject
    side: OldOrNew
    fresh: bool
    number: int
    optional: bool = False  # the gate can do without it, if recordings or the budget run out
    known: bool = False  # only if an earlier comparison recorded it, so that it costs nothing


# In place of an optional sample that is neither recorded nor affordable.
UNAVAILABLE = Outcome(frozenset(), -1.0)
KNOWN_SAMPLES = 20  # how many of a case's old samples are sought among earlier recordings


T = TypeVar("T")

# Yields a round of wants, and is sent an outcome for each in the same order (None: an error).
# Whole rounds are why a verdict cannot depend on the order in which replies arrive.
Steps = Generator[list[Want], list[Outcome | None], T]


def _outcomes(subject: Subject, side: OldOrNew, fresh: bool) -> list[Outcome]:
    old, new = subject.sides(fresh)
    return new if side == "new" else old


def up_to(subject: Subject, side: OldOrNew, count: int, fresh: bool = False) -> list[Want]:
    """Return the samples that would bring one side's screen, or its fresh ones, to `count`."""
    have = len(_outcomes(subject, side, fresh))
    return [Want(subject, side, fresh, number) for number in range(have, count)]


def pairs_up_to(subject: Subject, count: int) -> list[Want]:
    """Return the samples that would bring a subject to `count` fresh pairs."""
    return up_to(subject, "old", count, True) + up_to(subject, "new", count, True)


def draw(wants: Iterable[Want]) -> Steps[int]:
    """Take a round of samples, add each outcome to its subject, and return their number."""
    unique = list(dict.fromkeys(wants))
    if unique:
        outcomes = yield unique
        for want, outcome in zip(unique, outcomes, strict=True):
            subject = want.subject
            if outcome is None:
                subject.errors += 1
            else:
                _outcomes(subject, want.side, want.fresh).append(outcome)
    return len(unique)


def try_to_draw(wants: Iterable[Want]) -> Steps[bool]:
    """Take a round that the gate can do without. Returns whether every sample could be had.

    A sample that follows a missing one is left out, so that each keeps its number.
    """
    optional = [want._replace(optional=True) for want in dict.fromkeys(wants)]
    outcomes = (yield optional) if optional else []
    for want, outcome in zip(optional, outcomes, strict=True):
        filed = want.subject.known if want.known else _outcomes(want.subject, want.side, want.fresh)
        if outcome is None:
            want.subject.errors += 1
        elif outcome is not UNAVAILABLE and (want.known or want.number == len(filed)):
            filed.append(outcome)
    return not any(outcome is UNAVAILABLE for outcome in outcomes)


def failures(outcomes: list[Outcome], measure: str) -> int:
    """Return how many of `outcomes` failed `measure`: a check's label, or WHOLE."""
    return sum(measure in outcome.failed for outcome in outcomes)


def measures(outcomes: list[Outcome]) -> list[str]:
    """Return the measures that failed at least once, sorted."""
    return sorted({measure for outcome in outcomes for measure in outcome.failed})


def twins(subjects: Iterable[Subject]) -> list[list[Subject]]:
    """Group the subjects that send the same request. The groups are independent."""
    groups: dict[str, list[Subject]] = {}
    for subject in subjects:
        groups.setdefault(subject.group, []).append(subject)
    return list(groups.values())
