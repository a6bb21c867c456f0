"""Turning sides into contenders: each gets its endpoint and target, and has its cases prepared."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from promptward.core.case import Case
from promptward.core.conversation import SIMULATOR
from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.core.prompt import Prompt
from promptward.core.run import Version
from promptward.core.sentence import sentence
from promptward.engine.endpoints import settle
from promptward.engine.job import Job
from promptward.engine.session import Session
from promptward.engine.trial import Contender
from promptward.gate.reach import SideSetup
from promptward.providers.settings import resolve
from promptward.sides.side import ApplicationSide, FileSide, Side, StoredSide
from promptward.suite.faults import is_copy
from promptward.targets.base import Target
from promptward.targets.named_prompts import NamedPrompts
from promptward.targets.prompt import PromptTarget
from promptward.targets.revised import Revised
from promptward.transport.http import public_url

if TYPE_CHECKING:
    from promptward.targets.whole import ApplicationTarget


def ready(sides: Sequence[Side], session: Session, prepare: bool = True) -> list[Contender]:
    """A contender for each side. Raises InputError now for whatever could not be sampled."""
    job = session.job
    models = [prompt.model for side in sides for prompt in side.prompts.values()]
    settled = iter(settle(models, "model", job, session.warnings))
    applications = None
    contenders = []
    for side in sides:
        if isinstance(side, ApplicationSide):
            from promptward.engine.applications import Applications

            applications = applications or Applications(session)
            target = applications.target(side.suite, side.checkout, side.overrides)
            contender = Contender(_application_setup(side, target), target)
        else:
            prompts = {k: structs.replace(p, model=next(settled)) for k, p in side.prompts.items()}
            contender = Contender(_setup(side, prompts), _prompt_target(prompts), prompts)
        if isinstance(side, StoredSide):
            contender.stored = side.run
        elif isinstance(side, FileSide) and side.variables and contender.target:
            contender.target = Revised(contender.target, side.variables)
        contenders.append(contender)
    if job.mode != "mock" and any(case.simulated_user and not case.skip for case in job.cases):
        [session.models[SIMULATOR]] = settle(
            [job.suite.simulator], SIMULATOR, job, session.warnings
        )
    if patterns := job.suite.settings.volatile:
        _vet_volatile(patterns, contenders, session)
    all_call = all(contender.setup.calls_model for contender in contenders)
    for contender in contenders:
        if contender.setup.from_revision:  # a revision may be older than the declaration
            contender.setup.calls_model = all_call
        for case in _cases_of(contender, job) if prepare else []:
            _prepare(contender, case)
    return contenders


def _vet_volatile(patterns: list[str], contenders: list[Contender], session: Session) -> None:
    """Refuse `volatile` patterns that merge two cases, and warn of those that hide prompt text."""
    from promptward.suite.volatile import hidden_in_prompts, reject_merged_cases

    job = session.job
    cases = [case for case in [*job.cases, *job.others] if not case.skip]
    reject_merged_cases(cases, patterns, job.suite.where("volatile"))
    prompts = [prompt for contender in contenders for prompt in contender.prompts.values()]
    for warning in hidden_in_prompts(prompts, patterns):
        if warning not in session.warnings:
            session.warnings.append(warning)


def _prompt_target(prompts: dict[str, Prompt]) -> Target | None:
    if "" in prompts:
        return PromptTarget(prompts[""])
    return NamedPrompts(prompts) if prompts else None


def _setup(side: Side, prompts: dict[str, Prompt]) -> SideSetup:
    """What the gate is told of prompts, or of a stored run."""
    if isinstance(side, StoredSide):
        samples = (sample for result in side.run.cases for sample in result.samples)
        return SideSetup(
            structs.replace(side.run.version, label=side.label),
            side.standard,
            stored=True,
            application=any(sample.trace.conduct for sample in samples),
        )
    assert isinstance(side, FileSide)
    named = {k: structs.replace(p, model=_without_keys(p.model)) for k, p in prompts.items()}
    only = named.pop("", None)
    version = Version(side.label, only, named, side.commit, side.edited, side.replaced_model)
    return SideSetup(version, side.standard)


def _application_setup(side: ApplicationSide, target: "ApplicationTarget") -> SideSetup:
    suite = side.suite
    stated = resolve(side.overrides.over(suite.settings.model), suite.where("model"), suite.folder)
    version = structs.replace(_setup(side, {}).version, application_model=_without_keys(stated))
    replaced = side.rivalled and target.sandboxed and target.calls_model
    return SideSetup(
        version,
        side.standard,
        application=True,
        from_revision=bool(side.checkout),
        calls_model=target.calls_model,
        imposed_name=(stated.name or "") if replaced else side.imposed_model,
        imposed_parameters=tuple(side.overrides.parameters()),
    )


def _without_keys(model: Model) -> Model:
    url = model.base_url
    return structs.replace(model, headers={}, base_url=url and public_url(url))


def _cases_of(contender: Contender, job: Job) -> list[Case]:
    """The cases that a side answers: a stored run has only those whose input is unchanged."""
    cases = [case for case in job.cases if not case.skip]
    if contender.prompts and "" not in contender.prompts:
        cases = [case for case in cases if case.prompt in contender.prompts]
    if not (run := contender.stored):
        return cases
    held = {result.id: result.case.stimulus() for result in run.cases if result.samples}
    return [case for case in cases if held.get(case.id) == case.stimulus()]


def _prepare(contender: Contender, case: Case) -> None:
    if case.fault and contender.prompts:
        if is_copy(case):
            raise InputError('--faults tests an application, which "target" names.')
        problem = sentence(
            'the case "{id}" has a fault, which needs an application as "target".', id=case.id
        )
        raise InputError(problem, case.where)
    contender.prepare(case)
