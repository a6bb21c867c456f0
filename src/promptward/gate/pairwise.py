"""From a judge's choices between old and new answers to a finding.

A pair is worth +1 if the new answer wins, -1 if it loses and 0 otherwise. A sweep holds one pair
for every case that the change touched. The other cases are ties that cost nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from promptward.core.judge_audit import corrected
from promptward.core.pairwise import CaseTally, JudgedPair, Pairwise, PairwiseFinding
from promptward.core.policy import Policy
from promptward.core.review import Review
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.core.waiver import Concession
from promptward.gate.e_values import sign_chance
from promptward.gate.mean_change import MeanChange
from promptward.gate.overall import CLEARING_ALPHA
from promptward.gate.rules import PAIRWISE_SHARE
from promptward.gate.waivers import between_versions

_MOST_BY_POSITION = 2 / 3  # a judge that goes by position more often than this clears nothing
_PAIRS_TO_GIVE_UP = 8  # on such a judge
_BY_LENGTH, _FEWEST_DECIDED = 0.85, 5
_CLEAREST = 3  # cases shown on each side

_WORDINGS = {
    "worse": (
        "Side by side, the new answers are worse: {wins:,} won, {losses:,} lost, {ties:,} tied, a "
        "net {change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "better": (
        "Side by side, the new answers are better: {wins:,} won, {losses:,} lost, {ties:,} tied, a "
        "net {change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "cleared": (
        "Side by side, a net loss of {margin:g} points is ruled out: {wins:,} won, {losses:,} "
        "lost, {ties:,} tied, a net {change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "undecided": (
        "Side by side is undecided: {wins:,} won, {losses:,} lost, {ties:,} tied, a net "
        "{change:+.0f} points ({low:+.0f} to {high:+.0f})."
    ),
    "unproven": (
        "The judge prefers the old answers, but proof takes more different pairs, drawn afresh on "
        "both sides, than could be had."
    ),
    "errors": "{errors:,} of the pairs could not be judged ({why}): {cases}.",
    "position": (
        "The judge chose by position in {count:,} of {judged:,} pairs, so its ties clear nothing. "
        "Try a stronger judge, or a sharper criterion."
    ),
    "length": (
        "The longer answer won {longer:,} of the {decided:,} pairs that had a winner, so length "
        "alone may explain them."
    ),
    "mock": "Side by side was skipped: it needs a judge, and mock mode has none.",
}
SKIPPED_IN_MOCK = Reason("pairwise_skipped", "pass", _WORDINGS["mock"])


class Contest:
    """The sweeps of pairs so far, and what they prove."""

    def __init__(
        self, touched: int, untouched: int, policy: Policy, criterion: str, model: str
    ) -> None:
        self._policy = policy
        self._criterion, self._model = criterion, model
        self._untouched = untouched
        self._weight = touched / (touched + untouched or 1)
        self._seen = MeanChange()
        self._cautious = MeanChange()  # a pair that could not be judged counts as lost
        self._proof = MeanChange()  # only the sweeps that may prove a fall
        self._distinct: dict[tuple[str, str], JudgedPair] = {}
        self._repeating = False  # the last sweep held no answers that had not met before
        self._asked = self._by_position = 0  # pairs put to the judge, and those decided by place
        self.pairs: list[JudgedPair] = []
        self.first: list[JudgedPair] = []
        self.recordings: list[str] = []
        self.whole = True  # False if a case is missing, or no pair had two whole replies

    def add(self, sweep: list[JudgedPair], proves: bool) -> None:
        """Take in a sweep. `proves` is false if its two sides were answered at different times."""
        self._seen.add([pair.value for pair in sweep])
        self._cautious.add([-1 if pair.error else pair.value for pair in sweep])
        if proves:
            self._proof.add([pair.value for pair in sweep])
        known = len(self._distinct)
        for pair in sweep:
            self._distinct.setdefault((pair.old, pair.new), pair)
        self._repeating = len(self._distinct) == known
        self.first = self.first or sweep
        self.pairs += sweep
        asked = [pair for pair in sweep if pair.winners]
        self._asked += len(asked)
        self._by_position += sum(pair.by_position for pair in asked)

    @property
    def finding(self) -> PairwiseFinding:
        if self._fell(self._proof) and self._is_broad(-1):
            return "worse"
        if not self._complete:
            return "undecided"
        if self._cautious.evidence(0.0) * CLEARING_ALPHA >= 1 and self._is_broad(1):
            return "better"
        return "cleared" if self._cleared else "undecided"

    @property
    def counts_as_check(self) -> bool:
        """Whether the judge could have shown a regression."""
        return self.finding != "undecided" or (self.whole and not self._goes_by_position)

    @property
    def suspected(self) -> bool:
        """Whether the pairs show a fall that fresh pairs have neither proven nor denied yet."""
        denied = self._proof.sweeps and self._proof.mean >= 0
        return self._fell(self._seen) and not denied and not self._fell(self._proof)

    @property
    def worth_more(self) -> bool:
        """Whether a further sweep could bring a finding."""
        if self.finding == "cleared":  # a gain that shows is what the user came to have proven
            return self._is_broad(1) and self._cautious.mean > 0
        if self.finding != "undecided" or not self.first:
            return False
        if self.suspected:
            return True
        margin = self._policy.margin
        if self._repeating and self._fell(self._proof) and self._change <= -margin:
            return False
        if not (margin and self._complete):
            return self._seen.evidence(0.0, above=False) > 1 and not self._repeating
        return not (self._goes_by_position and self._asked >= _PAIRS_TO_GIVE_UP)

    @property
    def _complete(self) -> bool:
        return self.whole and not any(pair.error for pair in self.first)

    @property
    def _change(self) -> float:
        return self._weight * self._seen.mean

    @property
    def _cleared(self) -> bool:
        margin = self._policy.margin
        if not margin or self._goes_by_position or self.suspected:
            return False
        if self._weight < margin:  # every touched case could lose, and the fall still be less
            return True
        return self._cautious.evidence(-margin / self._weight) * CLEARING_ALPHA >= 1

    def _fell(self, change: MeanChange) -> bool:
        """Whether these sweeps prove that the new answers lose on average."""
        return change.evidence(0.0, above=False) * self._policy.alpha * PAIRWISE_SHARE >= 1

    def _is_broad(self, value: int) -> bool:
        """Whether wins (1) or losses (-1) lead beyond chance, counting each distinct pair once."""
        return self._leans(self._distinct.values(), value)

    def _leans(self, pairs: Iterable[JudgedPair], value: int) -> bool:
        values = Counter(pair.value for pair in pairs)
        return sign_chance(values[value], values[-value]) <= self._policy.alpha

    @property
    def _goes_by_position(self) -> bool:
        """Whether the judge mostly picks an answer for its place in the question."""
        return self._by_position > _MOST_BY_POSITION * self._asked

    def concession(self, old: Mapping[str, str], new: Mapping[str, str], group: str) -> Concession:
        """Return what a waiver of a loss accepts: these two versions, and no later edit.

        `old` and `new` give each case's fingerprint. An application has none, so there its answers
        stand for the version.
        """
        before = (old.get(pair.case) or pair.old for pair in self.first)
        after = (new.get(pair.case) or pair.new for pair in self.first)
        return between_versions("pairwise", group, before, after, self._criterion)

    def result(self, reviews: Mapping[str, Review]) -> Pairwise:
        """The finding with its figures, corrected by `reviews` if they are enough."""
        finding = self.finding
        low = self._weight * self._cautious.limit(CLEARING_ALPHA, lower=True)
        high = self._weight * self._seen.limit(CLEARING_ALPHA, lower=False)
        if finding == "worse":
            high = max(self._change, min(high, 0.0))
        elif finding == "better":
            low = max(low, 0.0)
        elif finding == "cleared":
            low = max(low, -self._policy.margin)
        elif not self._complete or self._goes_by_position:
            low, high = -1.0, 1.0
        change, low, high = (round(value, 4) + 0.0 for value in (self._change, low, high))
        count = Counter(pair.outcome for pair in self.pairs)
        pairwise = Pairwise(
            finding,
            wins=count["win"],
            losses=count["loss"],
            ties=count["tie"] + self._untouched,
            errors=count["error"],
            change=change,
            low=low,
            high=high,
            criterion=self._criterion,
            model=self._model,
            clearest=_clearest(self.pairs),
            pairs=self.first,
            untouched=self._untouched,
            recordings=self.recordings,
        )
        return structs.replace(pairwise, corrected=corrected(pairwise, reviews))

    def doubts(self) -> Iterator[Reason]:
        """Yield reasons to doubt the finding: missing proof, errors, and a judge's biases."""
        undecided = self.finding == "undecided"
        distinct = list(self._distinct.values())
        lost = sum(pair.value < 0 for pair in distinct) > len(distinct) / 2
        if undecided and (self.suspected or (lost and self._leans(self.pairs, -1))):
            yield Reason("pairwise_unproven", "review", _WORDINGS["unproven"])
        if failed := [pair for pair in self.pairs if pair.error]:
            verdict: Verdict = "inconclusive" if undecided else "pass"
            cases = list(dict.fromkeys(pair.case for pair in failed))
            facts: Facts = {"errors": len(failed), "why": failed[0].error}
            yield Reason("pairwise_errors", verdict, _WORDINGS["errors"], facts, cases)
        if undecided and self._goes_by_position:
            facts = {"count": self._by_position, "judged": self._asked}
            yield Reason("pairwise_position", "pass", _WORDINGS["position"], facts)
        decided = [pair for pair in distinct if pair.value]
        longer = sum(pair.value * pair.growth > 0 for pair in decided)
        if len(decided) >= _FEWEST_DECIDED and longer >= _BY_LENGTH * len(decided):
            facts = {"longer": longer, "decided": len(decided)}
            yield Reason("pairwise_length", "pass", _WORDINGS["length"], facts)


