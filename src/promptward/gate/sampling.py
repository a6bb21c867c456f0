"""Which samples to take: screen every case, then spend only where there is doubt."""

from msgspec import structs

from promptward.core.policy import Policy
from promptward.core.verdict import Reason
from promptward.gate.follow_up import follow_up
from promptward.gate.investigation import Investigation
from promptward.gate.pooled import Limit, PooledTest, RateTest
from promptward.gate.rules import FIRST_RULES, SamplingRules
from promptward.gate.scores import ScoreFall, score_labels
from promptward.gate.subject import (
    Steps,
    Subject,
    Want,
    draw,
    failures,
    pairs_up_to,
    up_to,
)

SCREEN_SAMPLES = 2
VOTE_SAMPLES = 5


_HEAD_START = 7  # rounds in which single cases may settle it before every case is drawn again
_ROUNDS_TO_NAME = 5
_STALE_FAILURES, _STALE_FAILURES_IF_MANY = 40, 10


def investigate(
    subjects: list[Subject], policy: Policy, rules: SamplingRules
) -> Steps[Investigation]:
    """Take the samples that a verdict needs, then those that can only sharpen it."""
    findings = Investigation(subjects, policy, rules)
    first = rules is FIRST_RULES
    if (
        policy.method == "majority"
        or any(s.stored_new for s in subjects)
        or (first and policy.repeat)
    ):
        yield from _fixed(findings)
    else:
        yield from _repeat(findings) if policy.repeat else _screen(subjects, policy)
        yield from _confirm(findings)
        yield from _question_stored_passes(findings)
        _question_stored_suite(findings)
    if not first:
        yield from follow_up(findings)
    return findings


def _pooled_tests(findings: Investigation) -> list[PooledTest]:
    policy = findings.policy
    limits = {k: v for k, v in structs.asdict(policy.limits).items() if v is not None}
    rates = {name: worse for name, worse in policy.rates.items() if worse}
    subjects = findings.subjects
    scores = [] if findings.rules.version == FIRST_RULES.version else score_labels(subjects)
    share = policy.alpha * findings.rules.others / (len(limits) + len(rates) + len(scores) or 1)
    return [
        findings.mean_drop,
        *(Limit(name, limit, share) for name, limit in limits.items()),
        *(RateTest(name, worse, share) for name, worse in rates.items()),
        *(ScoreFall(label, subjects, policy.score_margin, share) for label in scores),
    ]


def _pool(subjects: list[Subject]) -> list[Subject]:
    return [subject for subject in subjects if not subject.accepted]


def _first_wants(subject: Subject, old: int, new: int, policy: Policy) -> list[Want]:
    if subject.critical:
        new = max(new, policy.critical_samples)
    if subject.untouched:
        old = new
    old = max(old, subject.stored_old) if subject.old_drawable else subject.stored_old
    wants = up_to(subject, "old", old) if subject.paired else []
    return wants + up_to(subject, "new", subject.stored_new or new)


def _screen(subjects: list[Subject], policy: Policy) -> Steps[None]:
    yield from draw(
        want
        for subject in subjects
        for want in _first_wants(subject, 1, 1 if subject.untouched else SCREEN_SAMPLES, policy)
    )
    # One unlucky old sample must not hide a fall for ever.
    yield from draw(
        want
        for s in subjects
        if s.comparable and s.old_drawable and s.old[0].failed
        if s.old[0].failed.intersection(*(outcome.failed for outcome in s.new))
        for want in up_to(s, "old", 2)
    )


def _repeat(findings: Investigation) -> Steps[None]:
    """A screen of the size that the user chose."""
    findings.fixed = count = findings.policy.repeat or 1
    subjects = findings.subjects
    yield from draw(
        want for s in subjects for want in _first_wants(s, count, count, findings.policy)
    )


