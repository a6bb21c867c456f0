"""Finding what is wrong or weak in a suite, with no model call."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from promptward.core.case import Case
from promptward.engine.options import File, case_patterns, open_suite, path_of
from promptward.engine.own_tests import with_own_tests
from promptward.engine.sync import wait_for
from promptward.suite.coverage import DEFAULT_MIX
from promptward.suite.fitting import fitted
from promptward.suite.lint import balance
from promptward.suite.lint.checks import check_problems
from promptward.suite.lint.problem import Problem
from promptward.suite.lint.variables import variable_problems
from promptward.suite.unchecked import unchecked_variables
from promptward.suite.unread import mentioned_names, used_names


class Lint(Struct, frozen=True):
    """The problems that `lint` found, and the mix of kinds of case."""

    cases: int  # how many are not skipped
    kinds: dict[str, int]
    wanted: dict[str, float]  # the share of each kind
    problems: list[Problem]  # errors first

    @property
    def exit_code(self) -> int:
        return int(any(problem.level == "error" for problem in self.problems))


def lint(
    prompt: File | None = None,
    *,
    cases: File | Sequence[File] | None = None,
    suite: File | None = None,
    input_column: str | None = None,
) -> Lint:
    """Find what is wrong or weak in a suite, offline. Raises InputError if it does not load."""
    cases = with_own_tests({"cases": cases, "suite": suite}, prompt)["cases"]
    found, patterns = open_suite(suite).with_input_column(input_column), case_patterns(cases)
    everything = [case for case in found.cases(patterns) if not case.attack]
    active = [case for case in everything if not case.skip]
    problems = [Problem("reading", notice.message, notice.where) for notice in found.notices]
    mentioned = found.mentioned | set(mentioned_names(found.document))
    if not (prompt or found.settings.prompt or found.settings.prompts):
        problems += unchecked_variables(active, used_names(None, mentioned))
    for name in found.settings.prompts or ([""] if prompt or found.settings.prompt else []):
        part = found if prompt else found.named(name or None)
        loaded = part.prompt(None if prompt is None else path_of(prompt))
        own = [case for case in active if case.prompt == name]
        used = used_names(loaded, mentioned)
        own = [fitted(case, used) for case in own]
        active = [fitted(case, used) if case.prompt == name else case for case in active]
        problems += variable_problems(loaded, own, mentioned)
        problems += unchecked_variables(own, used)
    problems += wait_for(_check_problems(active))
    mix = found.settings.mix or DEFAULT_MIX
    problems += [
        *balance.duplicates(active),
        *balance.lost_sources(everything),
        *balance.size(active),
        *balance.mix(active, mix, found.where("mix")),
    ]
    problems.sort(key=lambda problem: problem.level != "error")
    counts = Counter[str](case.kind for case in active)
    return Lint(len(active), {kind: counts[kind] for kind in mix.shares()}, mix.shares(), problems)


async def _check_problems(cases: list[Case]) -> list[Problem]:
    return [problem for case in cases async for problem in check_problems(case)]
