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


def follow_up(investigation: Investigation) -> Steps[None]:
    """Top up critical cases, settle the suite as a whole, and look again at single cases."""
    yield from _top_up_critical(investigation)
    if not investigation.fixed_count:
        yield from _settle_suite(investigation)
        yield from _look_again(investigation)


def critical_failures(subject: Subject) -> int:
    """Return how many of a case's first twenty new samples failed."""
    return failures(subject.all_new[:CRITICAL_TOP_UP], WHOLE)


def _top_up_critical(investigation: Investigation) -> Steps[None]:
    """Bring each critical case that failed now and then to twenty new samples."""
    if investigation.blocked:
        return
    wants: list[Want] = []
    for subject in investigation.subjects:
        settled = subject.strict or subject.accepted or subject.errors or subject.stored_new
        in_doubt = critical_failures(subject) < investigation.policy.critical_failures
        if subject.critical and failures(subject.new, WHOLE) and in_doubt and not settled:
            wants += up_to(subject, "new", CRITICAL_TOP_UP - len(subject.new), fresh=True)
    yield from try_to_draw(wants)


def _settle_suite(investigation: Investigation) -> Steps[None]:
    """Sweep all cases in pairs until there is a finding, or the calls are spent."""
    policy = investigation.policy
    sweeps = Sweeps(investigation.subjects, investigation.excused(), policy)
    while policy.margin and not investigation.worse:
        if sweeps.may_prove_a_fall:
            pool = [s for s in investigation.subjects if s.paired and not s.errors]
            if proof := investigation.mean_drop.proof(
                sweeps.moving, sweeps.fresh_pairs, True, len(pool)
            ):
                investigation.pooled.append(proof)
                return
        needs_gain = investigation.may_trade and investigation.regressed and sweeps.change > 0
        if sweeps.better or (sweeps.answered_are_cleared and not needs_gain):
            return
        wants = sweeps.wants()
        calls = _calls_for(wants)
        # Once a block is certain, a small fall only adds detail, which is worth fewer calls.
        allowed = policy.margin_calls
        if investigation.blocked and sweeps.change > -policy.margin / 2:
            allowed = min(allowed, policy.naming_calls)
        if not wants or investigation.clearing_calls + calls > allowed:
            return
        if not (yield from try_to_draw(wants)):
            investigation.clearing_calls += calls - _calls_for(
                sweeps.wants()
            )  # those that could be had
            return
        investigation.clearing_calls += calls
        sweeps.take_in()


def _calls_for(wants: list[Want]) -> int:
    """Estimate the calls for `wants` from each case's first sample. Twins share theirs."""
    calls = {}
    for want in wants:
        first = want.subject.sides(fresh=False)[want.side == "new"][0]
        calls[want.subject.group, want.side, want.fresh, want.number] = first.calls
    return sum(calls.values())


def _look_again(investigation: Investigation) -> Steps[None]:
    """Retest the cases that now look fallen, counting old samples from earlier comparisons."""
    named = {suspect.subject for suspect in investigation.regressed}
    failing = []
    for subject in [] if investigation.blocked else investigation.subjects:
        testable = subject.comparable and subject.old_drawable and not subject.accepted
        failed = sum(bool(outcome.failed) for outcome in subject.all_new)
        if testable and subject not in named and failed > 1:
            failing.append(subject)
    yield from try_to_draw(
        Want(subject, "old", False, number, known=True)
        for subject in failing
        for number in range(KNOWN_SAMPLES)
    )
    lineup = investigation.second_look
    lineup.look_again(failing)
    while (
        (wants := lineup.wants()) and not investigation.blocked and (yield from try_to_draw(wants))
    ):
        lineup.weigh()
