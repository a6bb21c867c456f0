"""One execution of a case: what happened, and how it was graded."""

from typing import Literal

from msgspec import Struct, structs

from promptward.core.application import Conduct
from promptward.core.call import Call, Draw, Reply, ToolCall, Usage
from promptward.core.case import Case, Expectation, Level
from promptward.core.digest import digest
from promptward.core.errors import FailureKind
from promptward.core.message import Message
from promptward.core.money import Money, total
from promptward.core.policy import Incomplete
from promptward.core.review import Review, ReviewGrade

Status = Literal["pass", "fail", "error", "skip"]

# The check that an answer fails when a reviewer grades it lower than its own checks do.
REVIEW = "review"

# What a check goes by. An "opinion" is a model's, and "expense" is time or money.
Basis = Literal["text", "opinion", "tool calls", "tokens", "expense", "signals", "wordings"]
# Runs of release 0.1 stored no basis. No check is ever added here.
_RELEASED: dict[str, Basis] = {"judge": "opinion", "max_latency": "expense", "max_cost": "expense"}


class Halt(Struct, frozen=True):
    """Why a target gave no proper answer, by its own fault. It fails as a check of this name."""

    name: str
    reason: str


class Trace(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a target did with a case."""

    output: str = ""
    messages: list[Message] = []  # the conversation, ending in the answer
    tool_calls: list[ToolCall] = []
    calls: list[Call] = []
    latency: float = 0.0
    halt: Halt | None = None
    conduct: Conduct | None = None  # for an application
    turns: "list[Trace]" = []  # each turn by itself, where there are several
    wordings: "list[Trace]" = []  # the answers to the case's other wordings

    @property
    def reply(self) -> Reply:
        """The last model reply; an empty one if none was seen, or an application set it aside."""
        last = self.calls[-1].reply if self.calls else Reply()
        used = not self.conduct or (last.text and last.text.strip() in self.output)
        return last if used else Reply(recorded=last.recorded)

    @property
    def cost(self) -> Money | None:
        return total(call.cost for call in self.calls)

    @property
    def usage(self) -> Usage | None:
        """Tokens over all calls, or None unless every call reported them."""
        known = [call.reply.usage for call in self.calls if call.reply.usage]
        if not known or len(known) < len(self.calls):
            return None
        return Usage(
            sum(usage.input for usage in known),
            sum(usage.output for usage in known),
            sum(usage.cached for usage in known),
            sum(usage.reasoning for usage in known),
        )


class CheckResult(Struct, frozen=True, omit_defaults=True):
    """How one check graded one answer."""

    name: str
    label: str
    status: Status
    reason: str = ""
    level: Level = "expect"
    score: float | None = None
    basis: Basis = "text"

    def goes_by(self, basis: Basis) -> bool:
        return _RELEASED.get(self.name, self.basis) == basis


class Failure(Struct, frozen=True):
    """Why a sample could not be carried out."""

    kind: FailureKind
    message: str


class Sample(Struct, frozen=True, omit_defaults=True, gc=False):
    """One answer to a case, with its check results and grade."""

    draw: Draw
    status: Status
    grade: ReviewGrade
    trace: Trace = Trace()
    checks: list[CheckResult] = []
    check_calls: list[Call] = []  # made by checks, not by the target
    failure: Failure | None = None
    rates: dict[str, bool] = {}  # whether it counts toward each rate that it has a part in
    review: Review | None = None  # it has set `status` and `grade`; `checks` are as they ran
    incomplete: Incomplete | None = None  # set if a reply was no whole answer
    unreviewed: list[str] = []  # failed checks that were added or changed after its review

    @property
    def answered(self) -> bool:
        """Whether the target did its part, whatever became of the checks."""
        return bool(self.checks) or not self.failure

    @property
    def failed_checks(self) -> list[CheckResult]:
        """The failed checks that count against it, after any review."""
        failed = [check for check in self.checks if check.status == "fail"]
        if not (review := self.review):
            return failed
        if review.grade == 2:
            return _beyond_review(failed, self.unreviewed)
        if self.grade < mark(failed):
            reason = ": ".join(filter(None, [review.author, review.reason or review.failure]))
            level: Level = "prefer" if review.grade else "expect"
            failed.append(CheckResult(REVIEW, REVIEW, "fail", reason, level))
        return failed


def _beyond_review(checks: list[CheckResult], unreviewed: list[str]) -> list[CheckResult]:
    """The checks that a review does not overrule: newer than it, or not about what was said."""
    return [check for check in checks if check.goes_by("expense") or check.label in unreviewed]


def mark(checks: list[CheckResult]) -> int:
    """The grade: 2 when every check holds, 1 when only `prefer` checks fail, else 0."""
    failed = {check.level for check in checks if check.status == "fail"}
    return 0 if "expect" in failed else 1 if failed else 2


def grade(case: Case, checks: list[CheckResult]) -> tuple[Status, int]:
    """The status and grade that these results earn for the case."""
    earned, statuses = mark(checks), {check.status for check in checks}
    if earned < case.min_grade:
        return "fail", earned
    if "error" in statuses:
        return "error", 0
    return "skip" if "skip" in statuses else "pass", earned


def answer_key(case: Case, trace: Trace) -> str:
    """What a review is tied to: the case, what it asked, and all that was said and done."""
    return digest(case.id, case.stimulus(), _said(trace))


def _said(trace: Trace) -> list[object]:
    tools = [(call.name, call.arguments) for call in trace.tool_calls]
    inner = [_said(part) for part in (*trace.turns, *trace.wordings)]
    return [trace.output, tools, trace.halt and trace.halt.name, inner]


def seen_in(case: Case, checks: list[CheckResult]) -> list[str]:
    """What a grade can overrule: a digest of each check as it stands, and of each failure."""
    return [*map(_asked, case.checks), *(_found(c) for c in checks if c.status == "fail")]


def _asked(check: Expectation) -> str:
    return digest(check.name, check.options, check.level, check.turn)[:12]


def _found(check: CheckResult) -> str:
    return digest(check.label, check.level, check.reason)[:12]


def _unreviewed(sample: Sample, case: Case, review: Review) -> list[str]:
    """The labels of the case's checks that fail in a way that the reviewer cannot have known."""
    asked, seen = {check.label: check for check in case.checks}, review.automatic.seen
    failed = [check for check in sample.checks if check.status == "fail" and check.label in asked]
    if seen is None:  # only the labels are known, and a judge may fail what it passed before
        known = review.automatic.failed
        return [c.label for c in failed if c.label not in known and not c.goes_by("opinion")]
    return [c.label for c in failed if {_asked(asked[c.label]), _found(c)}.isdisjoint(seen)]


def reviewed(sample: Sample, case: Case, review: Review | None) -> Sample:
    """`sample` with a person's grade. One that was not carried out in full stays an error."""
    if review is None or review.grade is None or sample.failure:
        return sample
    unreviewed = _unreviewed(sample, case, review)
    earned = min(review.grade, mark(_beyond_review(sample.checks, unreviewed)))
    return structs.replace(
        sample,
        status="fail" if earned < case.min_grade else "pass",
        grade=earned,
        review=structs.replace(review, input="", output=""),
        unreviewed=unreviewed,
    )


def acceptance(samples: list[Sample]) -> Review | None:
    """The review that accepts a case's failure, unless an answer fails a further check."""
    if not any(sample.review for sample in samples):
        return None
    accepting, known, failed = [], set(), set()
    for sample in samples:
        labels = {check.label for check in sample.failed_checks}
        if sample.review and sample.review.accepted:
            accepting.append(sample.review)
            known |= set(sample.review.automatic.failed)
            labels.discard(REVIEW)
        failed |= labels
    return accepting[0] if accepting and failed <= known else None
