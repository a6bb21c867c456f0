"""Replaying traffic against a new version, beside the answers that were served."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import structs

from promptward.checks.behaviour import behaviour, differences
from promptward.core.application import CRASH
from promptward.core.call import Call, Caller, Draw, Request, ToolCall, WrittenRequest
from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Change, Comparison
from promptward.core.errors import SampleError
from promptward.core.message import tool_message
from promptward.core.model import Model
from promptward.core.run import CaseResult, Version, by_majority
from promptward.core.sample import REVIEW, Failure, Sample, Trace
from promptward.core.sentence import message_of, sentence
from promptward.core.text import listed
from promptward.core.traffic import PRODUCTION
from promptward.engine.drift import closeness_of
from promptward.engine.sampling import SampleCaller, score, take_sample
from promptward.engine.session import Session
from promptward.gate.caveats import caveats
from promptward.gate.conclusion import gravest_first
from promptward.gate.drift import Shift
from promptward.gate.reach import SampledSide, reach_reasons
from promptward.gate.segments import Judgement, ReplayedPair, judge
from promptward.sides.readying import ready
from promptward.sides.side import Side
from promptward.targets.base import Conversation, Target
from promptward.targets.prompt import DEFAULT_MAX_STEPS
from promptward.targets.tool_results import tool_result
from promptward.traffic.cases import LoggedCase


class Traffic(NamedTuple):
    """The sample of a log that a shadow run replays."""

    label: str
    replays: list[LoggedCase]
    requests: Mapping[str, int]  # by segment
    mask: Callable[[str], str]  # as the served answers were masked


class _Outcome(NamedTuple):
    served: Sample
    new: list[Sample]
    pair: ReplayedPair | None  # None where either side has an error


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
    pairs: dict[str, list[ReplayedPair]] = {name: [] for name in traffic.requests}
    for replay, outcome in zip(traffic.replays, outcomes, strict=True):
        if outcome.pair:
            pairs[replay.segment].append(outcome.pair)
    judgement = judge(pairs, traffic.requests, session.job.policy)
    changes = [_change(r, o, judgement) for r, o in zip(traffic.replays, outcomes, strict=True)]
    unseen = {c.label for o in outcomes for c in o.served.checks if c.status == "skip"}
    if unseen:
        session.warnings.append(
            sentence(
                "The log lacks what these checks need: {checks}.", checks=listed(sorted(unseen))
            )
        )
    # An accepted regression is still counted here: one answer does not stand for a segment.
    reasons = [*setup.stand_in(), *judgement.reasons, *caveats(changes, session.job.mode)]
    played = SampledSide(setup, [change.new for change in changes])
    reasons += reach_reasons(session.job.mode, played)
    old = session.run_of(Version(traffic.label), [change.old for change in changes])
    new = session.run_of(setup.version, [change.new for change in changes])
    old, new = structs.replace(old, group=PRODUCTION), structs.replace(new, group=PRODUCTION)
    reasons = gravest_first(reasons, changes)
    return Comparison(old, new, changes, reasons, [], segments=judgement.segments)


async def _replay(
    session: Session, target: Target, replay: LoggedCase, mask: Callable[[str], str]
) -> _Outcome:
    """Answer one logged request anew, and compare the answer with the served one."""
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
        samples[0] = structs.replace(
            new, status="error", failure=Failure(error.kind, message_of(error))
        )
        return _Outcome(served, samples, None)
    samples[0] = structs.replace(new, check_calls=new.check_calls + caller.calls)
    return _Outcome(served, samples, pair._replace(shift=shift))


def _said(trace: Trace) -> tuple[str, list[str]]:
    return trace.output, [call.name for call in trace.tool_calls]


def _by_checks(case: str, served: Sample, new: Sample) -> ReplayedPair:
    """The checks that broke and that were fixed; where a side gave no answer, only that."""
    if served.trace.halt or new.trace.halt:
        before, after = ({CRASH} if sample.trace.halt else set() for sample in (served, new))
    else:
        # Reviewers look at new answers, so their grades would count against one side only.
        skipped = {check.label for check in served.checks + new.checks if check.status == "skip"}
        before = {check.label for check in served.failed_checks} - skipped - {REVIEW}
        after = {check.label for check in new.failed_checks} - skipped - {REVIEW}
    return ReplayedPair(case, frozenset(after - before), frozenset(before - after))


async def _shift(
    session: Session,
    caller: SampleCaller,
    served: Trace,
    new: list[Sample],
    mask: Callable[[str], str],
) -> Shift:
    """How the new answers' behaviour differs from the served one's, by drift's test.

    A second answer is drawn only if the first differs, so only the first trades places.
    """
    masked = (structs.replace(sample.trace, output=mask(sample.trace.output)) for sample in new)
    answers = [behaviour(trace) for trace in (served, *masked)]
    closeness = await closeness_of(session, caller, answers)
    old, first, *more = answers
    deals = [differences([a], [b, *more], closeness) for a, b in ((old, first), (first, old))]
    return Shift(deals[0], sum(map(bool, deals)) / 2)


def _change(replay: LoggedCase, outcome: _Outcome, judgement: Judgement) -> CaseChange:
    case, pair = replay.case, outcome.pair
    old, new = (CaseResult(case, by_majority(s), s) for s in ([outcome.served], outcome.new))
    if pair is None:
        return CaseChange(old, new, "error")
    labels = [] if CRASH in pair.fell | pair.rose else sorted(pair.fell or pair.rose)
    if case.id in judgement.regressed:
        failed = new.status == "fail"
        return CaseChange(old, new, "regressed", "major" if failed else "minor", labels)
    change: Change = "same"
    if pair.fell:
        change = "unresolved"
    elif pair.rose:
        change = "improved" if case.id in judgement.improved else "flaky"
    return CaseChange(old, new, change, "none", labels)


class LoggedTools:
    """A target whose model's tool calls are answered from the log, so that no tool runs."""

    def __init__(self, session: Session, target: Target) -> None:
        self._session = session
        self._target = target

    def prepare(self, case: Case) -> str:
        return self._target.prepare(case)

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        answering = _Answering(self._session, case, caller.draw)
        trace = await self._target.answer(case, answering, conversation)
        return structs.replace(
            trace, calls=answering.calls, tool_calls=answering.withheld + trace.tool_calls
        )


class _Answering(SampleCaller):
    def __init__(self, session: Session, case: Case, draw: Draw) -> None:
        super().__init__(session, case, draw)
        self.withheld: list[ToolCall] = []

    async def call(
        self,
        model: Model,
        request: Request,
        role: str = "model",
        draw: Draw | None = None,
        written: WrittenRequest | None = None,
    ) -> Call:
        # An application that names the tool to call wants structured output, and has chosen itself.
        forced = isinstance(request.parameters.get("tool_choice"), dict)
        for _ in range(DEFAULT_MAX_STEPS):
            call = await super().call(model, request, role, draw, written)
            if forced or not (asked := call.reply.tool_calls):
                return call
            self.withheld += asked
            results = [tool_message(c.id, await tool_result(c, self._case)) for c in asked]
            messages = [*request.messages, call.reply.message(), *results]
            parameters = {k: v for k, v in request.parameters.items() if k != "tool_choice"}
            request = structs.replace(request, messages=messages, parameters=parameters)
        raise SampleError(
            "tool",
            sentence("the model still calls tools after {steps} steps", steps=DEFAULT_MAX_STEPS),
        )
