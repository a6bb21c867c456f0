"""A target from an earlier revision, given today's cases with that revision's variables."""

from typing import Any

from msgspec import Struct, structs

from promptward.core.call import Caller
from promptward.core.case import Case
from promptward.core.sample import Trace
from promptward.targets.base import Conversation, Target


class EarlierVariables(Struct, frozen=True):
    """The suite file's `vars` at the earlier revision and today."""

    then: dict[str, dict[str, Any]]  # by the name of the case's prompt
    now: dict[str, dict[str, Any]]
    by_case: dict[str, dict[str, Any]]  # for names that the cases no longer give

    def given(self, case: Case) -> Case:
        """`case` with the variables that it inherits taken from the earlier revision."""
        then, now = self.then.get(case.prompt, {}), self.now.get(case.prompt, {})
        inherited = {key for key, value in now.items() if case.vars.get(key) == value}
        own = {k: v for k, v in case.vars.items() if k not in inherited or k not in then}
        return structs.replace(case, vars=then | self.by_case.get(case.id, {}) | own)


class Revised:
    def __init__(self, target: Target, variables: EarlierVariables) -> None:
        self._target = target
        self._variables = variables

    def prepare(self, case: Case) -> str:
        return self._target.prepare(self._variables.given(case))

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        return await self._target.answer(self._variables.given(case), caller, conversation)
