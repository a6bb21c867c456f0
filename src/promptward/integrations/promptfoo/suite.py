"""The files of the new suite: every prompt on every provider, as promptfoo runs them."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from promptward.core.errors import InputError, Where, nearest
from promptward.core.model import Model
from promptward.core.sentence import labelled, sentence
from promptward.core.text import listed
from promptward.files.nodes import Map, place, plain
from promptward.files.text import shown
from promptward.files.typed import convert
from promptward.files.yaml_writing import dump_yaml
from promptward.integrations.promptfoo import VOCABULARY
from promptward.integrations.promptfoo.assertions import AssertionScope
from promptward.integrations.promptfoo.cases import Scoring, build_case, prepared
from promptward.integrations.promptfoo.layout import Layout, input_name, lay_out, never_given
from promptward.integrations.promptfoo.ledger import CheckEntry, ImportLedger, Unconvertible
from promptward.integrations.promptfoo.prompts import SourcePrompt, read_prompts
from promptward.integrations.promptfoo.providers import (
    ECHO,
    ModelSettings,
    SourceProvider,
    model_settings,
    read_provider,
)
from promptward.integrations.promptfoo.references import DOCUMENTS, References, selects
from promptward.integrations.promptfoo.tests import MAX_CASES, TestReader, require_room
from promptward.integrations.promptfoo.values import UniqueNames, printed, slug

log = logging.getLogger(__name__)

_ECHO_MODULE = '''\
def reply(body):
    """Answers with the prompt itself."""
    return body["messages"][-1]["content"]
'''
_KEYS = VOCABULARY["config"]
_RESERVED_DEVICES = {"con", "prn", "aux", "nul"}
_DEFAULT_EMBEDDINGS = "openai:embedding:text-embedding-3-large"


class CaseRules(NamedTuple):
    """What a case file accepts."""

    vet: Callable[[CheckEntry], str]  # what is wrong with a check, or ""
    reserved: Callable[[str], bool]  # whether no variable may have this name


class Conversion:
    """Converts a config. `files` then holds each new file's text, by its path in the suite."""

    def __init__(self, path: Path, rules: CaseRules, out: Path, trusted: bool) -> None:
        self._trusted = trusted
        self.ledger = ImportLedger()
        self.files = {"promptward.yaml": ""}
        self.cases = 0
        self._rules = rules
        self._references = References(path, out / "cases")
        self._scoring = Scoring(self.ledger, rules.vet)
        self._paths: dict[tuple[str, str], str] = {}
        self._file_names = {"prompts": UniqueNames(), "cases": UniqueNames()}
        if path.suffix.lower() not in DOCUMENTS:
            raise InputError(
                "only a YAML or JSON config is read: code is never run.", Where(shown(path))
            )
        config = self._references.document(path, Where())
        if not isinstance(config, Map) or not config.keys() & {"prompts", "providers", "targets"}:
            problem = sentence(
                'this is no promptfoo config: it has neither "prompts" nor "providers".'
            )
            raise InputError(problem, Where(shown(path)))
        self._config = config
        try:
            self._tests = prepared(TestReader(self._references, self.ledger).read(config))
            self.files["promptward.yaml"] = dump_yaml(self._suite())
        except Unconvertible as error:
            raise InputError(sentence("{message}.", message=error), config.where) from None

    def _at(self, key: str) -> Where:
        return place(self._config, key, self._config.where)

    def _providers(self) -> list[SourceProvider]:
        key = "targets" if "targets" in self._config else "providers"
        nodes = self._references.items(self._config.get(key), self._at(key))
        found = [read_provider(plain(node), place(node, None, self._at(key))) for node in nodes]
        return found or [SourceProvider(self._at(key), "")]

    def _suite(self) -> dict[str, Any]:
        """The suite file's content, with an entry for each prompt on each provider."""
        prompts = read_prompts(self._config, self._references, self.ledger)
        providers = self._providers()
        require_room(len(prompts) * len(providers) * len(self._tests), MAX_CASES, self._at("tests"))
        main = input_name([prompt.text for prompt in prompts], self._tests)
        log.debug("converting %d tests; the variable %r becomes the input", len(self._tests), main)
        entries, names, stems = {}, UniqueNames(), UniqueNames()
        for number, prompt in enumerate(prompts, 1):
            numbered = f"prompt-{number}" if len(prompts) > 1 else "prompt"
            stem = stems.take(slug(prompt.name) or numbered)
            for provider in providers:
                if not selects(provider.prompts, *prompt.labels):
                    continue
                model = slug(provider.label or provider.name.rpartition("/")[2].partition(":")[2])
                parts = [stem] if len(prompts) > 1 else []
                if len(providers) > 1:
                    parts.append(model or "model")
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
        losses = suite.get("expect", []) + self._unread_keys()
        return suite | graders | self._run_options() | ({"expect": losses} if losses else {})

    def _entry(
        self, prompt: SourcePrompt, provider: SourceProvider, name: str, main: str
    ) -> dict[str, Any] | None:
        """The entry for one prompt on one provider, or None if no test applies to the pair."""
        tests = [
            test
            for test in self._tests
            if selects(test.settings.get("prompts"), *prompt.labels)
            and selects(test.settings.get("providers"), provider.id, provider.label)
        ]
        if not tests:
            return None
        own = prompt.config if isinstance(prompt.config, dict) else {}
        settings, losses = self._settings(replace(provider, config=provider.config | own))
        layout = lay_out(prompt.text, tests, main, self._rules.reserved)
        if not layout.templated:
            problem = sentence(
                "its messages are built by template logic, so the cases hold them ready made"
            )
            self.ledger.note(
                prompt.where,
                sentence("the prompt {name}: {problem}", name=prompt.name, problem=problem),
            )
        if missing := never_given(prompt.text, tests):
            self.ledger.note(
                prompt.where,
                sentence("no test gives {missing}, so it prints empty", missing=listed(missing)),
            )
        if prompt.problem:
            self.ledger.lose(
                prompt.where,
                sentence("the prompt {name}: {problem}", name=prompt.name, problem=prompt.problem),
            )
        if provider.id == "echo":
            self.files[f"{ECHO.partition(':')[0]}.py"] = _ECHO_MODULE
            if layout.system or any(isinstance(c, dict) and "history" in c for c in layout.cases):
                losses.append(
                    self.ledger.lose(provider.where, sentence("echo: of a list of messages"))
                )
        shape = settings.model.get("response_format")
        parsed = isinstance(shape, dict) and shape.get("type") == "json_schema"
        cases = []
        for test, said in zip(tests, layout.cases, strict=True):
            transform = test.options.get("transform") or test.options.get("postprocess")
            transforms = [provider.transform, transform]
            scope = AssertionScope(
                test.vars, transforms, parsed, bool(settings.tools), self._references, self._trusted
            )
            if not test.skip and (prompt.problem or isinstance(said, Unconvertible)):
                reason = sentence(
                    "the prompt {name}: {problem}", name=prompt.name, problem=prompt.problem or said
                )
                test = replace(test, skip=reason, places=test.places | {"skip": prompt.where})
            cases.append(build_case(test, said, self._scoring.checks(test, scope), self.ledger))
        text = _prompt_file(layout, settings.tools)
        prompt_file = self._file("prompts", prompt.name, ".md", text)
        case_file = self._file("cases", name if self.cases else "tests", ".yaml", dump_yaml(cases))
        entry = {
            "prompt": prompt_file,
            "cases": case_file,
            "model": settings.model,
            "expect": losses,
        }
        self.cases += len(cases)
        return {key: value for key, value in entry.items() if value}

    def _file(self, folder: str, name: str, suffix: str, text: str) -> str:
        """The path of a file with this text. Entries share one where they can."""
        if (folder, text) not in self._paths:
            name = self._file_names[folder].take(f"{name}-1" if name in _RESERVED_DEVICES else name)
            self._paths[folder, text] = f"{folder}/{name}{suffix}"
            self.files[self._paths[folder, text]] = text
        return self._paths[folder, text]

    def _settings(self, provider: SourceProvider) -> tuple[ModelSettings, list[CheckEntry]]:
        """A provider's settings, and a skipped check for whatever of them was lost."""
        if not provider.id:
            return ModelSettings(), []
        try:
            settings = model_settings(provider, self._references, self.ledger)
            convert(settings.model, Model, sentence("the provider"), provider.where)
        except Unconvertible as error:
            return ModelSettings(), [
                self.ledger.lose(provider.where, labelled(provider.name, error))
            ]
        if not settings.left_out:
            return settings, []
        problem = sentence(
            "{name}: its settings {left_out} were left out",
            name=provider.name,
            left_out=listed(settings.left_out),
        )
        return settings, [self.ledger.lose(provider.where, problem)]

    def _graders(self, tested: dict[str, Any]) -> dict[str, Any]:
        """The suite's judge and embedding model: for each, the first that an assertion names."""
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
            how = (
                sentence("with promptward's own grading prompt")
                if role == "judge"
                else sentence("by cosine")
            )
            self.ledger.note(
                where,
                sentence(
                    '{name} does every "{check}" check, {how}',
                    name=graders[role]["name"],
                    check=check,
                    how=how,
                ),
            )
        return graders

    def _unread_keys(self) -> list[CheckEntry]:
        """Account for the other top-level keys. Returns a stand-in check for each that is lost."""
        losses, lose = [], self.ledger.lose
        for key, value in self._config.items():
            if not value or key in _KEYS["read"] + _KEYS["idle"]:
                continue
            where = self._at(key)
            if key in _KEYS["noted"]:
                self.ledger.note(where, labelled(key, _KEYS["noted"][key]))
            elif key in _KEYS["lost"]:
                losses.append(lose(where, labelled(key, _KEYS["lost"][key])))
            elif key in _KEYS["misplaced"]:
                problem = sentence('it is not read at the top level. Move it under "defaultTest"')
                losses.append(lose(where, labelled(key, problem)))
            elif match := nearest(key, _KEYS["read"], cutoff=0.8):
                losses.append(
                    lose(
                        where,
                        sentence(
                            '{key}: unknown key, perhaps meant as "{match}"', key=key, match=match
                        ),
                    )
                )
            else:
                self.ledger.note(where, sentence("{key}: this top-level key was left out", key=key))
        return losses

    def _run_options(self) -> dict[str, Any]:
        general = {}
        for key in ("evaluateOptions", "commandLineOptions"):
            options = convert(self._config.get(key), dict[str, Any], key, self._at(key))
            if type(most := options.get("maxConcurrency")) is int:
                general["concurrency"] = min(max(most, 1), 1000)
            if (repeat := options.get("repeat", 1)) != 1:
                self.ledger.note(
                    self._at(key),
                    sentence("to repeat, pass --repeat {times}", times=printed(repeat)),
                )
        return general


def _prompt_file(layout: Layout, tools: list[dict[str, Any]]) -> str:
    """A prompt file's text: the system message, under front matter where that is needed."""
    front: dict[str, Any] = {"user": layout.user} if layout.user else {}
    front |= {"tools": tools} if tools else {}
    text = layout.system.strip()
    if not (front or text):  # an empty prompt file is refused
        front = {"user": "{{ input }}"}
    if front or text.startswith("---"):
        text = f"---\n{dump_yaml(front)}---\n{text}".strip()
    return text + "\n"
