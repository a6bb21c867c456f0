"""Removing each rule of a prompt in turn, to see whether any case notices."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median_low

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.digest import digest
from promptward.core.errors import InputError
from promptward.core.explanation import Coverage, Rule, RuleStatus
from promptward.core.sample import Sample
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.core.verdict import MOCKED
from promptward.engine.rewriting import rewritten
from promptward.engine.rounds import run_searches
from promptward.engine.session import Session
from promptward.engine.trial import gate_outcome
from promptward.gate.checked import unaccepted_warnings
from promptward.gate.guards import Guarding, find_guards
from promptward.gate.subject import Outcome, Subject, Want
from promptward.jobs.mutate.wire_rules import WireRules
from promptward.sides.readying import ready
from promptward.sides.side import ApplicationSide, PromptSide, Side
from promptward.sides.source import SourceTree
from promptward.templates.rules import Likelihood, Rules
from promptward.templates.sent import sent_in

_PROOF = digest("mutate")[:12]  # one series, so that all rules share the whole prompt's samples


class Mutants:
    """A prompt or an application, and the same without each of its rules."""

    rules: Rules | WireRules

    def __init__(self, session: Session, whole: Side) -> None:
        self._application = whole if isinstance(whole, ApplicationSide) else None
        mutants = []
        if not self._application:
            self.rules = rules = _rules_of(whole)
            mutants = [PromptSide("", {"": rules.without(n)}) for n in range(len(rules.texts))]
        self.whole, *self.sides = ready([whole, *mutants], session)
        self.cases = {case.id: case for case in session.job.cases if not case.skip}
        self.errors: dict[str, None] = {}
        self._session = session
        self._cut_short: set[str] = set()  # cases whose requests were not all seen
        self._inputs: dict[tuple[int | None, str], int] = {}

    def read_rules(self, first: Mapping[str, Sample]) -> None:
        """Find an application's rules in the requests of each case's `first` sample."""
        if not (side := self._application):
            return
        sent = {case: sent_in(sample, self.cases[case]) for case, sample in first.items()}
        self.rules = rules = WireRules(sent, SourceTree(side))
        if not rules.texts:
            halts = [sample.trace.halt.reason for sample in first.values() if sample.trace.halt]
            cause = next(
                iter([*self.errors, *halts]), sentence("Its model calls must pass the sandbox.")
            )
            raise InputError(
                sentence(
                    "no rule was seen in the requests of {label}. {cause}",
                    label=side.label,
                    cause=cause,
                )
            )
        self._cut_short = {c for c, sample in first.items() if sample.failure or sample.trace.halt}
        self.sides = [
            rewritten(self.whole, partial(rules.without, number), self.cases)
            for number in range(len(rules.texts))
        ]

    def add(self, case: Case, rule: str) -> None:
        """Take on a case that tests one rule. Raises InputError if it cannot be played."""
        texts = self.rules.texts
        for side in [self.whole, *(self.sides[n] for n, text in enumerate(texts) if text == rule)]:
            side.prepare(case)
        self.cases[case.id] = case

    async def sample(self, rule: int | None, case: Case, draw: Draw) -> Sample:
        """A sample without one rule, or of the whole prompt."""
        side = self.whole if rule is None else self.sides[rule]
        sample = await side.sample(self._session, case, draw)
        if sample.failure:
            self.errors[sample.failure.message] = None
        elif (calls := sample.trace.calls) and calls[0].reply.usage:
            self._inputs[rule, case.id] = calls[0].reply.usage.input
        return sample

    async def take(self, rule: int, want: Want) -> Outcome | None:
        case, draw = self.cases[want.subject.id], Draw(want.number, _PROOF if want.fresh else "")
        return gate_outcome(await self.sample(rule if want.side == "new" else None, case, draw))

    def subjects(self, rule: int, cases: Sequence[str]) -> list[Subject]:
        if isinstance(self.rules, WireRules):
            without = self.rules.untouched(rule) - self._cut_short
            return [
                Subject(c, twin=self.cases[c].stimulus(), untouched=c in without) for c in cases
            ]
        before, after = self.whole.fingerprints, self.sides[rule].fingerprints
        return [Subject(c, twin=after[c], untouched=before[c] == after[c]) for c in cases]

    def measured_tokens(self, rule: int) -> int:
        """Return the input tokens that removing a rule saves; 0 if reported usage lacks them."""
        inputs = self._inputs
        both = [case for case in self.cases if (None, case) in inputs and (rule, case) in inputs]
        return max(0, median_low([inputs[None, case] - inputs[rule, case] for case in both] or [0]))


def _rules_of(side: Side) -> Rules:
    if not (prompt := side.prompts.get("")):
        raise InputError("the suite has several prompts. Choose one with --prompt-name.")
    rules = Rules(prompt)
    if not rules.texts:
        raise InputError("the prompt has no rule to remove.", prompt.system.where)
    return rules


class Rehearsed(Mutants):
    """For a dry run: a made-up reply notices nothing, so the search goes on to every case."""

    async def take(self, rule: int, want: Want) -> Outcome | None:
        found = await super().take(rule, want)
        return found if found and found.recorded else Outcome(frozenset(), 1.0)


async def first_samples(session: Session, mutants: Mutants) -> dict[str, Sample]:
    """One sample of each case with the whole prompt."""
    cases = list(mutants.cases.values())
    taken = await session.each(lambda case: mutants.sample(None, case, Draw()), cases)
    return dict(zip(mutants.cases, taken, strict=True))


async def cover(
    session: Session,
    mutants: Mutants,
    minimum: float,
    first: Mapping[str, Sample] | None = None,
    own: Mapping[str, list[str]] | None = None,
) -> Coverage:
    """Find each rule's guards: among all cases, or among those that `own` gives for its text."""
    job, cases = session.job, list(mutants.cases.values())
    first = first or await first_samples(session, mutants)
    mutants.read_rules(first)
    likelihood = Likelihood(cases, {case: sample.trace.output for case, sample in first.items()})

    def likeliest(rule: str) -> list[str]:
        scores = likelihood.scores(rule)
        tried = first if own is None else own.get(rule, [])
        return sorted(tried, key=lambda case: (first[case].status != "pass", -scores[case]))

    searches = [
        find_guards(mutants.subjects(number, likeliest(text)), job.policy)
        for number, text in enumerate(mutants.rules.texts)
    ]
    found = await run_searches(session, searches, mutants.take)
    rules = [_rule(mutants, number, guarding) for number, guarding in enumerate(found)]
    warnings = [*dict.fromkeys(session.warnings), *[MOCKED.text] * (job.mode == "mock")]
    warnings += unaccepted_warnings(cases)
    if failing := [case for case, sample in first.items() if sample.status == "fail"]:
        warnings.append(
            sentence(
                "{count} case{s} failed with the whole prompt, and a check that already "
                "fails guards nothing: {cases}.",
                count=f"{len(failing):,}",
                cases=listed(failing),
            )
        )
    warnings += [
        sentence("A sample failed: {error}", error=message)
        for message in sorted(mutants.errors)[:3]
    ]
    version, passages = mutants.whole.setup.version, mutants.rules.passages()
    return Coverage(
        session.id, job.mode, version, session.calls, rules, passages, minimum, warnings
    )


def _rule(mutants: Mutants, number: int, guarding: Guarding) -> Rule:
    text, measured = mutants.rules.texts[number], mutants.measured_tokens(number)
    status: RuleStatus = "unguarded" if guarding.settled else "unresolved"
    return Rule(
        text,
        mutants.rules.where(number),
        "guarded" if guarding.guards else status,
        guarding.guards,
        # A token is about four letters, or one Chinese character.
        measured or -(-sum(1 if letter.isascii() else 4 for letter in text) // 4),
        estimated=not measured,
    )
