"""Samples that sharpen a verdict. It stands without them if recordings or the budget run out."""

from promptward.core.policy import CRITICAL_TOP_UP
from promptward.gate.investigation import Investigation
from promptward.gate.overall import Sweeps
from promptward.gate.subject import (
    KNOWN_SAMPLES,
    WHOLE,
    Steps,
    Subject,
    Want,
    failures,
    try_to_draw,
    up_to,
)


def follow_up(found: Investigation) -> Steps[None]:
    """Top up critical cases, settle the suite as a whole, and look again at single cases."""
    yield from _top_up_critical(found)
    if not found.fixed:
        yield from _settle_suite(found)
        yield from _look_again(found)


def critical_failures(subject: Subject) -> int:
    """How many of its first twenty new samples failed."""
    return failures(subject.all_new[:CRITICAL_TOP_UP], WHOLE)


def _top_up_critical(found: Investigation) -> Steps[None]:
    """One failure in five is no evidence, so such a case gets twenty samples in all."""
    wants: list[Want] = []
    for subject in [] if found.blocked else found.subjects:
        settled = subject.strict or subject.accepted or subject.errors or subject.stored_new
        in_doubt = critical_failures(subject) < found.policy.critical_failures
        if subject.critical and failures(subject.new, WHOLE) and in_doubt and not settled:
            wants += up_to(subject, "new", CRITICAL_TOP_UP - len(subject.new), fresh=True)
    yield from try_to_draw(wants)


def _settle_suite(found: Investigation) -> Steps[None]:
    """Sweep all cases in pairs until there is a finding, or the calls are spent."""
    policy = found.policy
    sweeps = Sweeps(found.subjects, found.excused(), policy)
    while policy.margin and not found.worse:
        if sweeps.fresh_pairs:
            pool = [s for s in found.subjects if s.paired and not s.errors]
            if proof := found.mean_drop.proof(sweeps.moving, sweeps.fresh_pairs, True, len(pool)):
                found.pooled.append(proof)
                return
        needs_gain = found.may_trade and found.regressed and sweeps.change > 0
        if sweeps.better or (sweeps.answered_are_cleared and not needs_gain):
            return
        wants = sweeps.wants()
        calls = _calls_for(wants)
        # Once a block is certain, a small fall only adds detail, which is worth fewer calls.
        allowed = policy.margin_calls
        if found.blocked and sweeps.change > -policy.margin / 2:
            allowed = min(allowed, policy.naming_calls)
        if not wants or found.clearing_calls + calls > allowed:
            return
        if not (yield from try_to_draw(wants)):
            found.clearing_calls += calls - _calls_for(sweeps.wants())  # those that could be had
            return
        found.clearing_calls += calls
        sweeps.take_in()


def _calls_for(wants: list[Want]) -> int:
    """The calls that these samples take, going by their cases' first. Twins share theirs."""
    calls = {}
    for want in wants:
        first = want.subject.sides(fresh=False)[want.side == "new"][0]
        calls[want.subject.group, want.side, want.fresh, want.number] = first.calls
    return sum(calls.values())


def _look_again(found: Investigation) -> Steps[None]:
    """Test the cases that look fallen by now, or beside what earlier comparisons recorded."""
    named = {suspect.subject for suspect in found.regressed}
    failing = [
        subject
        for subject in ([] if found.blocked else found.subjects)
        if subject.comparable and subject.old_drawable and subject not in named
        if not subject.accepted and sum(bool(outcome.failed) for outcome in subject.all_new) > 1
    ]
    yield from try_to_draw(
        Want(subject, "old", False, number, known=True)
        for subject in failing
        for number in range(KNOWN_SAMPLES)
    )
    lineup = found.second_look
    lineup.look_again(failing)
    while (wants := lineup.wants()) and not found.blocked and (yield from try_to_draw(wants)):
        lineup.weigh()
