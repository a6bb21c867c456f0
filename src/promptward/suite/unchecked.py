"""Variables that are named like a reference answer or a check, and that nothing checks."""

import re
from collections.abc import Iterator
from typing import Any

from promptward.checks import check_traits
from promptward.core.case import Case
from promptward.core.sentence import sentence
from promptward.suite.lint.problem import Problem
from promptward.suite.references import (
    is_compared,
    is_reference,
    likely_reference,
    main_word,
    reference_name,
)
from promptward.suite.unread import is_used, unread_references

_ASKS_FOR_SOMETHING = re.compile(
    r"(expected|required|forbidden|banned|prohibited|disallowed|must|should(?!er)"
    r"|期望|预期|必须|必含|禁止|禁用|不能|不得|不应|不包含).+"
    r"|.*(keywords?|keypoints?|keyfacts|keyphrases|rubrics?|criteria|assertions?|contains?"
    r"|mustinclude|关键[词字点]|要点|得分点|(评分|评判|判定|验收)(标准|规则)|敏感词|违禁词)"
    r"|forbidden|judge|包含"
)


def looks_like_check(name: str) -> bool:
    """Whether a column or key of this name says what a reply must be, short of the answer."""
    return bool(_ASKS_FOR_SOMETHING.fullmatch(main_word(name))) and not is_reference(name)


def unchecked_variables(cases: list[Case], used: set[str]) -> Iterator[Problem]:
    """Each reference answer, then each check, that is only a variable which nothing reads."""
    yield from unread_references(cases, used)
    yield from _unread_checks(cases, used)


def _unread_checks(cases: list[Case], used: set[str]) -> Iterator[Problem]:
    """Each variable that looks like a check, and that no template or check may read."""
    names = {name for case in cases for name, _, _ in _variables(case)}
    names = {name for name in names if looks_like_check(name) and not is_used(name, used)}
    holders: dict[tuple[str, str], list[Case]] = {}
    for case in cases if names else ():
        if case.variant_of or any(check_traits(c.name).needs == "code" for c in case.checks):
            continue
        compared = is_compared(case) and (reference_name(case.vars) or likely_reference(case.vars))
        for name, value, parent in _variables(case):
            variable = parent or name
            is_read = variable == compared or is_used(variable, used)
            if name in names and not is_read and value not in (None, "", [], {}):
                holders.setdefault((name, parent), []).append(case)
    for (name, parent), found in holders.items():
        plain = name if name.isidentifier() else f'vars["{name}"]'
        expression = f'vars["{parent}"]["{name}"]' if parent else plain
        message = sentence(
            '"{name}" in {count} case{s} is not checked: it is only a variable. For keywords, '
            "name it must_contain or must_not_contain. Else use it in a check, as {example}.",
            name=name,
            count=f"{len(found):,}",
            example=f"{{{{ {expression} }}}}",
        )
        yield Problem("unread-check", message, found[0].where)


def _variables(case: Case) -> Iterator[tuple[str, Any, str]]:
    """The name, value and parent of each variable, and of each key in one such as "metadata"."""
    for name, value in case.vars.items():
        yield name, value, ""
        if isinstance(value, dict) and not looks_like_check(name):
            for key, inner in value.items():
                yield key, inner, name
