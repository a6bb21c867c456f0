"""The real gate, played on recorded samples where there are any and on chance elsewhere."""

from collections import Counter
from dataclasses import replace

from promptward.engine.rates import with_rate_gates
from promptward.engine.session import Session
from promptward.engine.trial import Contender, Trial, gate_outcome
from promptward.gate.decision import Decision, decide
from promptward.gate.subject import UNAVAILABLE, OldOrNew, Outcome, Steps, Want
from promptward.jobs.forecast.bill import Bill, added
from promptward.jobs.forecast.chance import Chance, Scenario
from promptward.jobs.forecast.past import ApplicationPrices, Past, calls_of, is_made_up

_Slot = tuple[str, OldOrNew, bool, int, bool]  # a want, with its case's id in place of the subject
_REPEATS_READ = 10  # recorded samples of a case that tell how flaky it is


class Simulation:
    """One comparison in a dry session. Call `screen` once, then `play` for each scenario."""

    def __init__(
        self,
        session: Session,
        past: Past,
        applications: ApplicationPrices | None,
        old: Contender,
        new: Contender,
    ) -> None:
        self._session = session
        self._past = past
        self._applications = applications
        self._sides = {"old": old, "new": new}
        self._policy = with_rate_gates(session.job.policy, new.setup.application)
        self.trial = Trial(session, old, new)
        self._screened: set[_Slot] = set()
        self._recorded: dict[_Slot, Outcome | None] = {}  # None if it was looked for in vain
        self._prices: dict[tuple[str, OldOrNew], Bill] = {}

    async def screen(self) -> None:
        """Rehearse the gate's first round, whose calls are certain. The session counts them."""
        await self.trial.carry_out(self._first_round())

    def _first_round(self) -> Steps[None]:
        wants = next(decide(self.trial.subjects, self._policy), [])
        wants = [want for want in wants if not self._sides[want.side].runs_application]
        outcomes = yield wants
        for want, found in zip(wants, outcomes, strict=True):
            sample = self.trial.samples[want.side][want.subject.id][want.number]
            self._screened.add(_slot(want))
            self._recorded[_slot(want)] = None if any(map(is_made_up, calls_of(sample))) else found

    async def chance(self) -> Chance:
        """What is known of each case, from its earlier runs or its old side's recordings."""
        known = {}
        for subject in self.trial.subjects:
            recorded: list[Outcome] = []
            while len(recorded) < _REPEATS_READ:
                if not (found := await self._look_up(Want(subject, "old", False, len(recorded)))):
                    break
                recorded.append(found)
            stored = list(filter(None, map(gate_outcome, self._past.samples.get(subject.id, []))))
            known[subject.id] = max(recorded, stored, key=len)
        return Chance(self._session.job.cases, known)

    async def play(
        self, chance: Chance, scenario: Scenario, other_prompt: bool = False
    ) -> tuple[Bill, Decision]:
        """Return what the gate spends after its first round, and what it decides.

        With `other_prompt`, the new side is a prompt that was never sampled, and nothing is left
        out of the bill but the old side's first samples.
        """
        subjects = [
            replace(subject, known=[], old=[], new=[], fresh_old=[], fresh_new=[])
            for subject in self.trial.subjects
        ]
        made_up: dict[tuple[object, ...], Outcome] = {}
        paid: Counter[tuple[str, OldOrNew]] = Counter()

        async def take(want: Want) -> Outcome:
            case = want.subject.id
            usable = not other_prompt or (want.side == "old" and not want.fresh)
            if usable and (recorded := await self._look_up(want)):
                return recorded
            if want.known:
                return UNAVAILABLE
            if (request := self._request(want)) not in made_up:
                broken = want.side == "new" and case in scenario.broken
                failed = chance.failures(case, scenario.flakiness, broken)
                calls = max(1, round(self.price(case, want.side).low.calls))
                made_up[request] = Outcome(
                    failed, 1.0 - bool(failed), {}, self._session.began, calls
                )
                paid[case, want.side] += not (usable and _slot(want) in self._screened)
            return made_up[request]

        steps = decide(subjects, self._policy)
        try:
            wants = next(steps)
            while True:
                chance.drawn += len(wants)
                wants = steps.send([await take(want) for want in wants])
        except StopIteration as stop:
            bill = added(self.price(*key).times(count, count) for key, count in paid.items())
            return bill, stop.value

    def price(self, case: str, side: OldOrNew) -> Bill:
        """What one more sample of a case takes."""
        if (case, side) not in self._prices:
            if samples := self.trial.samples[side].get(case):
                price = self._past.sample_price(samples[0], case)
            elif self._applications:
                price = self._applications.of(case)
                if side == "old":  # the two sides may send the same requests
                    price = price.times(0, 1)
            else:
                price = Bill()
            self._prices[case, side] = price
        return self._prices[case, side]

    def _request(self, want: Want) -> tuple[object, ...]:
        """Return a key that is equal for wants which share one reply."""
        subject = want.subject
        if want.side == "new" or (subject.untouched and not want.fresh):
            return "new", subject.group, want.fresh, want.number
        return "old", subject.group, want.fresh, want.number

    async def _look_up(self, want: Want) -> Outcome | None:
        """A recorded sample's outcome. It is looked for only if the one before it is recorded."""
        if (slot := _slot(want)) not in self._recorded:
            case = want.subject.id
            if want.known or not want.number:
                before: _Slot = (case, "old" if want.known else "new", False, 0, False)
            else:
                before = (case, want.side, want.fresh, want.number - 1, False)
            side = self._sides[want.side]
            askable = side.target and case in side.fingerprints and not side.runs_application
            if not (askable and self._recorded.get(before)):
                return None
            sample = await self.trial.take_if_possible(want)
            real = sample and not any(map(is_made_up, calls_of(sample)))
            self._recorded[slot] = self.trial.outcome_of(want, sample) if real else None
        return self._recorded[slot]


def _slot(want: Want) -> _Slot:
    return want.subject.id, want.side, want.fresh, want.number, want.known
