"""A dry run: a job's first samples, with made-up replies in place of paid ones."""

from collections.abc import Iterator, Sequence

from promptward.core.call import Ask, Draw, Provider
from promptward.core.estimate import Estimate
from promptward.core.text import counted
from promptward.engine.job import Job
from promptward.engine.session import Session
from promptward.engine.trial import Contender, Trial
from promptward.gate.decision import decide
from promptward.gate.subject import Steps
from promptward.providers.estimate import GUESSED_OUTPUT, Rehearsal
from promptward.providers.replay import Replay
from promptward.sides.readying import ready
from promptward.sides.side import ApplicationSide, Side
from promptward.store.recordings import Source


class DrySession(Session):
    def join_cluster(self) -> None:
        """Nothing is called, so no worker is needed."""

    def provider_for(self, ask: Ask, source: Source) -> Provider:
        warnings = self.warnings if self.job.mode == "replay" else None
        recorded = Replay(Rehearsal(None), self.recordings, source, "replay", self.began, warnings)
        if self.job.mode == "replay":
            return recorded
        if lacking := self.job.prices.lacking(ask.model):
            self.warnings.append(f"The cost is unknown: {lacking}")
        return Rehearsal(recorded if self.job.mode == "auto" else None)


async def rehearse_runs(job: Job, sides: Sequence[Side], repeat: int) -> Estimate:
    async with DrySession(job) as session:
        for side in _ready(sides, session):
            await _rehearse_side(session, side, repeat)
    return Estimate(session.calls, list(estimate_notes(session, sides)))


async def _rehearse_side(session: Session, side: Contender, repeat: int) -> None:
    cases = [case for case in session.job.cases if not case.skip and not side.runs_application]
    wanted = [(case, Draw(index)) for case in cases for index in range(repeat)]
    await session.each(lambda want: side.sample(session, *want), wanted)


async def rehearse_comparison(job: Job, old: Side, new: Side) -> Estimate:
    sides = {"old": old, "new": new}

    def screen(trial: Trial) -> Steps[None]:
        wants = next(decide(trial.subjects, job.policy), [])
        yield [want for want in wants if not isinstance(sides[want.side], ApplicationSide)]

    async with DrySession(job) as session:
        trial = Trial(session, *_ready([old, new], session))
        await trial.carry_out(screen(trial))
    notes = list(estimate_notes(session, [old, new]))
    if job.mode in ("auto", "live") and not job.policy.repeat and job.policy.method == "evidence":
        notes.append(
            "This is the first look at every case. A case in doubt takes up to "
            f"{2 * job.policy.max_pairs} more samples; --budget or --max-calls sets a ceiling."
        )
    return Estimate(session.calls, notes)


def _ready(sides: Sequence[Side], session: Session) -> list[Contender]:
    contenders = ready(sides, session)
    session.to_start.clear()  # an application may act, and spend, on its own
    return contenders


def estimate_notes(session: Session, sides: Sequence[Side]) -> Iterator[str]:
    calls, caps = session.calls, session.job.caps
    yield from dict.fromkeys(session.warnings)
    for label in dict.fromkeys(side.label for side in sides if isinstance(side, ApplicationSide)):
        yield f"{label} is an application and was not started, so its calls are not counted."
    if calls.live:
        yield (
            f"Each reply is taken as {GUESSED_OUTPUT} tokens, or max_tokens if that is less, "
            "and as calling no tool."
        )
    if caps.max_calls is not None and calls.live > caps.max_calls:
        yield f"This is more than the cap of {counted(caps.max_calls, 'call')}."
    if caps.amount is not None and (calls.cost or 0) > caps.amount:
        yield "This is more than the budget."
