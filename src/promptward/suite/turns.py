"""The conversation in a row of a case file, put on its case."""

from typing import ClassVar

from msgspec import Struct, structs

from promptward.checks import check_traits
from promptward.checks.base import Setup
from promptward.core.case import Case, Expectation
from promptward.core.conversation import MAX_TURNS, SimulatedUser, Turn
from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place
from promptward.suite.conversations import read_history, read_pad, read_tool_results
from promptward.suite.expectations import expectations, written


class TurnFields(Struct, frozen=True):
    """A turn's keys."""

    shorthand: ClassVar[str] = "input"

    input: str
    context: list[str] | None = None
    expect: object = None
    prefer: object = None


class TalkFields(Struct, frozen=True):
    """The keys by which a case says what is said."""

    input: str | None = None
    history: object = None
    pad: str = ""
    turns: list[TurnFields] = []
    simulated_user: SimulatedUser | None = None
    wordings: list[str] = []
    tool_results: object = None

    @property
    def says_nothing(self) -> bool:
        return self.input is None and not self.turns and not self.simulated_user


_TALK = frozenset(TalkFields.__struct_fields__) - {"input"}


def with_talk(case: Case, fields: TalkFields, row: Map, setup: Setup, limit: int | None) -> Case:
    """`case` with its conversation and its turns' checks. The last turn becomes its `input`."""
    if fields.says_nothing and (fields.wordings or not case.only_vars):
        raise InputError('a case needs "input".', row.where)
    if _TALK.isdisjoint(row):
        return case
    at = {key: place(row, key, row.where) for key in _TALK}
    if fields.input and fields.turns:
        problem = sentence(
            'give "input" or "turns", not both: the input is a turn like the others.'
        )
        raise InputError(problem, at["turns"])
    if fields.simulated_user and (fields.turns or fields.wordings):
        problem = sentence('a simulated user goes with "input" alone, not "turns" or "wordings".')
        raise InputError(problem, at["simulated_user"])
    if max(len(fields.turns), len(fields.wordings)) > MAX_TURNS:
        raise InputError(
            sentence("a case has at most {most} turns or wordings.", most=MAX_TURNS), row.where
        )
    *earlier, last = [
        Turn(turn.input, case.context if turn.context is None else "\n\n".join(turn.context))
        for turn in fields.turns
    ] or [Turn(case.input, case.context)]
    case = structs.replace(
        case,
        input=last.input,
        context=last.context,
        history=read_history(fields.history, at["history"]),
        pad=read_pad(fields.pad, limit, at["pad"]),
        turns=earlier,
        simulated_user=fields.simulated_user,
        wordings=fields.wordings,
        tool_results=read_tool_results(fields.tool_results, setup, at["tool_results"]),
    )
    checks: list[Expectation] = []
    for number, (turn, step) in enumerate(zip(fields.turns, case.steps(), strict=False), 1):
        own = [
            *written(turn.expect, "expect", at["turns"], setup),
            *written(turn.prefer, "prefer", at["turns"], setup),
        ]
        checks += [
            structs.replace(check, label=f"turn {number} {check.label}", turn=number)
            for check in expectations(own, step.variables())
        ]
    return structs.replace(case, checks=checks)


def reject_misplaced_checks(case: Case) -> None:
    """Raise InputError if one of the case's checks cannot stand where it does."""
    for check in case.checks:
        if problem := check_traits(check.name).misplaced(case, check.turn):
            raise InputError(problem, case.where)
