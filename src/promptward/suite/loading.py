"""A suite: its settings and cases, from a suite file, from arguments, or from both."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from promptward.checks.base import Setup
from promptward.core.case import Case
from promptward.core.conversation import SIMULATOR
from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.core.model import Model
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.files.nodes import Map, place
from promptward.files.text import locate
from promptward.store.folder import DEFAULT_FOLDER
from promptward.suite.case_files import Notice, find_case_files, holds_tests
from promptward.suite.cases import Defaults, read_cases, read_vars
from promptward.suite.check_models import check_model
from promptward.suite.coverage import unused_categories
from promptward.suite.expectations import written
from promptward.suite.named_prompts import NamedPrompt, belonging_to
from promptward.suite.prompt_sources import find_prompt
from promptward.suite.security import after, security_cases
from promptward.suite.suite_file import SuiteFile, find_suite_file, read_suite_file

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suite:
    """A suite's settings, from which its prompt and cases are read on request."""

    folder: Path
    settings: SuiteFile
    document: Map
    notices: list[Notice] = field(default_factory=list)  # added to as cases are read
    mentioned: set[str] = field(default_factory=set, kw_only=True)  # by the cases' templates
    inline: list[Map] = field(default_factory=list, kw_only=True)  # in place of its case files

    @property
    def store(self) -> Path:
        return locate(self.folder, self.settings.store or DEFAULT_FOLDER)

    @property
    def models(self) -> dict[str, Model]:
        """The models that help with checking, by role."""
        roles = {"judge": self.settings.judge, "embeddings": self.settings.embeddings}
        return {
            role: check_model(role, own, self.settings.model, self.where(role))
            for role, own in roles.items()
            if own is not None
        }

    @property
    def simulator(self) -> Model:
        """The model that plays simulated users: its own, else the judge, else the suite's."""
        main = self.settings.model
        if own := self.settings.simulator or self.settings.judge:
            return check_model(SIMULATOR, own, main, self.where(SIMULATOR))
        endpoint = Model(main.name, main.provider, main.base_url, main.api_key_env, main.headers)
        return structs.replace(endpoint, timeout=main.timeout, retries=main.retries)

    def where(self, key: str) -> Where:
        return place(self.document, key, NOWHERE)

    def named(self, name: str | None) -> "Suite":
        """This suite with only the entry of `prompts` called `name`. None keeps them all."""
        prompts = self.settings.prompts
        if name is None:
            return self
        if name not in prompts:
            raise InputError(unknown(sentence("prompt name"), name, prompts), self.where("prompts"))
        return replace(self, settings=structs.replace(self.settings, prompts={name: prompts[name]}))

    def _entry(self) -> NamedPrompt | None:
        """The one entry of `prompts`, for a job that cannot mean several."""
        entries = self.settings.prompts
        if len(entries) > 1:
            problem = sentence(
                "this suite has several prompts. Pass --prompt-name: {entries}.",
                entries=", ".join(entries),
            )
            raise InputError(problem, self.where("prompts"))
        return next(iter(entries.values()), None)

    def prompt(self, path: Path | None = None) -> Prompt:
        """The prompt at `path`, else the suite's own, over the suite's model settings."""
        own = self._entry() or self.settings
        if path is not None:
            prompt = find_prompt(path)
        elif own.prompt:
            at = self.where("prompts" if self.settings.prompts else "prompt")
            prompt = find_prompt(locate(self.folder, own.prompt), at)
        else:
            raise InputError('no prompt. Pass --prompt FILE, or set "prompt" in promptward.yaml.')
        model = prompt.model.over(own.model.over(self.settings.model))
        truncate = prompt.truncate or own.truncate or self.settings.truncate
        return structs.replace(prompt, model=model, truncate=truncate)

    def bare_prompt(self) -> Prompt:
        """A prompt that sends each case as it stands, to the suite's model."""
        where = Where("(no prompt)")
        system, user = Template("", where), Template("{{ input }}", where)
        return Prompt(system, user, model=self.settings.model, truncate=self.settings.truncate)

    def with_input_column(self, name: str | None) -> "Suite":
        """This suite, reading its cases' input from the column `name`, if one is given."""
        if not name:
            return self
        return replace(self, settings=structs.replace(self.settings, input_column=name))

    def defaults(self) -> Defaults:
        """The checks, variables and settings that every case gets."""
        settings, setup = self.settings, Setup(self.folder, self.models)
        checks = [
            *written(settings.expect, "expect", self.where("expect"), setup),
            *written(settings.prefer, "prefer", self.where("prefer"), setup),
        ]
        variables = read_vars(settings.vars, self.where("vars"))
        categories = {fold(name): rules for name, rules in settings.categories.items()}
        limit = settings.context_limit
        if len(settings.prompts) == 1 and (entry := self._entry()):
            at = self.where("prompts")
            checks += written(entry.expect, "expect", at, setup)
            checks += written(entry.prefer, "prefer", at, setup)
            variables |= read_vars(entry.vars, at)
            limit = entry.context_limit or limit
        column = settings.input_column or ""
        return Defaults(variables, checks, setup, settings.encoding, categories, limit, column)

    def case_files(self, patterns: Sequence[str] = ()) -> list[Path]:
        """The files named from the working folder, else the suite's own."""
        if patterns:
            return find_case_files(patterns, Path(), NOWHERE)
        if named := [file for entry in self.settings.prompts.values() for file in entry.cases]:
            return find_case_files(named, self.folder, self.where("prompts"))
        if self.settings.cases:
            return find_case_files(self.settings.cases, self.folder, self.where("cases"))
        problem = sentence('no cases. Pass --cases FILE, or set "cases" in promptward.yaml.')
        if not self.document.where.file:
            problem = sentence(
                "no cases, and no promptward.yaml here. Pass --cases FILE or --suite FILE."
            )
        raise InputError(problem, self.where("cases"))

    def cases(self, patterns: Sequence[str] = ()) -> list[Case]:
        """The team's own cases, then the security group."""
        if patterns or self.inline:
            self._entry()
        cases = [] if self.settings.prompts else self._cases(patterns)
        for name in self.settings.prompts:
            cases += [belonging_to(name, case) for case in self.named(name)._cases(patterns)]
        cases.sort(key=lambda case: bool(case.attack))
        self.notices.extend(unused_categories(self.document.get("categories"), cases))
        return cases

    def _cases(self, patterns: Sequence[str]) -> list[Case]:
        own, defaults = self._entry() or self.settings, self.defaults()
        sources = [self.inline] if self.inline else self.case_files(patterns)
        cases = read_cases(sources, defaults, self.notices, self.mentioned)
        security = own.security or self.settings.security
        if not (security and security.enabled) or ((patterns or self.inline) and own.cases):
            return cases
        where = self.where("security" if self.settings.security else "prompts")
        # The prompt may need variables that only cases give.
        variables = cases[0].vars | read_vars(security.vars, where)
        group = security_cases(security, variables, self.settings.mock, defaults.setup, where)
        return after(cases, group)


def load_suite(path: Path | None = None) -> Suite:
    """The suite file at or in `path`, else the working folder's, else the defaults."""
    file = find_suite_file(path or Path()) if path is None or path.is_dir() else path
    log.info("suite file: %s", file or "none")
    if file is None:
        return Suite(path or Path(), SuiteFile(), Map(NOWHERE))
    settings, document = read_suite_file(file)
    if settings.prompt and not settings.cases and holds_tests(locate(file.parent, settings.prompt)):
        settings = structs.replace(settings, cases=[settings.prompt])
    return Suite(file.parent, settings, document)
