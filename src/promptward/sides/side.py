"""A version as users name it (a prompt file, a suite, a stored run), made ready to play."""

from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.core.prompt import Prompt
from promptward.core.run import CaseResult, Run, Version
from promptward.core.verdict import Reason
from promptward.engine.endpoints import settle
from promptward.engine.job import Job
from promptward.engine.session import Session
from promptward.files.nodes import is_null
from promptward.files.text import locate, shown
from promptward.gate.reach import Played
from promptward.providers.settings import resolve
from promptward.sides.standard import Standard, standard_of
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.git import checked_out
from promptward.store.runs import Runs, read_run, run_named_in
from promptward.suite.faults import is_copy
from promptward.suite.loading import Suite, load_suite
from promptward.suite.prompt_sources import split_part
from promptward.suite.suite_file import suite_file_at
from promptward.targets.base import Target
from promptward.targets.checkout import Checkout
from promptward.targets.named_prompts import NamedPrompts
from promptward.targets.prompt import PromptTarget
from promptward.targets.revised import EarlierVariables, Revised
from promptward.transport.http import public_url

Named = str | PathLike[str] | Run | None

_STAND_IN = "These answers are from a stand-in, {used}: {model} itself was not tested."
_IMPOSED = "The application's calls went to {used}, whichever model it asked for."


@dataclass
class Side:
    """`target` is None until `ready`, and stays so for a stored run that cannot be played."""

    label: str
    prompt: Prompt | None = None
    stored: Run | None = None
    target: Target | None = None
    application: Suite | None = None  # the suite whose `target` this side is
    fingerprints: dict[str, str] = field(default_factory=dict)  # of the cases that it answers
    prompts: dict[str, Prompt] = field(default_factory=dict)  # by name, in place of `prompt`
    standard: Standard = field(default_factory=Standard)  # what it was held to, where known
    variables: EarlierVariables | None = None
    checkout: Checkout | None = None  # of an application from a git revision
    commit: str = ""
    edited: bool = False
    replaced_model: str = ""  # the prompt's own model, where a flag or group chose another
    imposed_model: str = ""  # on an application, by a flag or group
    application_model: Model | None = None  # as stated, once an application is `ready`
    calls_model: bool = True  # False where the target declares that it calls none

    @property
    def is_application(self) -> bool:
        held = (s for result in (self.stored.cases if self.stored else []) for s in result.samples)
        return bool(self.application) or any(sample.trace.conduct for sample in held)

    @property
    def version(self) -> Version:
        if self.stored:
            return structs.replace(self.stored.version, label=self.label)
        prompts = {name: _storable(prompt) for name, prompt in self.prompts.items()}
        prompt = self.prompt and _storable(self.prompt)
        version = Version(
            self.label, prompt, prompts, self.commit, self.edited, self.replaced_model
        )
        return structs.replace(version, application_model=self.application_model)

    def played(self, results: list[CaseResult], job: Job) -> Played:
        """What this side states about its model, beside the samples that it gave."""
        version = self.version
        return Played(
            self.label,
            version.prompt.model if version.prompt else version.application_model,
            [sample for result in results for sample in result.samples],
            stored=bool(self.stored),
            calls_model=self.calls_model,
            imposed_name=self.imposed_model,
            imposed_parameters=tuple(job.model.parameters()),
        )

    def stand_in(self) -> list[Reason]:
        if self.imposed_model:
            return [Reason("stand_in", "pass", _IMPOSED, {"used": self.imposed_model})]
        if not (self.replaced_model and (prompts := self.version.every_prompt)):
            return []
        facts = {"used": prompts[0].model.name or "", "model": self.replaced_model}
        return [Reason("stand_in", "pass", _STAND_IN, dict(facts))]


def find_side(named: Named, job: Job) -> Side:
    """None names the suite's own target or prompt."""
    if isinstance(named, Run):
        return _stored(named, job)
    if named is None:
        return _checked_out(suite_side(job.suite, job), job.suite.folder)
    path = locate(Path(), fspath(named))
    if file := suite_file_at(path):
        return _checked_out(suite_side(load_suite(file), job), file.parent)
    if run := stored_run(fspath(named), job.suite.store):
        return _stored(run, job)
    file, part = split_part(path)
    if part or (file.exists() and not file.is_dir()):
        return _checked_out(prompt_side(job.suite.prompt(path), job), file.parent)
    if named == "baseline":
        return replace(_stored(_baseline(job), job), label="baseline")
    raise InputError(f'"{named}" is neither a prompt file nor a stored run nor a suite.')


def suite_side(suite: Suite, job: Job) -> Side:
    """What a suite tests, with its model settings. The cases and the store stay the job's."""
    if not is_null(suite.settings.target):
        side = Side(suite.document.where.file, application=suite)
        if job.mode != "mock" and job.model.name:
            own, used = resolve(suite.settings.model).name, resolve(job.model).name or ""
            if own != used:
                side.replaced_model, side.imposed_model = own or "", used
        return side
    names = suite.settings.prompts
    if not names or (len(names) == 1 and names.keys() == job.suite.settings.prompts.keys()):
        return prompt_side(suite.prompt(), job)
    sides = {name: prompt_side(suite.named(name).prompt(), job) for name in names}
    prompts = {name: side.prompt for name, side in sides.items() if side.prompt}
    replaced = ", ".join(sorted({side.replaced_model for side in sides.values()} - {""}))
    return Side(", ".join(names), prompts=prompts, replaced_model=replaced)


