"""Every profile of an application, resolved and compared."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct, structs

from promptward.core.case import Case
from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.core.inspection import Inspection, Remark
from promptward.core.prompt import Syntax
from promptward.core.sentence import joined, labelled, sentence
from promptward.core.text import counted, listed
from promptward.files.text import locate, shown
from promptward.integrations.secrets import hidden
from promptward.integrations.spring.documents import relaxed
from promptward.integrations.spring.environment import DEFAULT, Environment
from promptward.integrations.spring.options import chat_options, comparable
from promptward.integrations.spring.placeholders import Filled
from promptward.integrations.spring.project import RESOURCES, Project
from promptward.integrations.spring.prompts import POINTERS, find_text, no_such_key, value_problems
from promptward.integrations.spring.template_problems import template_problems

MAX_PROFILES = 100
_AROUND, _SHOWN = 12, 44


class ProfileValue(Struct, frozen=True):
    value: str
    where: Where


class Profile(Struct, frozen=True):
    """The prompts and options that the application gets when started with one profile."""

    name: str
    active: list[str]  # with included profiles and a group's members
    prompts: dict[str, ProfileValue]
    options: dict[str, ProfileValue]

    def setting(self, name: str) -> ProfileValue | None:
        return self.prompts.get(name) or self.options.get(name)


class Difference(Struct, frozen=True):
    name: str  # a prompt's key or an option's name
    values: dict[str, str | None]  # by profile
    intended: bool


class SpringInspection(Inspection, frozen=True, kw_only=True):
    """What was found in a Spring application's prompts, and how its profiles differ."""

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
    """Resolve each profile's prompts and options, check them, and compare the profiles."""
    keys = [_as_key(project, key) for key in keys]
    environments = _environments(project, keys, chosen)
    unlisted = _unlisted(project, keys, environments.values())
    environments = _environments(project, keys, chosen, unlisted) if unlisted else environments
    _require_keys(project, keys, list(environments.values()))
    reading = _Reading(keys, cases, syntax)
    profiles = [reading.profile(name, each) for name, each in environments.items()]
    found = _differences(profiles, intended)
    notes = [
        sentence("{path} is taken to be loaded by the application's code.", path=shown(path))
        for path in unlisted
    ]
    if reading.variables:
        notes.append(
            sentence(
                "Taken from this environment: {variables}.",
                variables=listed(sorted(reading.variables), 20),
            )
        )
    if not cases:
        notes.append(sentence("No cases were given, so unfilled variables were not looked for."))
    notes.append(
        sentence("Options set in Java, and a server's environment and arguments, are not seen.")
    )
    findings = [*reading.findings, *_undeclared(found, profiles, intended)]
    warnings = [*reading.warnings, *reading.other_garbling(), *_idle(found, profiles, intended)]
    findings, warnings = _once(findings), _once(warnings)
    return SpringInspection(
        findings=findings, warnings=warnings, notes=notes, profiles=profiles, differences=found
    )


def _as_key(project: Project, key: str) -> str:
    """Return the key, or a `classpath:` or `file:` pointer if it is a file's path."""
    if named := re.fullmatch(r".+\.(?:properties|ya?ml)#(.+)", key):
        raise InputError(sentence('--key takes the key alone: "{key}".', key=named[1]))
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
    """Return an environment for each way to start the application, by profile name."""
    base, plain = Environment(project, None, unlisted), Environment(project, [], unlisted)
    groups = base.groups()
    active = [name for name in base.active() if not re.search("[@$]", name)]
    known = list(dict.fromkeys([DEFAULT, *active, *sorted({*base.mentioned, *groups})]))
    for name in {name.strip() for each in chosen for name in each.split(",")} - {*known}:
        raise InputError(unknown("profile", name, known))
    fragments = {*base.included(), *active, *(name for each in groups.values() for name in each)}
    names = [",".join(active)] if active else []
    names += [name for name in known[1:] if name not in fragments]
    complete = all(key.startswith(POINTERS) or plain.get(key) for key in keys)
    # Where the base file selects among profiles, it is never run by itself.
    if not names or (complete and not (active and len(names) > 1)):
        names.insert(0, DEFAULT)
    if len(chosen or names) > MAX_PROFILES:
        raise InputError(
            sentence("over {most} profiles. Choose some with --profile.", most=MAX_PROFILES)
        )
    environments = {}
    for name in chosen or names:
        profiles = [part.strip() for part in name.split(",")]
        environments[name] = Environment(project, profiles, unlisted)
    return environments


def _unlisted(project: Project, keys: Sequence[str], loaded: Iterable[Environment]) -> list[Path]:
    """Return the other .properties files that hold a key which no loaded file has."""
    documents = [document for environment in loaded for document in environment.documents]
    lacking = []
    for key in keys:
        if not any(each.get(key) for each in documents):
            lacking.append(key)
    if not lacking:
        return []

    def holds_one(path: Path) -> bool:
        return any(each.get(key) for each in project.documents(path) for key in lacking)

    paths = list(filter(holds_one, project.other_files()))
    profile_prefixes = tuple(f"{path.stem}-" for path in paths)
    return [path for path in paths if not path.stem.startswith(profile_prefixes)]


