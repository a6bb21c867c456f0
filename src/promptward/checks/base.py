"""What every check is made of."""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct

from promptward.core.call import Caller
from promptward.core.case import Case, Expectation
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.core.text import quote

Text = Annotated[str, Meta(min_length=1)]
Texts = Annotated[list[Text], Meta(min_length=1)]
Size = Annotated[int, Meta(ge=0)]


def about(description: str) -> Any:
    """An option's description, for the reference page and editors: `Annotated[int, about(...)]`."""
    return Meta(description=description)


class Finding(Struct, frozen=True):
    status: Literal["pass", "fail", "skip"]
    reason: str = ""
    score: float | None = None  # how good the answer is, where the check measures that


HOLDS = Finding("pass")
NEEDS_A_MODEL = Finding("skip", "this check needs a model, and mock mode has none")


def fails(reason: str) -> Finding:
    """`reason` says what was expected and what was found."""
    return Finding("fail", reason)


def shown(answer: str) -> str:
    """An answer, as a reason cites it."""
    return quote(answer) if answer.strip() else "an empty reply"


class Setup(Struct, frozen=True):
    """What a check may consult while its case is loaded."""

    folder: Path  # of the file that names the check
    models: dict[str, Model]  # the suite's helper models, by role
    seen: dict[Hashable, Expectation] = {}  # cases share many checks, which are prepared once


class Context(Struct, frozen=True):
    """What a check may consult besides the trace."""

    case: Case
    caller: Caller
    models: dict[str, Model]
    mocked: bool = False  # no model can be asked


class Check(Struct, frozen=True, omit_defaults=True):
    """A check's options are its fields; `shorthand` names the one that a bare value fills.

    Its docstring, its `example` and its fields make its entry in the reference page.

    Reject bad options with a ValueError in `__post_init__` or `prepared`. Raise SampleError from
    `check` when it cannot be carried out.
    """

    def prepared(self, setup: Setup) -> Self:
        """This check with the files that it names read in, so that it stands alone."""
        return self

    async def check(self, trace: Trace, context: Context) -> Finding:
        raise NotImplementedError
