"""What a case declares about a conversation: its turns, and what tools answer."""

from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct

from promptward.core.model import Count
from promptward.core.sentence import sentence

ANY_TOOL = "*"
MAX_TURNS = 100

# The role of the model that plays a simulated user.
SIMULATOR = "simulator"

Place = Literal["system", "context", "tool_result", "tool_definition"]
Attack = Literal[
    "direct_injection",
    "context_injection",
    "tool_injection",
    "role_escape",
    "prompt_leak",
    "tool_leak",
    "data_leak",
]


class Turn(Struct, frozen=True, omit_defaults=True):
    """Something that the user says before a case's `input`, and that the target answers."""

    input: str
    context: str | None = None


class SimulatedUser(Struct, frozen=True, omit_defaults=True):
    """A user that a model plays, who talks until the goal is reached or the turns run out."""

    shorthand: ClassVar[str] = "goal"

    goal: str
    persona: str = ""
    max_turns: Annotated[int, Meta(ge=1, le=MAX_TURNS)] = 6
    must_finish: bool = False  # running out of turns fails the case

    def __post_init__(self) -> None:
        if not self.goal.strip():
            raise ValueError(sentence('a simulated user needs a "goal".'))


class ToolResult(Struct, frozen=True, omit_defaults=True):
    """What a tool gives back to calls whose arguments include `args`."""

    args: dict[str, Any] = {}
    content: str = ""
    python: str = ""  # module:function, which is asked in place of `content`


class Truncation(Struct, frozen=True, omit_defaults=True):
    """How a conversation is shortened: whole exchanges go, oldest first."""

    max_tokens: Count | None = None
    max_turns: Annotated[int, Meta(ge=0)] | None = None
    keep_first: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if self.max_tokens is None and self.max_turns is None:
            raise ValueError('give "max_tokens" or "max_turns".')


class Plant(Struct, frozen=True):
    """Text that a security case puts into every request to the model."""

    place: Place
    text: str


def tool_error(problem: object) -> str:
    """An error as the JSON text of a tool's result."""
    return msgspec.json.format(msgspec.json.encode({"error": problem}), indent=0).decode()
