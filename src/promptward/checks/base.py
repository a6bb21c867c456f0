"""What every check is made of."""

from collections.abc import Callable, Collection, Hashable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Protocol, Self, runtime_checkable

from msgspec import Meta, Struct, structs

from promptward.core.call import Caller
from promptward.core.case import Case, Expectation
from promptward.core.model import Model
from promptward.core.sample import Basis, Trace
from promptward.core.text import quote

Text = Annotated[str, Meta(min_length=1)]
Texts = Annotated[list[Text], Meta(min_length=1)]
Size = Annotated[int, Meta(ge=0)]


def about(description: str) -> Any:
    """An option's description, for the reference page and editors: `Annotated[int, about(...)]`."""
    return Meta(description=description)


class Finding(Struct, frozen=True):
    """What a check found in one answer."""

    status: Literal["pass", "fail", "skip"]
    reason: str = ""
    score: float | None = None  # how good the answer is, where the check measures that


class Sought(Struct, frozen=True):
    """Something that a check looked for in an answer, and the stretches that hold it."""

    text: str
    state: Literal["found", "missing", "forbidden", "miscounted", "absent"]  # "absent" is allowed
    spans: list[tuple[int, int]] = []


@runtime_checkable
class Seeks(Protocol):
    """A built-in check that can say where in an answer it finds what it wants or forbids."""

    def sought(self, trace: Trace, case: Case) -> list[Sought]: ...


@runtime_checkable
class FaultsCalls(Protocol):
    """A built-in check that can name the calls it objects to, by their place in `tool_calls`."""

    def faulty_calls(self, trace: Trace) -> list[int]: ...


HOLDS = Finding("pass")
NEEDS_A_MODEL = Finding("skip", "this check needs a model, and mock mode has none")


def fails(reason: str) -> Finding:
    """A failed finding, whose `reason` says what was expected and what was found."""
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


def higher(old: float | None, new: float | None) -> bool:
    """A floor was raised, or a switch turned on."""
    return old is not None and new is not None and new > old


def lower(old: float | None, new: float | None) -> bool:
    """A ceiling was lowered, or a switch turned off."""
    return higher(new, old)


def more(old: object, new: object) -> bool:
    """A list or mapping whose every entry must hold has kept them all."""
    kept = _entries(new)
    return all(entry in kept for entry in _entries(old))


def fewer(old: object, new: object) -> bool:
    """A list of alternatives has gained none."""
    return more(new, old)


def _entries(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, str):
        return [value]
    return value if isinstance(value, list) else []


class Check(Struct, frozen=True, omit_defaults=True):
    """One test of an answer. Its fields are its options, and `check` is all that it must define.

    Reject bad options with a ValueError in `__post_init__` or `prepared`. Raise SampleError from
    `check` when it cannot be carried out.

    The other class variables and methods tell the rest of promptward about a built-in check. A
    user's class is taken to have their defaults, so that reading a table or a run runs no code.
    """

    shorthand: ClassVar[str] = ""  # the option that a bare value fills
    example: ClassVar[str] = ""  # with the docstring and fields, its entry in the reference page
    title: ClassVar[str] = ""  # what it asks, for readers of a report
    basis: ClassVar[Basis] = "text"
    needs: ClassVar[Literal["", "model", "code"]] = ""  # what it may call: lint tries neither
    # How its cell in a table is read. In a "literal" one, a dash does not mean "no check".
    cell: ClassVar[Literal["value", "amount", "text", "literal"]] = "value"
    # Set if its `text` option lists keywords: how many of them an answer must hold.
    keywords: ClassVar[Literal["", "all", "any", "none"]] = ""
    wants_text: ClassVar[bool] = False  # its options spell out what the answer must say
    needs_question: ClassVar[bool] = True  # it cannot be asked of the answer to an empty input
    fails_longer: ClassVar[bool] = False  # if it fails a text, it fails any that holds that text
    # For each option, the change from old to new that lets no more answers through.
    tightening: ClassVar[Mapping[str, Callable[[Any, Any], bool]]] = {}

    def prepared(self, setup: Setup) -> Self:
        """This check with the files that it names read in, so that it stands alone."""
        return self

    async def check(self, trace: Trace, context: Context) -> Finding:
        raise NotImplementedError

    @classmethod
    def runs_own_code(cls, options: Mapping[str, Any]) -> bool:
        """Whether, with these options, the check runs a user's code."""
        return cls.needs == "code"

    @classmethod
    def misplaced(cls, case: Case, turn: int) -> str:
        """Why the check cannot stand in this case or turn; empty if it can."""
        return ""

    def at_least_as_strict_as(self, old: Self) -> bool:
        """Whether every answer that passes this check surely passes `old`."""
        for option in self.__struct_fields__:
            then, now = getattr(old, option), getattr(self, option)
            is_tighter = self.tightening.get(option)
            if then != now and not (is_tighter and is_tighter(then, now)):
                return False
        return True

    def split(self) -> list[Self]:
        """Checks that together ask what this one does: one for each entry that must hold."""
        if self.tightening.get(self.shorthand) is more:
            entries = getattr(self, self.shorthand)
            if entries and isinstance(entries, list):
                return [structs.replace(self, **{self.shorthand: [entry]}) for entry in entries]
        return [self]

    def only_answer(self) -> str | None:
        """The one answer that passes, if there is only one."""
        return None

    def expects_refusal(self) -> bool:
        """Whether a provider's content filter gives the answer that the check wants."""
        return False

    def contradiction(self, other: "Check", label: str, other_label: str) -> str:
        """Why no answer can pass both checks; empty if one may."""
        return ""

    def misspelt_tool(self, offered: Collection[str], unanswered: list[str]) -> str:
        """What is wrong if it misspells one of the `unanswered` tools; empty if it does not."""
        return ""
