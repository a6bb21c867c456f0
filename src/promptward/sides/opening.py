"""The two sides of a comparison, opened for as long as a job needs their files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from msgspec import structs

from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.core.prompt import Prompt
from promptward.core.run import Run
from promptward.engine.job import Job
from promptward.engine.options import File, Options, case_patterns, open_suite, plan
from promptward.files.text import locate
from promptward.providers.settings import is_own, resolve
from promptward.sides.revisions import Revision, open_revision
from promptward.sides.side import Named, Side, find_side, prompt_side, stored_run, suite_side
from promptward.sides.standard import Standard
from promptward.store.runs import Runs
from promptward.suite.case_files import Notice
from promptward.suite.loading import Suite
from promptward.suite.prompt_sources import split_part
from promptward.suite.selection import select
from promptward.suite.suite_file import find_suite_file, suite_file_at
from promptward.targets.revised import EarlierVariables
from promptward.user_code.loading import INSTALLED, pin, version_of
from promptward.user_code.provider_pins import with_pin


@contextmanager
def open_sides(
    old: File | Run, new: Named, prompt: File | None, options: Options
) -> Iterator[tuple[Job, Side, Side]]:
    """`prompt` is the prompt file in a git revision or the working tree, if not the suite's."""
    own_suite = options.get("suite") or find_suite_file(Path())
    if not own_suite and isinstance(new, str | PathLike):
        own_suite = suite_file_at(Path(new))
    working, patterns = open_suite(own_suite), case_patterns(options.get("cases"))
    path = None if prompt is None else locate(Path(), fspath(prompt))
    with ExitStack() as stack:
        before, after = (
            stack.enter_context(open_revision(named, working.folder))
            if isinstance(named, str) and _is_revision(named, working)
            else None
            for named in (old, new)
        )
        if path and new is not None and not (before or after):
            raise InputError("--prompt has no effect here: --old and --new name both sides.")
        if before and not (after or path or own_suite) and isinstance(new, str | PathLike):
            path = _prompt_file(new, working)
        if after:
            job = _job_at(after, working, options | {"cases": after.patterns(patterns)})
            new_side = _side_at(after, job.suite, path, job)
        else:
            job = plan(options, working)
            new_side = find_side(path if new is None else new, job)
        if before:
            old_side = _old_side_at(
                before, before.suite(working).named(options.get("prompt_name")), path, patterns, job
            )
        else:
            old_side = find_side(old, job)
        if old == "baseline" or (old_side.stored and job.mode == "replay"):
            _reach_as_today(old_side, new_side)
        if job.mode != "mock":
            old_folder = before.at(working.folder) if before else _suite_folder(old, job)
            _pin_providers([(old_side, old_folder), (new_side, _suite_folder(new, job))], job)
        yield job, old_side, new_side


def _suite_folder(named: Named, job: Job) -> Path:
    """The folder of the suite that a side names, or else of the job's."""
    file = (
        suite_file_at(locate(Path(), fspath(named))) if isinstance(named, str | PathLike) else None
    )
    return file.parent if file else job.suite.folder


def _pin_providers(sides: list[tuple[Side, Path]], job: Job) -> None:
    """Make each side's `provider: module:function` mean the code in that side's own folder."""
    pins: dict[tuple[str, Path], str] = {}
    where = job.suite.where("model")
    for side, folder in sides:
        for prompt in filter(None, [side.prompt, *side.prompts.values()]):
            if is_own(prompt.model) and (provider := prompt.model.provider):
                found = pin(provider, folder, where)
                if found == INSTALLED:  # that side has no such module of its own
                    found = pin(provider, job.suite.folder, where)
                pins[provider, folder] = found

    def pinned(prompt: Prompt, folder: Path) -> Prompt:
        provider = prompt.model.provider or ""
        if (provider, folder) not in pins:
            return prompt
        versions = {version_of(each) for (name, _), each in pins.items() if name == provider}
        model = with_pin(prompt.model, pins[provider, folder], rivalled=len(versions) > 1)
        return structs.replace(prompt, model=model)

    for side, folder in sides:
        side.prompt = side.prompt and pinned(side.prompt, folder)
        side.prompts = {name: pinned(prompt, folder) for name, prompt in side.prompts.items()}


def _prompt_file(name: File, suite: Suite) -> Path | None:
    """With no suite, a revision's prompt can only be the earlier version of this one."""
    path = locate(Path(), fspath(name))
    is_prompt = split_part(path)[0].is_file() and not stored_run(fspath(name), suite.store)
    return path if is_prompt else None


def _is_revision(name: str, suite: Suite) -> bool:
    path = locate(Path(), name)
    if name in ("latest", "baseline") or (path.exists() and not path.is_dir()):
        return False
    if suite_file_at(path) or split_part(path)[1]:
        return False
    return not Runs(suite.store).find(name)


def _job_at(revision: Revision, working: Suite, options: Options) -> Job:
    job = plan(options, revision.suite(working))
    notices = job.suite.notices
    notices[:] = [Notice(notice.message, revision.named_place(notice.where)) for notice in notices]
    return replace(job, cases=[revision.named_case(case) for case in job.cases])


def _side_at(revision: Revision, suite: Suite, path: Path | None, job: Job) -> Side:
    if path and revision.at(path) == path:
        raise InputError(f"{path} is outside the repository, so {revision.name} does not hold it.")
    group = suite.settings.groups.get(job.group)
    if group is not None:  # a group's model settings are part of the revision too
        job = replace(job, model=job.model_flag.over(group.model or Model()))
    side = prompt_side(suite.prompt(revision.at(path)), job) if path else suite_side(suite, job)
    label = revision.named(side.label)
    return replace(
        side,
        label=f"{revision.name}:{label}" if side.prompts else label,
        prompt=side.prompt and revision.named_prompt(side.prompt),
        prompts={name: revision.named_prompt(prompt) for name, prompt in side.prompts.items()},
        checkout=revision.runnable() if side.application else None,
        commit=revision.commit,
    )


def _old_side_at(
    revision: Revision, suite: Suite, path: Path | None, patterns: list[str], job: Job
) -> Side:
    side, gate = _side_at(revision, suite, path, job), suite.settings.gate
    try:
        cases, grouped = revision.cases(suite, patterns), []
        if (group := suite.settings.groups.get(job.group)) is not None:
            with suppress(InputError):  # it selected nothing
                grouped = select(cases, group, Runs(suite.store), job.mode)
        side.standard = Standard(cases, gate, frozenset(case.id for case in grouped))
    except InputError as error:
        side.standard = Standard(gate=gate, problem=revision.named(str(error)))
    by_case = {case.id: case.vars for case in side.standard.cases}
    side.variables = EarlierVariables(_variables(suite), _variables(job.suite), by_case)
    return side


def _variables(suite: Suite) -> dict[str, dict[str, Any]]:
    names = suite.settings.prompts or [""]
    return {name: suite.named(name or None).defaults().vars for name in names}


def _reach_as_today(baseline: Side, new: Side) -> None:
    """A baseline travels between machines, which may reach its model by other addresses."""

    def reached(old: Prompt, today: Prompt | None) -> Prompt:
        if today is None or resolve(today.model).name != old.model.name:
            return old
        keys = ("provider", "base_url", "api_key_env", "headers")
        model = structs.replace(old.model, **{key: getattr(today.model, key) for key in keys})
        return structs.replace(old, model=model)

    baseline.prompt = baseline.prompt and reached(baseline.prompt, new.prompt)
    baseline.prompts = {k: reached(old, new.prompts.get(k)) for k, old in baseline.prompts.items()}