def _clearest(pairs: list[JudgedPair]) -> list[CaseTally]:
    """The cases that lost most steadily, then those that won most steadily."""
    by_case: dict[str, list[JudgedPair]] = {}
    for pair in pairs:
        by_case.setdefault(pair.case, []).append(pair)
    records = []
    for case, own in by_case.items():
        count = Counter(pair.outcome for pair in own)
        if net := count["win"] - count["loss"]:
            reason = next(pair.reason for pair in own if pair.value * net > 0)
            records.append(CaseTally(case, count["win"], count["loss"], count["tie"], reason))
    records.sort(key=lambda record: -abs(record.wins - record.losses))
    losses = [record for record in records if record.losses > record.wins]
    wins = [record for record in records if record.wins > record.losses]
    return losses[:_CLEAREST] + wins[:_CLEAREST]


def for_the_checks(policy: Policy) -> Policy:
    """Return `policy` with its `alpha` reduced by the share that side by side takes."""
    return structs.replace(policy, alpha=policy.alpha * (1 - PAIRWISE_SHARE))


def finding_reason(pairwise: Pairwise, policy: Policy) -> Reason:
    """Return the reason that states the side-by-side finding, with its verdict."""
    facts: Facts = {"margin": 100 * policy.margin}
    facts |= {name: getattr(pairwise, name) for name in ("wins", "losses", "ties")}
    facts |= {name: round(100 * getattr(pairwise, name)) for name in ("change", "low", "high")}
    verdict: Verdict = "block" if pairwise.finding == "worse" else "pass"
    if pairwise.finding == "undecided" and policy.margin:
        verdict = policy.undecided
    return Reason(f"pairwise_{pairwise.finding}", verdict, _WORDINGS[pairwise.finding], facts)
