"""Checking a caller's options, and applying them to a suite to make a job."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from msgspec import Meta, structs

from promptward.core.errors import NOWHERE, InputError, unknown
from promptward.core.model import Model
from promptward.core.money import Caps
from promptward.core.options import Cases, CompareOptions, declared
from promptward.core.options import File as File
from promptward.core.options import Options as Options
from promptward.core.pairwise import PairwiseSettings
from promptward.core.policy import Policy
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.engine.job import Job
from promptward.files.text import locate
from promptward.files.typed import convert
from promptward.store.runs import Runs
from promptward.suite.faults import with_faults
from promptward.suite.groups import Group, find_group
from promptward.suite.inline import inline_rows, is_inline
from promptward.suite.loading import Suite, load_suite
from promptward.suite.selection import select, selection_in

log = logging.getLogger(__name__)

Given = TypeVar("Given", bound=Mapping[str, object])


def checked(value: Any, kind: Any, name: str) -> Any:
    """Return an argument as a `kind`, or refuse it in the words that a suite file would get."""
    return None if value is None else convert(value, kind, name, NOWHERE)


def validated(options: Given, takes: type) -> Given:
    """Return `options` with its numbers and choices checked. Refuses a name that `takes` lacks."""
    for name in options:
        if name not in takes.__annotations__:
            raise InputError(unknown("option", name, sorted(takes.__annotations__)))
    values = dict(options)
    for option in declared(takes):
        kind = option.kind
        if kind in (int, float):
            kind = Annotated[kind, Meta(ge=option.flag.least, le=option.flag.most)]
        elif not option.choices:
            continue
        if option.name in values:
            typed = values[option.name]
            typed = fold(typed, case_sensitive=True) if isinstance(typed, str) else typed
            values[option.name] = checked(typed, kind, option.name)
    return cast(Given, values)


def path_of(file: File) -> Path:
    """Return the path that a caller named, with either kind of slash."""
    return locate(Path(), fspath(file))


def open_suite(path: File | None) -> Suite:
    """Load this suite file, or else the one in the current folder, if there is one."""
    return load_suite(None if path is None else path_of(path))


def case_patterns(files: Cases) -> list[str]:
    """Return one file, several or none as a list of names."""
    if is_inline(files):
        raise InputError(sentence("this needs case files, not cases given as mappings."))
    if isinstance(files, str | PathLike):
        return [fspath(files)]
    return [fspath(file) for file in cast(Sequence[File], files or [])]


def with_cases(suite: Suite, cases: Cases) -> tuple[Suite, list[str]]:
    """Return the suite with any inline cases, and the names of any case files."""
    if is_inline(cases):
        return replace(suite, inline=inline_rows(cases)), []
    return suite, case_patterns(cases)


def plan(options: Options, suite: Suite | None = None, takes: type = Options) -> Job:
    """Return the job that `options` ask for: its cases, mode, model, gate settings and caps.

    `suite` is one that is open already. `takes` is the class of options that the job accepts.
    """
    options = validated(options, takes)
    scheduler, workers = checked(options.get("scheduler"), str, "scheduler"), options.get("workers")
    _require_one_cluster(scheduler, workers)
    whole = suite or open_suite(options.get("suite"))
    whole = whole.with_input_column(options.get("input_column"))
    suite = whole.named(options.get("prompt_name"))
    group_name, group = "", Group()
    if wanted := options.get("group"):
        group_name, group = find_group(suite.settings.groups, wanted, suite.where("groups"))
    mode = options.get("mode") or group.mode or "auto"
    model = Model(name=options.get("model"))

    suite, patterns = with_cases(suite, options.get("cases"))
    cases = suite.cases(patterns)
    every = list(cases)
    for name in whole.settings.prompts:
        if name not in suite.settings.prompts:
            every += whole.named(name).cases()
    runs = Runs(suite.store)
    grouped = select(every, group, runs, mode, suite.where("groups"))
    ungrouped = frozenset(case.id for case in every) - {case.id for case in grouped}
    cases = [case for case in cases if case.id not in ungrouped]
    chosen = select(cases, selection_in(options), runs, mode)
    chosen_ids = {case.id for case in chosen}
    log.info("selected %d of %d cases, in mode %s", len(chosen), len(every), mode)
    return Job(
        suite,
        with_faults(chosen, suite.defaults()) if options.get("faults") else chosen,
        mode,
        options.get("concurrency") or suite.settings.concurrency,
        _policy(options, suite.settings.gate),
        model.over(group.model or Model()),
        options.get("progress"),
        others=[case for case in every if case.id not in chosen_ids],
        group=group_name,
        ungrouped=ungrouped,
        model_flag=model,
        caps=_caps(options, suite, group),
        scheduler=scheduler or "",
        workers=workers or 0,
        pairwise=_pairwise(options, suite.settings.pairwise),
    )


def _policy(options: Mapping[str, object], gate: Policy) -> Policy:
    """Return the suite's gate settings, with those that an option overrides replaced."""
    for option in declared(CompareOptions):
        if option.flag.overrides and options.get(option.name) is not None:
            gate = structs.replace(gate, **{option.flag.overrides: options[option.name]})
    return gate


def _pairwise(
    options: Mapping[str, object], own: PairwiseSettings | None
) -> PairwiseSettings | None:
    """Return the suite's `pairwise`, with the caller's criterion if there is one."""
    given = checked(options.get("pairwise"), PairwiseSettings, "pairwise")
    if given and own:
        return PairwiseSettings(given.criterion, given.model or own.model)
    return given or own


def _require_one_cluster(scheduler: str | None, workers: int | None) -> None:
    if scheduler and workers:
        raise InputError("--scheduler joins a cluster and --workers starts one. Choose one.")
    if (scheduler or workers) and not find_spec("distributed"):
        raise InputError(
            'a cluster needs the "dask" extra. In promptward\'s checkout: pip install ".[dask]"'
        )


def _caps(options: Options, suite: Suite, group: Group) -> Caps:
    """Return the spending caps: each is the caller's, else the group's, else the suite's."""
    budget, calls = checked(options.get("budget"), str, "budget"), options.get("max_calls")
    budget = group.budget if budget is None else budget
    calls = group.max_calls if calls is None else calls
    try:
        return Caps(
            suite.settings.budget if budget is None else budget,
            suite.settings.max_calls if calls is None else calls,
        )
    except ValueError as error:
        where = suite.where("budget") if budget is None else NOWHERE
        raise InputError(sentence("budget: {error}", error=error), where) from None
