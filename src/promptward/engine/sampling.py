"""One sample: the target answers, then every check grades the answer."""

from collections.abc import Callable
from functools import lru_cache

from msgspec import structs

from promptward.checks import check_traits
from promptward.checks.base import Context
from promptward.checks.incomplete import as_failed_check, incomplete_reply
from promptward.core.call import Ask, Call, Draw, Request, WrittenRequest
from promptward.core.case import Case, Expectation
from promptward.core.compact import share_empties
from promptward.core.conversation import SIMULATOR
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.core.played import as_played
from promptward.core.sample import (
    CheckResult,
    Failure,
    Sample,
    Status,
    Trace,
    answer_key,
    grade,
    mark,
    reviewed,
)
from promptward.core.sentence import sentence
from promptward.engine.applying import apply
from promptward.engine.rates import with_rates
from promptward.engine.session import Session
from promptward.targets.base import Target
from promptward.targets.conversation import Interrupted, play
from promptward.targets.planting import planted

_shared = lru_cache(maxsize=1024)(CheckResult)  # most results are one of a few passes
_GRADERS = ("judge", "embeddings")  # to them, an answer with another date is another answer


class SampleCaller:
    """Reaches models on behalf of one sample, and remembers the calls."""

    def __init__(
        self, session: Session, case: Case, draw: Draw, recorded_only: bool = False
    ) -> None:
        self._recorded_only = recorded_only
        self._session = session
        self._case = case
        self.draw = draw
        self.volatile = session.job.suite.settings.volatile
        self.calls: list[Call] = []
        # Changes each chat request of the model under test on its way.
        self.rewrite: Callable[[Model, Request], tuple[Model, Request]] | None = None

    async def call(
        self,
        model: Model,
        request: Request,
        role: str = "model",
        draw: Draw | None = None,
        written: WrittenRequest | None = None,
    ) -> Call:
        if self._case.plant and role == "model":
            request = planted(request, self._case.plant)
        if self.rewrite and role == "model":
            model, request = self.rewrite(model, request)
        volatile = None if role in _GRADERS else self.volatile
        draw = draw or self.draw
        ask = Ask(model, request, draw, role, self._case.id, self._recorded_only, written, volatile)
        call = await self._session.complete(ask)
        self.calls.append(call)
        return call


async def take_sample(
    session: Session, target: Target, case: Case, draw: Draw, recorded_only: bool = False
) -> Sample:
    """Have the target answer, and grade its answer. A failed call gives a sample in error."""
    caller = SampleCaller(session, case, draw, recorded_only)
    try:
        trace = await play(target, case, caller, session.models.get(SIMULATOR))
    except SampleError as error:
        failure = Failure(error.kind, error.message)
        said = error.trace if isinstance(error, Interrupted) else Trace()
        calls = [call for call in caller.calls if call.role != SIMULATOR]
        sample = Sample(draw, "error", 0, structs.replace(said, calls=calls), failure=failure)
    else:
        sample = await score(session, case, draw, trace, recorded_only)
    if spoken := [call for call in caller.calls if call.role == SIMULATOR]:
        sample = structs.replace(sample, check_calls=spoken + sample.check_calls)
    share_empties(sample, "check_calls", "rates", "unreviewed")
    share_empties(sample.trace, "tool_calls", "turns", "wordings")
    for call in sample.trace.calls:
        share_empties(call.reply, "tool_calls", "echo", "body")
    return sample


async def score(
    session: Session, case: Case, draw: Draw, trace: Trace, recorded_only: bool = False
) -> Sample:
    """Grade a trace with the case's checks and reviews as they are now."""
    caller = SampleCaller(session, case, draw, recorded_only)
    context = Context(as_played(case, trace), caller, session.models, session.job.mode == "mock")
    results, failure = [], None
    if halt := next((part.halt for part in (trace, *trace.wordings) if part.halt), None):
        results.append(CheckResult(halt.name, halt.name, "fail", halt.reason))
    done = await session.cluster.check(trace, context) if session.cluster and case.checks else {}
    for number, expectation in enumerate(case.checks):
        try:
            finding = done.get(number) or await apply(expectation, trace, context)
            if isinstance(finding, SampleError):
                raise finding
        except SampleError as error:
            failure = failure or Failure(
                error.kind, sentence("{where}: {message}", where=expectation.label, message=error)
            )
            results.append(_result(expectation, "error", error.message))
        else:
            results.append(_result(expectation, finding.status, finding.reason, finding.score))
    incomplete = incomplete_reply(case, trace, session.job.policy.tolerate)
    if incomplete and mark(results):  # no check has failed it already
        results.append(as_failed_check(incomplete))
    status, earned = grade(case, results)
    sample = Sample(
        draw, status, earned, trace, results, caller.calls, failure, incomplete=incomplete
    )
    if session.reviews:
        sample = reviewed(sample, case, session.reviews.get(answer_key(case, trace)))
    return await with_rates(sample, session.rates, context)


def _result(
    expectation: Expectation, status: Status, reason: str, score: float | None = None
) -> CheckResult:
    name, basis = expectation.name, check_traits(expectation.name).basis
    return _shared(name, expectation.label, status, reason, expectation.level, score, basis)
