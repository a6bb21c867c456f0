"""Checking, before any call, that a side's prompt reads the cases as they were meant."""

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.engine.job import Job
from promptward.sides.side import Side, StoredSide
from promptward.suite.case_files import Notice
from promptward.suite.fitting import fitted
from promptward.suite.references import default_check, default_checks_said
from promptward.suite.unchecked import unchecked_variables
from promptward.suite.unread import mentioned_names, prompt_problems, used_names


def vet_reading(job: Job, new: Side, old: Side | None = None) -> None:
    """Add to the job's warnings what would go unread. Call it before the session opens.

    Raises InputError if `new` is empty or loses a variable. In `old` these are only warnings,
    since the change under test may be their repair.
    """
    mentioned = job.suite.mentioned | set(mentioned_names(job.suite.document))
    settings = [value for key, value in job.suite.document.items() if key != "mock"]
    read = job.suite.mentioned | set(mentioned_names(settings))  # a mock may well give the answer
    for cases in (job.cases, job.others):
        _fit_cases(cases, [new, old] if old else [new], read)
    if old and not isinstance(old, StoredSide):
        _fit_cases(old.standard.cases, [old], read)
    active = [case for case in job.cases if not case.skip]
    notices = []
    if said := default_checks_said(active):
        first = next(filter(default_check, active))
        notices.append(Notice(said, Where(first.where.file)))
    for side in [new, old] if old else [new]:
        for name, prompt in side.prompts.items() or [("", None)]:
            cases = [case for case in active if not name or case.prompt == name]
            used = used_names(prompt, mentioned)
            problems = list(prompt_problems(prompt, cases, used)) if prompt else []
            if side is new:
                problems += unchecked_variables([case for case in cases if not case.attack], used)
            for problem in problems:
                if side is new and problem.level == "error" and not isinstance(side, StoredSide):
                    raise InputError(problem.message, problem.where)
                message = problem.message
                if side is not new:
                    message = sentence("on the old side, {problem}", problem=message)
                notices.append(Notice(message, problem.where))
    job.suite.notices.extend(n for n in dict.fromkeys(notices) if n not in job.suite.notices)


def _fit_cases(cases: list[Case], sides: list[Side], mentioned: set[str]) -> None:
    """Fit the cases, in place, to the variables that their prompts on these sides read."""
    used: dict[str, set[str]] = {"": used_names(None, mentioned)}
    for side in sides:
        for name, prompt in side.prompts.items():
            used.setdefault(name, set()).update(used_names(prompt, mentioned))
    cases[:] = [fitted(case, used[""] | used.get(case.prompt, set())) for case in cases]
