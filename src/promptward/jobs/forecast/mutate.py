"""How far the cost of `mutate` may lie from that of its rehearsal, in which no rule is guarded."""

from contextlib import suppress

from promptward.core.estimate import Estimate
from promptward.core.policy import Policy
from promptward.core.sentence import sentence
from promptward.engine.trial import gate_outcome
from promptward.gate.guards import find_guards
from promptward.gate.subject import Outcome, Subject, Want
from promptward.jobs.forecast.chance import Chance
from promptward.jobs.forecast.rehearsal import LEEWAY, DrySession, flakiness_note
from promptward.sides.side import Side

_RULES_GUESSED = 20


def mutate_estimate(session: DrySession, side: Side, rules: int) -> Estimate:
    """The estimate for a dry session that has rehearsed the search for so many rules."""
    bill, notes = session.bill(), []
    if session.calls.live:
        cases = [case for case in session.job.cases if not case.skip]
        ids, policy = [case.id for case in cases], session.job.policy
        earlier = session.past.samples.items()
        chance = Chance(
            cases, {c: list(filter(None, map(gate_outcome, own))) for c, own in earlier}
        )
        rehearsed = _samples(ids, rules, policy, Chance([], {}), 0, "")
        checked = [case.id for case in cases if case.checks] or [""]
        counts = []
        for number, scenario in enumerate(chance.scenarios(1)):
            guard = (checked[0], "", checked[-1])[number % 3]
            counts.append(_samples(ids, rules, policy, chance, scenario.flakiness, guard))
        bill = bill.times(min(counts) / rehearsed / LEEWAY, max(counts) / rehearsed * LEEWAY)
        notes = [
            sentence(
                "The first figure is the cost if no further rule is guarded. A guarded rule stops "
                "at its first proof, and a flaky case takes more samples. Drafts are not counted."
            ),
            flakiness_note(chance),
        ]
    return session.estimate([side], bill, notes)


def application_estimate(session: DrySession, side: Side) -> Estimate:
    """The estimate for an application, whose rules are not known until it runs."""
    cases = [case for case in session.job.cases if not case.skip]
    ids = [case.id for case in cases]
    most = _samples(ids, _RULES_GUESSED, session.job.policy, Chance([], {}), 0, "")
    bill = session.application_bill(cases).times(1, most / max(1, len(ids)) * LEEWAY)
    guess = sentence(
        "Its rules are not known until it runs. The high end is for {count} of them.",
        count=_RULES_GUESSED,
    )
    return session.estimate([side], bill, [guess])


def _samples(
    cases: list[str], rules: int, policy: Policy, chance: Chance, flakiness: float, guard: str
) -> int:
    """The samples that the real search takes if the case `guard`, or none, guards every rule."""
    taken: dict[tuple[int | None, str, bool, int], Outcome] = {}

    def take(rule: int, want: Want) -> Outcome:
        case, mutant = want.subject.id, want.side == "new"
        key = rule if mutant else None, case, want.fresh, want.number  # rules share the old side
        if key not in taken:
            failed = chance.failures(case, flakiness, mutant and case == guard)
            taken[key] = Outcome(failed, 1.0 - bool(failed))
        return taken[key]

    for case in cases:
        take(0, Want(Subject(case), "old", False, 0))
    for rule in range(rules):
        steps = find_guards([Subject(case) for case in cases], policy)
        with suppress(StopIteration):
            wants = next(steps)
            while True:
                wants = steps.send([take(rule, want) for want in wants])
    chance.drawn += len(taken)
    return len(taken)
