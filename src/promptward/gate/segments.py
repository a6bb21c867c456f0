"""Whether a new version serves any segment of users worse, or otherwise, than production did.

If nothing changed, it is chance which of a request's two answers is the served one. So a check
falls as often as it rises, and an exact sign test applies. Half of `alpha` goes to those tests and
half to drift's. Each half is shared by the tests that have enough evidence to raise an alarm at
all (Tarone, 1990), so that quiet segments cost the others nothing.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import NamedTuple

from msgspec import structs

from promptward.core.policy import Policy
from promptward.core.text import listed
from promptward.core.traffic import Segment
from promptward.core.verdict import Reason
from promptward.gate.drift import Drift, Shift
from promptward.gate.evidence import sign_chance

ALL = "all"

_WORSE = (
    'In the segment "{segment}", {count} of {total} requests got worse and {better} better, by '
    "{checks}: {cases}."
)
_WORSE_OVERALL = (
    "Over all traffic, {count} of {total} requests got worse and {better} better, by {checks}: "
    "{cases}."
)
_DIFFERENT = (
    'In the segment "{segment}", {count} of {total} requests ({share:.0%}; the limit is '
    "{limit:.0%}) behave differently, in {aspects}: {cases}."
)
_DIFFERENT_OVERALL = (
    "Over all traffic, {count} of {total} requests ({share:.0%}; the limit is {limit:.0%}) behave "
    "differently, in {aspects}: {cases}."
)
_UNPROVEN = "{count} request{s} with no alarm got worse, which chance may explain: {cases}."
_UNLIKE = "{count} request{s} with no alarm behaved differently: {cases}."
_TOO_FEW = "Too few requests to judge: {segments}."
_NONE_JUDGED = "Too few requests to judge any segment: it takes {fewest}."
_QUIET = (
    "No alarm in {total} replayed requests. Harm to fewer than {fewest} of a segment's sample "
    "would be missed, and more where answers vary."
)


class ReplayedPair(NamedTuple):
    """A request's served answer against its new one."""

    id: str
    fell: frozenset[str] = frozenset()  # labels of checks
    rose: frozenset[str] = frozenset()
    shift: Shift = Shift((), 0.0)  # only where the checks agree: else they have the say


class Judgement(NamedTuple):
    segments: list[Segment]
    reasons: list[Reason]
    regressed: set[str]
    improved: set[str]


class _Signs(NamedTuple):
    segment: str | None  # None for all traffic
    fell: list[str]
    rose: list[str]


def judge(
    pairs: Mapping[str, Sequence[ReplayedPair]], requests: Mapping[str, int], policy: Policy
) -> Judgement:
    groups: dict[str | None, Sequence[ReplayedPair]] = dict(pairs.items())
    if len(pairs) > 1:  # a little harm to every segment shows in none of them
        groups[None] = [pair for group in pairs.values() for pair in group]
    tests = [signs for name, group in groups.items() for signs in _sign_tests(name, group)]
    floors = [0.5 ** (len(test.fell) + len(test.rose)) for test in tests]
    level = policy.alpha / 2 / _sharers(floors, policy.alpha / 2)
    worse: dict[str | None, set[str]] = {}
    improved: set[str] = set()
    for test in tests:
        if sign_chance(len(test.fell), len(test.rose)) <= level:
            worse.setdefault(test.segment, set()).update(test.fell)
        elif sign_chance(len(test.rose), len(test.fell)) <= level:
            improved.update(test.rose)
    drifts = _drifts(groups, policy)
    for alarms in (worse, drifts):
        if alarms.keys() - {None}:
            alarms.pop(None, None)
    regressed = set[str]().union(*worse.values())
    fewest = next(n for n in range(1, 1000) if 0.5**n <= level)
    segments = [_segment(name, requests[name], group) for name, group in pairs.items()]
    segments = [_found(s, s.name in worse, s.name in drifts, fewest) for s in segments]
    reasons = [_worse(name, groups[name], fell) for name, fell in worse.items()]
    reasons += [_different(name, drift) for name, drift in drifts.items()]
    flat = [pair for group in pairs.values() for pair in group]
    if len(flat) < fewest:
        reasons.append(Reason("too_few", "inconclusive", _NONE_JUDGED, {"fewest": fewest}))
    else:
        if not reasons:
            reasons.append(Reason("quiet", "pass", _QUIET, {"total": len(flat), "fewest": fewest}))
        if small := [segment.name for segment in segments if segment.finding == "too few"]:
            reasons.append(Reason("too_few", "pass", _TOO_FEW, {"segments": listed(small)}))
    if unproven := [pair.id for pair in flat if pair.fell and pair.id not in regressed]:
        reasons.append(Reason("worse_unproven", "pass", _UNPROVEN, cases=unproven))
    alarmed = {case for drift in drifts.values() for case in drift.changed}
    if unlike := [pair.id for pair in flat if pair.shift.aspects and pair.id not in alarmed]:
        reasons.append(Reason("drift_unproven", "pass", _UNLIKE, cases=unlike))
    return Judgement(segments, reasons, regressed, improved)


