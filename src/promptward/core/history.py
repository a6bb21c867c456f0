"""Runs side by side, as plain data for any report: over time, and prompt by model."""

from typing import Literal

from msgspec import Struct

from promptward.core.call import Mode
from promptward.core.comparison import Change
from promptward.core.money import Money
from promptward.core.run import CallCounts, CaseStatus, Run
from promptward.core.verdict import Verdict


class RunSummary(Struct, frozen=True):
    """One row of the version table, or one cell of a matrix."""

    id: str
    created: str
    label: str
    version: str  # as the prompt's front matter gives it
    wording: str  # equal for runs of the same prompt text
    commit: str
    edited: bool  # the files differed from that commit
    model: str
    mode: Mode
    group: str
    cases: int
    passed: int
    errors: int
    cost: Money | None  # of one answer to every case, paid or replayed; None if unknown
    spent: Money | None  # on live calls, for both sides and the judge
    latency: float | None  # of an average answer, in seconds
    verdict: Verdict | Literal["none"] = "none"  # "none" for a run that was not a comparison
    regressions: list[str] = []
    baseline: bool = False
    case_set: str = ""  # equal for runs of the same cases
    shared: bool = False  # only its result is here: the run was made elsewhere, or pruned

    @property
    def pass_rate(self) -> float:
        return self.passed / (self.cases or 1)


class CaseSummary(Struct, frozen=True):
    """How a case did, without its answers."""

    status: CaseStatus
    passes: int
    samples: int
    change: Change | Literal["none"]
    failed_checks: tuple[str, ...]


class CaseRecord(Struct, frozen=True):
    """How one case did in one run."""

    run: RunSummary
    status: CaseStatus
    passes: int
    samples: int
    change: Change | Literal["none"]
    failed_checks: list[str]
    output: str


class Matrix(Struct, frozen=True):
    """A run and its summary for each prompt on each model, a prompt's models together."""

    prompts: list[str]
    models: list[str]
    cells: list[RunSummary]
    runs: list[Run]
    calls: CallCounts

    @property
    def warnings(self) -> list[str]:
        """The warnings of all its runs, each once."""
        return list(dict.fromkeys(warning for run in self.runs for warning in run.warnings))

    @property
    def exit_code(self) -> int:
        """3 if the table has a gap, else 0: a matrix informs a choice, so cases may fail."""
        unreached = any(run.unreached for run in self.runs)
        return 3 if unreached or any(cell.errors for cell in self.cells) else 0
