"""Tracing each regression to its edits, and trying the new version without them."""

from collections import Counter
from collections.abc import Generator
from itertools import count

from promptward.core.call import Draw
from promptward.core.comparison import CaseChange, Comparison
from promptward.core.errors import InputError
from promptward.core.explanation import Blame, Culprit, Repair
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.core.verdict import MOCKED
from promptward.engine.job import Job
from promptward.engine.rounds import run_searches
from promptward.engine.sampling import take_sample
from promptward.engine.session import Session
from promptward.engine.trial import Contender
from promptward.gate.culprits import Mixture, Search, SideCounts, Tracing, Trials
from promptward.jobs.blame.suspects import PromptSuspects, Suspects, WireSuspects
from promptward.jobs.compare import compare_in, store_comparison
from promptward.sides.readying import ready
from promptward.sides.side import ApplicationSide, Side
from promptward.targets.base import Target
from promptward.templates.edits import Edits

_UNTOLD = "no small set of edits could be proven to break it"
_PARTLY = "it still fails with the culprits reverted, and no further edit could be proven"

# The first cases are searched alone, so that the others can try their culprits first.
_WAVES = (slice(0, 1), slice(1, 4), slice(4, None))

Traced = tuple[Tracing, str]  # with what cut the search short, if anything did


async def blame_sides(job: Job, old: Side, new: Side) -> Blame:
    if not isinstance(new, ApplicationSide):
        Edits(_prompt_of(old), _prompt_of(new))  # what cannot be split is refused before any call
    async with Session(job) as session:
        warnings = list(session.warnings)
        before, after = ready([old, new], session)
        new.prompts = after.prompts  # the repair is made from these, so its patch must be too
        comparison = await compare_in(session, before, after)
        session.warnings += session.missing.warnings(comparison)
        edits: Suspects
        if isinstance(new, ApplicationSide):
            edits = WireSuspects(comparison, after, old, new)
        else:
            edits = PromptSuspects(session, before, after)
        tracer = _Tracer(session, edits, after.runs_application)
        traced = await tracer.trace(comparison.regressions)
        culprits = _culprits(edits, traced)
        repair = await _repair(session, before, edits, culprits, comparison) if culprits else None
    # Telling several changes apart is this job's purpose, so it is no cause for a warning.
    warnings += [w for w in session.warnings if not w.startswith("More than one thing changed")]
    warnings += [MOCKED.text] * (job.mode == "mock")
    warnings += store_comparison(job, comparison)
    unexplained = {
        case: error or (_PARTLY if finding.groups else _UNTOLD)
        for case, (finding, error) in traced.items()
        if not finding.complete
    }
    unique = list(dict.fromkeys(warnings))
    return Blame(comparison, edits.found, edits.passages(), culprits, unexplained, repair, unique)


def _prompt_of(side: Side) -> Prompt:
    if not side.prompts:
        raise InputError(
            sentence(
                "{label} has no prompt that could be split into edits. To blame an "
                "application, make it the new side: its suite, a git revision or the working "
                "tree.",
                label=side.label,
            )
        )
    if "" not in side.prompts:
        raise InputError("the suite has several prompts. Choose one with --prompt-name.")
    return side.prompts[""]


