"""Which waivers a comparison used, and what else in it could be waived.

The gate never sees a waived check fail, so it tests the case's other checks as it always does.
"""

from collections.abc import Iterable, Iterator

from msgspec import structs

from promptward.core.comparison import CaseChange, Severity
from promptward.core.digest import digest
from promptward.core.policy import Policy
from promptward.core.run import CaseResult
from promptward.core.sample import REVIEW, Sample, mark
from promptward.core.text import listed
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.core.waiver import Concession, Waiver, WaiverUse

_WORDINGS: dict[str, tuple[Verdict, str]] = {
    "applied": ("conditional", "{count} waiver{s} applied: {names}."),
    "expired": ("pass", "{count} expired waiver{s} covered nothing: {names}."),
    "unused": (
        "pass",
        "{count} waiver{s} found nothing to cover here. If no longer needed, run promptward "
        "waive --remove: {names}.",
    ),
}
# Reasons that are given for failed checks of the cases that they name.
_FAILURES = (
    "regressed",
    "regressed_critical",
    "regressed_minor",
    "critical_fails",
    "too_few",
    "stored_pass",
)


class WaiverLedger:
    """A suite's waivers on one day. It notes each concession that it is asked about."""

    def __init__(self, waivers: list[Waiver], today: str) -> None:
        self._waivers = waivers
        self._valid = {waiver.concession for waiver in waivers if not waiver.expired(today)}
        self._asked: dict[Concession, None] = {}
        self.checks: dict[str, set[str]] = {}  # the labels that may regress, by case
        for concession in self._valid:
            if concession.accepts == "regression" and concession.case:
                self.checks.setdefault(concession.case, set()).add(concession.check)
        lapsed = (waiver for waiver in waivers if waiver.expired(today))
        self.lapsed_cases = {waiver.case for waiver in lapsed if waiver.accepts == "regression"}

    def covers(self, *concessions: Concession) -> bool:
        """Whether all of these are waived. They are noted as needed either way."""
        self._asked |= dict.fromkeys(concessions)
        return self._valid.issuperset(concessions)

    @property
    def waivable(self) -> list[Concession]:
        """The concessions that were asked about and are not waived."""
        return [concession for concession in self._asked if concession not in self._valid]

    def uses(self, unselected: set[str]) -> list[WaiverUse]:
        """Return each waiver as expired, applied or unused.

        A regression waiver of an `unselected` case is left out, since that case was not run.
        """
        uses = []
        for waiver in self._waivers:
            if waiver.concession not in self._valid:
                uses.append(WaiverUse(waiver, "expired"))
            elif waiver.concession in self._asked:
                uses.append(WaiverUse(waiver, "applied"))
            elif waiver.accepts != "regression" or waiver.case not in unselected:
                uses.append(WaiverUse(waiver, "unused"))
        return uses


def between_versions(
    finding: str, group: str, old: Iterable[str], new: Iterable[str], criterion: str = ""
) -> Concession:
    """Return what a waiver of a finding on the whole suite accepts: two versions, no later edit.

    `old` and `new` identify what each version does in each case.
    """
    change = " → ".join(digest(criterion, sorted(side))[:12] for side in (old, new))
    return Concession("regression", check=f"{finding}:{group}" if group else finding, change=change)


def conceded(
    reasons: list[Reason], codes: tuple[str, ...], concession: Concession, ledger: WaiverLedger
) -> list[Reason]:
    """Return `reasons`, with those of `codes` made conditional if `concession` is waived."""
    if not (any(reason.code in codes for reason in reasons) and ledger.covers(concession)):
        return reasons
    return [structs.replace(r, verdict="conditional") if r.code in codes else r for r in reasons]


def waiver_reasons(uses: list[WaiverUse]) -> Iterator[Reason]:
    """Yield one reason each for the applied, the expired and the unused waivers."""
    for status, (verdict, wording) in _WORDINGS.items():
        if waivers := [use.waiver for use in uses if use.status == status]:
            facts: Facts = {
                "count": len(waivers),
                "s": "s" * (len(waivers) > 1),
                "names": listed([waiver.name for waiver in waivers]),
            }
            cases = list(dict.fromkeys(waiver.case for waiver in waivers if waiver.case))
            yield Reason(f"waiver_{status}", verdict, wording, facts, cases)


