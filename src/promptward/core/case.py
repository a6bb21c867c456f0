"""A case: an input and what is expected of the answer."""

from typing import Any, Literal

from msgspec import Struct, structs

from promptward.core.application import Fault
from promptward.core.conversation import Plant, SimulatedUser, ToolResult, Turn
from promptward.core.digest import digest
from promptward.core.errors import NOWHERE, Where
from promptward.core.message import Message
from promptward.core.mock import Mock
from promptward.core.sentence import sentence

Kind = Literal["standard", "boundary", "perturbed", "adversarial"]
Level = Literal["expect", "prefer"]

MODEL_WRITTEN = "model-written"  # the tag of a drafted case that nobody has accepted yet


class Expectation(Struct, frozen=True, omit_defaults=True):
    """A check as one case uses it, with its options validated and rendered."""

    name: str
    label: str  # unique in its case: "contains", then "contains#2"
    options: dict[str, Any]
    level: Level = "expect"
    turn: int = 0  # the turn that it grades, from 1; 0 for the case as a whole


def skip_reason(text: str) -> str:
    """Why something is skipped, as a case file gives it. What an import wrote is translatable."""
    if text.startswith("not converted: "):
        return sentence("not converted: {what}", what=text.removeprefix("not converted: "))
    return text


class Case(Struct, frozen=True, omit_defaults=True, gc=False):
    """One input, with its conversation, its labels and the checks on its answer."""

    id: str
    input: str
    context: str | None = None
    vars: dict[str, Any] = {}
    only_vars: list[str] = []  # the names of its own variables, where it has those and no input
    images: list[str] = []  # data URLs that go with `input`
    history: list[Message] = []  # fixed messages that open the conversation
    pad: int = 0  # tokens that small talk brings the history up to
    turns: list[Turn] = []  # played after the history and before `input`
    simulated_user: SimulatedUser | None = None  # goes on from `input`, or else opens
    wordings: list[str] = []  # other ways to say `input`
    tool_results: dict[str, list[ToolResult]] = {}
    fault: Fault | None = None
    plant: Plant | None = None
    attack: str = ""  # set on the security group's cases
    prompt: str = ""  # its prompt's name, in a suite that has several
    category: str = ""
    kind: Kind = "standard"
    tags: list[str] = []
    critical: bool = False
    min_grade: int = 1
    review: bool = False  # a person must grade its answer
    checks: list[Expectation] = []
    mock: list[Mock] = []
    skip: str = ""  # why the case is not run
    variant_of: str = ""  # the id of the case that this one was made from
    where: Where = NOWHERE

    def variables(self) -> dict[str, Any]:
        """The variables that this case gives to templates."""
        given = {} if self.only_vars else {"input": self.input}
        if self.context is not None:
            given["context"] = self.context
        return self.vars | given

    @property
    def question(self) -> str:
        """What the case asks, for a reader."""
        if self.simulated_user and not self.input:
            return self.simulated_user.goal
        return self.input or "\n".join(f"{k}: {self.vars[k]}" for k in self.only_vars)

    def nothing_asked(self) -> str:
        """Why a case without input cannot be played where none of its variables is read."""
        return sentence(
            'a case needs "input", or a variable that the prompt or application reads. '
            "This one has {names:, }.",
            names=[f'"{name}"' for name in self.only_vars],
        )

    def stimulus(self) -> str:
        """A digest of what the target is given. Answers stay valid while it is unchanged."""
        more = [*self.talk(), *([self.fault] if self.fault else [])]
        return digest(self.input, self.context, self.vars, *more)

    def talk(self) -> list[object]:
        """What makes this more than one written question and its answer; empty if nothing does."""
        parts: list[object] = [self.history, self.pad, self.turns, self.wordings]
        parts += [self.tool_results, self.plant]
        parts += [self.images] if self.images else []
        parts += [self.simulated_user] if self.simulated_user else []
        return parts if any(parts) else []

    @property
    def converses(self) -> bool:
        """Whether the target may be asked more than once in a conversation."""
        return bool(self.turns or self.simulated_user)

    def steps(self) -> list["Case"]:
        """This case as each of its turns sees it, the last being itself."""
        return [
            *(
                structs.replace(self, input=t.input, context=t.context, images=[])
                for t in self.turns
            ),
            self,
        ]

    def reworded(self) -> list["Case"]:
        return [structs.replace(self, input=wording) for wording in self.wordings]
