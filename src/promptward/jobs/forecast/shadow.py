"""What replaying a sample of traffic would cost."""

from promptward.core.call import Draw
from promptward.core.estimate import Estimate
from promptward.core.sentence import sentence
from promptward.engine.job import Job
from promptward.engine.sampling import score
from promptward.jobs.forecast.bill import Bill, added
from promptward.jobs.forecast.rehearsal import DrySession
from promptward.sides.side import Side
from promptward.traffic.cases import LoggedCase


async def rehearse_shadow(job: Job, side: Side, replays: list[LoggedCase]) -> Estimate:
    """Estimate a shadow replay: one answer a request, and another if that differs from the log."""
    async with DrySession(job) as session:
        [contender] = session.ready([side])

        async def first_answer(replay: LoggedCase) -> None:
            draw = Draw(2 * replay.repeat)
            await score(session, replay.case, draw, replay.served)
            if not contender.runs_application:
                await contender.sample(session, replay.case, draw)

        await session.each(first_answer, replays)
        session.close_count()
        certain = session.bill()
        if contender.runs_application:
            once = session.application_bill(replay.case for replay in replays)
            bill = added([certain, once.times(1, 2)])
        else:
            await session.each(
                lambda replay: contender.sample(session, replay.case, Draw(2 * replay.repeat + 1)),
                replays,
            )
            bill = Bill(certain.low, session.bill().high)
    notes = [sentence("A request is sent again if its new answer differs from the served one.")]
    if "embeddings" in session.models:
        notes.append(sentence("Embeddings for comparing the answers are not counted."))
    return session.estimate([side], bill, notes if bill.high.calls else [])
