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
    investigation = Investigation(subjects, policy, rules)
    first_rules = rules is FIRST_RULES
    new_is_stored = any(subject.stored_new for subject in subjects)
    if policy.method == "majority" or new_is_stored or (first_rules and policy.repeat):
        yield from _test_fixed_count(investigation)
    else:
        if policy.repeat:
            yield from _screen_repeatedly(investigation)
        else:
            yield from _screen(subjects, policy)
        yield from _confirm(investigation)
        yield from _question_stored_passes(investigation)
        _question_stored_suite(investigation)
    if not first_rules:
        yield from follow_up(investigation)
    return investigation


def _pooled_tests(investigation: Investigation) -> list[PooledTest]:
    """Return the tests of the whole suite, each with its share of `alpha`."""
    policy = investigation.policy
    limits = {k: v for k, v in structs.asdict(policy.limits).items() if v is not None}
    rates = {name: worse for name, worse in policy.rates.items() if worse}
    subjects = investigation.subjects
    scores = [] if investigation.rules.version == FIRST_RULES.version else score_labels(subjects)
    share = (
        policy.alpha * investigation.rules.others / (len(limits) + len(rates) + len(scores) or 1)
    )
    return [
        investigation.mean_drop,
        *(Limit(name, limit, share, investigation.cited_growth) for name, limit in limits.items()),
        *(RateTest(name, worse, share) for name, worse in rates.items()),
        *(ScoreFall(label, subjects, policy.score_margin, share) for label in scores),
    ]


def _unaccepted(subjects: list[Subject]) -> list[Subject]:
    """Return the subjects whose failures no reviewer has accepted."""
    return [subject for subject in subjects if not subject.accepted]


def _first_wants(subject: Subject, old: int, new: int, policy: Policy) -> list[Want]:
    """Return a case's screen: `old` and `new` samples, or as many as its kind calls for."""
    if subject.critical:
        new = max(new, policy.critical_samples)
    if subject.untouched:
        old = new
    old = max(old, subject.stored_old) if subject.old_drawable else subject.stored_old
    wants = up_to(subject, "old", old) if subject.paired else []
    return wants + up_to(subject, "new", subject.stored_new or new)


def _screen(subjects: list[Subject], policy: Policy) -> Steps[None]:
    """Take the first samples of every case, which pick the suspects."""
    wants = []
    for subject in subjects:
        wants += _first_wants(subject, 1, 1 if subject.untouched else SCREEN_SAMPLES, policy)
    yield from draw(wants)
    # One unlucky old sample must not hide a fall for ever.
    again = [s for s in subjects if s.comparable and s.old_drawable and _fails_on_both_sides(s)]
    yield from draw(want for subject in again for want in up_to(subject, "old", 2))


def _fails_on_both_sides(subject: Subject) -> bool:
    """Whether some measure failed in the first old sample and in every new one."""
    return bool(subject.old[0].failed.intersection(*(outcome.failed for outcome in subject.new)))


def _screen_repeatedly(investigation: Investigation) -> Steps[None]:
    """Take a screen of the size that the user chose with `repeat`."""
    investigation.fixed_count = count = investigation.policy.repeat or 1
    subjects = investigation.subjects
    yield from draw(
        want for s in subjects for want in _first_wants(s, count, count, investigation.policy)
    )


