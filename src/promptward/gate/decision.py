"""From what the samples showed to each case's change, and the reasons for a verdict."""

from collections.abc import Iterator

from msgspec import Struct, structs

from promptward.core.comparison import Change, Growth, Overall, Severity
from promptward.core.policy import CRITICAL_TOP_UP, Policy
from promptward.core.verdict import Reason, Verdict
from promptward.gate.evidence import best_fixed_evidence
from promptward.gate.follow_up import critical_failures
from promptward.gate.investigation import Investigation
from promptward.gate.overall import Sweeps
from promptward.gate.pooled import growth
from promptward.gate.rules import CURRENT_RULES, SamplingRules
from promptward.gate.sampling import investigate
from promptward.gate.subject import WHOLE, Outcome, Steps, Subject, failures


class Ruling(Struct, frozen=True):
    change: Change
    severity: Severity = "none"
    checks: list[str] = []


class Decision(Struct, frozen=True):
    rulings: dict[str, Ruling]
    reasons: list[Reason]
    growth: list[Growth]
    overall: Overall


_WORDINGS = {
    "regressed_critical": "{count} critical case{s} regressed: {cases}.",
    "regressed": "{count} case{s} regressed: {cases}.",
    "regressed_minor": "{count} minor regression{s}, where {most} are tolerated: {cases}.",
    "canary": "With {count} confirmed improvement{s} too, release to a small share of users first.",
    "improved": "{count} case{s} improved: {cases}.",
    "critical_fails": "{count} critical case{s} failed at least one new sample: {cases}.",
    "stored_pass": (
        "{count} case{s} passed in stored samples and kept failing now, and the old side could "
        "not repeat that pass. The provider may have changed the model: {cases}."
    ),
    "stored_application": (
        "{count} case{s} passed in stored samples and kept failing now. The old application "
        "cannot be run again from those, so compare with its git revision for proof: {cases}."
    ),
    "too_few": (
        "{count} case{s} went from passing to always failing, but {samples} a side cannot "
        "prove it. Take more samples, or let the gate choose them: {cases}."
    ),
    "pass_rate": "The pass rate is {rate:.0%}, under the minimum of {least:.0%}.",
    "unresolved": "{count} suspected regression{s} could be neither proven nor cleared: {cases}.",
    "no_regression": "No regression was confirmed.",
    "untouched": "Both versions send the same requests, so there was nothing to compare.",
    "critical_once": (
        "{count} critical case{s} failed now and then, but fewer than the {least} times in 20 that "
        "ask for review: {cases}."
    ),
    "trade_off": (
        "The change breaks {broke} and fixes {fixed} of the cases. On balance the mean score moved "
        "by {change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "traded": "The net gain is proven and no critical case broke, which trade_offs allows.",
    "could_miss": (
        "Could have missed: a fall in a single case that still passes some of the time, or that "
        "was flaky before."
    ),
    "could_miss_any": "Could have missed: any single case. {samples} a side is too few samples.",
}


def decide(
    subjects: list[Subject], policy: Policy, rules: SamplingRules = CURRENT_RULES
) -> Steps[Decision]:
    """Run the gate. Cases with errors are ruled "error"; their reason is the caller's to give."""
    findings = yield from investigate(subjects, policy, rules)
    rulings = _rulings(findings)
    grown = (growth(subjects, name, limit) for name, limit in structs.asdict(policy.limits).items())
    changes = [ruling.change for ruling in rulings.values()]
    overall = Sweeps(subjects, findings.excused(), policy).overall(
        findings.worse,
        changes.count("regressed"),
        changes.count("improved"),
        findings.clearing_calls,
    )
    reasons = list(_reasons(findings, rulings, overall))
    return Decision(rulings, reasons, list(filter(None, grown)), overall)


def of_stored_application(reason: Reason) -> Reason:
    """Its code may have changed, so the provider is not the first to suspect."""
    if reason.code != "stored_pass":
        return reason
    return structs.replace(reason, wording=_WORDINGS["stored_application"])


def _rulings(findings: Investigation) -> dict[str, Ruling]:
    falls, rises = findings.falls, findings.rises
    rulings = {subject.id: Ruling(_unchanged(subject)) for subject in findings.subjects}
    for suspect in rises.named:
        rulings[suspect.subject.id] = Ruling("improved", checks=rises.changed_checks(suspect))
    for suspect in falls.unresolved() + findings.second_look.unresolved():
        rulings[suspect.subject.id] = Ruling("unresolved", checks=falls.changed_checks(suspect))
    for subject in findings.unprovable:
        rulings[subject.id] = Ruling("unresolved")
    for subject in findings.subjects:
        if subject.errors:
            rulings[subject.id] = Ruling("error")
    for suspect in findings.regressed:
        severity = findings.severity(suspect.subject)
        rulings[suspect.subject.id] = Ruling("regressed", severity, falls.changed_checks(suspect))
    return rulings


def _unchanged(subject: Subject) -> Change:
    if not subject.paired:
        return "added"
    old, new = subject.all_old, subject.all_new
    if len({outcome.score for outcome in old + new}) <= 1:
        return "same"
    return "flaky" if _mixed(old) or _mixed(new) else "unresolved"


def _mixed(outcomes: list[Outcome]) -> bool:
    return len({outcome.score for outcome in outcomes}) > 1


def _passed_then_only_failed(subject: Subject) -> bool:
    old, new = subject.all_old, subject.all_new
    return any(not failures(old, m) and failures(new, m) == len(new) for m in new[0].failed)


def _say(code: str, verdict: Verdict, cases: list[str], **facts: float) -> Reason:
    return Reason(code, verdict, _WORDINGS[code], dict(facts), cases)


def _reasons(
    findings: Investigation, rulings: dict[str, Ruling], overall: Overall
) -> Iterator[Reason]:
    policy, subjects = findings.policy, findings.subjects
    accepted = {subject.id for subject in subjects if subject.accepted}
    known = any(rulings[case].change == "regressed" for case in accepted)
    rulings = {case: ruling for case, ruling in rulings.items() if case not in accepted}

    def ruled(change: Change, severity: Severity = "none") -> list[str]:
        return [k for k, r in rulings.items() if r.change == change and r.severity == severity]

    if critical := ruled("regressed", "critical"):
        yield _say("regressed_critical", "block", critical)
    traded = findings.may_trade and overall.finding == "better"
    stop: Verdict = "conditional" if traded else "block"
    if major := ruled("regressed", "major"):
        yield _say("regressed", stop, major)
    if minor := ruled("regressed", "minor"):
        verdict: Verdict = stop if len(minor) > policy.max_minor else "conditional"
        yield _say("regressed_minor", verdict, minor, most=policy.max_minor)
    yield from findings.pooled

    if overall.broke and overall.fixed:
        yield _say(
            "trade_off", "pass", [], broke=overall.broke, fixed=overall.fixed, **overall.points()
        )
    if traded and major:
        yield _say("traded", "pass", [])
    others = [s for s in subjects if s.critical and s.id not in critical and not s.accepted]
    yield from _critical_reasons(others, policy)
    unprovable = [subject.id for subject in findings.unprovable]
    if unprovable and not findings.blocked:
        code = "too_few" if findings.fixed else "stored_pass"
        yield _say(code, "review", unprovable, samples=findings.fixed)
    elif unresolved := [s.subject for s in findings.falls.unresolved() if not s.subject.errors]:
        stark = [
            subject.id
            for subject in unresolved
            if not subject.accepted and _passed_then_only_failed(subject)
        ]
        if stark and not findings.blocked:
            yield _say("too_few", "review", stark, samples=policy.max_pairs)
        else:
            yield _say("unresolved", "pass", [subject.id for subject in unresolved])
    rates = [1 - failures(s.new, WHOLE) / len(s.new) for s in subjects if s.new]
    if rates and (rate := sum(rates) / len(rates)) < policy.min_pass_rate - 1e-9:
        yield _say("pass_rate", "review", [], rate=rate, least=policy.min_pass_rate)

    if subjects and all(subject.untouched and not subject.errors for subject in subjects):
        yield _say("untouched", "pass", [])
    elif not (
        major or minor or known or findings.blocked or any(subject.errors for subject in subjects)
    ):
        yield _say("no_regression", "pass", [])
    if improved := ruled("improved"):
        yield _say("canary" if minor and not findings.blocked else "improved", "pass", improved)
    if any(subject.comparable for subject in subjects):
        yield _blind_spot(findings)


def _blind_spot(findings: Investigation) -> Reason:
    """What could have slipped through in single cases."""
    policy, count = findings.policy, findings.fixed
    unconfirmed = policy.method != "majority" and any(s.stored_new for s in findings.subjects)
    if unconfirmed and best_fixed_evidence(count, count) * policy.alpha * findings.rules.cases < 1:
        return _say("could_miss_any", "pass", [], samples=count)
    return _say("could_miss", "pass", [])


def _critical_reasons(subjects: list[Subject], policy: Policy) -> Iterator[Reason]:
    """A failure asks for review if it repeats, is an attack's, or could not be followed up."""
    lasting: list[str] = []
    passing: list[str] = []
    for subject in subjects:
        if failures(subject.all_new, WHOLE):
            unproven = failures(subject.new, WHOLE) and len(subject.all_new) < CRITICAL_TOP_UP
            repeats = critical_failures(subject) >= policy.critical_failures
            (lasting if subject.strict or repeats or unproven else passing).append(subject.id)
    if lasting:
        yield _say("critical_fails", "review", lasting)
    if passing:
        yield _say("critical_once", "conditional", passing, least=policy.critical_failures)
