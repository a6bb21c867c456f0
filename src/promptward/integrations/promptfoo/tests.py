"""A config's tests, with its default test, scenarios and variable lists spelt out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where, nearest
from promptward.core.sentence import labelled, sentence
from promptward.files.json_document import parse_json_lines
from promptward.files.nodes import Map, is_null, place, plain
from promptward.files.text import read_text, shown
from promptward.files.typed import convert
from promptward.integrations.promptfoo.csv_tests import read_table_tests
from promptward.integrations.promptfoo.ledger import CheckEntry, ImportLedger, Unconvertible
from promptward.integrations.promptfoo.references import FILE, References, is_file, listed
from promptward.integrations.promptfoo.values import printed, stringified
from promptward.templates.jinja import MAX_RENDERED_CHARACTERS

MAX_CASES = 100_000

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}", re.ASCII)
_PASSES = 5  # promptfoo's own limit on variables that name variables
_KEYS = ("vars", "assert", "options", "metadata", "threshold", "description")


@dataclass(frozen=True)
class Test:
    """One promptfoo test."""

    where: Where
    vars: dict[str, Any] = field(default_factory=dict)
    asserts: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # its other keys
    places: dict[str, Where] = field(default_factory=dict)  # of its settings and options
    skip: str = ""  # why it cannot be run
    id: str = ""
    losses: list[CheckEntry] = field(default_factory=list)

    def at(self, key: str) -> Where:
        return self.places.get(key, self.where)

    def over(self, base: "Test") -> "Test":
        """This test, with `base` supplying what it leaves out."""
        inherited = [] if self.options.get("disableDefaultAsserts") is True else base.asserts
        filled = {key: value for key, value in self.options.items() if value not in ("", None)}
        return Test(
            self.where,
            base.vars | self.vars,
            inherited + self.asserts,
            base.options | filled,
            base.metadata | self.metadata,
            base.settings | self.settings,
            base.places | self.places,
            self.skip or base.skip,
            losses=base.losses + self.losses,
        )


class TestReader:
    """Reads a config's tests from wherever it keeps them."""

    def __init__(self, references: References, ledger: ImportLedger) -> None:
        self._references = references
        self._ledger = ledger

    def read(self, config: Map) -> list[Test]:
        default = next(self._tests(config, "defaultTest"), Test(config.where))
        default.settings.pop("description", None)
        written = [*self._tests(config, "tests"), *self._scenarios(config)]
        if not written and listed(config.get("tests")):
            where = place(config, "tests", config.where)
            raise InputError("the files named here hold no test.", where)
        tests: list[Test] = []
        for test in written or [Test(config.where)]:
            tests += self._expanded(test.over(default), MAX_CASES - len(tests))
        return tests

    def _scenarios(self, config: Map) -> Iterator[Test]:
        where, number = place(config, "scenarios", config.where), 0
        for node in self._references.items(config.get("scenarios"), where):
            if not isinstance(node, Map) or "config" not in node:
                raise InputError('a scenario needs "config" and "tests".', place(node, None, where))
            tests = list(self._tests(node, "tests")) or [Test(node.where)]
            for data in self._tests(node, "config"):
                number += 1
                require_room(number * len(tests), MAX_CASES, data.where)
                data.metadata.setdefault("conversationId", f"scenario-{number}")
                yield from (test.over(data) for test in tests)

    def _tests(self, owner: Map, key: str) -> Iterator[Test]:
        where = place(owner, key, owner.where)
        for entry in listed(owner.get(key)):
            try:
                for node in self._nodes(entry, where):
                    yield self._test(node, where)
            except Unconvertible as error:
                reason = labelled(key, error)
                self._ledger.lose(where, reason)
                yield Test(where, skip=reason)

    def _nodes(self, entry: Any, where: Where) -> Iterator[Any]:
        """The tests that one entry of `tests` holds or names, as they are written."""
        for node in self._references.items(entry, where):
            if isinstance(node, dict) and "path" in node and "vars" not in node:
                node = node["path"]
            if not isinstance(node, str):
                yield node
                continue
            if ".xlsx#" in node.lower():
                raise Unconvertible(sentence("only a workbook's first sheet is read"))
            for path in self._references.paths(node, where):
                if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
                    yield from read_table_tests(path, where)
                elif path.suffix.lower() == ".jsonl":
                    text = read_text(path, named_at=where)
                    yield from (row for row, _ in parse_json_lines(text, shown(path)))
                else:
                    yield from self._references.items(self._references.document(path, where), where)

    def _test(self, node: Any, where: Where) -> Test:
        own = convert(node, dict[str, object], sentence("a test"), where)
        where = place(node, None, where)

        def mapping(key: str) -> dict[str, Any]:
            found = self._references.followed(own.get(key), where)
            return convert(found, dict[str, Any], key, place(node, key, where))

        losses = [
            self._ledger.lose(
                place(node, key, where),
                sentence('promptfoo ignores "{key}": try "assert"', key=key),
            )
            for key in own
            if key not in _KEYS and nearest(key, ["assert", "assertions"], cutoff=0.8)
        ]
        places = {key: place(own.get("options"), key, where) for key in mapping("options")}
        variables = own.get("vars")
        if isinstance(variables, str | list) and not is_null(variables):
            variables = self._variable_files(listed(variables), where)
        else:
            variables = mapping("vars")
        return Test(
            where,
            variables,
            list(self._references.items(own.get("assert"), place(node, "assert", where))),
            mapping("options"),
            mapping("metadata"),
            {key: plain(value) for key, value in own.items() if key not in _KEYS[:4]},
            places | {key: place(node, key, where) for key in own},
            losses=losses,
        )

    def _variable_files(self, names: list[Any], where: Where) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        for name in convert(names, list[str], "vars", where):
            for path in self._references.paths(name, where, Path(where.file).parent):
                document = self._references.document(path, where)
                variables |= convert(document, dict[str, Any], "vars", Where(shown(path), 1))
        return variables

    def _expanded(self, test: Test, room: int) -> list[Test]:
        """One test for each combination of the variables that hold a list of texts."""
        try:
            choices = [self._choices(value, test) for value in test.vars.values()]
            require_room(prod(map(len, choices)), room, test.where)
            return [
                replace(test, vars=self._filled(dict(zip(test.vars, values, strict=True)), test))
                for values in product(*choices)
            ]
        except Unconvertible as error:
            reason = sentence("vars: {error}", error=error)
            self._ledger.lose(test.at("vars"), reason)
            return [replace(test, skip=reason)]

    def _choices(self, value: Any, test: Test) -> list[Any]:
        if test.options.get("disableVarExpansion"):
            return [value]
        if is_file(value):
            paths = self._references.paths(value, test.at("vars"))
            return [f"{FILE}{path.absolute()}" for path in paths]
        return value if isinstance(value, list) and value and isinstance(value[0], str) else [value]

    def _filled(self, variables: dict[str, Any], test: Test) -> dict[str, Any]:
        """The variables, with files read in and the variables that they name filled in."""
        for name, value in variables.items():
            if is_file(value) or (isinstance(value, str) and value.startswith("package:")):
                path = self._references.path(value)
                if path.suffix.lower() in (".yaml", ".yml"):
                    value = stringified(self._references.content(value, test.at("vars")))
                else:
                    value = read_text(path, named_at=test.at("vars")).strip()
            variables[name] = value.removesuffix("\n") if isinstance(value, str) else value
        for name in [name for name, value in variables.items() if isinstance(value, str)] * _PASSES:
            text = variables[name]
            if (found := _PLACEHOLDER.search(text)) and found[1] in variables:
                variables[name] = text.replace(found[0], printed(variables[found[1]]), 1)
                if len(variables[name]) > MAX_RENDERED_CHARACTERS:
                    problem = sentence(
                        '"{name}" expands past {most:,} characters.',
                        name=name,
                        most=MAX_RENDERED_CHARACTERS,
                    )
                    raise InputError(problem, test.at("vars"))
        return variables


def require_room(count: int, room: int, where: Where) -> None:
    if count > room:
        raise InputError(
            sentence("the tests expand to more than {most:,} cases. Split them.", most=MAX_CASES),
            where,
        )
