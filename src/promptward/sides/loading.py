"""Loading the side that a name refers to, from the working tree or the store."""

from pathlib import Path

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt
from promptward.core.run import Run
from promptward.core.sentence import sentence
from promptward.engine.job import Job
from promptward.files.nodes import is_null
from promptward.files.text import shown
from promptward.gate.standard import Standard
from promptward.providers.settings import resolve
from promptward.sides.names import (
    AcceptedRun,
    GitName,
    OtherSuite,
    PromptFile,
    SideName,
    SideOrigin,
    identify,
    no_such_side,
)
from promptward.sides.reading import vet_reading
from promptward.sides.side import ApplicationSide, FileSide, PromptSide, Side, StoredSide
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.git import checked_out
from promptward.suite.case_files import Notice
from promptward.suite.loading import Suite, load_suite
from promptward.suite.prompt_sources import split_part
from promptward.suite.references import default_check, reference_name


def side_to_run(name: SideName, job: Job) -> FileSide:
    """The one side of a job that compares nothing. Raises InputError if it cannot be run."""
    side = load_side(identify(name, job.suite.store), job)
    if not isinstance(side, FileSide):
        raise InputError(
            sentence("{label} is a stored run. To run a prompt, name its file.", label=side.label)
        )
    vet_reading(job, side)
    return side


def load_side(origin: SideOrigin, job: Job) -> Side:
    """Load anything but a git revision, which must be checked out first."""
    match origin:
        case GitName(name):
            raise no_such_side(name)
        case Run():
            return _stored_side(origin, f"run {origin.id}", job)
        case AcceptedRun():
            return _stored_side(_baseline(job), "baseline", job)
        case OtherSuite(file):
            return _with_commit(suite_side(load_suite(file), job), file.parent)
        case PromptFile(path):
            side = prompt_side(job.suite.prompt(path), job)
            return _with_commit(side, split_part(path)[0].parent)
    return _with_commit(suite_side(job.suite, job), job.suite.folder)


def suite_side(suite: Suite, job: Job) -> FileSide:
    """What a suite tests, with its model settings. The cases and the store stay the job's."""
    if not is_null(suite.settings.target):
        side = ApplicationSide(suite.document.where.file, suite=suite, overrides=job.model)
        if job.mode != "mock" and job.model.name:
            own, used = resolve(suite.settings.model).name, resolve(job.model).name or ""
            if own != used:
                side.replaced_model, side.imposed_model = own or "", used
        return side
    names = suite.settings.prompts
    if not (names or suite.settings.prompt) and _stand_alone(job.cases):
        message = sentence("there is no prompt, so each case is sent as it stands.")
        if (notice := Notice(message, Where(job.cases[0].where.file))) not in job.suite.notices:
            job.suite.notices.append(notice)
        return prompt_side(suite.bare_prompt(), job)
    if not names or (len(names) == 1 and names.keys() == job.suite.settings.prompts.keys()):
        return prompt_side(suite.prompt(), job)
    parts = {name: prompt_side(suite.named(name).prompt(), job) for name in names}
    prompts = {name: part.prompts[""] for name, part in parts.items()}
    replaced = {part.replaced_model for part in parts.values()} - {""}
    return PromptSide(", ".join(names), prompts, replaced_model=", ".join(sorted(replaced)))


def _stand_alone(cases: list[Case]) -> bool:
    """Whether the cases mean something with no prompt: they bring messages or right answers."""
    own = [case for case in cases if not (case.attack or case.skip)]
    return bool(own) and all(
        case.history or reference_name(case.vars) or default_check(case) for case in own
    )


def prompt_side(prompt: Prompt, job: Job) -> PromptSide:
    """One prompt, with the job's model settings over its own."""
    label = prompt.system.where.file + (f" ({prompt.version})" if prompt.version else "")
    model = job.model.over(prompt.model)
    side = PromptSide(label, {"": structs.replace(prompt, model=model)})
    if job.mode != "mock" and job.model.name and (job.group or job.model_flag.name):
        own = resolve(prompt.model).name
        if own and own != resolve(model).name:
            side.replaced_model = own
    return side


def _with_commit(side: FileSide, folder: Path) -> FileSide:
    """Note the commit that is checked out, and whether the side's files differ from it."""
    files = []
    for prompt in side.prompts.values():
        for template in (prompt.system, *prompt.includes.values()):
            files.append(split_part(Path(template.where.file))[0])
    side.commit, side.edited = checked_out(folder, files)
    return side


def _baseline(job: Job) -> Run:
    """Read the group's baseline, or else the suite's if the group has no model of its own."""
    baselines = Baselines(job.suite.store)
    groups = [job.group, ""] if job.model == job.model_flag else [job.group]
    if path := next((p for p in map(baselines.path, groups) if p.exists()), None):
        return read_baseline(path)
    flag = f" --group {job.group}" if job.group else ""
    raise InputError(
        sentence(
            "there is no baseline at {path}. Make one with `promptward run{flag}`, then "
            "`promptward accept`.",
            path=shown(baselines.path(job.group)),
            flag=flag,
        )
    )


def _stored_side(run: Run, label: str, job: Job) -> StoredSide:
    if (run.mode == "mock") != (job.mode == "mock"):
        raise InputError(
            sentence("mocks and a model's replies cannot be compared, as with run {id}.", id=run.id)
        )
    settings, version = job.suite.settings, run.version
    only_name = run.cases[0].case.prompt if run.cases else ""
    prompts = {}
    for name, prompt in ({"": version.prompt} if version.prompt else version.prompts).items():
        # Headers are not stored, since they may hold keys.
        today = settings.prompts.get(name or only_name, settings).model.over(settings.model)
        model = structs.replace(prompt.model, headers=today.headers)
        prompts[name] = structs.replace(prompt, model=model)
    cases = [result.case for result in run.cases if result.samples]
    grouped = [case.id for case in cases] if job.group and run.group == job.group else []
    return StoredSide(
        label,
        prompts,
        Standard(cases, run.gate, frozenset(grouped), criterion=run.criterion),
        run=run,
    )
