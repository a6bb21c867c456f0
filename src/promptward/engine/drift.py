"""Looking for drift: a stored run's very requests, answered again later."""

from collections.abc import Iterable
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from msgspec import structs

from promptward.checks.behaviour import LEXICAL, Behaviour, Closeness, behaviour, differences
from promptward.checks.similar import THRESHOLDS, cosines, lexical_similarity
from promptward.core.call import Call, Draw
from promptward.core.case import Case
from promptward.core.conversation import SIMULATOR
from promptward.core.digest import digest
from promptward.core.errors import SampleError
from promptward.core.message import message_text
from promptward.core.run import Run
from promptward.core.sample import Sample, Trace
from promptward.core.sentence import message_of
from promptward.core.text import listed
from promptward.core.verdict import Reason
from promptward.engine.sampling import SampleCaller
from promptward.engine.session import Session
from promptward.gate.drift import MOST_NEW, MOST_OLD, Drift, Shift, shift
from promptward.targets.base import Target
from promptward.targets.conversation import play

_UNCHECKED = (
    "Drift was not checked: that takes two fresh answers to each unchanged request, as "
    "--mode live gives."
)
_OPEN = "Drift could not be settled: {problem}."
_IDENTITY = "The provider's {what} changed: {old} → {new}."

# Texts that share this much wording need no embedding to be called the same.
_SAME_WORDS = 0.9


class _Answers(NamedTuple):
    case: Case
    old: list[Trace]
    new: list[Trace]


async def drift_reasons(
    session: Session, stored: Run, target: Target | None, samples: dict[str, list[Sample]]
) -> list[Reason]:
    """Return reasons on whether the model now answers a stored run's requests differently.

    Only the screen's samples count, because the gate picks later ones by how those turned out.
    """
    job = session.job
    held = {result.id: _screen(result.samples)[:MOST_OLD] for result in stored.cases}
    answers: dict[str, _Answers] = {}
    known = _instructions(s.trace for result in stored.cases for s in result.samples)
    for case in job.cases:
        before, after = held.get(case.id), _screen(samples.get(case.id, []))
        if _instructions(after) - known:  # an application's later prompt may be what changed
            continue
        if before and after and (asked := _asked(after[0])) and asked == _asked(before[0]):
            later = [trace for trace in after if trace.reply.recorded > stored.created]
            answers.setdefault(asked, _Answers(case, before, later[:MOST_NEW]))  # twins count once
    if not answers or job.mode == "mock":
        return []
    cases = [entry for entry in answers.values() if len(entry.new) >= 2]
    reasons = _identity_reasons(list(answers.values()))
    if 2 * len(cases) < len(answers):
        return [*reasons, Reason("drift_unchecked", "pass", _UNCHECKED)]
    try:
        drift = await _measure_drift(session, cases, samples)
        if drift.in_doubt and target and not job.policy.repeat:
            await _ask_again(session, target, cases, stored.created)
            drift = await _measure_drift(session, cases, samples)
    except SampleError as error:
        return [
            *reasons,
            Reason("drift_open", "inconclusive", _OPEN, {"problem": message_of(error)}),
        ]
    return [*reasons, drift.reason()]


def _screen(samples: list[Sample]) -> list[Trace]:
    return [sample.trace for sample in samples if sample.answered and not sample.draw.series]


def _instructions(traces: Iterable[Trace]) -> set[str]:
    """Return the different system messages that these traces sent."""
    calls = (call for trace in traces for call in trace.calls)
    messages = (message for call in calls for message in call.request.messages)
    return {message_text(message) for message in messages if message.get("role") == "system"}


def _asked(trace: Trace) -> str:
    return digest(trace.calls[0].model, trace.calls[0].request) if trace.calls else ""


async def _measure_drift(
    session: Session, cases: list[_Answers], samples: dict[str, list[Sample]]
) -> Drift:
    async def weigh(answers: _Answers) -> Shift:
        case = answers.case
        old, new = list(map(behaviour, answers.old)), list(map(behaviour, answers.new))
        caller = SampleCaller(session, case, Draw())
        closeness = await closeness_of(session, caller, old + new)
        _keep_calls(samples[case.id], caller.calls)
        return shift(old, new, partial(differences, closeness=closeness))

    shifts = await session.each(weigh, cases)
    by_case = {case.id: found for (case, _, _), found in zip(cases, shifts, strict=True)}
    return Drift(by_case, session.job.policy)


async def closeness_of(
    session: Session, caller: SampleCaller, answers: list[Behaviour]
) -> Closeness:
    """Return a measure of how alike two answers are: by embeddings, else by shared wording."""
    lexical = cache(lexical_similarity)
    texts = sorted({answer.text for answer in answers if answer.text})
    model = session.models.get("embeddings")
    if not model or all(lexical(*pair) >= _SAME_WORDS for pair in combinations(texts, 2)):
        return Closeness(lexical, LEXICAL.least)
    table: dict[frozenset[str], float] = {}
    for number, text in enumerate(texts[:-1], 1):
        scores = await cosines(text, texts[number:], model, caller)
        for other, score in zip(texts[number:], scores, strict=True):
            table[frozenset((text, other))] = score
    return Closeness(lambda *pair: table.get(frozenset(pair), 0.0), THRESHOLDS["embedding"])


async def _ask_again(
    session: Session,
    target: Target,
    cases: list[_Answers],
    since: str,
) -> None:
    """Add new answers to every case, and not only to suspects, which would bias the test."""

    async def answer(want: tuple[_Answers, int]) -> Trace:
        (case, _, _), number = want
        caller = SampleCaller(session, case, Draw(number, digest("drift", since)[:12]))
        return await play(target, case, caller, session.models.get(SIMULATOR))

    wants = [(entry, number) for entry in cases for number in range(len(entry.new), MOST_NEW)]
    for ((_, _, new), _), trace in zip(wants, await session.each(answer, wants), strict=True):
        new.append(trace)


def _keep_calls(samples: list[Sample], calls: list[Call]) -> None:
    """Add `calls` to the first sample, so that pruning keeps their recordings."""
    samples[0] = structs.replace(samples[0], check_calls=samples[0].check_calls + calls)


def _identity_reasons(cases: list[_Answers]) -> list[Reason]:
    """Return a reason if replies carry a model id or fingerprint that no old reply had."""
    reasons = []
    for field, what in (("model", "model id"), ("fingerprint", "fingerprint")):
        old = {getattr(trace.reply, field) for entry in cases for trace in entry.old} - {""}
        new = {getattr(trace.reply, field) for entry in cases for trace in entry.new} - {""}
        if old and new - old:
            facts = {"what": what, "old": listed(sorted(old)), "new": listed(sorted(new - old))}
            reasons.append(Reason(f"changed_{field}", "pass", _IDENTITY, dict(facts)))
    return reasons
