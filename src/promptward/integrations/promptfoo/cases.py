"""A test as a row of a case file, with its assertions and weights as `expect` and `prefer`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import clause, labelled, sentence
from promptward.files.nodes import place, plain
from promptward.integrations.promptfoo import VOCABULARY
from promptward.integrations.promptfoo.assertions import AssertionScope, convert_assertion
from promptward.integrations.promptfoo.graded import NEED_A_THRESHOLD
from promptward.integrations.promptfoo.layout import CaseKeys
from promptward.integrations.promptfoo.ledger import CheckEntry, ImportLedger, Unconvertible
from promptward.integrations.promptfoo.references import listed
from promptward.integrations.promptfoo.tests import Test
from promptward.integrations.promptfoo.values import (
    UniqueNames,
    literal,
    printed,
    slug,
    stringified,
)

_TEST = VOCABULARY["test"]
_GRADERS = ("judge", "similar")
_SCORED = (*_GRADERS, "script")  # these may give a score between 0 and 1


def prepared(tests: list[Test]) -> list[Test]:
    """Each test with its id, and with the reason why it cannot be run if there is one."""
    names, stored, found = UniqueNames(), set[str](), []
    for number, test in enumerate(tests, 1):
        skip, where = test.skip, test.where
        for key, reason in _TEST["unrunnable"].items():
            if test.settings.get(key):
                skip, where = labelled(key, reason), test.at(key)
        if stored and (used := stored & set(re.findall(r"\{\{\s*(\w+)", repr(test.vars)))):
            skip = sentence(
                'storeOutputAs: "{used}" is another test\'s answer. Try "turns"', used=min(used)
            )
        if name := test.options.get("storeOutputAs"):
            stored.add(printed(name))
        wanted = slug(printed(test.settings.get("description"))) or f"test-{number}"
        places = test.places | ({"skip": where} if skip != test.skip else {})
        found.append(replace(test, id=names.take(wanted), skip=skip, places=places))
    return found


def build_case(
    test: Test,
    said: CaseKeys | Unconvertible,
    checks: dict[str, list[CheckEntry]],
    ledger: ImportLedger,
) -> dict[str, Any]:
    """A test's row, with a skipped check for each of its options that was not converted."""
    losses = []
    for key in _TEST["code"]:
        if test.options.get(key) or test.settings.get(key):
            losses.append(
                ledger.lose(
                    test.at(key), sentence("{key}: it is code, which is never run", key=key)
                )
            )
    for key in test.options:
        if key not in _TEST["options"] + _TEST["code"]:
            losses.append(
                ledger.lose(test.at(key), sentence('the option "{key}" has no equivalent', key=key))
            )
    if "skip" in test.places:
        ledger.lose(test.at("skip"), test.skip)
    more = {
        "category": printed(test.metadata.get("category")),
        "tags": [printed(tag) for tag in listed(test.metadata.get("tags"))],
        "skip": test.skip and sentence("not converted: {reason}", reason=test.skip),
        "expect": checks["expect"] + test.losses + losses,
        "prefer": checks["prefer"],
    }
    case = {"id": test.id}
    if description := printed(test.settings.get("description")):
        case["description"] = description
    said = {"input": ""} if isinstance(said, Unconvertible) else said
    return case | said | {key: value for key, value in more.items() if value}


class Scoring:
    """Converts tests' assertions, and collects the graders that they name."""

    def __init__(self, ledger: ImportLedger, vet: Callable[[CheckEntry], str]) -> None:
        self._ledger = ledger
        self._vet = vet
        self.graders: dict[str, list[tuple[Any, Where]]] = {}  # by the check that needs one

    def checks(self, test: Test, scope: AssertionScope) -> dict[str, list[CheckEntry]]:
        """A test's checks, under "expect" and "prefer"."""
        found: dict[str, list[CheckEntry]] = {"expect": [], "prefer": []}
        threshold = test.settings.get("threshold")
        for level, check in self._weighed(
            test.asserts, threshold, test.at("threshold"), test, scope
        ):
            if "skipped" in check or check not in found[level]:
                found[level].append(check)
        return found

    def _weighed(
        self, nodes: list[Any], threshold: Any, where: Where, test: Test, scope: AssertionScope
    ) -> list[tuple[str, CheckEntry]]:
        """Each check of a list of assertions, with the level that weights and threshold give it."""
        found, weights = [], []
        for node in nodes:
            at = place(node, None, test.where)
            assertion = plain(node)
            if not isinstance(assertion, dict) or not isinstance(assertion.get("type"), str):
                raise InputError('an assertion needs a "type".', at)
            weight = assertion.get("weight", 1)
            if type(weight) not in (int, float):
                raise InputError('"weight" must be a number.', place(node, "weight", at))
            if assertion["type"] == "assert-set":
                inner = list(scope.references.items(node.get("assert"), at))
                if any(isinstance(each, dict) and "assert" in each for each in inner):
                    raise InputError('an "assert-set" cannot hold another.', at)
                own = self._weighed(inner, assertion.get("threshold"), at, test, scope)
            else:
                own = [("expect", check) for check in self._converted(assertion, at, test, scope)]
            if assertion["type"] in NEED_A_THRESHOLD and not assertion.get("threshold"):
                own = [("prefer" if "judge" in check else level, check) for level, check in own]
            weights += [weight] if weight else []
            found += own if weight else [("prefer", check) for _, check in own]
        scored = any(check.keys() & _SCORED for _, check in found)
        partial = scored or any(node["type"] == "assert-set" for node in nodes)
        if threshold is None or not nodes or (not partial and _needs_all(threshold, weights)):
            return found
        problem = sentence(
            'threshold {threshold}: scores are not weighed. Its checks are under "prefer"',
            threshold=threshold,
        )
        return [("expect", self._ledger.lose(where, problem))] + [("prefer", c) for _, c in found]

    def _converted(
        self, assertion: dict[str, Any], where: Where, test: Test, scope: AssertionScope
    ) -> list[CheckEntry]:
        """One assertion's checks, or a skipped check that says why it has none."""
        key, kind = (where, stringified(assertion)), assertion["type"]
        try:
            found: list[CheckEntry] = literal(convert_assertion(assertion, scope, where))
            if problem := next(filter(None, map(self._vet, found)), ""):
                raise Unconvertible(clause(problem))
            own_prompt = assertion.get("rubricPrompt") or test.options.get("rubricPrompt")
            if own_prompt and "judge" in found[0]:
                raise Unconvertible(
                    sentence('it has a "rubricPrompt". Give "judge" a "prompt" of its own')
                )
        except Unconvertible as error:
            self._ledger.count(key, converted=False)
            value = None if kind.endswith("webhook") else assertion.get("value")
            source = value if isinstance(value, str) else stringified(value) if value else ""
            return [self._ledger.lose(where, labelled(kind, error), source)]
        self._ledger.count(key, converted=True)
        if found[0].get("script", {}).get("disabled"):
            self._ledger.disable(where, kind)
        if "refuses" in found[0]:
            self._ledger.note(
                where, sentence("{kind}: promptward tells a refusal by its own rules", kind=kind)
            )
        for name in found[0].keys() & _GRADERS:
            grader = assertion.get("provider") or test.options.get("provider")
            self.graders.setdefault(name, []).append((grader, where))
        return found


def _needs_all(threshold: Any, weights: list[float]) -> bool:
    """Whether failing even the lightest assertion brings the score below the threshold."""
    if type(threshold) not in (int, float) or not weights or min(weights) < 0:
        return False
    return bool((sum(weights) - min(weights)) / sum(weights) < threshold <= 1)
