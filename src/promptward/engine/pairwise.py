"""Drawing pairs of old and new answers, and having a judge compare them in both orders."""

from dataclasses import replace

from msgspec import structs

from promptward.checks.side_by_side import answer_of, ask_winner, question
from promptward.core.call import Call, Draw
from promptward.core.digest import digest
from promptward.core.errors import OUT_OF_REACH, SampleError
from promptward.core.model import PARAMETERS, Model
from promptward.core.pairwise import JudgedPair, PairwiseSettings
from promptward.core.sample import Sample, Trace, answer_key
from promptward.engine.endpoints import settle
from promptward.engine.sampling import SampleCaller
from promptward.engine.session import Session
from promptward.engine.trial import Contender, Trial
from promptward.gate.pairwise import Contest
from promptward.gate.subject import OldOrNew, Subject, Want, twins
from promptward.store.recordings import request_key

_SIDES: tuple[OldOrNew, OldOrNew] = ("old", "new")


def pair_judge(session: Session, new: Contender) -> "PairJudge | None":
    """The job's side-by-side judge, if it has one. Mock mode has none."""
    settings = session.job.pairwise
    return PairJudge(session, settings, new) if settings and session.job.mode != "mock" else None


class PairJudge:
    """The model that compares answers, and the question that it is asked."""

    def __init__(self, session: Session, settings: PairwiseSettings, new: Contender) -> None:
        """Raises InputError, before any call, if no model can judge."""
        self._session = session
        self._cases = {case.id: case for case in session.job.cases}
        self.criterion = settings.criterion.strip()
        self.model = _judge_model(session, settings, new)
        self.id = digest(self.model.name, self.criterion)[:12]
        self._recordings: set[str] = set()
        self._first_pairs: dict[Subject, JudgedPair] = {}

    async def first_sweep(self, trial: Trial) -> list[JudgedPair]:
        """Return the judged first pair of every touched case. Each is judged only once."""
        touched = touched_in(trial)
        waiting = [subject for subject in touched if subject not in self._first_pairs]
        pairs = await self._sweep(trial, waiting, 0, False) or []
        self._first_pairs.update(zip(waiting, pairs, strict=True))
        return [self._first_pairs[subject] for subject in touched]

    async def hold_contest(self, trial: Trial) -> Contest:
        """Judge every case's first pair, then further sweeps until there is a finding."""
        policy = self._session.job.policy
        paired = [subject for subject in trial.subjects if subject.paired]
        sound = [subject for subject in paired if not subject.errors]
        touched = touched_in(trial)
        untouched = len(twins(sound)) - len(touched)
        contest = Contest(len(touched), untouched, policy, self.criterion, self.model.name or "")
        old, new = trial.samples["old"], trial.samples["new"]
        firsts = {subject: [old[subject.id][0], new[subject.id][0]] for subject in sound}
        contest.whole = len(sound) == len(paired) and any(map(_are_whole, firsts.values()))
        if not touched:
            return contest

        fresh = all(subject.old_drawable and not subject.stored_new for subject in touched)
        # Two stored runs are compared as they are. Else an older answer may be another model's.
        as_stored = all(subject.stored_new for subject in touched)
        together = all(not s.stored_old and _recorded_together(firsts[s]) for s in touched)
        contest.add(await self.first_sweep(trial), as_stored or together)
        held = min(subject.screen_pairs for subject in touched)
        spent, number = 0, 1
        while contest.worth_more and (fresh or number < held):
            spent += _calls_for(touched, number, fresh)
            # A fall that shows is followed up whatever it costs, as a suspect case is.
            if spent > policy.margin_calls and not (
                contest.suspected and number <= policy.max_pairs
            ):
                break
            if not (sweep := await self._sweep(trial, touched, number, fresh)):
                break
            contest.add(sweep, fresh or as_stored)
            number += 1
        contest.recordings = sorted(self._recordings)
        return contest

    async def _sweep(
        self, trial: Trial, subjects: list[Subject], number: int, fresh: bool
    ) -> list[JudgedPair] | None:
        """One pair for each subject. None if a later sweep is neither recorded nor affordable."""

        async def judge(subject: Subject) -> JudgedPair | None:
            index = number - 1 if fresh else number
            case = self._cases[subject.id]
            pair = JudgedPair(case.id, "", "")
            try:
                old, new = [await trial.answer(Want(subject, s, fresh, index)) for s in _SIDES]
                pair = JudgedPair(case.id, answer_key(case, old), answer_key(case, new))
                return await self._judged(pair, old, new, Draw(number))
            except SampleError as error:
                if number and error.kind in OUT_OF_REACH:
                    return None
                return structs.replace(pair, error=error.message, error_kind=error.kind)

        pairs = await self._session.each(judge, subjects)
        return None if None in pairs else list(filter(None, pairs))

    async def _judged(self, pair: JudgedPair, old: Trace, new: Trace, draw: Draw) -> JudgedPair:
        self._note(old.calls + new.calls)
        before, after = answer_of(old), answer_of(new)
        if before == after:
            return pair
        case = self._cases[pair.case]
        caller = SampleCaller(self._session, case, draw)
        try:
            (first, reason), (second, _) = [
                await ask_winner(caller, self.model, question(self.criterion, case, *order))
                for order in ((before, after), (after, before))
            ]
        finally:  # an unreadable judgement is recorded too
            self._note(caller.calls)
        growth = len(str(after)) - len(str(before))
        return structs.replace(
            pair, winners=[first, second], reason=reason, growth=growth, judge=self.id
        )

    def _note(self, calls: list[Call]) -> None:
        self._recordings.update(request_key(call.model, call.request) for call in calls)


def touched_in(trial: Trial) -> list[Subject]:
    """The cases whose answers are to be judged: one of each that send the same request."""
    touched = [subject for subject in trial.subjects if subject.comparable and not subject.accepted]
    return [group[0] for group in twins(touched)]


def _judge_model(session: Session, settings: PairwiseSettings, new: Contender) -> Model:
    """The model that `pairwise` names, else the suite's judge, else its main model."""
    job, suite = session.job, session.job.suite
    if settings.model:
        as_judge = structs.replace(suite.settings, judge=settings.model)
        model = replace(suite, settings=as_judge).models["judge"]
    elif "judge" in session.models:
        return session.models["judge"]
    else:
        prompts = list(new.prompts.values())
        main = prompts[0].model if prompts else job.model.over(suite.settings.model)
        # Its parameters, such as a token limit or an output schema, are meant for the prompt.
        model = structs.replace(main, **dict.fromkeys(PARAMETERS))
    return settle([model], "judge", job, session.warnings)[0]


def _are_whole(samples: list[Sample]) -> bool:
    return not any(sample.trace.halt or sample.incomplete for sample in samples)


def _recorded_together(samples: list[Sample]) -> bool:
    """Whether one job recorded these samples. Recordings' times say so, also in a replay."""
    return len({sample.trace.reply.recorded for sample in samples}) == 1


def _calls_for(subjects: list[Subject], number: int, fresh: bool) -> int:
    """The most calls that a sweep takes: two judgements a case, and the answers not yet drawn."""
    calls = 2 * len(subjects)
    for subject in subjects if fresh else []:
        for screen, drawn in zip(subject.sides(False), subject.sides(True), strict=True):
            calls += screen[0].calls if len(drawn) < number else 0
    return calls
