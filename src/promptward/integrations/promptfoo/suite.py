"""The files of the new suite: every prompt on every provider, as promptfoo runs them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from promptward.core.errors import InputError, Where, nearest
from promptward.core.model import Model
from promptward.core.text import listed
from promptward.files.nodes import Map, place, plain
from promptward.files.text import shown
from promptward.files.typed import convert
from promptward.files.yaml_writing import dump_yaml
from promptward.integrations.promptfoo.assertions import Setting
from promptward.integrations.promptfoo.cases import build_case, prepared
from promptward.integrations.promptfoo.layout import input_name, lay_out, never_given
from promptward.integrations.promptfoo.ledger import Ledger, Unconvertible, Written
from promptward.integrations.promptfoo.prompts import SourcePrompt, read_prompts
from promptward.integrations.promptfoo.providers import (
    ECHO,
    Settings,
    SourceProvider,
    model_settings,
    read_provider,
)
from promptward.integrations.promptfoo.references import DOCUMENTS, References
from promptward.integrations.promptfoo.scoring import Scoring
from promptward.integrations.promptfoo.tests import MAX_CASES, TestReader, require_room
from promptward.integrations.promptfoo.values import Names, printed, slug

_ECHO_MODULE = '''\
def reply(body):
    """Answers with the prompt itself."""
    return body["messages"][-1]["content"]
'''
_LOST_KEYS = {
    "extensions": "hooks are code, which is never run",
    "nunjucksFilters": "filters are code, which is never run",
    "redteam": 'attacks are not generated. Try "security" in the suite file',
}
_NOTED_KEYS = {
    "env": "its values were not copied. Set them in the environment",
    "derivedMetrics": "left out, as they decide no test",
}
_READ_KEYS = (
    *("prompts", "providers", "targets", "tests", "defaultTest", "scenarios"),
    *("evaluateOptions", "commandLineOptions"),
)
# These label or store promptfoo's own results, or are targets of `$ref`, and decide no test.
_IDLE_KEYS = (
    *("$schema", "description", "tags", "metadata", "outputPath", "sharing"),
    *("writeLatestResults", "definitions", "assertionTemplates"),
)
_TEST_KEYS = ("assert", "asserts", "assertions", "vars", "options", "threshold", "transform")
_RESERVED_DEVICES = {"con", "prn", "aux", "nul"}
_DEFAULT_EMBEDDINGS = "openai:embedding:text-embedding-3-large"


class Rules(NamedTuple):
    """What a case file accepts."""

    vet: Callable[[Written], str]  # what is wrong with a check, or ""
    reserved: Callable[[str], bool]  # whether no variable may have this name


class Conversion:
    """`files` holds the text of each new file, by its path in the suite's folder."""

    def __init__(self, path: Path, rules: Rules) -> None:
        self.ledger = Ledger()
        self.files = {"promptward.yaml": ""}
        self.cases = 0
        self._rules = rules
        self._references = References(path)
        self._scoring = Scoring(self.ledger, rules.vet)
        self._paths: dict[tuple[str, str], str] = {}
        self._file_names = {"prompts": Names(), "cases": Names()}
        if path.suffix.lower() not in DOCUMENTS:
            raise InputError(
                "only a YAML or JSON config is read: code is never run.", Where(shown(path))
            )
        config = self._references.document(path, Where())
        if not isinstance(config, Map) or not config.keys() & {"prompts", "providers", "targets"}:
            problem = 'this is no promptfoo config: it has neither "prompts" nor "providers".'
            raise InputError(problem, Where(shown(path)))
        self._config = config
        try:
            self._tests = prepared(TestReader(self._references, self.ledger).read(config))
            self.files["promptward.yaml"] = dump_yaml(self._suite())
        except Unconvertible as error:
            raise InputError(f"{error}.", config.where) from None

    def _at(self, key: str) -> Where:
        return place(self._config, key, self._config.where)

    def _providers(self) -> list[SourceProvider]:
        key = "targets" if "targets" in self._config else "providers"
        nodes = self._references.items(self._config.get(key), self._at(key))
        return [read_provider(plain(node), place(node, None, self._at(key))) for node in nodes] or [
            SourceProvider(self._at(key), "")
        ]

    def _suite(self) -> dict[str, Any]:
        prompts = read_prompts(self._config, self._references, self.ledger)
        providers = self._providers()
        require_room(len(prompts) * len(providers) * len(self._tests), MAX_CASES, self._at("tests"))
        main = input_name([prompt.text for prompt in prompts], self._tests)
        entries, names, stems = {}, Names(), Names()
        for number, prompt in enumerate(prompts, 1):
            stem = stems.take(slug(prompt.name) or f"prompt{f'-{number}' * (len(prompts) > 1)}")
            for provider in [each for each in providers if prompt.is_among(each.prompts)]:
                model = slug(provider.label or provider.name.rpartition("/")[2].partition(":")[2])
                parts = [stem] * (len(prompts) > 1) + [model or "model"] * (len(providers) > 1)
                name = names.take("-".join(parts) or stem)
                if entry := self._entry(replace(prompt, name=stem), provider, name, main):
                    entries[name] = entry
        if not entries:
            raise InputError("no test applies to any prompt and provider.", self._at("tests"))
        first, *others = entries.values()
        graders = self._graders(first.get("model", {}))
        # A grader with no endpoint of its own would take the suite's.
        apart = graders and first.get("model", {}).keys() & {"base_url", "api_key_env", "headers"}
        suite: dict[str, Any] = {"prompts": entries} if others or apart else first
        general = self._general()
        losses = [*suite.get("expect", []), *general.pop("expect", [])]
        return suite | graders | general | ({"expect": losses} if losses else {})

    def _entry(
        self, prompt: SourcePrompt, provider: SourceProvider, name: str, main: str
    ) -> dict[str, Any] | None:
        tests = [
            test
            for test in self._tests
            if prompt.is_among(test.settings.get("prompts"))
            and provider.is_among(test.settings.get("providers"))
        ]
        if not tests:
            return None
        own = prompt.config if isinstance(prompt.config, dict) else {}
        settings, losses = self._settings(replace(provider, config=provider.config | own))
        layout = lay_out(prompt.text, tests, main, self._rules.reserved)
        if not layout.templated:
            problem = "its messages are built by template logic, so the cases hold them ready made"
            self.ledger.note(prompt.where, f"the prompt {prompt.name}: {problem}")
        if missing := never_given(prompt.text, tests):
            self.ledger.note(prompt.where, f"no test gives {listed(missing)}, so it prints empty")
        if prompt.problem:
            self.ledger.lose(prompt.where, f"the prompt {prompt.name}: {prompt.problem}")
        if provider.id == "echo":
            self.files[f"{ECHO.partition(':')[0]}.py"] = _ECHO_MODULE
            if layout.system or any(isinstance(c, dict) and "history" in c for c in layout.cases):
                losses.append(self.ledger.lose(provider.where, "echo: of a list of messages"))
        shape = settings.model.get("response_format")
        parsed = isinstance(shape, dict) and shape.get("type") == "json_schema"
        cases = []
        for test, said in zip(tests, layout.cases, strict=True):
            transforms = [provider.transform, test.options.get("transform")]
            transforms[1] = transforms[1] or test.options.get("postprocess")
            setting = Setting(test.vars, transforms, parsed, bool(settings.tools), self._references)
            if not test.skip and (prompt.problem or isinstance(said, Unconvertible)):
                reason = f"the prompt {prompt.name}: {prompt.problem or said}"
                test = replace(test, skip=reason, places=test.places | {"skip": prompt.where})
            cases.append(build_case(test, said, self._scoring.checks(test, setting), self.ledger))
        front: dict[str, Any] = {"user": layout.user} if layout.user else {}
        front |= {"tools": settings.tools} if settings.tools else {}
        text = layout.system.strip()
        if not (front or text):  # an empty prompt file is refused
            front = {"user": "{{ input }}"}
        if front or text.startswith("---"):
            text = f"---\n{dump_yaml(front)}---\n{text}".strip()
        entry = {
            "prompt": self._file("prompts", prompt.name, ".md", text + "\n"),
            "cases": self._file(
                "cases", name if self.cases else "tests", ".yaml", dump_yaml(cases)
            ),
            "model": settings.model,
            "expect": losses,
        }
        self.cases += len(cases)
        return {key: value for key, value in entry.items() if value}

    def _file(self, folder: str, name: str, suffix: str, text: str) -> str:
        """The path of a file with this text. Entries share one where they can."""
        if (folder, text) not in self._paths:
            name = self._file_names[folder].take(name + "-1" * (name in _RESERVED_DEVICES))
            self._paths[folder, text] = f"{folder}/{name}{suffix}"
            self.files[self._paths[folder, text]] = text
        return self._paths[folder, text]

    def _settings(self, provider: SourceProvider) -> tuple[Settings, list[Written]]:
        if not provider.id:
            return Settings(), []
        try:
            settings = model_settings(provider, self._references, self.ledger)
            convert(settings.model, Model, "the provider", provider.where)
        except Unconvertible as error:
            return Settings(), [self.ledger.lose(provider.where, f"{provider.name}: {error}")]
        if not settings.left_out:
            return settings, []
        problem = f"{provider.name}: its settings {listed(settings.left_out)} were left out"
        return settings, [self.ledger.lose(provider.where, problem)]

    def _graders(self, tested: dict[str, Any]) -> dict[str, Any]:
        """A suite has one judge and one embedding model: the first that an assertion names."""
        graders = {}
        for check, uses in self._scoring.graders.items():
            role, kind = ("judge", "text") if check == "judge" else ("embeddings", "embedding")
            named = []
            for data, where in uses:
                if isinstance(data, dict) and data.keys() & {"text", "embedding"}:
                    data = data.get(kind)
                grader = read_provider(data, where)
                if data and (role == "judge" or "embed" in grader.id):
                    named.append(grader)
            where = named[0].where if named else uses[0][1]
            if role == "embeddings":
                named = named or [SourceProvider(where, _DEFAULT_EMBEDDINGS)]
            model = self._settings(named[0])[0].model if named else {}
            if role == "embeddings" or not model:
                fallback = tested if role == "judge" and "name" in tested else {}
                reach = ("name", "provider", "base_url", "api_key_env", "headers")
                model = {k: v for k, v in (model or fallback).items() if k in reach}
            if role == "embeddings" and model.get("provider", "openai") != "openai":
                model["provider"] = "openai-embeddings"
            graders[role] = {"name": "${LLM_MODEL}"} | model
            how = "with promptward's own grading prompt" if role == "judge" else "by cosine"
            self.ledger.note(where, f'{graders[role]["name"]} does every "{check}" check, {how}')
        return graders

    def _unread_keys(self) -> list[Written]:
        """Account for the other top-level keys. Returns a stand-in check for each that is lost."""
        losses = []
        known = (*_READ_KEYS, *_IDLE_KEYS, *_LOST_KEYS, *_NOTED_KEYS)
        for key, value in self._config.items():
            if key in known or not value:
                continue
            if key in _TEST_KEYS:
                problem = 'it is not read at the top level. Move it under "defaultTest"'
                losses.append(self.ledger.lose(self._at(key), f"{key}: {problem}"))
            elif match := nearest(key, _READ_KEYS, cutoff=0.8):
                problem = f'unknown key, perhaps meant as "{match}"'
                losses.append(self.ledger.lose(self._at(key), f"{key}: {problem}"))
            else:
                self.ledger.note(self._at(key), f"{key}: this top-level key was left out")
        return losses

    def _general(self) -> dict[str, Any]:
        for key, text in _NOTED_KEYS.items():
            if self._config.get(key):
                self.ledger.note(self._at(key), f"{key}: {text}")
        losses = [
            self.ledger.lose(self._at(key), f"{key}: {text}")
            for key, text in _LOST_KEYS.items()
            if self._config.get(key)
        ]
        losses += self._unread_keys()
        general: dict[str, Any] = {"expect": losses} if losses else {}
        for key in ("evaluateOptions", "commandLineOptions"):
            options = convert(self._config.get(key), dict[str, Any], key, self._at(key))
            if type(most := options.get("maxConcurrency")) is int:
                general["concurrency"] = min(max(most, 1), 1000)
            if (repeat := options.get("repeat", 1)) != 1:
                self.ledger.note(self._at(key), f"to repeat, pass --repeat {printed(repeat)}")
        return general
