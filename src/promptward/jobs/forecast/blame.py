"""What `blame` would cost."""

from typing import Unpack

from promptward.core.estimate import Estimate
from promptward.core.options import File, Options
from promptward.core.run import Run
from promptward.core.sentence import sentence
from promptward.engine.sync import wait_for
from promptward.gate.culprits import Mixture, Search, SideCounts
from promptward.gate.decision import Decision
from promptward.jobs.forecast.bill import Bill, added
from promptward.jobs.forecast.chance import Chance, Scenario
from promptward.jobs.forecast.rehearsal import FEW_BROKEN, rehearse_comparison
from promptward.jobs.forecast.simulation import Simulation
from promptward.sides.opening import open_sides
from promptward.templates.edits import Edits

_CLEAN_BREAK = SideCounts(6, 0, 0, 6)
_EDITS_GUESSED = 16  # for an application, whose edits are not known until it runs


def estimate_blame(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """The calls, tokens and cost of `blame`. Makes no call and writes no file."""
    with open_sides(old, new, prompt, options) as (job, old_side, new_side):
        edits = _EDITS_GUESSED
        if "" in old_side.prompts and "" in new_side.prompts:
            edits = len(Edits(old_side.prompts[""], new_side.prompts[""]).found)

        async def explain(
            simulation: Simulation, chance: Chance, scenario: Scenario, decision: Decision
        ) -> Bill:
            """What it takes to trace each regression and to try the repair."""
            regressed = [c for c, r in decision.rulings.items() if r.change == "regressed"]
            if not (regressed and edits):
                return Bill()
            repaired = scenario._replace(broken=frozenset())
            bills = [(await simulation.play(chance, repaired, other_prompt=True))[0]]
            for case in regressed:
                samples = _search(edits, job.policy.alpha, chance, scenario.flakiness)
                bills.append(simulation.price(case, "new").times(1, samples))
            return added(bills).times(0, 1)  # all of it may be recorded

        broken = max(FEW_BROKEN, len(job.cases) // 5)
        found = wait_for(rehearse_comparison(job, old_side, new_side, broken, explain))
    if found.likely and found.likely.high.calls:
        found.notes.append(
            sentence(
                "The high end includes tracing each regression to one of {count} edit{s}, and a "
                "comparison with the repair, as if none of that were recorded.",
                count=edits,
            )
        )
    return found


def _search(edits: int, alpha: float, chance: Chance, flakiness: float) -> int:
    """The samples that the real search takes to find one edit that breaks a case."""
    culprit, taken = chance.random.randrange(edits), 0

    def holds(mixture: Mixture) -> bool:
        return culprit not in mixture and chance.random.random() >= flakiness

    trials = Search(edits, _CLEAN_BREAK, alpha).run()
    try:
        mixtures = next(trials)
        while True:
            taken += len(mixtures)
            mixtures = trials.send([holds(mixture) for mixture in mixtures])
    except StopIteration:
        chance.drawn += taken
        return taken
