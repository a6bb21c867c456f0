"""What the samples of one comparison have shown so far."""

from promptward.core.comparison import Growth, Severity
from promptward.core.policy import Policy
from promptward.core.verdict import Reason, gravest
from promptward.gate.e_values import ON_BREAKS
from promptward.gate.pooled import MeanDrop
from promptward.gate.rules import SamplingRules
from promptward.gate.subject import WHOLE, Subject, failures
from promptward.gate.suspects import Lineup, Suspect

_RISE_PAIRS = 12  # an improvement is not worth as many calls as a regression


class Investigation:
    """The suspects of one comparison, and what is proven of the suite as a whole."""

    def __init__(self, subjects: list[Subject], policy: Policy, rules: SamplingRules) -> None:
        self.subjects = subjects
        self.policy = policy
        self.rules = rules
        alpha, pairs = policy.alpha, policy.max_pairs
        self.falls = Lineup(True, alpha * rules.cases, pairs, rules)
        self.second_look = Lineup(True, alpha * rules.second_look, pairs, rules)
        self.rises = Lineup(False, alpha, min(pairs, _RISE_PAIRS), rules._replace(prior=ON_BREAKS))
        self.mean_drop = MeanDrop(alpha * rules.suite)
        self.pooled: list[Reason] = []
        self.cited_growth: dict[str, Growth] = {}  # by quantity, where a pooled reason states it
        self.unprovable: list[Subject] = []  # passed then, keep failing now
        self.fixed_count = 0  # samples a side, where the user or a stored run set that; else 0
        self.clearing_calls = 0

    @property
    def regressed(self) -> list[Suspect]:
        return self.falls.named + self.second_look.named

    @property
    def worse(self) -> bool:
        """Whether the suite's mean score is proven to have fallen."""
        return any(r.code == "suite_worse" and r.verdict == "block" for r in self.pooled)

    def severity(self, subject: Subject) -> Severity:
        """Return how grave a subject's proven regression is."""
        if subject.critical:
            return "critical"
        # The screen was picked for looking bad, so it would exaggerate.
        old, new = subject.fresh_old or subject.old, subject.fresh_new or subject.new
        fall = sum(o.score for o in old) / len(old) - sum(o.score for o in new) / len(new)
        # Where only `prefer` checks regressed the score falls by half, and the pass rate holds.
        lost = failures(new, WHOLE) / len(new) - failures(old, WHOLE) / len(old)
        return "minor" if lost <= 0 or min(fall, lost) < self.policy.minor_drop - 1e-9 else "major"

    def excused(self) -> set[Subject]:
        """Cases whose fall is known and allowed: accepted ones, and tolerated minor regressions."""
        accepted = {subject for subject in self.subjects if subject.accepted}
        minor = {
            s.subject for s in self.regressed if self.severity(s.subject) == "minor"
        } - accepted
        return accepted | minor if len(minor) <= self.policy.max_minor else accepted

    @property
    def may_trade(self) -> bool:
        """Whether a proven net gain would let the regressions through."""
        critical = any(s.subject.critical and not s.subject.accepted for s in self.regressed)
        return self.policy.trade_offs == "allow" and not critical

    @property
    def blocked(self) -> bool:
        """Whether no further sample could avert a block."""
        found = [self.severity(s.subject) for s in self.regressed if not s.subject.accepted]
        if (len(found) > self.policy.max_minor or set(found) - {"minor"}) and not self.may_trade:
            return True
        return gravest(self.pooled) == "block"
