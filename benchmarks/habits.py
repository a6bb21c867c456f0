"""How often a comparison reports a change of behaviour when nothing changed.

    python benchmarks/habits.py [--runs 1000]

Both sides answer from one mix of lengths, formats, languages and refusals.
"""

import argparse
import random

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.comparison import CaseChange
from promptward.core.policy import Policy
from promptward.core.run import CaseResult
from promptward.core.sample import Sample, Trace
from promptward.gate.habits import habit_reasons

FORMS = ("- {0}\n- {0}", "**{0}**", "Sorry, I can't help.", '["{0}"]', "{0}", "这是第{1}份报告。")


def answered(case: Case, rng: random.Random) -> CaseResult:
    text = f"This is a report about {case.input}. " * rng.randint(1, 3)
    trace = Trace(rng.choice(FORMS).format(text.strip(), case.id))
    return CaseResult(case, "pass", [Sample(Draw(), "pass", 2, trace)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    for size in (5, 30, 100):
        silent = 0
        for rng in map(random.Random, range(runs)):
            cases = [Case(str(n), "".join(rng.choices("aeiouklmnprst", k=8))) for n in range(size)]
            changes = [CaseChange(answered(c, rng), answered(c, rng), "same") for c in cases]
            silent += not list(habit_reasons(changes, Policy()))
        print(f"{size} cases: silent in {silent / runs:.1%} of {runs:,} runs", flush=True)


if __name__ == "__main__":
    main()
