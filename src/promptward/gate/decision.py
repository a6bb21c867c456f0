"""From what the samples showed to each case's change, and the reasons for a verdict."""

from collections.abc import Iterator

from msgspec import Struct, structs

from promptward.core.comparison import Change, Growth, Overall, Severity
from promptward.core.policy import CRITICAL_TOP_UP, Policy
from promptward.core.verdict import Reason, Verdict
from promptward.gate.e_values import best_fixed_evidence
from promptward.gate.follow_up import critical_failures
from promptward.gate.investigation import Investigation
from promptward.gate.overall import Sweeps
from promptward.gate.pooled import growth
from promptward.gate.rules import CURRENT_RULES, SamplingRules
from promptward.gate.sampling import investigate
from promptward.gate.subject import WHOLE, Outcome, Steps, Subject, failures


class Ruling(Struct, frozen=True):
    """How one case changed, and the checks that moved most."""

    change: Change
    severity: Severity = "none"
    checks: list[str] = []


class Decision(Struct, frozen=True):
    """What the samples showed: a ruling for each case by its id, and findings on the suite."""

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
    """Ask for samples until the gate can decide, and return its decision.

    A case with errors is ruled "error". The reason for that is added by `caveats`.
    """
    investigation = yield from investigate(subjects, policy, rules)
    rulings = _rulings(investigation)
    grown = (
        investigation.cited_growth.get(name) or growth(subjects, name, limit)
        for name, limit in structs.asdict(policy.limits).items()
    )
    changes = [ruling.change for ruling in rulings.values()]
    overall = Sweeps(subjects, investigation.excused(), policy).overall(
        investigation.worse,
        changes.count("regressed"),
        changes.count("improved"),
        investigation.clearing_calls,
    )
    reasons = list(_reasons(investigation, rulings, overall))
    return Decision(rulings, reasons, list(filter(None, grown)), overall)


def of_stored_application(reason: Reason) -> Reason:
    """Reword a "stored_pass" reason for an application, whose own code may be the cause."""
    if reason.code != "stored_pass":
        return reason
    return structs.replace(reason, wording=_WORDINGS["stored_application"])


def _rulings(investigation: Investigation) -> dict[str, Ruling]:
    """Return each case's ruling. Where several apply, the later in this function wins."""
    falls, rises = investigation.falls, investigation.rises
    rulings = {subject.id: Ruling(_unchanged(subject)) for subject in investigation.subjects}
    for suspect in rises.named:
        rulings[suspect.subject.id] = Ruling("improved", checks=rises.changed_checks(suspect))
    for suspect in falls.unresolved() + investigation.second_look.unresolved():
        rulings[suspect.subject.id] = Ruling("unresolved", checks=falls.changed_checks(suspect))
    for subject in investigation.unprovable:
        rulings[subject.id] = Ruling("unresolved")
    for subject in investigation.subjects:
        if subject.errors:
            rulings[subject.id] = Ruling("error")
    for suspect in investigation.regressed:
        severity = investigation.severity(suspect.subject)
        rulings[suspect.subject.id] = Ruling("regressed", severity, falls.changed_checks(suspect))
    return rulings


def _unchanged(subject: Subject) -> Change:
    """Return the change of a case in which neither a fall nor a rise is proven."""
    if not subject.paired:
        return "added"
    old, new = subject.all_old, subject.all_new
    if len({outcome.score for outcome in old + new}) <= 1:
        return "same"
    return "flaky" if _mixed(old) or _mixed(new) else "unresolved"


def _mixed(outcomes: list[Outcome]) -> bool:
    return len({outcome.score for outcome in outcomes}) > 1


def _passed_then_only_failed(subject: Subject) -> bool:
    """Whether some measure passed in every old sample and failed in every new one."""
    old, new = subject.all_old, subject.all_new
    return any(not failures(old, m) and failures(new, m) == len(new) for m in new[0].failed)


def _say(code: str, verdict: Verdict, cases: list[str], **facts: float) -> Reason:
    return Reason(code, verdict, _WORDINGS[code], dict(facts), cases)