def _sign_tests(segment: str | None, pairs: Sequence[ReplayedPair]) -> Iterator[_Signs]:
    """One for each check, so that a gain in one hides no loss in another, and one for them all."""
    labels = sorted({label for pair in pairs for label in pair.fell | pair.rose})
    for label in labels:
        fell = [pair.id for pair in pairs if label in pair.fell]
        yield _Signs(segment, fell, [pair.id for pair in pairs if label in pair.rose])
    if len(labels) > 1:
        fell = [pair.id for pair in pairs if len(pair.fell) > len(pair.rose)]
        yield _Signs(segment, fell, [pair.id for pair in pairs if len(pair.fell) < len(pair.rose)])


def _sharers(floors: list[float], alpha: float) -> int:
    """The least k for which at most k tests could reach alpha / k. `floors` are their best."""
    return next(k for k in range(1, len(floors) + 2) if sum(f <= alpha / k for f in floors) <= k)


def _drifts(
    groups: Mapping[str | None, Sequence[ReplayedPair]], policy: Policy
) -> dict[str | None, Drift]:
    floors = [prod(pair.shift.chance or 1 for pair in group) for group in groups.values()]
    # A Drift spends half of the alpha that it is given.
    shared = structs.replace(policy, alpha=policy.alpha / _sharers(floors, policy.alpha / 2))
    drifts = {
        name: Drift({pair.id: pair.shift for pair in group}, shared)
        for name, group in groups.items()
    }
    return {name: drift for name, drift in drifts.items() if drift.proven}


def _segment(name: str, requests: int, pairs: Sequence[ReplayedPair]) -> Segment:
    worse = sum(bool(pair.fell) for pair in pairs)
    better = sum(bool(pair.rose and not pair.fell) for pair in pairs)
    return Segment(
        name, requests, len(pairs), worse, better, sum(bool(p.shift.aspects) for p in pairs)
    )


def _found(segment: Segment, worse: bool, different: bool, fewest: int) -> Segment:
    if worse or different:
        return structs.replace(segment, finding="worse" if worse else "different")
    return structs.replace(segment, finding="too few") if segment.sampled < fewest else segment


def _worse(segment: str | None, pairs: Sequence[ReplayedPair], fell: set[str]) -> Reason:
    labels = Counter(label for pair in pairs if pair.id in fell for label in sorted(pair.fell))
    facts: dict[str, str | int | float] = {
        "segment": segment or ALL,
        "total": len(pairs),
        "better": sum(not pair.rose.isdisjoint(labels) for pair in pairs),
        "checks": listed([label for label, _ in labels.most_common()]),
    }
    wording = _WORSE_OVERALL if segment in (None, ALL) else _WORSE
    return Reason("worse", "block", wording, facts, [pair.id for pair in pairs if pair.id in fell])


def _different(segment: str | None, drift: Drift) -> Reason:
    reason = drift.reason()
    wording = _DIFFERENT_OVERALL if segment in (None, ALL) else _DIFFERENT
    facts = reason.facts | {"segment": segment or ALL}
    return structs.replace(reason, wording=wording, facts=facts)
