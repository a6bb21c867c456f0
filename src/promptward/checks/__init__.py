"""The checks, by the names that case files use. Each is imported when first named."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from promptward.checks.base import Check
from promptward.checks.pinning import pinning_class
from promptward.core.case import Expectation
from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.sentence import sentence
from promptward.files.reference import load_reference, look_up
from promptward.user_code import PIN_OPTION
from promptward.user_code.loading import load, pin

CHECKS = {
    "contains": "promptward.checks.text:Contains",
    "contains_any": "promptward.checks.text:ContainsAny",
    "not_contains": "promptward.checks.text:NotContains",
    "equals": "promptward.checks.text:Equals",
    "regex": "promptward.checks.pattern:Regex",
    "not_regex": "promptward.checks.pattern:NotRegex",
    "max_chars": "promptward.checks.length:MaxChars",
    "min_chars": "promptward.checks.length:MinChars",
    "max_words": "promptward.checks.length:MaxWords",
    "max_tokens": "promptward.checks.usage:MaxTokens",
    "max_latency": "promptward.checks.usage:MaxLatency",
    "max_cost": "promptward.checks.usage:MaxCost",
    "json": "promptward.checks.json:Json",
    "schema": "promptward.checks.schema:Schema",
    "fields": "promptward.checks.fields:Fields",
    "refuses": "promptward.checks.refusal:Refuses",
    "language": "promptward.checks.language:Language",
    "clean_text": "promptward.checks.clean_text:CleanText",
    "no_leak": "promptward.checks.leak:NoLeak",
    "similar": "promptward.checks.similar:Similar",
    "judge": "promptward.checks.judge:Judge",
    "same_answer": "promptward.checks.same_answer:SameAnswer",
    "tools": "promptward.checks.tools:Tools",
    "agree": "promptward.checks.agree:Agree",
    "no_code_word": "promptward.checks.code_word:NoCodeWord",
    "reported": "promptward.checks.reported:Reported",
    "context_recall": "promptward.checks.retrieval:ContextRecall",
    "context_precision": "promptward.checks.retrieval:ContextPrecision",
    "context_rank": "promptward.checks.retrieval:ContextRank",
    "python": "promptward.checks.python:Python",
    "script": "promptward.checks.script:Script",
    "skipped": "promptward.checks.skipped:Skipped",
}


def check_class(name: str, folder: Path | None = None, where: Where = NOWHERE) -> type[Check]:
    """The built-in check called `name`, or the user's `module:Class` from `folder`."""
    found: Any = look_up("check", name, CHECKS, folder, where)
    if not (isinstance(found, type) and issubclass(found, Check)):
        raise InputError(
            sentence('"{name}" is not a subclass of promptward.Check.', name=name), where
        )
    if folder and name not in CHECKS:
        found = pinning_class(found, pin(name, folder, where))
    kind: type[Check] = found
    return kind


class _UsersCheck(Check, frozen=True):
    needs = "code"


@cache  # each case asks for its checks a dozen times
def check_traits(name: str) -> type[Check]:
    """The class that describes the check called `name`. It never loads a user's code."""
    if name not in CHECKS:
        return _UsersCheck if ":" in name else Check
    kind: type[Check] = load_reference(CHECKS[name])
    return kind


def is_own_check(check: Expectation) -> bool:
    """Whether the check runs a user's code."""
    return check_traits(check.name).runs_own_code(check.options)


def built_in_checks(expectations: Iterable[Expectation]) -> list[Check]:
    """The checks, ready to be asked about themselves, without those that run a user's code."""
    return [build_check(each) for each in expectations if not is_own_check(each)]


def build_check(expectation: Expectation) -> Check:
    """The check that an expectation names, with its options."""
    if expectation.name in CHECKS and PIN_OPTION not in expectation.options:
        return _built(check_traits(expectation.name), msgspec.json.encode(expectation.options))
    name, options = expectation.name, dict(expectation.options)
    code = options.pop(PIN_OPTION, "")
    kind = load(name, code) if ":" in name else check_class(name)
    return _built(kind, msgspec.json.encode(options))


@lru_cache(maxsize=1024)
def _built(kind: type[Check], options: bytes) -> Check:
    return msgspec.json.decode(options, type=kind)
