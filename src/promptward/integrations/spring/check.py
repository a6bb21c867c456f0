"""Every profile of an application, resolved and compared."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import InputError, Where, unknown
from promptward.core.inspection import Inspection, Remark
from promptward.core.prompt import Syntax
from promptward.core.text import counted, listed
from promptward.files.text import locate, shown
from promptward.integrations.secrets import hidden
from promptward.integrations.spring.differences import (
    Difference,
    Profile,
    Setting,
    differences,
    idle,
    undeclared,
)
from promptward.integrations.spring.environment import DEFAULT, Environment
from promptward.integrations.spring.options import chat_options, comparable
from promptward.integrations.spring.placeholders import Filled
from promptward.integrations.spring.project import RESOURCES, Project
from promptward.integrations.spring.prompts import (
    POINTERS,
    find_text,
    no_such_key,
    value_problems,
)
from promptward.integrations.spring.template_problems import template_problems

MAX_PROFILES = 100


class SpringInspection(Inspection, frozen=True, kw_only=True):
    profiles: list[Profile]
    differences: list[Difference]


def inspect(
    project: Project,
    keys: Sequence[str],
    cases: Sequence[Case],
    chosen: Sequence[str],
    intended: Sequence[str],
    syntax: Syntax,
) -> SpringInspection:
    keys = [_as_key(project, key) for key in keys]
    environments = _environments(project, keys, chosen)
    unlisted = _unlisted(project, keys, environments.values())
    environments = _environments(project, keys, chosen, unlisted) if unlisted else environments
    _require_keys(project, keys, list(environments.values()))
    reading = _Reading(keys, cases, syntax)
    profiles = [reading.profile(name, each) for name, each in environments.items()]
    found = differences(profiles, intended)
    notes = [f"{shown(path)} is taken to be loaded by the application's code." for path in unlisted]
    if reading.variables:
        notes.append(f"Taken from this environment: {listed(sorted(reading.variables), 20)}.")
    if not cases:
        notes.append("No cases were given, so unfilled variables were not looked for.")
    notes.append("Options set in Java, and a server's environment and arguments, are not seen.")
    findings = [*reading.findings, *undeclared(found, profiles, intended)]
    warnings = [*reading.warnings, *reading.other_garbling(), *idle(found, profiles, intended)]
    return SpringInspection(
        findings=_once(findings),
        warnings=_once(warnings),
        notes=notes,
        profiles=profiles,
        differences=found,
    )


def _as_key(project: Project, key: str) -> str:
    """A prompt's file may be named by its path, from the resources, the module or here."""
    if named := re.fullmatch(r".+\.(?:properties|ya?ml)#(.+)", key):
        raise InputError(f'--key takes the key alone: "{named[1]}".')
    root, resources = project.root.resolve(), project.classpath.resolve()
    for folder in (resources, root, Path()) if re.search(r"[/\\]|\.st$", key) else ():
        path = locate(folder, key).resolve()
        if path.is_file() and path.is_relative_to(resources):
            return f"classpath:{path.relative_to(resources).as_posix()}"
        if path.is_file():
            return f"file:{path.relative_to(root) if path.is_relative_to(root) else path}"
    return key


def _once(remarks: list[Remark]) -> list[Remark]:
    return [structs.replace(each, message=hidden(each.message)) for each in dict.fromkeys(remarks)]


def _environments(
    project: Project, keys: Sequence[str], chosen: Sequence[str], unlisted: Sequence[Path] = ()
) -> dict[str, Environment]:
    """One for each way to start the application."""
    base, plain = Environment(project, None, unlisted), Environment(project, [], unlisted)
    groups = base.groups()
    active = [name for name in base.active() if not re.search("[@$]", name)]
    known = list(dict.fromkeys([DEFAULT, *active, *sorted({*base.mentioned, *groups})]))
    for name in {name.strip() for each in chosen for name in each.split(",")} - {*known}:
        raise InputError(unknown("profile", name, known))
    fragments = {*base.included(), *active, *(name for each in groups.values() for name in each)}
    names = [",".join(active)] * bool(active) + [n for n in known[1:] if n not in fragments]
    complete = all(key.startswith(POINTERS) or plain.get(key) for key in keys)
    # Where the base file selects among profiles, it is never run by itself.
    if not names or (complete and not (active and len(names) > 1)):
        names.insert(0, DEFAULT)
    if len(chosen or names) > MAX_PROFILES:
        raise InputError(f"over {MAX_PROFILES} profiles. Choose some with --profile.")
    return {
        name: Environment(project, [part.strip() for part in name.split(",")], unlisted)
        for name in chosen or names
    }


