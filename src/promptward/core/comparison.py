"""A comparison of two runs."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from promptward.core.call import Mode
from promptward.core.case import Case
from promptward.core.intervals import mean_interval
from promptward.core.pairwise import Pairwise
from promptward.core.run import CallCounts, CaseResult, Run
from promptward.core.sample import Sample
from promptward.core.traffic import Segment
from promptward.core.verdict import EXIT_CODES, Reason, Verdict, gravest
from promptward.core.waiver import Concession, Waiver, WaiverUse

Change = Literal[
    "regressed", "improved", "same", "flaky", "unresolved", "added", "removed", "skipped", "error"
]
Severity = Literal["none", "minor", "major", "critical"]

_SCORE_STEP = 0.05  # two scores that are closer than this are alike


class Growth(Struct, frozen=True):
    """A quantity's mean per case on each side, and a 95% interval for new over old."""

    name: str
    old: float
    new: float
    low: float
    high: float
    limit: float | None

    @property
    def ratio(self) -> float:
        return self.new / self.old


OverallFinding = Literal["worse", "better", "cleared", "undecided"]


class Overall(Struct, frozen=True):
    """The finding on the suite as a whole. `change` is the new mean score less the old."""

    finding: OverallFinding
    change: float
    low: float  # the ends of its interval
    high: float
    broke: int  # cases that provably regressed
    fixed: int  # cases that provably improved
    margin: float  # the fall that was to be ruled out
    calls: int  # spent on this question alone
    calls_to_settle: int  # roughly, if it is undecided and more calls can help

    def points(self) -> dict[str, int]:
        """The change and its interval in whole points of 100, as every report shows them."""
        return {name: round(100 * getattr(self, name)) for name in ("change", "low", "high")}


class ScoreChange(Struct, frozen=True):
    """The mean score that one check gave one case, on each side."""

    label: str
    old: float
    new: float
    fell: bool  # every new answer scored clearly under every old one
    rose: bool


class CaseChange(Struct, frozen=True):
    """One case on both sides. A side that lacks the case has no samples."""

    old: CaseResult
    new: CaseResult
    change: Change
    severity: Severity = "none"
    checks: list[str] = []  # labels of the checks that changed

    @property
    def case(self) -> Case:
        return self.new.case

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def always_fails(self) -> bool:
        """Whether it fails on both sides, which no verdict would otherwise bring up."""
        return self.change == "same" and self.new.status == "fail" and not self.sampled_once

    @property
    def sampled_once(self) -> bool:
        """Whether both sides hold one and the same reply, as when they send the same request."""
        if len(self.old.samples) != 1 or len(self.new.samples) != 1:
            return False
        old = [(call.request, call.reply) for call in self.old.samples[0].trace.calls]
        new = [(call.request, call.reply) for call in self.new.samples[0].trace.calls]
        return bool(old) and old == new

    @property
    def scores(self) -> list[ScoreChange]:
        """One for each check that scored answers on both sides."""
        before, after = _scores(self.old), _scores(self.new)
        changes = []
        for label, old in before.items():
            if new := after.get(label):
                fell, rose = min(old) - max(new) > _SCORE_STEP, min(new) - max(old) > _SCORE_STEP
                means = sum(old) / len(old), sum(new) / len(new)
                changes.append(ScoreChange(label, *means, fell, rose))
        return changes

    @property
    def scored_lower(self) -> bool:
        return any(score.fell for score in self.scores)

    def holds(self, sample: Sample) -> bool:
        """Whether `sample` is good at what changed, or at the whole case if no check is named."""
        if not self.checks or sample.status == "error":
            return sample.status in ("pass", "skip")
        return not any(check.label in self.checks for check in sample.failed_checks)

    def tally(self) -> str:
        """Samples passed, such as `5/5 → 0/5`; then, if it differs, the tally of what changed."""
        whole, changed = self._tally(lambda side: side.passes), self.changed_tally()
        return whole if whole == changed else f"{whole}; {', '.join(self.checks)} {changed}"

    def changed_tally(self) -> str:
        """The samples on each side that are good at what changed."""
        return self._tally(lambda side: sum(map(self.holds, side.samples)))

    def _tally(self, count: Callable[[CaseResult], int]) -> str:
        return " → ".join(
            f"{count(side)}/{len(side.samples)}" if side.samples else "-"
            for side in (self.old, self.new)
        )

    def contrast(self) -> tuple[Sample | None, Sample | None]:
        """An old and a new sample that show the change."""
        was_good = self.change != "improved"
        return (
            min(self.old.samples, key=lambda s: self.holds(s) != was_good, default=None),
            min(self.new.samples, key=lambda s: self.holds(s) == was_good, default=None),
        )


def _scores(result: CaseResult) -> dict[str, list[float]]:
    """Every score that a case got, by the label of the check that gave it."""
    found: dict[str, list[float]] = {}
    for sample in result.samples:
        for check in sample.checks:
            if check.score is not None:
                found.setdefault(check.label, []).append(check.score)
    return found


class ScoreSummary(Struct, frozen=True):
    """One check's mean score on each side, over the cases that have it."""

    label: str
    old: float
    new: float
    interval: tuple[float, float] | None  # 95%, for new less old; None with a single case
    fell: list[str]  # cases that scored clearly lower
    rose: list[str]


def score_summaries(changes: list[CaseChange]) -> list[ScoreSummary]:
    by_label: dict[str, dict[str, ScoreChange]] = {}
    for change in changes:
        for score in change.scores:
            by_label.setdefault(score.label, {})[change.id] = score
    summaries = []
    for label, scores in by_label.items():
        old, new = [s.old for s in scores.values()], [s.new for s in scores.values()]
        interval = mean_interval([after - before for before, after in zip(old, new, strict=True)])
        fell = [case for case, score in scores.items() if score.fell]
        rose = [case for case, score in scores.items() if score.rose]
        means = sum(old) / len(old), sum(new) / len(new)
        summaries.append(ScoreSummary(label, *means, interval, fell, rose))
    return summaries


class Comparison(Struct, frozen=True):
    """Two runs and the verdict on their difference. `calls` and `warnings` cover both sides."""

    old: Run
    new: Run
    cases: list[CaseChange]
    reasons: list[Reason]
    growth: list[Growth]
    segments: list[Segment] = []  # of a shadow replay, whose old side is what was served
    overall: Overall | None = None  # None for a shadow replay, and in comparisons of release 0.1
    waivers: list[WaiverUse] = []
    waivable: list[Concession] = []  # what holds up the change, and a waiver could cover
    pairwise: Pairwise | None = None  # None unless a judge compared the answers side by side

    @property
    def id(self) -> str:
        return self.new.id

    @property
    def mode(self) -> Mode:
        return self.new.mode

    @property
    def calls(self) -> CallCounts:
        return self.new.calls

    @property
    def warnings(self) -> list[str]:
        return self.new.warnings

    @property
    def verdict(self) -> Verdict:
        return gravest(self.reasons)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def regressions(self) -> list[CaseChange]:
        return [case for case in self.cases if case.change == "regressed"]

    def waivers_of(self, change: CaseChange) -> list[Waiver]:
        """The waivers that cover a case's regression or removal. Empty if a part is not covered."""
        kind = {"regressed": "regression", "removed": "removal"}.get(change.change)
        applied = [use.waiver for use in self.waivers if use.status == "applied"]
        own = [waiver for waiver in applied if (waiver.case, waiver.accepts) == (change.id, kind)]
        labels = {waiver.check for waiver in own}
        covered = kind == "removal" or (change.checks and labels.issuperset(change.checks))
        return own if covered else []


Result = Run | Comparison
