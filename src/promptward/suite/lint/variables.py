"""Template variables that are missing, empty or unused."""

from collections.abc import Iterator
from typing import Any

from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.prompt import Prompt
from promptward.core.sentence import remarked, sentence
from promptward.core.text import counted, squeezed
from promptward.suite.lint.problem import Problem
from promptward.suite.references import is_reference
from promptward.suite.unchecked import looks_like_check
from promptward.suite.unread import prompt_problems, used_names
from promptward.templates.request import Renderer


def variable_problems(prompt: Prompt, cases: list[Case], mentioned: set[str]) -> Iterator[Problem]:
    """Find missing, empty and unused variables. Other templates use `mentioned`."""
    renderer = Renderer(prompt)
    used = used_names(prompt, mentioned)
    yield from prompt_problems(prompt, cases, used)
    unused: dict[str, list[Case]] = {}
    for case in cases:
        variables = case.variables()
        try:
            renderer.request(variables)
        except InputError as error:
            message = remarked(error.message, error.where)
            yield Problem("missing-variable", message, case.where, case.id, "error")
            continue
        for name, value in variables.items():
            if name in case.vars and squeezed(name) not in used:
                unused.setdefault(name, []).append(case)
            elif _is_empty(value) and _matters(name, case, renderer):
                yield Problem(
                    "empty-variable", sentence('"{name}" is empty.', name=name), case.where, case.id
                )
    for name, holders in unused.items():
        if is_reference(name) or looks_like_check(name):
            continue  # `unchecked_variables` says more
        message = sentence(
            'no template uses "{name}", which is set in {cases}.',
            name=name,
            cases=counted(len(holders), "case"),
        )
        yield Problem("unused-variable", message, holders[0].where)


def _is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def _matters(name: str, case: Case, renderer: Renderer) -> bool:
    """Whether the prompt prints it. One that stands behind `{% if name %}` may well be empty."""
    if name == "input":
        return case.kind != "boundary" and not case.simulated_user
    try:
        renderer.request({key: value for key, value in case.variables().items() if key != name})
    except InputError:
        return True
    return False
