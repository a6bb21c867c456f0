"""The interface that the engine plays cases against."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from promptward.core.call import Caller
from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.message import Message
from promptward.core.sample import Trace
from promptward.core.sentence import sentence


@dataclass
class Conversation:
    """One sample's conversation so far. Nothing in it outlives the sample."""

    messages: list[Message]  # the case's history, then each earlier turn's input and answer
    seen: list[Message] = field(default_factory=list)  # as last sent to the model, if that is known
    state: dict[str, Any] = field(default_factory=dict)  # the target's own, such as a session id
    end: Callable[[], None] = lambda: None  # the target may set it, to be told when it is over


class Target(Protocol):
    def prepare(self, case: Case) -> str:
        """Raise InputError if `case` cannot be played. No call is made before all are prepared.

        Returns a digest that is equal only where answers come from the same requests to the
        same endpoint, or "" if that cannot be known, as with an application's code.
        """

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        """Answer one turn, whose input and context are those of `case`, or raise SampleError.

        The trace holds this turn's calls only.
        """


def error_for_case(case: Case, error: InputError) -> InputError:
    """Return `error` with the case's id and place in front of its message."""
    problem = sentence(
        'for the case "{id}" ({where}), {message}',
        id=case.id,
        where=case.where,
        message=error.message,
    )
    return InputError(problem, error.where)
