"""How often the gate blocks, on suites drawn from real models' per-task pass rates.

    python benchmarks/gate.py DATA/repeats/cruxeval_output.csv [--suites 1000]

It drives the product's own gate, with each sample a coin weighted by its task's measured rate.
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import NormalDist, fmean, stdev

from promptward.core.policy import Policy
from promptward.core.verdict import gravest
from promptward.gate.decision import decide
from promptward.gate.subject import UNAVAILABLE, WHOLE, Outcome, Subject

Suite = list[tuple[float, float]]  # each case's old and new pass rate
Change = Callable[[list[float]], Suite]

SYSTEMS = ("gpt-4-0613_temp0.2", "gpt-4-0613_temp0.8")
UPGRADE = ("gpt-4-0613_temp0.2", "gpt-4-turbo-2024-04-09_temp0.2")
OUTCOMES = {
    recorded: (
        Outcome(frozenset({WHOLE, "check"}), 0.0, recorded=recorded),
        Outcome(frozenset(), 1.0, recorded=recorded),
    )
    for recorded in ("earlier", "now")
}


def planted(*cases: tuple[float, float]) -> Change:
    return lambda rates: [*cases, *((rate, rate) for rate in rates[len(cases) :])]


CHANGES: dict[str, Change] = {
    "No change": planted(),
    "One case broken": planted((1, 0)),
    "Three halved": planted((1, 0.5), (1, 0.5), (1, 0.5)),
    "All 15% worse": lambda rates: [(rate, 0.85 * rate) for rate in rates],
    "One from 80% to 0": planted((0.8, 0)),
}


def product(
    suite: Suite,
    rng: random.Random,
    recorded: bool = False,
    known: bool = False,
    critical: int = 0,
    **settings: object,
) -> dict[str, float]:
    """One comparison, whose first `critical` cases are critical.

    With `recorded`, an earlier `run` has paid for each first old sample. With `known`, an earlier
    comparison has left ten old samples of every case.
    """
    rates = {Subject(str(n), critical=n < critical): pair for n, pair in enumerate(suite)}
    steps, calls = decide(list(rates), Policy(**settings)), 0
    try:
        wants = next(steps)
        while True:
            outcomes: list[Outcome | None] = []
            for want in wants:
                if want.known and not (known and want.number < 10):
                    outcomes.append(UNAVAILABLE)
                    continue
                first_old = want.side == "old" and not want.fresh and want.number == 0
                free = want.known or (recorded and first_old)
                calls += not free
                passed = rng.random() < rates[want.subject][want.side == "new"]
                outcomes.append(OUTCOMES["earlier" if free else "now"][passed])
            wants = steps.send(outcomes)
    except StopIteration as stop:
        decision = stop.value
    named = [suite[int(k)] for k, r in decision.rulings.items() if r.change == "regressed"]
    true = sum(new < old for old, new in named)
    verdict = gravest(decision.reasons)
    return {
        "block": verdict == "block",
        "review": verdict == "review",
        decision.overall.finding: 1,
        "calls": calls / len(suite),
        "named": true,
        "false": 1 - true / len(named) if named else 0,
    }


def passes(rate: float, count: int, rng: random.Random) -> int:
    return sum(rng.random() < rate for _ in range(count))


def any_flip(suite: Suite, rng: random.Random) -> dict[str, float]:
    flips = [passes(old, 1, rng) > passes(new, 1, rng) for old, new in suite]
    return {"block": any(flips), "calls": 2}


def retry_twice(suite: Suite, rng: random.Random) -> dict[str, float]:
    def tries(rate: float) -> int:
        return next((count for count in (1, 2, 3) if rng.random() < rate), 4)

    tried = [(tries(old), tries(new)) for old, new in suite]
    calls = fmean(min(old, 3) + min(new, 3) for old, new in tried)
    return {"block": any(old < 4 and new == 4 for old, new in tried), "calls": calls}


def majority(suite: Suite, rng: random.Random) -> dict[str, float]:
    flips = [passes(old, 5, rng) >= 3 > passes(new, 5, rng) for old, new in suite]
    return {"block": any(flips), "calls": 10}


def paired_mean(suite: Suite, rng: random.Random) -> dict[str, float]:
    drops = [passes(old, 5, rng) - passes(new, 5, rng) for old, new in suite]
    bar = NormalDist().inv_cdf(0.95) * stdev(drops) / len(drops) ** 0.5
    return {"block": fmean(drops) > bar, "calls": 10}


GATES = {
    "One sample a side, any flip": any_flip,
    "Retry failures twice": retry_twice,
    "Majority of five": majority,
    "Paired test of the mean, five samples": paired_mean,
    "promptward": product,
    "promptward, old side recorded": lambda suite, rng: product(suite, rng, recorded=True),
}


def cell(gate: Callable, make: Callable[[random.Random], Suite], suites: range) -> dict[str, float]:
    totals = Counter()
    for rng in map(random.Random, suites):
        totals.update(gate(make(rng), rng))
    return {key: total / len(suites) for key, total in totals.items()}


def drawn(pool: list[float], size: int, change: Change) -> Callable[[random.Random], Suite]:
    return lambda rng: change(rng.choices(pool, k=size))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    row(*cells)
    print("|" + "---|" * len(cells))


def power_table(system: str, pool: list[float], suites: range) -> None:
    head(f"{system}, 100 cases", "Gate", *CHANGES, "Calls a case, no change")
    for name, gate in GATES.items():
        cells = [cell(gate, drawn(pool, 100, change), suites) for change in CHANGES.values()]
        row(name, *(f"{c['block']:.1%}" for c in cells), f"{cells[0]['calls']:.2f}")
        if gate is product:
            own = cells
    print(f"\nHalved cases named: {own[2]['named']:.2f} of 3.")
    print(f"False share of named regressions, worst column: {max(c['false'] for c in own):.2%}.")
    print(f"Reviews with no change and the old side recorded: {cells[0]['review']:.1%}.")


def upgrade_table(old: list[float], new: list[float], suites: range) -> None:
    tasks = list(zip(old, new, strict=True))
    head(" to ".join(UPGRADE), "Gate", "Cases", "Blocks", "Calls a case", "Named", "False")
    for size in (100, len(tasks)):
        for name, gate in list(GATES.items())[:5]:
            c = cell(gate, lambda rng, size=size: rng.sample(tasks, size), suites)
            naming = (f"{c['named']:.1f}", f"{c['false']:.2%}") if "named" in c else ("", "")
            row(name, size, f"{c['block']:.1%}", f"{c['calls']:.1f}", *naming)


def size_table(pools: dict[str, list[float]], suites: range) -> None:
    flakiest = max(pools, key=lambda system: fmean(rate * (1 - rate) for rate in pools[system]))
    sizes = (5, 30, 100, 1000, 5000)
    head("No change: blocks (calls a case)", "System", *map(str, sizes))
    for system in (*SYSTEMS, flakiest):
        cells = [cell(product, drawn(pools[system], size, planted()), suites) for size in sizes]
        row(system, *(f"{c['block']:.1%} ({c['calls']:.1f})" for c in cells))


def noisy(rng: random.Random, size: int = 30) -> list[float]:
    return [rng.uniform(0.7, 0.95) for _ in range(size)]


def ten_points_lower(rates: list[float]) -> Suite:
    kept = 1 - 0.1 / fmean(rates)
    return [(rate, kept * rate) for rate in rates]


def rewritten(rng: random.Random) -> Suite:
    """Each case moves by up to ten points, up as often as down."""
    return [(rate, rate + rng.uniform(-1, 1) * min(0.1, 1 - rate)) for rate in noisy(rng)]


def scenario_table(pool: list[float], suites: range) -> None:
    same, trade = planted(), planted(*[(0.9, 0.1)] * 2, *[(0.2, 0.9)] * 6)
    partial_fall = planted((0.8, 0.3))
    scenarios = [
        ("30 noisy cases, no change", lambda rng: same(noisy(rng)), {}),
        ("The same, a 10-point fall", lambda rng: [(p, p - 0.1) for p in noisy(rng)], {}),
        ("30 steady cases, no change", lambda rng: same([1.0] * 30), {}),
        ("100 real pass rates, no change", drawn(pool, 100, same), {}),
        ("The same, a 10-point fall", drawn(pool, 100, ten_points_lower), {}),
        ("10 critical cases at 98%, no change", lambda rng: same([0.98] * 10), {"critical": 10}),
        ("One steady case broken, among 29 noisy", lambda rng: planted((1, 0))(noisy(rng)), {}),
        ("One case from 80% to 30%, among 29 noisy", lambda rng: partial_fall(noisy(rng)), {}),
        ("The same, with earlier samples", lambda rng: partial_fall(noisy(rng)), {"known": True}),
        ("A rewrite that moves each noisy case a little", rewritten, {}),
        ("Two broken, six fixed", lambda rng: trade(noisy(rng)), {}),
        ("The same, `trade_offs: allow`", lambda rng: trade(noisy(rng)), {"trade_offs": "allow"}),
        ("30 noisy cases, no change, `--repeat 5`", lambda rng: same(noisy(rng)), {"repeat": 5}),
    ]
    shares = ("block", "review", "worse", "cleared", "better", "undecided")
    head("Scenarios", "Scenario", *(name.title() for name in shares), "Calls a case")
    for name, make, settings in scenarios:
        found = cell(partial(product, **settings), make, suites)
        row(name, *(f"{found.get(share, 0):.1%}" for share in shares), f"{found['calls']:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rates", type=Path)
    parser.add_argument("--suites", type=int, default=1000)
    parser.add_argument("--tables", nargs="+", default=["scenarios", "power", "upgrade", "size"])
    parser.add_argument(
        "--seed", type=int, default=100_000, help="The gate was tuned on seeds below 100,000."
    )
    options = parser.parse_args()
    suites = range(options.seed, options.seed + options.suites)
    rates = defaultdict(list)
    with options.rates.open(encoding="utf-8") as file:
        for task in sorted(csv.DictReader(file), key=lambda task: int(task["task"])):
            rates[task["system"]].append(int(task["passes"]) / int(task["trials"]))
    # A suite holds tasks that its model can do at all.
    pools = {system: [rate for rate in found if rate] for system, found in rates.items()}
    if "scenarios" in options.tables:
        scenario_table(pools[SYSTEMS[1]], suites)
    if "power" in options.tables:
        for system in SYSTEMS:
            power_table(system, pools[system], suites)
    if "upgrade" in options.tables:
        upgrade_table(rates[UPGRADE[0]], rates[UPGRADE[1]], suites)
    if "size" in options.tables:
        size_table(pools, suites)


if __name__ == "__main__":
    main()