def _require_keys(project: Project, keys: Sequence[str], loaded: list[Environment]) -> None:
    documents = [document for environment in loaded for document in environment.documents]
    for key in keys:
        if key.startswith(POINTERS) or any(each.get(key) for each in documents):
            continue
        where = Where(shown(project.root))
        if not documents:
            modules = [shown(path.parents[2]) for path in project.root.glob(f"*/{RESOURCES}")]
            hint = (
                sentence(" Name one module: {modules}.", modules=listed(sorted(modules)))
                if modules
                else ""
            )
            problem = sentence(
                "no application.yml or .properties file here sets anything.{hint}", hint=hint
            )
            raise InputError(problem, where)
        error = no_such_key(key, documents, where)
        unread = [gap for each in loaded for gap in each.gaps][:1]
        raise InputError(
            joined(
                " ",
                [error.message, *(sentence("Also, {message}", message=g.message) for g in unread)],
            ),
            where,
        )


class _Reading:
    """Reads one profile after another, and gathers their findings and warnings."""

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
            options[option] = ProfileValue(hidden(text), values[-1].where)
        return Profile(name, environment.profiles, prompts, options)

    def _add(self, problems: Iterable[Remark]) -> None:
        for problem in problems:
            (self.warnings if problem.code == "run-time-value" else self.findings).append(problem)

    def _note(self, filled: Filled) -> Filled:
        self.variables |= filled.from_environment
        return filled

    def _prompt(self, profile: str, environment: Environment, key: str) -> ProfileValue | None:
        found = find_text(environment, key)
        if not found or not found.text.strip():
            message = sentence("the profile {profile} has no prompt here.", profile=profile)
            where = found.where if found else Where()
            self.findings.append(Remark("missing-prompt", message, where, key))
            return None
        self._add(found.problems)
        found = found._replace(text=hidden(found.text))
        fresh = (key, found.where, found.text) not in self._checked
        self._checked.add((key, found.where, found.text))
        if not self._note(found.filled).unresolved and fresh:
            for certain, remark in template_problems(found, key, self._syntax, self._cases):
                (self.findings if certain else self.warnings).append(remark)
        return ProfileValue(found.text, found.where)

    def other_garbling(self) -> list[Remark]:
        named = {finding.where for finding in self.findings if finding.code == "garbled-text"}
        others = {where: key for where, key in self._garbled.items() if where not in named}
        if not others:
            return []
        keys = labelled(counted(len(others), "other key"), listed(list(others.values())))
        message = sentence(
            "Spring reads .properties as ISO-8859-1, which garbles {keys}.", keys=keys
        )
        return [Remark("garbled-text", message, next(iter(others)))]


def _differences(profiles: list[Profile], intended: Sequence[str]) -> list[Difference]:
    found = []
    for name in dict.fromkeys(name for each in profiles for name in each.prompts | each.options):
        settings = {profile.name: profile.setting(name) for profile in profiles}
        values = {profile: own.value if own else None for profile, own in settings.items()}
        if len(set(values.values())) > 1:
            bound = _bound(name, profiles, intended)
            found.append(Difference(name, values, len({values[each.name] for each in bound}) < 2))
    return found


def _bound(name: str, profiles: list[Profile], intended: Sequence[str]) -> list[Profile]:
    """The profiles that have to agree on the setting."""
    bound = []
    for profile in profiles:
        if not any(_covers(declared, profile, name) for declared in intended):
            bound.append(profile)
    return bound


def _covers(declaration: str, profile: Profile, name: str) -> bool:
    who, _, what = declaration.rpartition(":")
    names = [name.rpartition(":")[2]] + (["prompt"] if name in profile.prompts else [])
    return fnmatchcase(profile.name, who or "*") and any(
        fnmatchcase(relaxed(each), relaxed(what.strip())) for each in names
    )


def _undeclared(
    found: list[Difference], profiles: list[Profile], intended: Sequence[str]
) -> Iterator[Remark]:
    for difference in (each for each in found if not each.intended):
        name, groups = difference.name, dict[str | None, list[Profile]]()
        for profile in _bound(name, profiles, intended):
            groups.setdefault(difference.values[profile.name], []).append(profile)
        odd = min(reversed(groups.values()), key=len)[0]
        shared = len(os.path.commonprefix([value for value in groups if value is not None]))  # noqa: RUF071
        sides = joined(
            "; ",
            [
                sentence(
                    "{value} in {holders}",
                    value=_from(value, shared),
                    holders=listed([profile.name for profile in holders]),
                )
                for value, holders in groups.items()
            ],
        )
        short = "prompt" if name.startswith(("classpath", "file:")) else name
        message = sentence(
            "{sides}. If that is meant, pass --intended {name}:{short}.",
            sides=sides,
            name=odd.name,
            short=short,
        )
        setting = odd.setting(name) or next(filter(None, (p.setting(name) for p in profiles)))
        yield Remark("profiles-differ", message, setting.where, name)


def _from(value: str | None, differs_at: int) -> str:
    """Return a value quoted, and cut to the part where it starts to differ."""
    if value is None:
        return sentence("not set")
    start = max(0, differs_at - _AROUND) if len(value) > _SHOWN else 0
    part = value[start : start + _SHOWN].replace("\n", "\\n")
    return f'"{"…" * bool(start)}{part}{"…" * (len(value) > start + _SHOWN)}"'


def _idle(
    found: list[Difference], profiles: list[Profile], intended: Sequence[str]
) -> Iterator[Remark]:
    for declared in intended:
        if not any(_covers(declared, each, it.name) for it in found for each in profiles):
            yield Remark(
                "idle-declaration",
                sentence('--intended "{declared}" covers nothing.', declared=declared),
                NOWHERE,
            )
