"""A dry run: a job's first samples, with made-up replies in place of paid ones."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property

from promptward.core.call import Ask, Call, Draw, Mode, Provider
from promptward.core.case import Case
from promptward.core.estimate import Estimate, Likely
from promptward.core.model import Model
from promptward.core.run import CallCounts
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.engine.job import Job
from promptward.engine.pairwise import pair_judge
from promptward.engine.session import Session
from promptward.engine.trial import Contender
from promptward.gate.decision import Decision
from promptward.jobs.forecast.bill import Bill, added, spanning
from promptward.jobs.forecast.chance import MOST_FLAKY, Chance, Scenario
from promptward.jobs.forecast.past import (
    LONGEST_GUESS,
    MOST_CALLS_GUESSED,
    ApplicationPrices,
    Past,
    is_made_up,
)
from promptward.jobs.forecast.side_by_side import contest_bill
from promptward.jobs.forecast.simulation import Simulation
from promptward.providers.estimate import GUESSED_OUTPUT, Rehearsal
from promptward.providers.replay import Replay
from promptward.sides.readying import ready
from promptward.sides.side import ApplicationSide, Side
from promptward.store.recordings import RecordingSource

FEW_BROKEN = 3  # cases that a change is taken to break, at most
LEEWAY = 1.15  # for what a few plays of a job cannot show

# What a job spends after one play of its comparison.
Sequel = Callable[[Simulation, Chance, Scenario, Decision], Awaitable[Bill]]


class DrySession(Session):
    """A session that calls no model, and keeps the calls that it would have paid for.

    `mode` is the one to be priced, if not the job's. So a replay can price what it lacks, while it
    still takes its endpoints from the recordings.
    """

    def __init__(self, job: Job, mode: Mode | None = None) -> None:
        super().__init__(job)
        self.past = Past(job)
        self._mode = mode or job.mode
        self.pays = self._mode in ("auto", "live")
        self._unpaid: list[tuple[Call, str]] = []  # each with its case's id
        self._counted: CallCounts | None = None

    def join_cluster(self) -> None:
        """Nothing is called, so no worker is needed."""

    def provider_for(self, ask: Ask, source: RecordingSource) -> Provider:
        recorded = Replay(Rehearsal(None), self.recordings, source, "replay", self.began)
        if self._mode == "replay":
            return recorded
        self.note_price_of(ask.model)
        return Rehearsal(recorded if self._mode == "auto" else None)

    def note_price_of(self, model: Model) -> None:
        """Warn if a model that would be called has no price."""
        if lacking := self.job.prices.lacking(model):
            self.warnings.append(sentence("The cost is unknown: {why}", why=lacking))

    async def complete(self, ask: Ask) -> Call:
        call = await super().complete(ask)
        self.past.models[call.model] = ask.model
        if call.origin == "live":
            self._unpaid.append((call, ask.case))
        elif not is_made_up(call):
            self.past.learn(call, ask.case)
        return call

    def ready(self, sides: Sequence[Side]) -> list[Contender]:
        contenders = ready(sides, self)
        self.to_start.clear()  # an application may act, and spend, on its own
        return contenders

    @cached_property
    def applications(self) -> ApplicationPrices:
        return ApplicationPrices(self.job, self.past, self._mode)

    def close_count(self) -> None:
        """Take the calls so far as the certain ones. Later ones only serve the range."""
        self._counted = copy(self.calls)

    def bill(self) -> Bill:
        """What the calls so far would cost."""
        return added(self.past.call_price(call, case) for call, case in self._unpaid)

    def application_bill(self, cases: Iterable[Case]) -> Bill:
        """What an application would spend on one sample of each case."""
        return added(self.applications.of(case.id) for case in cases if self.pays)

    def estimate(self, sides: Sequence[Side], bill: Bill, notes: Sequence[str] = ()) -> Estimate:
        """The result of the dry run, with `notes` among those that every job has."""
        calls, likely = self._counted or self.calls, bill.likely()
        labels = [side.label for side in sides if isinstance(side, ApplicationSide)]
        said = [*dict.fromkeys(self.warnings), *self._application_notes(labels)]
        if calls.live and calls.replayed:
            cases = listed(list(dict.fromkeys(case for _, case in self._unpaid[: calls.live])))
            said.append(sentence("Recordings are missing for {cases}.", cases=cases))
        if calls.live:
            said.append(
                sentence(
                    "The first figure takes each reply as {guess} tokens and as calling no tool. "
                    "The range takes replies as about as long as earlier ones, or else as up to "
                    "{longest:,} tokens. Neither goes past max_tokens.",
                    guess=GUESSED_OUTPUT,
                    longest=LONGEST_GUESS,
                )
            )
        return Estimate(calls, [*said, *notes, *self._cap_notes(calls, likely)], likely)

    def _application_notes(self, labels: list[str]) -> Iterator[str]:
        for label in dict.fromkeys(labels):
            yield sentence("{label} is an application and was not started.", label=label)
        if not (labels and self.pays):
            return
        prices = self.applications
        if prices.source == "runs":
            yield sentence(
                "In earlier runs a sample took {calls:.1f} calls, and the range goes by those.",
                calls=prices.calls_a_sample,
            )
        elif prices.source == "recordings":
            yield sentence("No run of it is stored, so the range goes by its recordings.")
        else:
            yield sentence(
                "Nothing is known of its calls, so a sample is taken as 1 to {most} of them. Run "
                "a few cases first for tokens and money.",
                most=MOST_CALLS_GUESSED,
            )
        if prices.may_replay:
            yield sentence(
                "At the low end all its requests are recorded, and at the high end none."
            )

    def _cap_notes(self, calls: CallCounts, likely: Likely) -> Iterator[str]:
        most, budget = self.job.caps.max_calls, self.job.caps.amount
        if most is not None and calls.live > most:
            yield sentence("This is more than the cap of {count:,} call{s}.", count=most)
        elif most is not None and likely.high.calls > most:
            yield sentence("The cap of {count:,} call{s} may stop it sooner.", count=most)
        if budget is not None and (calls.cost or 0) > budget:
            yield sentence("This is more than the budget.")
        elif budget is not None and (likely.high.cost or 0) > budget:
            yield sentence("The budget may stop it sooner.")


async def rehearse_runs(
    job: Job, sides: Sequence[Side], repeat: int, mode: Mode | None = None
) -> Estimate:
    cases, bills = [case for case in job.cases if not case.skip], []
    async with DrySession(job, mode) as session:
        for side in session.ready(sides):
            if side.runs_application:
                bills.append(session.application_bill(cases).times(repeat, repeat))
            else:
                await _rehearse_side(session, side, cases, repeat)
    return session.estimate(sides, added([session.bill(), *bills]))


async def _rehearse_side(session: Session, side: Contender, cases: list[Case], repeat: int) -> None:
    wanted = [(case, Draw(index)) for case in cases for index in range(repeat)]
    await session.each(lambda want: side.sample(session, *want), wanted)


async def rehearse_comparison(
    job: Job,
    old: Side,
    new: Side,
    most_broken: int = FEW_BROKEN,
    sequel: Sequel | None = None,
    mode: Mode | None = None,
) -> Estimate:
    """Count the gate's first round, then play the rest of it in many scenarios."""
    async with DrySession(job, mode) as session:
        contenders = session.ready([old, new])
        judge = pair_judge(session, contenders[1])
        started = any(side.runs_application for side in contenders)
        applications = session.applications if started else None
        simulation = Simulation(session, session.past, applications, *contenders)
        await simulation.screen()
        session.close_count()
        certain = session.bill()
        if not session.pays:
            return session.estimate([old, new], certain)
        chance, plays = await simulation.chance(), []
        for scenario in chance.scenarios(most_broken):
            bill, decision = await simulation.play(chance, scenario)
            if sequel:
                bill = added([bill, await sequel(simulation, chance, scenario, decision)])
            plays.append(bill)
    further = spanning(plays).times(1 / LEEWAY, LEEWAY)
    notes = []
    if further.high.calls:
        assumed = sentence(
            "The gate takes more samples where it is in doubt. The range comes from playing it "
            "{plays} times, on changes that break at most {count} case{s} and lengthen no answer.",
            plays=len(plays),
            count=min(most_broken, len(job.cases)),
        )
        notes = [assumed, flakiness_note(chance)]
    contest = contest_bill(job, session.past, simulation, judge) if judge else Bill()
    if judge and contest.high.calls:
        session.note_price_of(judge.model)
        notes.append(
            sentence(
                "The range allows up to {calls:,} calls for side by side. Equal answers and "
                "recorded judgements cost none.",
                calls=contest.likely().high.calls,
            )
        )
    return session.estimate([old, new], added([certain, further, contest]), notes)


def flakiness_note(chance: Chance) -> str:
    if not chance.repeated_cases:
        return sentence(
            "Nothing is known of how flaky the cases are, so each is taken to change its result "
            "in up to {most:.0%} of its samples. promptward run --repeat 3 narrows the range.",
            most=MOST_FLAKY,
        )
    return sentence(
        "In {samples:,} earlier samples of {count:,} case{s}, {share:.0%} differed from their "
        "case's usual result.",
        samples=chance.repeated_samples,
        count=chance.repeated_cases,
        share=chance.flakiness,
    )
