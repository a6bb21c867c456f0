"""A test's assertions, sets, weights and threshold as `expect` and `prefer`."""

from collections.abc import Callable
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.files.nodes import place, plain
from promptward.integrations.promptfoo.assertions import Setting, convert_assertion
from promptward.integrations.promptfoo.ledger import Ledger, Unconvertible, Written
from promptward.integrations.promptfoo.tests import Test
from promptward.integrations.promptfoo.values import literal, stringified

_SCORED = ("judge", "similar")  # these give a score between 0 and 1


class Scoring:
    def __init__(self, ledger: Ledger, vet: Callable[[Written], str]) -> None:
        self._ledger = ledger
        self._vet = vet
        self.graders: dict[str, list[tuple[Any, Where]]] = {}  # by the check that needs one

    def checks(self, test: Test, setting: Setting) -> dict[str, list[Written]]:
        found: dict[str, list[Written]] = {"expect": [], "prefer": []}
        threshold = test.settings.get("threshold")
        for level, check in self._set(test.asserts, threshold, test.at("threshold"), test, setting):
            if "skipped" in check or check not in found[level]:
                found[level].append(check)
        return found

    def _set(
        self, nodes: list[Any], threshold: Any, where: Where, test: Test, setting: Setting
    ) -> list[tuple[str, Written]]:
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
                inner = list(setting.references.items(node.get("assert"), at))
                if any(isinstance(each, dict) and "assert" in each for each in inner):
                    raise InputError('an "assert-set" cannot hold another.', at)
                own = self._set(inner, assertion.get("threshold"), at, test, setting)
            else:
                own = [("expect", check) for check in self._one(assertion, at, test, setting)]
            weights += [weight] if weight else []
            found += own if weight else [("prefer", check) for _, check in own]
        scored = any(name in check for _, check in found for name in _SCORED)
        partial = scored or any(node["type"] == "assert-set" for node in nodes)
        if threshold is None or not nodes or (not partial and _needs_all(threshold, weights)):
            return found
        problem = f'threshold {threshold}: scores are not weighed. Its checks are under "prefer"'
        return [("expect", self._ledger.lose(where, problem))] + [("prefer", c) for _, c in found]

    def _one(
        self, assertion: dict[str, Any], where: Where, test: Test, setting: Setting
    ) -> list[Written]:
        key, kind = (where, stringified(assertion)), assertion["type"]
        try:
            found: list[Written] = literal(convert_assertion(assertion, setting, where))
            if problem := next(filter(None, map(self._vet, found)), ""):
                raise Unconvertible(problem.rstrip("."))
            own_prompt = assertion.get("rubricPrompt") or test.options.get("rubricPrompt")
            if own_prompt and "judge" in found[0]:
                raise Unconvertible('it has a "rubricPrompt". Give "judge" a "prompt" of its own')
        except Unconvertible as error:
            self._ledger.count(key, converted=False)
            value = None if kind.endswith("webhook") else assertion.get("value")
            source = value if isinstance(value, str) else stringified(value) if value else ""
            return [self._ledger.lose(where, f"{kind}: {error}", source)]
        self._ledger.count(key, converted=True)
        for name in found[0].keys() & _SCORED:
            grader = assertion.get("provider") or test.options.get("provider")
            self.graders.setdefault(name, []).append((grader, where))
        return found


def _needs_all(threshold: Any, weights: list[float]) -> bool:
    """Whether failing even the lightest assertion brings the score below the threshold."""
    if type(threshold) not in (int, float) or not weights or min(weights) < 0:
        return False
    return bool((sum(weights) - min(weights)) / sum(weights) < threshold <= 1)
