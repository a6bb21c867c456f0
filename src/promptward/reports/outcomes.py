"""A result as a test runner sees it: each case passes, fails, errs or is skipped."""

from typing import NamedTuple

from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import CaseResult
from promptward.core.sample import Sample, Status
from promptward.core.text import excerpt, printable
from promptward.core.verdict import Verdict
from promptward.core.waiver import Waiver
from promptward.reports.summary import advice

_LONGEST_TEXT = 4000
_VERDICTS: dict[Verdict, Status] = {
    "pass": "pass",
    "conditional": "pass",
    "review": "fail",
    "inconclusive": "error",
    "block": "fail",
}


class Outcome(NamedTuple):
    status: Status
    message: str = ""
    detail: str = ""


def case_outcomes(result: Result) -> dict[str, Outcome]:
    """By case id. In a comparison, a case fails only if it regressed and is not accepted."""
    if isinstance(result, Comparison):
        return {change.id: _change(change, result.waivers_of(change)) for change in result.cases}
    return {case.id: _case(case) for case in result.cases}


def verdict_outcome(comparison: Comparison) -> Outcome:
    """A verdict can stop a change though no single case regressed."""
    verdict = comparison.verdict
    lines = [reason.text for reason in comparison.reasons]
    for waiver in (use.waiver for use in comparison.waivers if use.status == "applied"):
        lines.append(f"{waiver.name}, waived by {waiver.author}: {waiver.reason}")
    reasons = "\n".join(lines)
    return Outcome(_VERDICTS[verdict], f"{verdict}: {advice(comparison)}", printable(reasons))


def _case(result: CaseResult) -> Outcome:
    if result.status == "pass":
        return Outcome("pass")
    tally = f"{result.passes}/{len(result.samples)} passed"
    detail = _detail(result, {"answer": result.typical})
    if result.status == "flaky":
        return Outcome("pass", f"flaky: {tally}", detail)
    why = _why(result, result.typical)
    return Outcome(result.status, f"{why} ({tally})" if result.samples[1:] else why, detail)


def _change(change: CaseChange, waivers: list[Waiver]) -> Outcome:
    old, new = change.contrast()
    detail = _detail(change.new, {"old": old, "new": new})
    if change.change != "error" and (review := change.new.acceptance):
        why = printable(excerpt(f"{review.author}: {review.reason}", 600))
        return Outcome("skip", f"known regression ({change.tally()}), accepted by {why}", detail)
    if waivers:
        signed = dict.fromkeys(f"{waiver.author}: {waiver.reason}" for waiver in waivers)
        why = printable(excerpt("; ".join(signed), 600))
        return Outcome("skip", f"{change.change} ({change.tally()}), waived by {why}", detail)
    if change.change == "regressed":
        head = f"regressed ({change.severity}, {change.tally()})"
        return Outcome("fail", f"{head}: {_why(change.new, new)}", detail)
    if change.change == "error":
        erred = (s for side in (change.new, change.old) for s in side.samples if s.failure)
        return Outcome("error", _why(change.new, next(erred, new)), detail)
    if change.change == "skipped":
        return Outcome("skip", _why(change.new, change.new.typical))
    if change.change in ("removed", "unresolved"):
        return Outcome("skip", f"{change.change} ({change.tally()})", detail)
    if change.new.status == "fail" and change.change in ("same", "added"):
        head = "failing on both sides" if change.always_fails else "added, and failing"
        head = "untouched, and failed its one sample" if change.sampled_once else head
        return Outcome("skip", f"{head}: {_why(change.new, change.new.typical)}", detail)
    if change.change == "same":
        return Outcome("pass")
    return Outcome("pass", f"{change.change} ({change.tally()})", detail)


def _why(result: CaseResult, sample: Sample | None) -> str:
    if sample is None:
        why = result.case.skip or "not run"
    elif sample.failure and sample.status == "error":
        why = sample.failure.message
    else:
        checks = sample.failed_checks or [c for c in sample.checks if c.status != "pass"]
        why = "; ".join(f"{check.label}: {check.reason}" for check in checks) or sample.status
    return printable(excerpt(why, 600))


def _detail(result: CaseResult, samples: dict[str, Sample | None]) -> str:
    texts = {"input": result.case.question}
    texts |= {name: s.trace.output for name, s in samples.items() if s and s.answered}
    lines = [f"{name}: {_clipped(text)}" for name, text in texts.items()]
    return printable("\n".join(lines).replace("\r\n", "\n"))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