def stored_run(name: str, store: Path) -> Run | None:
    """The run that a file, an id or "latest" names."""
    path, runs = locate(Path(), name), Runs(store)
    if path.exists() and not path.is_dir():
        if path.match("baseline*.json"):
            return read_baseline(path)
        found = run_named_in(path, runs)
    elif name != "latest":
        found = runs.find(name)
    elif not (found := runs.latest_of_suite()):
        aside = ", other than by shadow" if runs.paths() else ""
        raise InputError(f"no run is stored in {shown(store)} yet{aside}.")
    return read_run(found) if found else None


def _baseline(job: Job) -> Run:
    """A group may share the suite's baseline, unless it has a model of its own."""
    baselines = Baselines(job.suite.store)
    groups = [job.group, ""] if job.model == job.model_flag else [job.group]
    if path := next((p for p in map(baselines.path, groups) if p.exists()), None):
        return read_baseline(path)
    flag = f" --group {job.group}" if job.group else ""
    raise InputError(
        f"there is no baseline at {shown(baselines.path(job.group))}. "
        f"Make one with `promptward run{flag}`, then `promptward accept`."
    )


def _checked_out(side: Side, folder: Path) -> Side:
    parts = [part for p in side.version.every_prompt for part in (p.system, *p.includes.values())]
    files = [split_part(Path(part.where.file))[0] for part in parts]
    side.commit, side.edited = checked_out(folder, files)
    return side


def prompt_side(prompt: Prompt, job: Job) -> Side:
    label = prompt.system.where.file + (f" ({prompt.version})" if prompt.version else "")
    side = Side(label, structs.replace(prompt, model=job.model.over(prompt.model)))
    if job.mode != "mock" and job.model.name and (job.group or job.model_flag.name):
        own = resolve(prompt.model).name
        if own and own != resolve(job.model.over(prompt.model)).name:
            side.replaced_model = own
    return side


def _stored(run: Run, job: Job) -> Side:
    if (run.mode == "mock") != (job.mode == "mock"):
        raise InputError(f"mocks and a model's replies cannot be compared, as with run {run.id}.")
    version, settings = run.version, job.suite.settings

    def restored(prompt: Prompt, name: str) -> Prompt:
        """Headers are not stored, since they may hold keys."""
        headers = settings.prompts.get(name, settings).model.over(settings.model).headers
        return structs.replace(prompt, model=structs.replace(prompt.model, headers=headers))

    name = run.cases[0].case.prompt if run.cases else ""
    prompts = {name: restored(prompt, name) for name, prompt in version.prompts.items()}
    prompt = version.prompt and restored(version.prompt, name)
    return Side(f"run {run.id}", prompt, run, prompts=prompts, standard=standard_of(run, job))


def _storable(prompt: Prompt) -> Prompt:
    return structs.replace(prompt, model=_without_keys(prompt.model))


def _without_keys(model: Model) -> Model:
    url = model.base_url
    return structs.replace(model, headers={}, base_url=url and public_url(url))


def ready(sides: list[Side], session: Session, prepare: bool = True) -> None:
    """Give each side its target, and raise InputError now for whatever could not be played."""
    job = session.job
    played = [(side, "", side.prompt) for side in sides if side.prompt]
    played += [(side, name, prompt) for side in sides for name, prompt in side.prompts.items()]
    models = settle([prompt.model for *_, prompt in played], "model", job, session.warnings)
    for (side, name, prompt), model in zip(played, models, strict=True):
        if side.prompts:
            side.prompts[name] = structs.replace(prompt, model=model)
        else:
            side.prompt = structs.replace(prompt, model=model)
            side.target = PromptTarget(side.prompt)
    if any(side.application for side in sides):
        from promptward.engine.applications import Applications

        applications = Applications(session)
        for side in sides:
            if suite := side.application:
                side.target = target = applications.target(suite, side.checkout)
                stated = job.model.over(suite.settings.model)
                stated = resolve(stated, suite.where("model"), suite.folder)
                side.application_model, side.calls_model = _without_keys(stated), target.calls_model
        for side in sides:
            if side.checkout:  # a revision may be older than the declaration
                side.calls_model = all(each.calls_model for each in sides)
    for side in sides:
        if side.prompts:
            side.target = NamedPrompts(side.prompts)
        if side.target and side.variables:
            side.target = Revised(side.target, side.variables)
        for case in _due(side, job) if prepare else []:
            if case.fault and (side.prompt or side.prompts):
                if is_copy(case):
                    raise InputError('--faults tests an application, which "target" names.')
                problem = (
                    f'the case "{case.id}" has a fault, which needs an application as "target".'
                )
                raise InputError(problem, case.where)
            side.fingerprints[case.id] = side.target.prepare(case) if side.target else ""


def _due(side: Side, job: Job) -> list[Case]:
    """The cases that this side answers: a stored run has only those whose input is unchanged."""
    cases = [case for case in job.cases if not case.skip]
    if side.prompts:
        cases = [case for case in cases if case.prompt in side.prompts]
    if side.stored is None:
        return cases
    held = {result.id: result.case.stimulus() for result in side.stored.cases if result.samples}
    return [case for case in cases if held.get(case.id) == case.stimulus()]
