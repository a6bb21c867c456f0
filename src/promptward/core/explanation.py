"""What blame and mutate find out about a prompt."""

from typing import Literal

from msgspec import Struct

from promptward.core.call import Mode
from promptward.core.comparison import Comparison
from promptward.core.errors import NOWHERE, Where
from promptward.core.prompt import Prompt
from promptward.core.run import CallCounts, Version


class Span(Struct, frozen=True):
    """A stretch of a prompt. `mark` is the number of its edit or rule, if it has one."""

    text: str
    mark: int | None = None
    old_text: str = ""  # what an edit replaced


class Passage(Struct, frozen=True):
    """One part of an annotated prompt: the system message, an include, the settings."""

    title: str
    spans: list[Span]


class Edit(Struct, frozen=True):
    """One difference between two prompts. An addition has no old text, a removal no new."""

    part: str
    old_text: str
    new_text: str
    where: Where = NOWHERE


class Culprit(Struct, frozen=True):
    """An edit that was shown to break cases."""

    number: int  # in Blame.edits
    edit: Edit
    cases: list[str]
    together_with: list[int]  # edits without which it was not enough...
    joint_cases: list[str]  # ...to break these of its cases


class Repair(Struct, frozen=True):
    """The new prompt with the culprits reverted, and the gate's view of it against the old."""

    prompt: Prompt | None  # None for an application, whose requests were changed as they passed
    comparison: Comparison
    kept: list[str]  # improved by the new prompt, and confirmed again for this one
    lost: list[str]
    patch: str = ""  # the file that was written
    command: str = ""  # which applies it


class Blame(Struct, frozen=True):
    """Which edits between two prompts caused the regressions, and a repair for them."""

    comparison: Comparison
    edits: list[Edit]
    passages: list[Passage]
    culprits: list[Culprit]
    unexplained: dict[str, str]  # regressed cases that the culprits do not account for, and why
    repair: Repair | None
    warnings: list[str]

    @property
    def id(self) -> str:
        return self.comparison.id

    @property
    def mode(self) -> Mode:
        return self.comparison.mode

    @property
    def calls(self) -> CallCounts:
        return self.comparison.calls

    @property
    def exit_code(self) -> int:
        """0 when there is nothing left to explain, else 3."""
        untraced = self.comparison.verdict == "block" and not self.culprits
        unmended = self.repair and self.repair.comparison.exit_code in (1, 3)
        undecided = self.comparison.exit_code == 3
        return 3 if self.unexplained or untraced or unmended or undecided else 0


RuleStatus = Literal["guarded", "unguarded", "unresolved"]


class Rule(Struct, frozen=True):
    """One rule of a prompt, and whether some case fails without it."""

    text: str
    where: Where
    status: RuleStatus
    cases: list[str]  # the guards that were proven; others may notice too
    tokens: int  # what it adds to a call's input
    estimated: bool  # no reported usage showed `tokens`
    drafted: list[str] = []  # cases drafted for it; `mutate` keeps only proven guards

    @property
    def guarded(self) -> bool:
        return self.status == "guarded"


Dropped = Literal["unreadable", "copied", "duplicate", "other_language", "no_check", "off_subject"]


class Generated(Struct, frozen=True):
    """The cases that `generate` wrote."""

    file: str
    cases: list[str]
    failing: list[str]  # those that failed with the whole prompt
    dropped: dict[Dropped, int]  # drafts that were no use, by reason
    complete: bool  # no call failed while cases were drafted and first run
    suite: str = ""  # the suite file, if one was written


class Coverage(Struct, frozen=True):
    """Which of a prompt's rules some case would miss."""

    id: str
    mode: Mode
    version: Version
    calls: CallCounts
    rules: list[Rule]
    passages: list[Passage]
    minimum: float
    warnings: list[str]
    drafts: str = ""  # the file of drafted cases that was written
    generated: Generated | None = None

    @property
    def share(self) -> float:
        return sum(rule.guarded for rule in self.rules) / len(self.rules)

    @property
    def exit_code(self) -> int:
        statuses = [rule.status for rule in self.rules]
        if 1 - statuses.count("unguarded") / len(statuses) < self.minimum - 1e-9:
            return 1
        incomplete = self.generated and not self.generated.complete
        return 3 if "unresolved" in statuses or incomplete else 0


Explanation = Blame | Coverage