def _unlisted(project: Project, keys: Sequence[str], loaded: Iterable[Environment]) -> list[Path]:
    """Files that hold a key which no file known to be loaded does."""
    documents = [document for environment in loaded for document in environment.documents]
    lacking = [key for key in keys if not any(each.get(key) for each in documents)]
    paths = [
        path
        for path in (project.other_files() if lacking else [])
        if any(each.get(key) for each in project.documents(path) for key in lacking)
    ]
    return [p for p in paths if not any(p.stem.startswith(f"{base.stem}-") for base in paths)]


def _require_keys(project: Project, keys: Sequence[str], loaded: list[Environment]) -> None:
    documents = [document for environment in loaded for document in environment.documents]
    for key in keys:
        if key.startswith(POINTERS) or any(each.get(key) for each in documents):
            continue
        where = Where(shown(project.root))
        if not documents:
            modules = [shown(path.parents[2]) for path in project.root.glob(f"*/{RESOURCES}")]
            hint = f" Name one module: {listed(sorted(modules))}." if modules else ""
            raise InputError(
                f"no application.yml or .properties file here sets anything.{hint}", where
            )
        error = no_such_key(key, documents, where)
        unread = [gap for each in loaded for gap in each.gaps][:1]
        raise InputError(" ".join([error.message, *(f"Also, {g.message}" for g in unread)]), where)


class _Reading:
    def __init__(self, keys: Sequence[str], cases: Sequence[Case], syntax: Syntax) -> None:
        self._keys, self._cases, self._syntax = keys, cases, syntax
        self._garbled: dict[Where, str] = {}
        self._checked: set[tuple[str, Where, str]] = set()
        self.findings: list[Remark] = []
        self.warnings: list[Remark] = []
        self.variables: set[str] = set()

    def profile(self, name: str, environment: Environment) -> Profile:
        self.findings += environment.failures
        self.warnings += environment.gaps
        for value in environment.get("spring.profiles.active"):
            self.warnings += value_problems(environment.filled(value), value.key)
        for document in environment.documents:
            self._garbled |= {v.where: v.key for v in document.exact.values() if v.garbled}
        prompts, options = {}, {}
        for key in self._keys:
            if prompt := self._prompt(name, environment, key):
                prompts[key] = prompt
        for option, values in chat_options(environment).items():
            filled = [self._note(environment.filled(value)) for value in values]
            self._add(problem for it in filled for problem in value_problems(it, option))
            text = ", ".join(comparable(each.text) for each in filled)
            options[option] = Setting(hidden(text), values[-1].where)
        return Profile(name, environment.profiles, prompts, options)

    def _add(self, problems: Iterable[Remark]) -> None:
        for problem in problems:
            (self.warnings if problem.code == "run-time-value" else self.findings).append(problem)

    def _note(self, filled: Filled) -> Filled:
        self.variables |= filled.from_environment
        return filled

    def _prompt(self, profile: str, environment: Environment, key: str) -> Setting | None:
        found = find_text(environment, key)
        if not found or not found.text.strip():
            message = f"the profile {profile} has no prompt here."
            self.findings.append(
                Remark("missing-prompt", message, found.where if found else Where(), key)
            )
            return None
        self._add(found.problems)
        found = found._replace(text=hidden(found.text))
        fresh = (key, found.where, found.text) not in self._checked
        self._checked.add((key, found.where, found.text))
        if not self._note(found.filled).unresolved and fresh:
            for certain, remark in template_problems(found, key, self._syntax, self._cases):
                (self.findings if certain else self.warnings).append(remark)
        return Setting(found.text, found.where)

    def other_garbling(self) -> list[Remark]:
        named = {finding.where for finding in self.findings if finding.code == "garbled-text"}
        others = {where: key for where, key in self._garbled.items() if where not in named}
        if not others:
            return []
        keys = f"{counted(len(others), 'other key')}: {listed(list(others.values()))}"
        message = f"Spring reads .properties as ISO-8859-1, which garbles {keys}."
        return [Remark("garbled-text", message, next(iter(others)))]