def _confirm(findings: Investigation) -> Steps[None]:
    policy, falls, rises = findings.policy, findings.falls, findings.rises
    subjects = [s for s in findings.subjects if s.paired and s.old_drawable and not s.errors]
    touched = [subject for subject in subjects if subject.comparable]
    # In a screen of the user's size, a move must stand out from that size's noise.
    least_move = findings.fixed**-0.5 if findings.fixed else -1.0
    falls.screen(touched, least_move)
    rises.screen(touched, least_move)
    pool = _pool(subjects)
    tests = [test for test in _pooled_tests(findings) if _pool(touched) and test.suspected(pool)]
    most_sweeps = min(policy.max_pairs, max(4, 400 // (len(touched) or 1)))
    rounds = sweeps = 0
    allowance = policy.naming_calls
    proofs: dict[PooledTest, Reason | None] = {}
    while True:
        if findings.blocked:
            # Regressions are named first; improvements get the calls that they cannot use.
            wants = falls.wants(allowance)
            wants += rises.wants(max(0, allowance - len(wants) * _ROUNDS_TO_NAME))
            wants = list(dict.fromkeys(wants))[: allowance - allowance % 2]
            allowance -= len(wants)
            sweep = False
        else:
            wants = falls.wants()
            sweep = bool(tests) and (rounds >= _HEAD_START or not wants)
            wants += rises.wants()
        if sweep:
            sweeps += 1
            wants += [want for s in touched if not s.errors for want in pairs_up_to(s, sweeps)]
        elif not wants:
            return
        yield from draw(wants)
        rounds += 1
        falls.weigh()
        rises.weigh()
        if sweep:
            pool = _pool(subjects)
            proofs |= {test: test.proof(pool, sweeps, True) for test in tests}
            findings.pooled = list(filter(None, proofs.values()))
            tests = [t for t in tests if sweeps < most_sweeps and not t.futile(pool, sweeps)]


def _question_stored_passes(findings: Investigation) -> Steps[None]:
    """Follow up cases whose only passes are stored ones: the model may have changed since.

    One stored pass may also be luck, so it takes a long run of failures, or many such cases.
    """
    named = {suspect.subject for suspect in findings.falls.named}
    held = [s for s in findings.subjects if s.comparable and s not in named and _was_stored(s)]
    many = max(3, len(findings.subjects) // 10)
    while held := [s for s in held if not s.errors and _only_stored_passes(s)]:
        enough = _STALE_FAILURES_IF_MANY if len(held) >= many else _STALE_FAILURES
        short = [s for s in held if len(s.fresh_old) + len(s.all_new) < enough]
        if not short or findings.blocked:
            break
        yield from draw(
            want for s in short for want in up_to(s, "new", len(s.fresh_new) + 2, fresh=True)
        )
    findings.unprovable = _pool(held)


def _question_stored_suite(findings: Investigation) -> None:
    """Without fresh old samples the suite cannot be proven worse, but a person should know."""
    stored = [s for s in _pool(findings.subjects) if s.comparable and not s.old_drawable]
    if stored and not findings.blocked:
        proofs = (test.proof(stored, 1, False) for test in _pooled_tests(findings))
        findings.pooled += [structs.replace(proof, verdict="review") for proof in proofs if proof]


def _was_stored(subject: Subject) -> bool:
    """Told from the recordings' own times, so that a replay tells the same."""
    return bool(subject.stored_old) or subject.old[0].recorded < subject.new[-1].recorded


def _only_stored_passes(subject: Subject) -> bool:
    since = subject.fresh_old + subject.all_new
    return any(
        failures(subject.old, m) < len(subject.old) / 2 and failures(since, m) == len(since)
        for m in subject.new[0].failed
    )


def _fixed(findings: Investigation) -> Steps[None]:
    policy, subjects = findings.policy, findings.subjects
    count = policy.repeat or (VOTE_SAMPLES if policy.method == "majority" else 1)
    stored = [s.stored_new for s in subjects if s.stored_new]
    if stored and not policy.repeat:
        count = max(count, min(stored))
    yield from draw(want for s in subjects for want in _first_wants(s, count, count, policy))
    touched = [subject for subject in subjects if subject.comparable]
    findings.fixed = min((min(len(s.old), len(s.new)) for s in touched), default=count)
    if policy.method == "majority":
        findings.falls.vote(touched)
        findings.rises.vote(touched)
        return
    findings.falls.weigh_fixed(touched)
    findings.rises.weigh_fixed(touched)
    paired = [subject for subject in _pool(subjects) if subject.paired and not subject.errors]
    proofs = (
        test.proof(paired, findings.fixed, False) for test in _pooled_tests(findings) if touched
    )
    findings.pooled += filter(None, proofs)
    named = {suspect.subject for suspect in findings.falls.named}
    findings.unprovable = [s for s in _pool(touched) if s not in named and _only_stored_passes(s)]
