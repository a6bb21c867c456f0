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
from promptward.core.options import CompareOptions
from promptward.core.run import Run
from promptward.core.sentence import edited, message_of, sentence
from promptward.engine.job import Job
from promptward.engine.options import File, Options, open_suite, plan, with_cases
from promptward.engine.own_tests import with_own_tests
from promptward.files.text import locate
from promptward.gate.standard import Standard
from promptward.providers.settings import is_own, resolve
from promptward.sides.loading import load_side, prompt_side, suite_side
from promptward.sides.names import (
    AcceptedRun,
    GitName,
    OtherSuite,
    OwnSuite,
    PromptFile,
    SideName,
    SideOrigin,
    identify,
)
from promptward.sides.reading import vet_reading
from promptward.sides.revisions import Revision, open_revision
from promptward.sides.side import ApplicationSide, FileSide, Side
from promptward.store.runs import Runs
from promptward.suite.case_files import Notice
from promptward.suite.loading import Suite
from promptward.suite.selection import select
from promptward.suite.suite_file import find_suite_file, suite_file_at
from promptward.targets.revised import EarlierVariables
from promptward.user_code.loading import INSTALLED, pin, version_of
from promptward.user_code.provider_pins import with_pin


@contextmanager
def open_sides(
    old: SideName, new: SideName, prompt: File | None, options: Options
) -> Iterator[tuple[Job, Side, Side]]:
    """Give the job and its old and new side. Git revisions are checked out until the block ends.

    `prompt` is the prompt file in a git revision or the working tree, if not the suite's.
    """
    options = with_own_tests(options, prompt or new)
    suite_file = options.get("suite") or find_suite_file(Path())
    if not suite_file and isinstance(new, str | PathLike):
        suite_file = suite_file_at(Path(new))
    working = open_suite(suite_file)
    _, patterns = with_cases(working, options.get("cases"))
    path = None if prompt is None else locate(Path(), fspath(prompt))
    with ExitStack() as checkouts:

        def opened(name: SideName) -> SideOrigin | Revision:
            origin = identify(name, working.store)
            if isinstance(origin, GitName):
                return checkouts.enter_context(open_revision(origin.name, working.folder))
            return origin

        old_origin, new_origin = opened(old), opened(new)
        in_git = isinstance(old_origin, Revision) or isinstance(new_origin, Revision)
        if path and isinstance(new_origin, OwnSuite):
            new_origin = opened(path)
        elif path and not in_git:
            raise InputError("--prompt has no effect here: --old and --new name both sides.")
        elif isinstance(new_origin, PromptFile) and not (path or suite_file):
            path = new_origin.path  # with no suite, a revision's prompt is this file as it was

        if isinstance(new_origin, Revision):
            cases = new_origin.patterns(patterns) or options.get("cases")
            job = _job_at(new_origin, working, options | {"cases": cases})
            new_side: Side = _side_at(new_origin, job.suite, path, job)
        else:
            job = plan(options, working, CompareOptions)
            new_side = load_side(new_origin, job)
        if isinstance(old_origin, Revision):
            suite = old_origin.suite(working).named(options.get("prompt_name"))
            suite = replace(suite, inline=job.suite.inline)
            old_side: Side = _old_side_at(old_origin, suite, path, patterns, job)
            old_folder = old_origin.at(working.folder)
        else:
            old_side, old_folder = load_side(old_origin, job), _folder_of(old_origin, job)

        replayed_run = isinstance(old_origin, Run) and job.mode == "replay"
        if isinstance(old_origin, AcceptedRun) or replayed_run:
            _reach_as_today(old_side, new_side)
        if job.mode != "mock":
            _pin_providers([(old_side, old_folder), (new_side, _folder_of(new_origin, job))], job)
            _replace_models(old_side, new_side)
        vet_reading(job, new_side, old_side)
        yield job, old_side, new_side


def _replace_models(old: Side, new: Side) -> None:
    """If two applications' suites name different models, impose each name on its side."""
    if not (isinstance(old, ApplicationSide) and isinstance(new, ApplicationSide)):
        return
    names = [resolve(side.overrides.over(side.suite.settings.model)).name for side in (old, new)]
    for side, name in zip((old, new), names, strict=True):
        if name and names[0] != names[1] and not side.overrides.name:
            side.overrides, side.rivalled = Model(name=name).over(side.overrides), True


