"""A test as a row of a case file."""

import re
from dataclasses import replace
from typing import Any

from promptward.integrations.promptfoo.layout import Said
from promptward.integrations.promptfoo.ledger import Ledger, Unconvertible, Written
from promptward.integrations.promptfoo.references import listed
from promptward.integrations.promptfoo.tests import Test
from promptward.integrations.promptfoo.values import Names, printed, slug

_UNRUNNABLE = {
    "provider": "a case cannot have a model of its own",
    "providerOutput": 'a case cannot be given its answer. Try "mock"',
}
_CODE = ("transformVars", "assertScoringFunction")
_UNDERSTOOD = (
    *("transform", "postprocess", "prefix", "suffix", "provider", "rubricPrompt", "repeat"),
    *("storeOutputAs", "runSerially", "disableVarExpansion", "disableDefaultAsserts", *_CODE),
)


def prepared(tests: list[Test]) -> list[Test]:
    """Each test with its id, and with the reason why it cannot be run if there is one."""
    names, stored, found = Names(), set[str](), []
    for number, test in enumerate(tests, 1):
        skip, where = test.skip, test.where
        for key, reason in _UNRUNNABLE.items():
            if test.settings.get(key):
                skip, where = f"{key}: {reason}", test.at(key)
        if stored and (used := stored & set(re.findall(r"\{\{\s*(\w+)", repr(test.vars)))):
            skip = f'storeOutputAs: "{min(used)}" is another test\'s answer. Try "turns"'
        if name := test.options.get("storeOutputAs"):
            stored.add(printed(name))
        wanted = slug(printed(test.settings.get("description"))) or f"test-{number}"
        places = test.places | ({"skip": where} if skip != test.skip else {})
        found.append(replace(test, id=names.take(wanted), skip=skip, places=places))
    return found


def build_case(
    test: Test, said: Said | Unconvertible, checks: dict[str, list[Written]], ledger: Ledger
) -> dict[str, Any]:
    losses = [
        ledger.lose(test.at(key), f"{key}: it is code, which is never run")
        for key in _CODE
        if test.options.get(key) or test.settings.get(key)
    ]
    losses += [
        ledger.lose(test.at(key), f'the option "{key}" has no equivalent')
        for key in test.options
        if key not in _UNDERSTOOD
    ]
    if "skip" in test.places:
        ledger.lose(test.at("skip"), test.skip)
    more = {
        "category": printed(test.metadata.get("category")),
        "tags": [printed(tag) for tag in listed(test.metadata.get("tags"))],
        "skip": test.skip and f"not converted: {test.skip}",
        "expect": checks["expect"] + test.losses + losses,
        "prefer": checks["prefer"],
    }
    case = {"id": test.id}
    if description := printed(test.settings.get("description")):
        case["description"] = description
    said = {"input": ""} if isinstance(said, Unconvertible) else said
    return case | said | {key: value for key, value in more.items() if value}