class _Tracer:
    def __init__(self, session: Session, edits: Suspects, has_code: bool) -> None:
        self._session = session
        self._edits = edits
        self._has_code = has_code  # which may have changed too, unseen by the edits
        self._mixtures: dict[Mixture, Target] = {}

    async def trace(self, regressions: list[CaseChange]) -> dict[str, Traced]:
        traced: dict[str, Traced] = {}
        for wave in _WAVES:
            seen = Counter(group for finding, _ in traced.values() for group in finding.groups)
            hints = [group for group, _ in seen.most_common(3)]
            traced |= await self._wave(regressions[wave], hints)
        return traced

    async def _wave(self, changes: list[CaseChange], hints: list[Mixture]) -> dict[str, Traced]:
        found = await run_searches(
            self._session,
            [self._search(change, hints) for change in changes],
            lambda number, asked: self._take(changes[number], *asked),
        )
        return {change.id: traced for change, traced in zip(changes, found, strict=True)}

    def _search(
        self, change: CaseChange, hints: list[Mixture]
    ) -> Generator[list[tuple[Mixture, int]], list[bool | str], Traced]:
        """Run one case's search, and stop at the first error.

        Every sample gets a new number, since two mixtures may send a case the same request.
        """
        search = Search(len(self._edits.found), _tally(change), self._session.job.policy.alpha)
        trials, numbers = self._trials(search, change.id, hints), count()
        try:
            mixtures = next(trials)
            while True:
                results = yield [(mixture, next(numbers)) for mixture in mixtures]
                if errors := [result for result in results if isinstance(result, str)]:
                    return Tracing(search.groups, False), errors[0]
                mixtures = trials.send([bool(result) for result in results])
        except StopIteration as stop:
            traced: Traced = stop.value
            return traced

    def _trials(self, search: Search, case: str, hints: list[Mixture]) -> Trials[Traced]:
        """Search, unless the case fails with every edit reverted."""
        if not self._edits.found or (self._has_code and not (yield from search.holds(Mixture()))):
            return Tracing([], False), self._edits.elsewhere(case)
        return (yield from search.run(hints)), ""

    async def _take(self, change: CaseChange, mixture: Mixture, number: int) -> bool | str:
        """Whether the case held, or why it could not be tried."""
        try:
            target = self._target(mixture)
            target.prepare(change.case)
        except InputError as error:
            return sentence(
                "a mixture of the two prompts is not valid: {error}", error=error.message
            )
        draw = Draw(number, self._edits.series(change.id))
        sample = await take_sample(self._session, target, change.case, draw)
        return sample.failure.message if sample.failure else change.holds(sample)

    def _target(self, mixture: Mixture) -> Target:
        if mixture not in self._mixtures:
            contender = self._edits.mixture(mixture, sentence("a mixture"), prepare=False)
            assert contender.target
            self._mixtures[mixture] = contender.target
        return self._mixtures[mixture]


def _tally(change: CaseChange) -> SideCounts:
    old = [change.holds(sample) for sample in change.old.samples if not sample.failure]
    new = [change.holds(sample) for sample in change.new.samples if not sample.failure]
    return SideCounts(old.count(True), old.count(False), new.count(True), new.count(False))


def _culprits(edits: Suspects, traced: dict[str, Traced]) -> list[Culprit]:
    found: dict[int, dict[str, Mixture]] = {}
    for case, (finding, _) in traced.items():
        for group in finding.groups:
            for number in group:
                found.setdefault(number, {})[case] = group - {number}
    culprits = []
    for number, partners_by_case in sorted(found.items()):
        partners = sorted(set().union(*partners_by_case.values()))
        joint_cases = [case for case, others in partners_by_case.items() if others]
        cases = list(partners_by_case)
        culprits.append(Culprit(number, edits.found[number], cases, partners, joint_cases))
    return culprits


async def _repair(
    session: Session, old: Contender, edits: Suspects, culprits: list[Culprit], first: Comparison
) -> Repair | None:
    try:
        applied = Mixture(range(len(edits.found))) - {culprit.number for culprit in culprits}
        repaired = edits.mixture(applied, sentence("the repaired prompt"), prepare=True)
        second = await compare_in(session, old, repaired)
    except InputError as error:
        session.warnings.append(
            sentence("Reverting the culprits gives no valid prompt: {error}", error=error.message)
        )
        return None
    session.warnings += session.missing.warnings(second)
    before = [change.id for change in first.cases if change.change == "improved"]
    after = {change.id for change in second.cases if change.change == "improved"}
    kept = [case for case in before if case in after]
    tried = {change.id for change in second.cases if change.change not in ("error", "improved")}
    return Repair(
        repaired.prompts.get(""), second, kept, [case for case in before if case in tried]
    )