def _folder_of(origin: SideOrigin | Revision, job: Job) -> Path:
    """The folder of the suite that a side names, or else of the job's."""
    return origin.file.parent if isinstance(origin, OtherSuite) else job.suite.folder


def _pin_providers(sides: list[tuple[Side, Path]], job: Job) -> None:
    """Make each side's `provider: module:function` mean the code in that side's own folder."""
    pins: dict[tuple[str, Path], str] = {}
    where = job.suite.where("model")
    for side, folder in sides:
        for prompt in side.prompts.values():
            if is_own(prompt.model) and (provider := prompt.model.provider):
                found = pin(provider, folder, where)
                if found == INSTALLED:  # that side has no such module of its own
                    found = pin(provider, job.suite.folder, where)
                pins[provider, folder] = found
    for side, folder in sides:
        for name, prompt in side.prompts.items():
            if (provider := prompt.model.provider) and (provider, folder) in pins:
                versions = {version_of(each) for key, each in pins.items() if key[0] == provider}
                model = with_pin(prompt.model, pins[provider, folder], rivalled=len(versions) > 1)
                side.prompts[name] = structs.replace(prompt, model=model)


def _job_at(revision: Revision, working: Suite, options: Options) -> Job:
    """Plan the job with the cases and settings of a revision."""
    job = plan(options, revision.suite(working), CompareOptions)
    notices = job.suite.notices
    notices[:] = [Notice(notice.message, revision.named_place(notice.where)) for notice in notices]
    return replace(job, cases=[revision.named_case(case) for case in job.cases])


def _side_at(revision: Revision, suite: Suite, path: Path | None, job: Job) -> FileSide:
    """Load a side from a revision, with its files named as git names them."""
    if path and revision.at(path) == path:
        raise InputError(
            sentence(
                "{path} is outside the repository, so {name} does not hold it.",
                path=path,
                name=revision.name,
            )
        )
    group = suite.settings.groups.get(job.group)
    if group is not None:  # a group's model settings are part of the revision too
        job = replace(job, model=job.model_flag.over(group.model or Model()))
    side = prompt_side(suite.prompt(revision.at(path)), job) if path else suite_side(suite, job)
    side.label, side.commit = revision.named(side.label), revision.commit
    side.prompts = {name: revision.named_prompt(prompt) for name, prompt in side.prompts.items()}
    if isinstance(side, ApplicationSide):
        side.checkout = revision.runnable()
    elif "" not in side.prompts:
        side.label = f"{revision.name}:{side.label}"
    return side


def _old_side_at(
    revision: Revision, suite: Suite, path: Path | None, patterns: list[str], job: Job
) -> Side:
    """Load a revision's side with the cases, thresholds and variables that it had then."""
    side, gate = _side_at(revision, suite, path, job), suite.settings.gate
    try:
        cases, grouped = revision.cases(suite, patterns), []
        if (group := suite.settings.groups.get(job.group)) is not None:
            with suppress(InputError):  # it selected nothing
                grouped = select(cases, group, Runs(suite.store), job.mode)
        side.standard = Standard(cases, gate, frozenset(case.id for case in grouped))
    except InputError as error:
        side.standard = Standard(gate=gate, problem=edited(message_of(error), revision.named))
    side.standard = replace(side.standard, criterion=suite.settings.criterion)
    by_case = {case.id: case.vars for case in side.standard.cases}
    side.variables = EarlierVariables(_variables(suite), _variables(job.suite), by_case)
    return side


def _variables(suite: Suite) -> dict[str, dict[str, Any]]:
    names = suite.settings.prompts or [""]
    return {name: suite.named(name or None).defaults().vars for name in names}


def _reach_as_today(stored: Side, new: Side) -> None:
    """Give stored prompts today's address and keys: another machine may have stored them."""
    for name, prompt in stored.prompts.items():
        today = new.prompts.get(name)
        if today and resolve(today.model).name == prompt.model.name:
            keys = ("provider", "base_url", "api_key_env", "headers")
            model = structs.replace(
                prompt.model, **{key: getattr(today.model, key) for key in keys}
            )
            stored.prompts[name] = structs.replace(prompt, model=model)
