"""Whether any case notices that a rule is gone: the gate's screen and proof, a few cases at a time.

In each subject, "old" is the whole prompt and "new" is the prompt without the rule.
"""

from typing import NamedTuple

from promptward.core.policy import Policy
from promptward.gate.subject import Steps, Subject, draw, measures, up_to
from promptward.gate.suspects import Lineup

_FIRST_BATCH, _LARGEST_BATCH = 2, 32
# This many of the likeliest cases get a second sample before the rule is called unguarded.
_SECOND_LOOKS = 8


class Guarding(NamedTuple):
    guards: list[str]  # the cases proven to notice
    settled: bool  # False when errors left a case untried


def find_guards(subjects: list[Subject], policy: Policy) -> Steps[Guarding]:
    """Try `subjects` in their order, likeliest first, and stop at the first proof."""
    subjects = [subject for subject in subjects if not subject.untouched]
    looks = [(batch, policy.repeat or 1) for batch in _batches(subjects)]
    if not policy.repeat:
        looks.append((subjects[:_SECOND_LOOKS], 2))
    lineups = 0
    for batch, samples in looks:
        untested = [s for s in batch if not s.pairs]  # a pair is evidence only once
        yield from _screen([s for s in untested if not s.errors], samples)
        # The shares of alpha, 1/2, 1/6, 1/12 and so on, add up to the whole.
        lineup = Lineup(True, policy.alpha / ((lineups + 1) * (lineups + 2)), policy.max_pairs)
        lineup.screen([s for s in untested if not s.errors])
        lineups += bool(lineup.suspects)
        while not lineup.named and (yield from draw(lineup.wants())):
            lineup.weigh()
        if lineup.named:
            return Guarding([suspect.subject.id for suspect in lineup.named], True)
    return Guarding([], not any(subject.errors for subject in subjects))


def prove_each(subjects: list[Subject], policy: Policy) -> Steps[list[str]]:
    """Return the ids of all `subjects` that provably pass with the rule and fail without it."""
    subjects = [subject for subject in subjects if not subject.untouched]
    yield from _screen(subjects, 2)
    lineup = Lineup(True, policy.alpha, policy.max_pairs)
    lineup.screen([s for s in subjects if s.old and not (s.errors or s.old[-1].failed)])
    while (yield from draw(lineup.wants())):
        lineup.weigh()
    return [s.subject.id for s in lineup.named if _mostly_passes(s.subject)]


def _mostly_passes(subject: Subject) -> bool:
    """Whether the case fails at most one sample in five with the rule in place."""
    return 5 * sum(bool(outcome.failed) for outcome in subject.all_old) <= len(subject.all_old)


def _screen(subjects: list[Subject], samples: int) -> Steps[None]:
    """Sample each case without the rule, then with it only where something failed."""
    yield from draw(want for s in subjects for want in up_to(s, "new", samples))
    failing = [subject for subject in subjects if measures(subject.new)]
    yield from draw(want for s in failing for want in up_to(s, "old", 1))
    # Where the first old sample failed alike, it may have been unlucky.
    alike = [s for s in failing if s.old and s.old[0].failed.intersection(measures(s.new))]
    yield from draw(want for s in alike for want in up_to(s, "old", 2))


def _batches(subjects: list[Subject]) -> list[list[Subject]]:
    """Split `subjects` into batches that double in size, up to a limit."""
    batches, start, size = [], 0, _FIRST_BATCH
    while start < len(subjects):
        batches.append(subjects[start : start + size])
        start, size = start + size, min(2 * size, _LARGEST_BATCH)
    return batches
