"""Taking the samples that the gate asks for."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import chain

from msgspec import structs

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.conversation import SIMULATOR
from promptward.core.digest import digest
from promptward.core.errors import OUT_OF_REACH
from promptward.core.prompt import Prompt
from promptward.core.run import Run
from promptward.core.sample import REVIEW, Sample, Trace, acceptance
from promptward.engine.sampling import SampleCaller, score, take_sample
from promptward.engine.session import Session
from promptward.gate.reach import SideSetup
from promptward.gate.subject import (
    KNOWN_SAMPLES,
    UNAVAILABLE,
    WHOLE,
    Outcome,
    Steps,
    Subject,
    T,
    Want,
)
from promptward.gate.waivers import WaiverLedger, grade_without
from promptward.store.recordings import request_key
from promptward.store.waivers import Waivers, today
from promptward.targets.base import Target
from promptward.targets.conversation import play


@dataclass
class Contender:
    """A side that is ready to be sampled."""

    setup: SideSetup
    target: Target | None  # None for a stored run of an application
    prompts: dict[str, Prompt] = field(default_factory=dict)  # with their endpoints settled
    stored: Run | None = None
    fingerprints: dict[str, str] = field(default_factory=dict)  # of the cases that it answers

    @property
    def runs_application(self) -> bool:
        return self.setup.application and not self.stored

    def prepare(self, case: Case) -> None:
        """Add a case to those that it answers. Raises InputError if it cannot."""
        self.fingerprints[case.id] = self.target.prepare(case) if self.target else ""

    async def sample(self, session: Session, case: Case, draw: Draw) -> Sample:
        assert self.target
        return await take_sample(session, self.target, case, draw)


class Trial:
    """Two contenders, their cases as the gate's subjects, and the samples so far."""

    def __init__(self, session: Session, old: Contender, new: Contender) -> None:
        self._session = session
        self._sides = {"old": old, "new": new}
        self._cases = {case.id: case for case in session.job.cases if case.id in new.fingerprints}
        self._stored = {"old": _answered(old), "new": _stored(new)}
        self.samples: dict[str, dict[str, list[Sample]]] = {"old": {}, "new": {}}
        self._traces: dict[Want, Trace] = {}
        self.ledger = WaiverLedger(Waivers(session.job.suite.store).read(), today())
        # A review does not outlast the waiver that it wrote.
        self._reviewed = {r.case for r in session.reviews.values()} - self.ledger.lapsed_cases
        self._lowered = {
            r.case for r in session.reviews.values() if (r.grade or 0) < r.automatic.grade
        }
        self.subjects = [self._subject(case) for case in self._cases.values()]

    def _subject(self, case: Case) -> Subject:
        old, new = self._sides.values()
        before, after = old.fingerprints.get(case.id), new.fingerprints[case.id]
        same_request = bool(after) and before == after
        twin = after
        if new.runs_application:  # its requests are not known beforehand, so its input stands in
            twin = digest(structs.replace(case, fault=None).stimulus())
        return Subject(
            case.id,
            case.critical,
            twin=twin,
            untouched=same_request and not (old.stored or new.stored),
            repeated=same_request and bool(old.target and old.stored and not new.stored),
            paired=before is not None,
            stored_old=len(self._stored["old"].get(case.id, [])),
            stored_new=len(self._stored["new"].get(case.id, [])),
            old_drawable=old.target is not None,
            checked=bool(case.checks or case.review),
            strict=bool(case.attack) or case.kind == "adversarial",
        )

    async def carry_out(
        self, steps: Steps[T], essential: "Callable[[Trial], Awaitable[object]] | None" = None
    ) -> T:
        """Take the samples that `steps` ask for, and return their result.

        `essential` is awaited once, before optional samples can spend the budget.
        """
        try:
            wants = next(steps)
            while True:
                if essential and any(want.optional for want in wants):
                    await essential(self)
                    essential = None
                taken = await self._session.each(self.take_if_possible, wants)
                for want, sample in zip(wants, taken, strict=True):
                    if sample and not want.known:
                        self.samples[want.side].setdefault(want.subject.id, []).append(sample)
                        if sample.answered:
                            self._traces[want._replace(optional=False)] = sample.trace
                wants = steps.send(list(map(self.outcome_of, wants, taken)))
        except StopIteration as stop:
            result: T = stop.value
            return result

    async def answer(self, want: Want) -> Trace:
        """The answer that the gate took for `want`, else one that is drawn now and not checked.

        Raises SampleError if there is none to be had.
        """
        if want in self._traces:
            return self._traces[want]
        case, target = self._cases[want.subject.id], self._sides[want.side].target
        assert target
        caller = SampleCaller(self._session, case, self._draw(want))
        return await play(target, case, caller, self._session.models.get(SIMULATOR))

    def outcome_of(self, want: Want, sample: Sample | None) -> Outcome | None:
        """What the gate is told of a sample, after reviews and waivers."""
        if sample is None:
            return UNAVAILABLE
        subject, waived = want.subject, self.ledger.checks.get(want.subject.id)
        found = gate_outcome(sample, self._session.calls.currency)
        if found and waived:
            grade = grade_without(sample, waived)
            failed = found.failed - waived
            if grade >= self._cases[subject.id].min_grade:
                failed -= {WHOLE}
            scores = {label: s for label, s in found.scores.items() if label not in waived}
            found = structs.replace(found, failed=failed, score=grade / 2, scores=scores)
        if subject.id in self._reviewed:
            subject.accepted = bool(acceptance(self.samples["new"].get(subject.id, [])))
        if found and subject.id in self._lowered and found.score < 1:
            # Whoever marked an answer down, a check or a person, it counts the same.
            return structs.replace(found, failed=found.failed | {REVIEW})
        return found

    @property
    def missed_recordings(self) -> bool:
        """Whether a sample that the verdict needs was not recorded."""
        taken = chain(*self.samples["old"].values(), *self.samples["new"].values())
        return any(sample.failure and sample.failure.kind == "replay_miss" for sample in taken)

    async def take_if_possible(self, want: Want) -> Sample | None:
        """Return the sample for `want`; None if it is optional, unrecorded and unaffordable."""
        if want.known:
            return await self._take_known(want)
        sample = await self._take(want)
        out_of_reach = sample.failure and sample.failure.kind in OUT_OF_REACH
        return None if want.optional and out_of_reach else sample

    async def _take_known(self, want: Want) -> Sample | None:
        """An old sample that was recorded when it was the new side, or by `run --repeat`."""
        old, session = self._sides["old"], self._session
        fingerprint = old.fingerprints.get(want.subject.id)
        if not (old.target and fingerprint and session.job.mode in ("auto", "replay")):
            return None
        kind, number = divmod(want.number, KNOWN_SAMPLES // 2)
        draw = Draw(number + 2) if kind else Draw(number, digest(fingerprint)[:12])
        sample = await take_sample(session, old.target, self._cases[want.subject.id], draw, True)
        return None if sample.failure else sample

    async def _take(self, want: Want) -> Sample:
        side, case = self._sides[want.side], self._cases[want.subject.id]
        held = self._stored[want.side].get(case.id, [])
        if side.target and (want.fresh or want.number >= len(held)):
            return await side.sample(self._session, case, self._draw(want))
        sample = held[want.number]
        if not sample.answered:
            return sample
        return await score(self._session, case, sample.draw, sample.trace)

    def _draw(self, want: Want) -> Draw:
        """Return the draw under which the sample for `want` is recorded.

        Screen samples share recordings with any run. Fresh old samples are tied to this pair of
        sides, so that no other comparison's luck counts as proof.
        """
        if want.fresh and all(side.runs_application for side in self._sides.values()):
            # One series for both, so that the calls which a change left alone are shared.
            firsts = [taken[want.subject.id][0] for taken in self.samples.values()]
            asked = {request_key("", c.request) for first in firsts for c in first.trace.calls}
            return Draw(want.number, digest(sorted(asked))[:12])
        old, new = (
            side.fingerprints.get(want.subject.id) or side.setup.version.label
            for side in self._sides.values()
        )
        if want.side == "new":
            return Draw(want.number, digest(new)[:12] if want.fresh else "")
        if want.fresh or self._sides["old"].stored:
            return Draw(want.number, digest(old, new, want.fresh)[:12])
        return Draw(want.number)


def _stored(side: Contender) -> dict[str, list[Sample]]:
    return {result.id: result.samples for result in side.stored.cases} if side.stored else {}


def _answered(side: Contender) -> dict[str, list[Sample]]:
    """Stored samples, less the failed calls of a side that can be asked again."""
    kept = {}
    for case, samples in _stored(side).items():
        kept[case] = [sample for sample in samples if sample.answered or not side.target]
    return kept


def gate_outcome(sample: Sample, currency: str = "") -> Outcome | None:
    """What the gate needs of a sample. None for one that was not carried out in full."""
    if sample.failure:
        return None
    trace = sample.trace
    # An incomplete reply is listed only where no check failed it, so it counts toward WHOLE alone.
    failed = {check.label for check in sample.failed_checks} - {sample.incomplete or WHOLE}
    if sample.status == "fail":
        failed.add(WHOLE)
    values: dict[str, float] = {"length": len(trace.output), "latency": trace.latency}
    if trace.halt:  # giving an answer where there was none is not growth
        values.clear()
    values |= sample.rates
    if trace.conduct and not trace.conduct.remote and not trace.halt:
        values["calls"] = len(trace.calls)
    if usage := trace.usage:
        values |= {"output_tokens": usage.output, "input_tokens": usage.input}
    if (cost := trace.cost) and cost.currency == currency:  # a stored run's may be another
        values["cost"] = cost.amount
    scores = {check.label: check.score for check in sample.checks if check.score is not None}
    calls = max(1, len(trace.calls) + len(sample.check_calls))
    return Outcome(frozenset(failed), sample.grade / 2, values, trace.reply.recorded, calls, scores)