def _confirm(investigation: Investigation) -> Steps[None]:
    """Draw fresh pairs until each suspect, and each suspected pooled test, is settled."""
    policy, falls, rises = investigation.policy, investigation.falls, investigation.rises
    subjects = [s for s in investigation.subjects if s.paired and s.old_drawable and not s.errors]
    touched = [subject for subject in subjects if subject.comparable]
    # In a screen of the user's size, a move must stand out from that size's noise.
    least_move = investigation.fixed_count**-0.5 if investigation.fixed_count else -1.0
    falls.screen(touched, least_move)
    rises.screen(touched, least_move)
    pool = _unaccepted(subjects)
    tests = [
        test
        for test in _pooled_tests(investigation)
        if _unaccepted(touched) and test.suspected(pool)
    ]
    most_sweeps = min(policy.max_pairs, max(4, 400 // (len(touched) or 1)))
    rounds = sweeps = 0
    allowance = policy.naming_calls
    proofs: dict[PooledTest, Reason | None] = {}
    while True:
        if investigation.blocked:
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
            pool = _unaccepted(subjects)
            proofs |= {test: test.proof(pool, sweeps, True) for test in tests}
            investigation.pooled = list(filter(None, proofs.values()))
            tests = [t for t in tests if sweeps < most_sweeps and not t.futile(pool, sweeps)]


def _question_stored_passes(investigation: Investigation) -> Steps[None]:
    """Follow up cases whose only passes are stored ones: the model may have changed since.

    One stored pass may also be luck, so it takes a long run of failures, or many such cases.
    """
    named = {suspect.subject for suspect in investigation.falls.named}
    held = [s for s in investigation.subjects if s.comparable and s not in named and _was_stored(s)]
    many = max(3, len(investigation.subjects) // 10)
    while held := [s for s in held if not s.errors and _only_stored_passes(s)]:
        enough = _STALE_FAILURES_IF_MANY if len(held) >= many else _STALE_FAILURES
        short = [s for s in held if len(s.fresh_old) + len(s.all_new) < enough]
        if not short or investigation.blocked:
            break
        yield from draw(
            want for s in short for want in up_to(s, "new", len(s.fresh_new) + 2, fresh=True)
        )
    investigation.unprovable = _unaccepted(held)


def _question_stored_suite(investigation: Investigation) -> None:
    """Ask for review if the suite looks worse than a stored run that cannot be sampled again."""
    stored = [s for s in _unaccepted(investigation.subjects) if s.comparable and not s.old_drawable]
    if stored and not investigation.blocked:
        proofs = (test.proof(stored, 1, False) for test in _pooled_tests(investigation))
        investigation.pooled += [
            structs.replace(proof, verdict="review") for proof in proofs if proof
        ]


def _was_stored(subject: Subject) -> bool:
    """Whether the old screen predates the new. Recordings' times say so, also in a replay."""
    return bool(subject.stored_old) or subject.old[0].recorded < subject.new[-1].recorded


def _only_stored_passes(subject: Subject) -> bool:
    """Whether a measure mostly passed in the old screen, and failed in every sample since."""
    since = subject.fresh_old + subject.all_new
    return any(
        failures(subject.old, m) < len(subject.old) / 2 and failures(since, m) == len(since)
        for m in subject.new[0].failed
    )


def _test_fixed_count(investigation: Investigation) -> Steps[None]:
    """Take one fixed number of samples a side, and test or vote on those alone."""
    policy, subjects = investigation.policy, investigation.subjects
    count = policy.repeat or (VOTE_SAMPLES if policy.method == "majority" else 1)
    stored = [s.stored_new for s in subjects if s.stored_new]
    if stored and not policy.repeat:
        count = max(count, min(stored))
    yield from draw(want for s in subjects for want in _first_wants(s, count, count, policy))
    touched = [subject for subject in subjects if subject.comparable]
    investigation.fixed_count = min((subject.screen_pairs for subject in touched), default=count)
    if policy.method == "majority":
        investigation.falls.vote(touched)
        investigation.rises.vote(touched)
        return
    investigation.falls.weigh_fixed(touched)
    investigation.rises.weigh_fixed(touched)
    paired = [subject for subject in _unaccepted(subjects) if subject.paired and not subject.errors]
    for test in _pooled_tests(investigation):
        if touched and (proof := test.proof(paired, investigation.fixed_count, fresh=False)):
            investigation.pooled.append(proof)
    named = {suspect.subject for suspect in investigation.falls.named}
    investigation.unprovable = [
        s for s in _unaccepted(touched) if s not in named and _only_stored_passes(s)
    ]
