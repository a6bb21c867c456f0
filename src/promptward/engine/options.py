"""The options that every job which calls a model takes."""

from collections.abc import Sequence
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, TypedDict

from msgspec import Meta, structs

from promptward.core.call import Mode
from promptward.core.errors import NOWHERE, InputError, unknown
from promptward.core.model import Model
from promptward.core.money import Caps
from promptward.engine.job import Job, Progress
from promptward.files.text import locate
from promptward.files.typed import convert
from promptward.store.runs import Runs
from promptward.suite.faults import with_faults
from promptward.suite.groups import Group, find_group
from promptward.suite.loading import Suite, load_suite
from promptward.suite.selection import select, selection_in

File = str | PathLike[str]
Names = str | Sequence[str] | None
Repeats = Annotated[int, Meta(ge=1, le=1000)]


class Options(TypedDict, total=False):
    """Each is the flag of the same name. What is left out, or None, comes from the suite file."""

    suite: File | None
    prompt_name: str | None
    cases: File | Sequence[File] | None
    group: str | None
    id: Names
    category: Names
    kind: Names
    tag: Names
    failed: bool | None
    faults: bool | None
    mode: Mode | None
    model: str | None
    concurrency: int | None
    repeat: int | None
    budget: str | float | None
    max_calls: int | None
    scheduler: str | None
    workers: int | None
    progress: Progress | None


def checked(value: Any, kind: Any, name: str) -> Any:
    """An option's value, refused in the words that the suite file would get."""
    return None if value is None else convert(value, kind, name, NOWHERE)


def open_suite(path: File | None) -> Suite:
    return load_suite(None if path is None else locate(Path(), fspath(path)))


def case_patterns(files: File | Sequence[File] | None) -> list[str]:
    return [
        fspath(file) for file in ([files] if isinstance(files, str | PathLike) else files or [])
    ]


def plan(options: Options, suite: Suite | None = None) -> Job:
    """`suite` is one that is open already, in place of the option."""
    for name in options:
        if name not in Options.__optional_keys__:
            raise InputError(unknown("option", name, sorted(Options.__optional_keys__)))
    mode = checked(options.get("mode"), Mode, "mode")
    concurrency = checked(options.get("concurrency"), Repeats, "concurrency")
    repeat = checked(options.get("repeat"), Repeats, "repeat")
    scheduler = checked(options.get("scheduler"), str, "scheduler")
    workers = checked(options.get("workers"), Annotated[int, Meta(ge=1, le=256)], "workers")
    _require_one_cluster(scheduler, workers)
    whole, name, group = suite or open_suite(options.get("suite")), "", Group()
    suite = whole.named(options.get("prompt_name"))
    if wanted := options.get("group"):
        name, group = find_group(suite.settings.groups, wanted, suite.where("groups"))
    mode, model = mode or group.mode or "auto", Model(name=options.get("model"))
    cases = suite.cases(case_patterns(options.get("cases")))
    others = [key for key in whole.settings.prompts if key not in suite.settings.prompts]
    every = cases + [case for key in others for case in whole.named(key).cases()]
    grouped = select(every, group, Runs(suite.store), mode, suite.where("groups"))
    ungrouped = frozenset(case.id for case in every) - {case.id for case in grouped}
    cases = [case for case in cases if case.id not in ungrouped]
    chosen = select(cases, selection_in(options), Runs(suite.store), mode)
    selected = {case.id for case in chosen}
    settings = suite.settings
    return Job(
        suite,
        with_faults(chosen, suite.defaults()) if options.get("faults") else chosen,
        mode,
        concurrency or settings.concurrency,
        structs.replace(settings.gate, repeat=repeat or settings.gate.repeat),
        model.over(group.model or Model()),
        options.get("progress"),
        others=[case for case in every if case.id not in selected],
        group=name,
        ungrouped=ungrouped,
        model_flag=model,
        caps=_caps(options, suite, group),
        scheduler=scheduler or "",
        workers=workers or 0,
    )


def _require_one_cluster(scheduler: str | None, workers: int | None) -> None:
    if scheduler and workers:
        raise InputError("--scheduler joins a cluster and --workers starts one. Choose one.")
    if (scheduler or workers) and not find_spec("distributed"):
        raise InputError(
            'a cluster needs the "dask" extra. In promptward\'s checkout: pip install ".[dask]"'
        )


def _caps(options: Options, suite: Suite, group: Group) -> Caps:
    budget = checked(options.get("budget"), str, "budget")
    calls = checked(options.get("max_calls"), Annotated[int, Meta(ge=0)], "max_calls")
    budget = group.budget if budget is None else budget
    calls = group.max_calls if calls is None else calls
    try:
        return Caps(
            suite.settings.budget if budget is None else budget,
            suite.settings.max_calls if calls is None else calls,
        )
    except ValueError as error:
        where = suite.where("budget") if budget is None else NOWHERE
        raise InputError(f"budget: {error}", where) from None
