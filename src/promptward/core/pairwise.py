"""A judge's side-by-side comparison of old and new answers."""

from typing import ClassVar, Literal

from msgspec import Struct

from promptward.core.errors import FailureKind
from promptward.core.model import Model

Winner = Literal["A", "B", "tie"]
PairOutcome = Literal["win", "loss", "tie", "error"]  # for the new side
PairwiseFinding = Literal["worse", "better", "cleared", "undecided"]

PAIR_VALUES: dict[PairOutcome, int] = {"win": 1, "loss": -1, "tie": 0, "error": 0}


class PairwiseSettings(Struct, frozen=True):
    """`pairwise` in the suite file: the question that the judge answers, and which model it is."""

    shorthand: ClassVar[str] = "criterion"

    criterion: str
    model: Model | None = None

    def __post_init__(self) -> None:
        if not self.criterion.strip():
            raise ValueError('"pairwise" needs a criterion, such as "Which answer helps more?"')
        if self.model and not self.model.name:
            raise ValueError('the "model" of "pairwise" needs a name.')


class JudgedPair(Struct, frozen=True, omit_defaults=True):
    """An old and a new answer to one case, and what the judge made of them."""

    case: str
    old: str  # see `core.sample.answer_key`
    new: str
    # With the old answer shown as A, then as B. Empty if the answers were equal, or on an error.
    winners: list[Winner] = []
    reason: str = ""  # the judge's, with the old answer as A
    error: str = ""
    error_kind: FailureKind | None = None
    growth: int = 0  # characters that the new answer has more than the old
    judge: str = ""  # stands for the judge's model and criterion

    @property
    def outcome(self) -> PairOutcome:
        """A side wins only if it wins in both orders."""
        if self.error:
            return "error"
        if self.winners == ["B", "A"]:
            return "win"
        return "loss" if self.winners == ["A", "B"] else "tie"

    @property
    def value(self) -> int:
        return PAIR_VALUES[self.outcome]

    @property
    def by_position(self) -> bool:
        """Whether the judge chose the same place in both orders, whichever answer stood there."""
        return self.winners in (["A", "A"], ["B", "B"])


class CaseTally(Struct, frozen=True):
    """How one case's pairs went, with the judge's reason for one that went the usual way."""

    case: str
    wins: int
    losses: int
    ties: int
    reason: str


class Corrected(Struct, frozen=True):
    """The judge's estimate after correction by people's grades, with its 95% interval."""

    change: float
    low: float
    high: float
    graded: int  # pairs whose grades it used


class Pairwise(Struct, frozen=True):
    """The side-by-side finding. `change` is the share of pairs won less the share lost."""

    finding: PairwiseFinding
    wins: int
    losses: int
    ties: int
    errors: int
    change: float
    low: float  # the ends of its interval
    high: float
    criterion: str
    model: str
    clearest: list[CaseTally] = []  # the clearest losses, then the clearest wins
    pairs: list[JudgedPair] = []  # each case's first pair, whose answers the runs hold
    untouched: int = 0  # cases that are among the ties once, without being judged
    corrected: Corrected | None = None
    recordings: list[str] = []  # the keys of its calls, which a replay needs
