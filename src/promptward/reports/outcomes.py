"""A result as a test runner sees it: each case passes, fails, errs or is skipped."""

from typing import NamedTuple

from promptward.core.case import skip_reason
from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import CaseResult
from promptward.core.sample import Sample, Status
from promptward.core.sentence import joined, labelled, remarked, sentence
from promptward.core.text import excerpt, printable
from promptward.core.verdict import Verdict
from promptward.core.waiver import Waiver
from promptward.locale import ENGLISH, Words
from promptward.reports.summary import advice

_LONGEST_TEXT = 4000
_VERDICTS: dict[Verdict, Status] = {
    "pass": "pass",
    "conditional": "pass",
    "review": "fail",
    "inconclusive": "error",
    "block": "fail",
}


class CiResult(NamedTuple):
    status: Status
    message: str = ""
    detail: str = ""


def case_outcomes(result: Result, words: Words = ENGLISH) -> dict[str, CiResult]:
    """By case id. In a comparison, a case fails only if it regressed and the gate objects."""
    if isinstance(result, Comparison):
        allowed = _allowed(result)
        return {
            change.id: _change(change, result.waivers_of(change), change.id in allowed, words)
            for change in result.cases
        }
    outcomes = {case.id: _case(case, words) for case in result.cases}
    if result.unreached:
        why = printable("\n".join(map(words.translate, result.warnings)))
        void = CiResult("error", words.say("the model to be tested was not reached"), why)
        outcomes |= {case: void for case, found in outcomes.items() if found.status == "pass"}
    return outcomes


def _allowed(comparison: Comparison) -> set[str]:
    """The regressed cases that the gate lets through: tolerated minor ones, and traded ones."""
    return {
        case
        for reason in comparison.reasons
        if reason.code in ("regressed", "regressed_minor") and reason.verdict == "conditional"
        for case in reason.cases
    }


def verdict_outcome(comparison: Comparison, words: Words = ENGLISH) -> CiResult:
    """Return the verdict as a test of its own, which can fail though no case regressed."""
    verdict = comparison.verdict
    lines = [words.reason(reason) for reason in comparison.reasons]
    for waiver in (use.waiver for use in comparison.waivers if use.status == "applied"):
        lines.append(
            words.say(
                "{name}, waived by {author}: {reason}",
                name=waiver.name,
                author=waiver.author,
                reason=waiver.reason,
            )
        )
    reasons = "\n".join(lines)
    message = words.translate(labelled(sentence(verdict), advice(comparison)))
    return CiResult(_VERDICTS[verdict], message, printable(reasons))


def _case(result: CaseResult, words: Words) -> CiResult:
    if result.status in ("pass", "flaky"):
        if result.rejected:
            failed = next((s for s in result.samples if s.review and s.status == "fail"), None)
            detail = _detail(result, {"answer": failed}, words)
            return CiResult("fail", _why(result, failed, words), detail)
        if result.awaits_review:
            return CiResult("skip", words.say("awaits a grade in promptward review"))
        if result.critical_unchecked:
            return CiResult("skip", words.say("critical, and has no check"))
    if result.status == "pass":
        return CiResult("pass")
    tally = words.say("{passes}/{count} passed", passes=result.passes, count=len(result.samples))
    detail = _detail(result, {"answer": result.typical}, words)
    if result.status == "flaky":
        return CiResult("pass", words.say("flaky: {tally}", tally=tally), detail)
    why = _why(result, result.typical, words)
    message = words.translate(remarked(why, tally)) if result.samples[1:] else why
    return CiResult(result.status, message, detail)


def _change(change: CaseChange, waivers: list[Waiver], allowed: bool, words: Words) -> CiResult:
    old, new = change.contrast()
    detail = _detail(change.new, {"old": old, "new": new}, words)
    tally = change.tally()
    changed = words.translate(remarked(change.change, tally))

    def explained(head: str, sample: Sample | None) -> str:
        return words.translate(labelled(head, _why(change.new, sample, words)))

    if change.change != "error" and (review := change.new.acceptance):
        why = printable(excerpt(f"{review.author}: {review.reason}", 600))
        message = words.say("known regression ({tally}), accepted by {why}", tally=tally, why=why)
        return CiResult("skip", message, detail)
    if waivers:
        signed = dict.fromkeys(f"{waiver.author}: {waiver.reason}" for waiver in waivers)
        why = printable(excerpt("; ".join(signed), 600))
        message = words.say(
            "{change} ({tally}), waived by {why}", change=change.change, tally=tally, why=why
        )
        return CiResult("skip", message, detail)
    if change.change == "regressed":
        head = sentence("regressed ({severity}, {tally})", severity=change.severity, tally=tally)
        if allowed:
            head = sentence("{change}, which the gate allows", change=head)
        return CiResult("skip" if allowed else "fail", explained(head, new), detail)
    if change.change == "error":
        erred = (s for side in (change.new, change.old) for s in side.samples if s.failure)
        return CiResult("error", _why(change.new, next(erred, new), words), detail)
    if change.change == "skipped":
        return CiResult("skip", _why(change.new, change.new.typical, words))
    if change.change in ("removed", "unresolved"):
        return CiResult("skip", changed, detail)
    if change.new.status == "fail" and change.change in ("same", "added"):
        if change.sampled_once:
            head = sentence("untouched, and failed its one sample")
        elif change.always_fails:
            head = sentence("failing on both sides")
        else:
            head = sentence("added, and failing")
        return CiResult("skip", explained(head, change.new.typical), detail)
    if change.change == "same":
        return CiResult("pass")
    return CiResult("pass", changed, detail)


def _why(result: CaseResult, sample: Sample | None, words: Words) -> str:
    if sample is None:
        why = skip_reason(result.case.skip) if result.case.skip else sentence("not run")
    elif sample.failure and sample.status == "error":
        why = sample.failure.message
    elif checks := sample.failed_checks or [c for c in sample.checks if c.status != "pass"]:
        why = joined("; ", (labelled(check.label, check.reason) for check in checks))
    else:
        why = sample.status
    return printable(excerpt(words.translate(why), 600))


def _detail(result: CaseResult, samples: dict[str, Sample | None], words: Words) -> str:
    texts = {"input": result.case.question}
    texts |= {name: s.trace.output for name, s in samples.items() if s and s.answered}
    lines = [
        words.say("{title}: ", title=words.say(name)) + _clipped(text)
        for name, text in texts.items()
    ]
    return printable("\n".join(lines).replace("\r\n", "\n"))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
