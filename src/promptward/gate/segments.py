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
from promptward.core.verdict import Facts, Reason
from promptward.gate.drift import Drift, Shift
from promptward.gate.e_values import sign_chance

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
    """Test each segment, and all traffic, for worse answers and for drift.

    `pairs` holds the replayed sample of each segment, and `requests` its size in the log.
    """
    groups: dict[str | None, Sequence[ReplayedPair]] = dict(pairs.items())
    everything = [pair for group in pairs.values() for pair in group]
    if len(pairs) > 1:  # a little harm to every segment shows in none of them
        groups[None] = everything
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
    segments = [_with_finding(s, s.name in worse, s.name in drifts, fewest) for s in segments]
    reasons = [_worse(name, groups[name], fell) for name, fell in worse.items()]
    reasons += [_different(name, drift) for name, drift in drifts.items()]
    if len(everything) < fewest:
        reasons.append(Reason("too_few", "inconclusive", _NONE_JUDGED, {"fewest": fewest}))
    else:
        if not reasons:
            facts: Facts = {"total": len(everything), "fewest": fewest}
            reasons.append(Reason("quiet", "pass", _QUIET, facts))
        if small := [segment.name for segment in segments if segment.finding == "too few"]:
            reasons.append(Reason("too_few", "pass", _TOO_FEW, {"segments": listed(small)}))
    drifted = {case for drift in drifts.values() for case in drift.changed}
    reasons += _unalarmed(everything, regressed, drifted)
    return Judgement(segments, reasons, regressed, improved)


def _unalarmed(
    pairs: list[ReplayedPair], regressed: set[str], drifted: set[str]
) -> Iterator[Reason]:
    """Name the requests that got worse or behaved differently, but are part of no alarm."""
    if unproven := [pair.id for pair in pairs if pair.fell and pair.id not in regressed]:
        yield Reason("worse_unproven", "pass", _UNPROVEN, cases=unproven)
    if unlike := [pair.id for pair in pairs if pair.shift.aspects and pair.id not in drifted]:
        yield Reason("drift_unproven", "pass", _UNLIKE, cases=unlike)


def _sign_tests(segment: str | None, pairs: Sequence[ReplayedPair]) -> Iterator[_Signs]:
    """Yield a sign test for each check, so that no gain hides a loss, and one for them all."""
    labels = sorted({label for pair in pairs for label in pair.fell | pair.rose})
    for label in labels:
        fell = [pair.id for pair in pairs if label in pair.fell]
        yield _Signs(segment, fell, [pair.id for pair in pairs if label in pair.rose])
    if len(labels) > 1:
        fell = [pair.id for pair in pairs if len(pair.fell) > len(pair.rose)]
        yield _Signs(segment, fell, [pair.id for pair in pairs if len(pair.fell) < len(pair.rose)])


def _sharers(floors: list[float], alpha: float) -> int:
    """Return how many tests must share `alpha`: the least k for which at most k reach alpha/k.

    `floors` holds the smallest chance that each test could possibly give.
    """
    sharers = 1
    while sum(floor <= alpha / sharers for floor in floors) > sharers:
        sharers += 1
    return sharers


def _drifts(
    groups: Mapping[str | None, Sequence[ReplayedPair]], policy: Policy
) -> dict[str | None, Drift]:
    """Return the drift test of each group in which drift is proven."""
    floors = []
    for group in groups.values():
        floors.append(prod(pair.shift.chance or 1 for pair in group))
    # A Drift spends half of the alpha that it is given.
    shared = structs.replace(policy, alpha=policy.alpha / _sharers(floors, policy.alpha / 2))
    proven = {}
    for name, group in groups.items():
        drift = Drift({pair.id: pair.shift for pair in group}, shared)
        if drift.proven:
            proven[name] = drift
    return proven


def _segment(name: str, requests: int, pairs: Sequence[ReplayedPair]) -> Segment:
    worse = sum(bool(pair.fell) for pair in pairs)
    better = sum(bool(pair.rose and not pair.fell) for pair in pairs)
    return Segment(
        name, requests, len(pairs), worse, better, sum(bool(p.shift.aspects) for p in pairs)
    )


def _with_finding(segment: Segment, worse: bool, different: bool, fewest: int) -> Segment:
    """Return `segment` with its finding."""
    if worse or different:
        return structs.replace(segment, finding="worse" if worse else "different")
    return structs.replace(segment, finding="too few") if segment.sampled < fewest else segment


def _worse(segment: str | None, pairs: Sequence[ReplayedPair], fell: set[str]) -> Reason:
    labels = Counter(label for pair in pairs if pair.id in fell for label in sorted(pair.fell))
    facts: Facts = {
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