def grade_without(sample: Sample, waived: set[str]) -> int:
    """The grade that a sample would have if the waived checks held."""
    failed = sample.failed_checks
    if not any(check.label in waived for check in failed):
        return sample.grade
    if sample.incomplete and sample.incomplete not in waived:  # it fails, whatever its checks say
        return sample.grade
    return max(sample.grade, mark([check for check in failed if check.label not in waived]))


def with_waived_checks(change: CaseChange, ledger: WaiverLedger, policy: Policy) -> CaseChange:
    """Return `change` with its waived checks counted in, and note the waivers that it needed."""
    if not (waived := ledger.checks.get(change.id)) or change.change in ("error", "skipped"):
        return change
    case, fallen = change.case, []
    scored_lower = {score.label for score in change.scores if score.fell}
    for label in sorted(waived):
        old, new = _failure_rate(change.old, label), _failure_rate(change.new, label)
        # A critical case and a minimum pass rate count a failure even if the old side shares it.
        mattered = new and (old < 1 or case.critical or policy.min_pass_rate)
        if mattered or label in scored_lower:
            ledger.covers(Concession("regression", case.id, label))
        if old < 0.5 < new:
            fallen.append(label)
    if fallen and change.change in ("same", "flaky"):
        severity: Severity = "critical" if case.critical else "major"
        return structs.replace(change, change="regressed", severity=severity, checks=fallen)
    old_grades = {sample.grade for sample in change.old.samples}
    new_grades = {sample.grade for sample in change.new.samples}
    if change.change == "same" and len(old_grades | new_grades) > 1:
        mixed = len(old_grades) > 1 or len(new_grades) > 1
        return structs.replace(change, change="flaky" if mixed else "unresolved")
    return change


def _failure_rate(side: CaseResult, label: str) -> float:
    """The share of samples that fail a check. A side with no samples has passed nothing."""
    failed = sum(label in _failed_labels(sample) for sample in side.samples)
    return failed / len(side.samples) if side.samples else 1.0


def _failed_labels(sample: Sample) -> list[str]:
    return [check.label for check in sample.failed_checks]


def only_waived_scores_fell(change: CaseChange, ledger: WaiverLedger) -> bool:
    if not (waived := ledger.checks.get(change.id)):
        return False
    fell = {score.label for score in change.scores if score.fell}
    return bool(fell) and fell <= waived


def note_regressions(
    reasons: list[Reason], changes: list[CaseChange], ledger: WaiverLedger
) -> None:
    """Note in `ledger` each regression that `reasons` object to, so that it can be waived."""
    by_id = {change.id: change for change in changes}
    proven = {r.facts["check"] for r in reasons if r.code == "score_worse"}
    for reason in reasons:
        # A proven fall in a mean score names no case, so the cases that scored lower stand for it.
        part_of_proof = reason.code == "score_fell" and reason.facts["check"] in proven
        if reason.verdict == "pass" and not part_of_proof:
            continue
        for case in reason.cases:
            labels: list[str] = []
            if reason.code == "score_fell":
                labels = [str(reason.facts["check"])]
            elif reason.code in _FAILURES:
                labels = _checks_at_fault(by_id[case], reason.code == "critical_fails")
            # A person's low grade is of one answer, and is accepted in `review`.
            ledger.covers(*(Concession("regression", case, c) for c in labels if c != REVIEW))


def _checks_at_fault(change: CaseChange, any_failure: bool) -> list[str]:
    """Return the labels of the checks that regressed, or with `any_failure` all that failed."""
    if change.checks and not any_failure:
        return change.checks
    failed = dict.fromkeys(label for s in change.new.samples for label in _failed_labels(s))
    return [label for label in failed if any_failure or _failure_rate(change.old, label) < 1]
