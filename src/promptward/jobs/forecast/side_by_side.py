"""What judging answers side by side would cost."""

from promptward.checks.side_by_side import question
from promptward.core.call import Call, Reply, Request
from promptward.core.message import user_message
from promptward.engine.job import Job
from promptward.engine.pairwise import PairJudge, touched_in
from promptward.jobs.forecast.bill import Bill, added
from promptward.jobs.forecast.past import LONGEST_GUESS, Past
from promptward.jobs.forecast.simulation import Simulation
from promptward.providers.estimate import MADE_UP


def contest_bill(job: Job, past: Past, simulation: Simulation, judge: PairJudge) -> Bill:
    """Return the range of what judging side by side may cost.

    The low end is nothing, as for equal or recorded answers. The high end is the first pairs and
    `margin_calls` more.
    """
    cases, name = {case.id: case for case in job.cases}, judge.model.name or ""
    past.models[name] = judge.model
    judgements, answers = [], []
    for subject in touched_in(simulation.trial):
        old, new = simulation.price(subject.id, "old"), simulation.price(subject.id, "new")
        answer = "abc" * int(min(LONGEST_GUESS, new.high.tokens))  # three bytes a token
        prompt = question(judge.criterion, cases[subject.id], answer, answer)
        request = Request([user_message(prompt)], [], judge.model.parameters())
        call = Call(name, request, Reply("", fingerprint=MADE_UP), "live", "judge")
        judgements.append(past.call_price(call, subject.id).times(2, 2))
        answers += [old, new]
    if not judgements:
        return Bill()
    sweep = added(judgements + answers)
    further = sweep.times(0, job.policy.margin_calls / sweep.high.calls)
    return added([added(judgements).times(0, 1), further])