def _reasons(
    investigation: Investigation, rulings: dict[str, Ruling], overall: Overall
) -> Iterator[Reason]:
    """Yield the reasons for a verdict that follow from the rulings and the pooled tests."""
    policy, subjects = investigation.policy, investigation.subjects
    accepted = {subject.id for subject in subjects if subject.accepted}
    known = any(rulings[case].change == "regressed" for case in accepted)
    rulings = {case: ruling for case, ruling in rulings.items() if case not in accepted}

    def ruled(change: Change, severity: Severity = "none") -> list[str]:
        return [k for k, r in rulings.items() if r.change == change and r.severity == severity]

    if critical := ruled("regressed", "critical"):
        yield _say("regressed_critical", "block", critical)
    traded = investigation.may_trade and overall.finding == "better"
    stop: Verdict = "conditional" if traded else "block"
    if major := ruled("regressed", "major"):
        yield _say("regressed", stop, major)
    if minor := ruled("regressed", "minor"):
        verdict: Verdict = stop if len(minor) > policy.max_minor else "conditional"
        yield _say("regressed_minor", verdict, minor, most=policy.max_minor)
    yield from (_with_figure_of(overall, reason) for reason in investigation.pooled)

    if overall.broke and overall.fixed:
        yield _say(
            "trade_off", "pass", [], broke=overall.broke, fixed=overall.fixed, **overall.points()
        )
    if traded and major:
        yield _say("traded", "pass", [])
    others = [s for s in subjects if s.critical and s.id not in critical and not s.accepted]
    yield from _critical_reasons(others, policy)
    yield from _unproven_reasons(investigation)
    yield from _pass_rate_reasons(subjects, policy)

    errors = any(subject.errors for subject in subjects)
    if subjects and not errors and all(subject.untouched for subject in subjects):
        yield _say("untouched", "pass", [])
    elif not (major or minor or known or investigation.blocked or errors):
        yield _say("no_regression", "pass", [])
    if improved := ruled("improved"):
        yield _say(
            "canary" if minor and not investigation.blocked else "improved", "pass", improved
        )
    if any(subject.comparable for subject in subjects):
        yield _blind_spot(investigation)


def _with_figure_of(overall: Overall, reason: Reason) -> Reason:
    """Have a proven fall of the suite cite the change in all pairs, as every report draws it."""
    fall = -overall.points()["change"]
    if reason.code == "suite_worse" and overall.finding == "worse" and fall > 0:
        return structs.replace(reason, facts={"points": fall})
    return reason


def _unproven_reasons(investigation: Investigation) -> Iterator[Reason]:
    """Yield a reason for the cases that look broken, but could not be proven so."""
    if investigation.unprovable and not investigation.blocked:
        code = "too_few" if investigation.fixed_count else "stored_pass"
        cases = [subject.id for subject in investigation.unprovable]
        yield _say(code, "review", cases, samples=investigation.fixed_count)
        return
    unresolved = [s.subject for s in investigation.falls.unresolved() if not s.subject.errors]
    stark = [s.id for s in unresolved if not s.accepted and _passed_then_only_failed(s)]
    if stark and not investigation.blocked:
        yield _say("too_few", "review", stark, samples=investigation.policy.max_pairs)
    elif unresolved:
        yield _say("unresolved", "pass", [subject.id for subject in unresolved])


def _pass_rate_reasons(subjects: list[Subject], policy: Policy) -> Iterator[Reason]:
    """Ask for review if the new side's pass rate in the screen is under the minimum."""
    rates = [1 - failures(s.new, WHOLE) / len(s.new) for s in subjects if s.new]
    if rates and (rate := sum(rates) / len(rates)) < policy.min_pass_rate - 1e-9:
        yield _say("pass_rate", "review", [], rate=rate, least=policy.min_pass_rate)


def _blind_spot(investigation: Investigation) -> Reason:
    """Return the reason that says what the test of single cases could have missed."""
    policy, count = investigation.policy, investigation.fixed_count
    unconfirmed = policy.method != "majority" and any(s.stored_new for s in investigation.subjects)
    if (
        unconfirmed
        and best_fixed_evidence(count, count) * policy.alpha * investigation.rules.cases < 1
    ):
        return _say("could_miss_any", "pass", [], samples=count)
    return _say("could_miss", "pass", [])


def _critical_reasons(subjects: list[Subject], policy: Policy) -> Iterator[Reason]:
    """Yield reasons for critical cases that failed a new sample without a proven regression.

    Such a case asks for review if it is an attack, fails repeatedly, or could not be sampled
    further. Otherwise the verdict is conditional.
    """
    lasting: list[str] = []
    passing: list[str] = []
    for subject in subjects:
        if failures(subject.all_new, WHOLE):
            unproven = failures(subject.new, WHOLE) and len(subject.all_new) < CRITICAL_TOP_UP
            repeats = critical_failures(subject) >= policy.critical_failures
            if subject.strict or repeats or unproven:
                lasting.append(subject.id)
            else:
                passing.append(subject.id)
    if lasting:
        yield _say("critical_fails", "review", lasting)
    if passing:
        yield _say("critical_once", "conditional", passing, least=policy.critical_failures)
