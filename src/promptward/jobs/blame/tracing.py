"""Tracing each regression to its edits, and trying the new prompt without them."""

from collections import Counter
from collections.abc import Generator
from itertools import count

from msgspec import structs

from promptward.core.call import Draw
from promptward.core.comparison import CaseChange, Comparison
from promptward.core.digest import digest
from promptward.core.errors import InputError
from promptward.core.explanation import Blame, Culprit, Repair
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.core.verdict import MOCKED
from promptward.engine.job import Job
from promptward.engine.rounds import side_by_side
from promptward.engine.sampling import take_sample
from promptward.engine.session import Session
from promptward.engine.trial import Contender
from promptward.gate.culprits import Mixture, Search, SideCounts, Tracing
from promptward.jobs.compare import compare_in, store_comparison
from promptward.sides.readying import ready
from promptward.sides.side import PromptSide, Side
from promptward.targets.base import Target
from promptward.templates.edits import Edits
from promptward.transport.http import public_url

_NO_EDIT = "the two prompts are the same, so the cause lies outside them"
_UNTOLD = "no small set of edits could be proven to break it"
_PARTLY = "it still fails with the culprits reverted, and no further edit could be proven"

# The first cases are searched alone, so that the others can try their culprits first.
_WAVES = (slice(0, 1), slice(1, 4), slice(4, None))

Traced = tuple[Tracing, str]  # with the error that cut the search short, if any


async def blame_sides(job: Job, old: Side, new: Side) -> Blame:
    Edits(_prompt_of(old), _prompt_of(new))  # what cannot be split is refused before any call
    async with Session(job) as session:
        warnings = list(session.warnings)
        before, after = ready([old, new], session)
        new.prompts = after.prompts  # the repair is made from these, so its patch must be too
        comparison = await compare_in(session, before, after)
        edits = _edits(before.prompts[""], after.prompts[""])
        traced = await _Tracer(session, edits, before, after).trace(comparison.regressions)
        culprits = _culprits(edits, traced)
        repair = await _repair(session, before, edits, culprits, comparison) if culprits else None
    # Telling several changes apart is this job's purpose, so it is no cause for a warning.
    warnings += [w for w in session.warnings if not w.startswith("More than one thing changed")]
    warnings += [MOCKED.text] * (job.mode == "mock")
    warnings += store_comparison(job, comparison)
    unexplained = {
        case: error or (_PARTLY if finding.groups else _UNTOLD if edits.found else _NO_EDIT)
        for case, (finding, error) in traced.items()
        if not finding.complete
    }
    unique = list(dict.fromkeys(warnings))
    return Blame(comparison, edits.found, edits.passages(), culprits, unexplained, repair, unique)


def _prompt_of(side: Side) -> Prompt:
    if not side.prompts:
        raise InputError(f"{side.label} has no prompt that could be split into edits.")
    if "" not in side.prompts:
        raise InputError("the suite has several prompts. Choose one with --prompt-name.")
    return side.prompts[""]


def _edits(old: Prompt, new: Prompt) -> Edits:
    # A stored run holds its endpoint's address without the secrets, which is no edit.
    if public_url(old.model.base_url or "") == public_url(new.model.base_url or ""):
        old = structs.replace(old, model=structs.replace(old.model, base_url=new.model.base_url))
    return Edits(old, new)


class _Tracer:
    def __init__(self, session: Session, edits: Edits, old: Contender, new: Contender) -> None:
        self._session = session
        self._edits = edits
        self._sides = old, new
        self._mixtures: dict[Mixture, Target] = {}

    async def trace(self, regressions: list[CaseChange]) -> dict[str, Traced]:
        traced: dict[str, Traced] = {}
        for wave in _WAVES:
            seen = Counter(group for finding, _ in traced.values() for group in finding.groups)
            hints = [group for group, _ in seen.most_common(3)]
            traced |= await self._wave(regressions[wave], hints)
        return traced

    async def _wave(self, changes: list[CaseChange], hints: list[Mixture]) -> dict[str, Traced]:
        found = await side_by_side(
            self._session,
            [self._search(change, hints) for change in changes],
            lambda number, asked: self._take(changes[number], *asked),
        )
        return {change.id: traced for change, traced in zip(changes, found, strict=True)}

    def _search(
        self, change: CaseChange, hints: list[Mixture]
    ) -> Generator[list[tuple[Mixture, int]], list[bool | str], Traced]:
        """Numbers every sample anew, since two mixtures may send a case the same request."""
        search = Search(len(self._edits.found), _tally(change), self._session.job.policy.alpha)
        trials, numbers = search.run(hints), count()
        try:
            mixtures = next(trials)
            while True:
                results = yield [(mixture, next(numbers)) for mixture in mixtures]
                if errors := [result for result in results if isinstance(result, str)]:
                    return Tracing(search.groups, False), errors[0]
                mixtures = trials.send([bool(result) for result in results])
        except StopIteration as stop:
            return stop.value, ""

    async def _take(self, change: CaseChange, mixture: Mixture, number: int) -> bool | str:
        """Whether the case held, or why it could not be tried."""
        try:
            target = self._target(mixture)
            target.prepare(change.case)
        except InputError as error:
            return sentence(
                "a mixture of the two prompts is not valid: {error}", error=error.message
            )
        series = digest("blame", *(side.fingerprints[change.id] for side in self._sides))[:12]
        sample = await take_sample(self._session, target, change.case, Draw(number, series))
        return sample.failure.message if sample.failure else change.holds(sample)

    def _target(self, mixture: Mixture) -> Target:
        if mixture not in self._mixtures:
            side = PromptSide("a mixture", {"": self._edits.mixture(mixture)})
            [contender] = ready([side], self._session, prepare=False)
            assert contender.target
            self._mixtures[mixture] = contender.target
        return self._mixtures[mixture]


def _tally(change: CaseChange) -> SideCounts:
    old, new = (
        [change.holds(sample) for sample in side.samples if not sample.failure]
        for side in (change.old, change.new)
    )
    return SideCounts(old.count(True), old.count(False), new.count(True), new.count(False))


def _culprits(edits: Edits, traced: dict[str, Traced]) -> list[Culprit]:
    found: dict[int, dict[str, Mixture]] = {}
    for case, (finding, _) in traced.items():
        for group in finding.groups:
            for number in group:
                found.setdefault(number, {})[case] = group - {number}
    return [
        Culprit(
            number,
            edits.found[number],
            list(cases),
            sorted(set().union(*cases.values())),
            [case for case, others in cases.items() if others],
        )
        for number, cases in sorted(found.items())
    ]


async def _repair(
    session: Session, old: Contender, edits: Edits, culprits: list[Culprit], first: Comparison
) -> Repair | None:
    try:
        prompt = edits.mixture(set(range(len(edits.found))) - {c.number for c in culprits})
        [repaired] = ready([PromptSide("the repaired prompt", {"": prompt})], session)
        second = await compare_in(session, old, repaired)
    except InputError as error:
        session.warnings.append(
            sentence("Reverting the culprits gives no valid prompt: {error}", error=error.message)
        )
        return None
    before, after = ([c.id for c in it.cases if c.change == "improved"] for it in (first, second))
    kept = [case for case in before if case in after]
    tried = {change.id for change in second.cases if change.change not in ("error", "improved")}
    return Repair(prompt, second, kept, [case for case in before if case in tried])
