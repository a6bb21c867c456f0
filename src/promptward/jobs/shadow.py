"""Replaying logged traffic against a new version."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Annotated, Unpack, cast

from msgspec import Meta, structs

from promptward.core.case import Case
from promptward.core.comparison import Comparison
from promptward.core.errors import InputError, StoreError
from promptward.core.estimate import Estimate
from promptward.core.options import ShadowOptions, only
from promptward.core.sentence import joined, sentence
from promptward.core.text import fold, listed
from promptward.core.traffic import Exchange
from promptward.engine.job import Job
from promptward.engine.options import File, Options, checked, open_suite, path_of, plan, validated
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.files.nodes import is_null
from promptward.files.text import shown
from promptward.gate.segments import ALL
from promptward.jobs.forecast.shadow import rehearse_shadow
from promptward.locale import words_for
from promptward.sides.loading import side_to_run
from promptward.sides.side import Side
from promptward.store.comparisons import Comparisons
from promptward.suite.loading import Suite
from promptward.traffic.cases import is_logged, is_unanswered, replays
from promptward.traffic.logs.log import Log
from promptward.traffic.logs.masking import Masker
from promptward.traffic.opening import Seed, cases_if_any, masker_for, open_log
from promptward.traffic.shadow import Traffic, shadow_in
from promptward.traffic.strata import stratified
from promptward.traffic.webhook import announce, require_url

_NO_SEGMENT = "(none)"
_OWN_ACTIONS = (
    "The application ran for real, except for its model's tool calls. If it acts on its own, "
    "point it at a staging copy and pass --staging."
)


@dataclass(frozen=True)
class _Replayed(Suite):
    """A suite with traffic in place of its cases."""

    traffic: list[Case] = field(default_factory=list)

    def cases(self, patterns: Sequence[str] = ()) -> list[Case]:
        return self.traffic


async def shadow_async(
    log: File | Sequence[File],
    prompt: File | None = None,
    *,
    segment_by: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    staging: bool = False,
    webhook: str | None = None,
    lang: str | None = None,
    **options: Unpack[ShadowOptions],
) -> Comparison:
    """`shadow`, for async code."""
    words = words_for(lang)
    if webhook := webhook or os.environ.get("PROMPTWARD_WEBHOOK"):
        require_url(webhook)
    job, side, traffic, warnings = _planned(log, prompt, segment_by, sample, seed, staging, options)
    async with Session(job) as session:
        session.warnings += warnings
        comparison = await shadow_in(session, side, traffic)
    try:
        Comparisons(job.suite.store).save(comparison)
    except StoreError as error:
        comparison.warnings.append(sentence("The comparison was not stored: {error}", error=error))
    if webhook and (problem := await announce(webhook, comparison, words)):
        comparison.warnings.append(
            sentence("The webhook was not told of the alarm: {problem}.", problem=problem)
        )
    return comparison


def shadow(
    log: File | Sequence[File],
    prompt: File | None = None,
    *,
    segment_by: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    staging: bool = False,
    webhook: str | None = None,
    lang: str | None = None,
    **options: Unpack[ShadowOptions],
) -> Comparison:
    """Replay a sample of logged traffic against `prompt`, or the suite's prompt or target.

    The result's old side is what was served, and its `segments` say who got worse answers.
    `lang` is the language of the webhook's message. Raises InputError before any call.
    """
    return wait_for(
        shadow_async(
            log,
            prompt,
            segment_by=segment_by,
            sample=sample,
            seed=seed,
            staging=staging,
            webhook=webhook,
            lang=lang,
            **options,
        )
    )


def estimate_shadow(
    log: File | Sequence[File],
    prompt: File | None = None,
    *,
    segment_by: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    staging: bool = False,
    **options: Unpack[ShadowOptions],
) -> Estimate:
    """The calls, tokens and cost of `shadow`. Makes no call and writes no file."""
    job, side, traffic, _ = _planned(log, prompt, segment_by, sample, seed, staging, options)
    return wait_for(rehearse_shadow(job, side, traffic.replays))


def _planned(
    log: File | Sequence[File],
    prompt: File | None,
    segment_by: str | None,
    sample: int | None,
    seed: int,
    staging: bool,
    options: ShadowOptions,
) -> tuple[Job, Side, Traffic, list[str]]:
    """Read the log. Returns the job, the new version, the traffic to replay, and warnings."""
    options = validated(options, ShadowOptions)
    sample = checked(sample, Annotated[int, Meta(ge=1, le=100_000)], "sample")
    seed = checked(seed, Seed, "seed")
    suite = open_suite(options.get("suite")).named(options.get("prompt_name"))
    path = None if prompt is None else path_of(prompt)
    tested = suite.prompt(path) if path or is_null(suite.settings.target) else None
    known = cases_if_any(suite, options.get("cases"))
    source = replace(open_log(log, options, suite, tested), segment_by=segment_by)
    masker = masker_for(suite, tested, options)
    traffic, acted = _sampled(source, suite, known, masker, sample, seed)
    if acted and not tested and not staging:
        raise InputError(
            "the log has tool calls, which the application could carry out again. Point it at a "
            "copy whose actions are harmless, and pass --staging."
        )
    cases = [replay.case for replay in traffic.replays]
    own = only(options, Options)
    job = plan(
        cast(Options, own), _Replayed(suite.folder, suite.settings, suite.document, [], cases)
    )
    warnings = [*source.omissions.sentences(), *_unchecked(suite, cases), *masker.caveats()]
    warnings += [] if tested or staging else [_OWN_ACTIONS]
    return job, side_to_run(path, job), traffic, warnings


def _sampled(
    log: Log, suite: Suite, known: list[Case], masker: Masker, size: int | None, seed: int
) -> tuple[Traffic, bool]:
    """The masked sample, and whether any request in the log called a tool."""
    acted = False

    def answered() -> Iterator[Exchange]:
        nonlocal acted
        for exchange in log:
            acted = acted or bool(exchange.tools)
            if exchange.output is None and not is_unanswered(exchange):
                log.omissions.add(exchange.where, "no answer was logged")
            elif exchange.output and any(use.result is None for use in exchange.tools):
                log.omissions.add(exchange.where, "a tool's result was not logged")
            else:
                yield exchange

    strata = stratified(answered(), _namer(log, masker), size, seed)
    if not strata:
        problem = sentence(
            "nothing can be replayed. If the answers have another name: --field output=NAME."
        )
        raise InputError(joined("\n", [problem, *log.omissions.sentences()[:3]]))
    if log.segment_by and strata.keys() == {_NO_SEGMENT}:
        raise log.lacks(log.segment_by)
    # Segments take turns, so that a budget which runs out has reached each of them.
    sample = []
    for turn in zip_longest(*(part.sample for part in strata.values())):
        for name, exchange in zip(strata, turn, strict=True):
            if exchange is not None:
                sample.append((name, masker.exchange(exchange)))
    found = replays(sample, suite.defaults(), known)
    if log.segment_by:
        found = [r._replace(case=structs.replace(r.case, category=r.segment)) for r in found]
    requests = {name: part.requests for name, part in strata.items()}
    label = listed(list(map(shown, log.paths)), 3)
    return Traffic(label, found, requests, masker.alone), acted


def _namer(log: Log, masker: Masker) -> Callable[[str], str]:
    """Return a function that gives a logged value's segment name, masked.

    Values that differ only in letter case or width are one segment, under its first spelling.
    """
    spellings = {"": _NO_SEGMENT if log.segment_by else ALL}

    @lru_cache(maxsize=1024)
    def name(value: str) -> str:
        masked = masker.alone(value)
        return spellings.setdefault(fold(masked), masked)

    return name


def _unchecked(suite: Suite, cases: list[Case]) -> Iterator[str]:
    if names := [check.name for check in suite.defaults().checks if not is_logged(check.name)]:
        yield sentence("The log lacks what these checks need: {checks}.", checks=listed(names))
    if not any(case.checks for case in cases):
        yield 'The suite file has no "expect", so answers can be found different, but not worse.'
