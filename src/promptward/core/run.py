"""A run: the samples of one version."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from promptward.core.call import Call, Mode
from promptward.core.case import Case
from promptward.core.model import Model
from promptward.core.money import Currency, Money, total
from promptward.core.policy import Policy
from promptward.core.prompt import Prompt
from promptward.core.review import Review
from promptward.core.sample import Sample, acceptance

CaseStatus = Literal["pass", "fail", "flaky", "error", "skip"]


class Version(Struct, frozen=True, omit_defaults=True):
    """What was under test."""

    label: str
    prompt: Prompt | None = None  # with the model settings that applied, less any headers
    prompts: dict[str, Prompt] = {}  # in place of `prompt`, for a suite that has several
    commit: str = ""
    edited: bool = False  # its files differed from that commit
    replaced_model: str = ""  # its own model, where a stand-in answered
    application_model: Model | None = None  # the settings stated for it, less any headers

    @property
    def every_prompt(self) -> list[Prompt]:
        return [self.prompt] if self.prompt else list(self.prompts.values())


class CallCounts(Struct):
    """Model calls by where their replies came from. Only `live` ones are paid for."""

    live: int = 0
    replayed: int = 0
    shared: int = 0
    mocked: int = 0
    tokens: int = 0  # of the live calls, as far as they were reported
    cost: float | None = 0.0  # of the live calls; None if that of any is unknown
    currency: Currency = "USD"

    def add(self, call: Call) -> None:
        setattr(self, call.origin, getattr(self, call.origin) + 1)
        if call.origin == "live":
            if usage := call.reply.usage:
                self.tokens += usage.input + usage.output
            if self.cost is not None:
                self.cost = round(self.cost + call.cost.amount, 12) if call.cost else None


class CaseResult(Struct, frozen=True, gc=False):
    """One case in one run: its samples, and the status that they give it."""

    case: Case
    status: CaseStatus
    samples: list[Sample]

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def passes(self) -> int:
        """Samples that met the case's `min_grade` on every check that was run."""
        return sum(sample.status in ("pass", "skip") for sample in self.samples)

    @property
    def score(self) -> float:
        """The mean grade over 2. An error stays in the total, at 0."""
        return sum(sample.grade for sample in self.samples) / (2 * len(self.samples) or 1)

    @property
    def cost(self) -> Money | None:
        """The target's mean cost for an answered sample."""
        costs = [sample.trace.cost for sample in self.samples if sample.answered]
        whole = total(costs)
        return whole and Money(round(whole.amount / len(costs), 12), whole.currency)

    @property
    def typical(self) -> Sample | None:
        """The sample that best explains the status."""
        wanted = "fail" if self.status == "flaky" else self.status
        return min(self.samples, key=lambda sample: sample.status != wanted, default=None)

    @property
    def output(self) -> str:
        return self.typical.trace.output if self.typical else ""

    @property
    def reviews(self) -> list[Review]:
        """One for each of its answers that has one."""
        return list({s.review.answer: s.review for s in self.samples if s.review}.values())

    @property
    def acceptance(self) -> Review | None:
        """The review by which its failure is a known regression."""
        return acceptance(self.samples)

    @property
    def awaits_review(self) -> bool:
        return self.case.review and not self.reviews and any(not s.failure for s in self.samples)

    @property
    def rejected(self) -> bool:
        """Whether it is marked for review, and a person failed one of its answers."""
        failed = self.case.review and any(not each.passes(each.grade) for each in self.reviews)
        return failed and not self.acceptance

    @property
    def critical_unchecked(self) -> bool:
        """Whether it is critical, although neither a check nor a person grades it."""
        return self.case.critical and not (self.case.checks or self.case.review)


class Run(Struct, frozen=True):
    """The results of one version on the suite's cases."""

    id: str
    created: str
    mode: Mode
    policy: int  # the version of the rules that chose its samples
    version: Version
    calls: CallCounts
    cases: list[CaseResult]
    warnings: list[str] = []
    gate: Policy | None = None  # the suite file's thresholds at the time
    group: str = ""
    left_out: int = 0  # cases of the suite, or of the group, that were not selected
    unreached: bool = False  # the model that it was to test was not reached; a warning says why
    criterion: str = ""  # of the suite file's `pairwise` at the time
    set_up: list[str] = []  # recording keys of the calls that an application made as it loaded

    @property
    def exit_code(self) -> int:
        statuses = {"fail" if result.rejected else result.status for result in self.cases}
        if self.unreached:
            statuses.add("error")
        codes = (("fail", 1), ("error", 3), ("skip", 4))
        otherwise = 4 if any(r.awaits_review or r.critical_unchecked for r in self.cases) else 0
        return next((code for status, code in codes if status in statuses), otherwise)


def by_majority(samples: list[Sample]) -> CaseStatus:
    """A case passes when more than half of its samples do. An error never counts as a pass."""
    statuses = [sample.status for sample in samples]
    if not statuses:
        return "skip"
    if 2 * statuses.count("fail") >= len(statuses):
        return "fail"
    return "error" if "error" in statuses else "skip" if "skip" in statuses else "pass"


def samples_of(runs: Iterable[Run]) -> Iterator[Sample]:
    """Yield every sample of every case of these runs."""
    for run in runs:
        for result in run.cases:
            yield from result.samples
