"""Replaying traffic against a new version, beside the answers that were served."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import structs

from promptward.checks.behaviour import behaviour, differences
from promptward.core.application import CRASH
from promptward.core.call import Draw
from promptward.core.comparison import CaseChange, Change, Comparison
from promptward.core.errors import SampleError
from promptward.core.run import CaseResult, Version, by_majority
from promptward.core.sample import REVIEW, Failure, Sample, Trace
from promptward.core.text import listed
from promptward.core.traffic import PRODUCTION
from promptward.engine.drift import closeness_of
from promptward.engine.sampling import SampleCaller, score, take_sample
from promptward.engine.session import Session
from promptward.gate.caveats import caveats
from promptward.gate.conclusion import gravest_first
from promptward.gate.drift import Shift
from promptward.gate.reach import SampledSide, reach_reasons
from promptward.gate.segments import Judgement, Pair, judge
from promptward.sides.readying import ready
from promptward.sides.side import Side
from promptward.targets.base import Target
from promptward.traffic.logged_tools import LoggedTools
from promptward.traffic.replays import Replay


class Traffic(NamedTuple):
    label: str
    replays: list[Replay]
    requests: Mapping[str, int]  # by segment
    mask: Callable[[str], str]  # as the served answers were masked


class _Outcome(NamedTuple):
    served: Sample
    new: list[Sample]
    pair: Pair | None  # None where either side has an error


async def shadow_in(session: Session, side: Side, traffic: Traffic) -> Comparison:
    """Answer every logged request anew, and judge each segment against what was served."""
    [contender] = ready([side], session)
    setup, target = contender.setup, contender.target
    assert target
    if setup.application:
        target = LoggedTools(session, target)
    outcomes = await session.each(
        lambda replay: _replay(session, target, replay, traffic.mask), traffic.replays
    )
    pairs: dict[str, list[Pair]] = {name: [] for name in traffic.requests}
    for replay, outcome in zip(traffic.replays, outcomes, strict=True):
        pairs[replay.segment] += [outcome.pair] if outcome.pair else []
    judgement = judge(pairs, traffic.requests, session.job.policy)
    changes = [_change(r, o, judgement) for r, o in zip(traffic.replays, outcomes, strict=True)]
    unseen = {c.label for o in outcomes for c in o.served.checks if c.status == "skip"}
    if unseen:
        session.warnings.append(f"The log lacks what these checks need: {listed(sorted(unseen))}.")
    # An accepted regression is still counted here: one answer does not stand for a segment.
    reasons = [*setup.stand_in(), *judgement.reasons, *caveats(changes, session.job.mode)]
    played = SampledSide(setup, [change.new for change in changes])
    reasons += reach_reasons(session.job.mode, played)
    old, new = (
        structs.replace(session.run_of(version, results), group=PRODUCTION)
        for version, results in (
            (Version(traffic.label), [change.old for change in changes]),
            (setup.version, [change.new for change in changes]),
        )
    )
    reasons = gravest_first(reasons, changes)
    return Comparison(old, new, changes, reasons, [], segments=judgement.segments)


async def _replay(
    session: Session, target: Target, replay: Replay, mask: Callable[[str], str]
) -> _Outcome:
    case, draw = replay.case, Draw(2 * replay.repeat)
    served = await score(session, case, draw, replay.served)
    new = await take_sample(session, target, case, draw)
    if served.failure or new.failure:
        return _Outcome(served, [new], None)
    pair = _by_checks(case.id, served, new)
    if pair.fell or pair.rose or served.trace.halt or _said(served.trace) == _said(new.trace):
        return _Outcome(served, [new], pair)
    samples, caller = [new], SampleCaller(session, case, draw)
    try:
        shift = await _shift(session, caller, served.trace, samples, mask)
        if shift.aspects:
            samples.append(await take_sample(session, target, case, Draw(draw.index + 1)))
            if not samples[-1].answered:
                return _Outcome(served, samples, None)
            shift = await _shift(session, caller, served.trace, samples, mask)
    except SampleError as error:
        samples[0] = structs.replace(new, status="error", failure=Failure(error.kind, str(error)))
        return _Outcome(served, samples, None)
    samples[0] = structs.replace(new, check_calls=new.check_calls + caller.calls)
    return _Outcome(served, samples, pair._replace(shift=shift))


def _said(trace: Trace) -> tuple[str, list[str]]:
    return trace.output, [call.name for call in trace.tool_calls]


def _by_checks(case: str, served: Sample, new: Sample) -> Pair:
    """Where one side gave no answer, that is all that tells: an outage must hide no regression."""
    if served.trace.halt or new.trace.halt:
        before, after = ({CRASH} if sample.trace.halt else set() for sample in (served, new))
    else:
        # Reviewers look at new answers, so their grades would count against one side only.
        skipped = {check.label for check in served.checks + new.checks if check.status == "skip"}
        before, after = (
            {check.label for check in sample.failed_checks} - skipped - {REVIEW}
            for sample in (served, new)
        )
    return Pair(case, frozenset(after - before), frozenset(before - after))


async def _shift(
    session: Session,
    caller: SampleCaller,
    served: Trace,
    new: list[Sample],
    mask: Callable[[str], str],
) -> Shift:
    """Drift's test, with a second new answer drawn only where the first differs.

    That choice treats the served and the first new answer alike, so only they are dealt both ways.
    """
    masked = (structs.replace(sample.trace, output=mask(sample.trace.output)) for sample in new)
    answers = [behaviour(trace) for trace in (served, *masked)]
    closeness = await closeness_of(session, caller, answers)
    old, first, *more = answers
    deals = [differences([a], [b, *more], closeness) for a, b in ((old, first), (first, old))]
    return Shift(deals[0], sum(map(bool, deals)) / 2)


def _change(replay: Replay, outcome: _Outcome, judgement: Judgement) -> CaseChange:
    case, pair = replay.case, outcome.pair
    old, new = (CaseResult(case, by_majority(s), s) for s in ([outcome.served], outcome.new))
    if pair is None:
        return CaseChange(old, new, "error")
    labels = [] if CRASH in pair.fell | pair.rose else sorted(pair.fell or pair.rose)
    if case.id in judgement.regressed:
        return CaseChange(
            old, new, "regressed", "major" if new.status == "fail" else "minor", labels
        )
    change: Change = "same"
    if pair.fell:
        change = "unresolved"
    elif pair.rose:
        change = "improved" if case.id in judgement.improved else "flaky"
    return CaseChange(old, new, change, "none", labels)
