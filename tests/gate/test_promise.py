"""The gate's statistics, on seeded coins in place of a model."""

import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptward.core.policy import Policy
from promptward.core.verdict import gravest
from promptward.gate.decision import decide
from promptward.gate.e_values import (
    ON_ANY_FALL,
    discoveries,
    fall_evidence,
    fixed_fall_evidence,
    stakes_after,
)
from promptward.gate.mean_change import MeanChange
from promptward.gate.subject import UNAVAILABLE, WHOLE, Outcome, Subject

rates = st.floats(0, 1)
counts = st.integers(0, 5)


def play(size, draw, policy=Policy(), **traits):  # noqa: B008
    steps, outcomes = decide([Subject(str(n), **traits) for n in range(size)], policy), None
    try:
        while True:
            outcomes = [
                UNAVAILABLE if w.known else draw(int(w.subject.id), w.side == "new")
                for w in steps.send(outcomes)
            ]
    except StopIteration as stop:
        return stop.value


def outcome(passed, **values):
    return Outcome(frozenset() if passed else frozenset({WHOLE, "check"}), float(passed), values)


def named(decision):
    return {int(case) for case, ruling in decision.rulings.items() if ruling.change == "regressed"}


def expected(evidence, pairs, old, new):
    def chance(failed, rate):
        return math.comb(pairs, failed) * (1 - rate) ** failed * rate ** (pairs - failed)

    every = range(pairs + 1)
    return sum(chance(a, old) * chance(b, new) * evidence(a, b) for a in every for b in every)


@given(st.integers(1, 12), rates, rates, st.tuples(counts, counts, counts, counts))
def test_no_bet_wins_on_average_unless_the_case_got_worse(pairs, one, other, screen):
    old, new = sorted((one, other))
    stakes = stakes_after(*screen, ON_ANY_FALL)
    assert expected(lambda a, b: fall_evidence(pairs, a, b, stakes), pairs, old, new) <= 1 + 1e-9
    assert expected(lambda a, b: fixed_fall_evidence(pairs, a, b), pairs, old, new) <= 1 + 1e-9


@given(st.lists(st.floats(0, 1000), max_size=20))
def test_whatever_is_named_clears_the_bar_for_that_many_names(evidence):
    found = discoveries(evidence, 0.05)
    assert all(evidence[index] * 0.05 * len(found) >= len(evidence) for index in found)
    assert found or not any(value * 0.05 >= len(evidence) for value in evidence)


@pytest.mark.parametrize(("size", "repeat"), [(1, None), (8, None), (40, None), (8, 6)])
def test_noise_on_every_route_at_once_blocks_under_alpha(size, repeat):
    rng, policy = random.Random(size), Policy(alpha=0.2, repeat=repeat, rates={"fallback": "rise"})

    def draw(case, new):
        length = rng.lognormvariate(4, 1.5)
        return outcome(rng.random() < 0.7, length=length, fallback=rng.random() < 0.3)

    blocks = sum(gravest(play(size, draw, policy).reasons) == "block" for _ in range(100))
    assert blocks <= 20


@given(st.lists(st.floats(0, 1), min_size=2, max_size=2), st.booleans())
def test_no_bet_on_the_mean_wins_on_average_at_the_true_mean(falls, above):
    """Exactly, over every way in which four sweeps of two unlike cases can turn out."""
    total = 0.0
    for results in itertools.product((True, False), repeat=8):
        change, chance = MeanChange(), 1.0
        for sweep in zip(results[::2], results[1::2], strict=True):
            change.add([-1.0 if fell else 1.0 for fell in sweep])
            chance *= math.prod(p if fell else 1 - p for p, fell in zip(falls, sweep, strict=True))
        total += chance * change.evidence(1 - sum(falls), above) if chance else 0
    assert total <= 1 + 1e-9


@pytest.mark.parametrize(("size", "old"), [(1, 1.0), (5, 0.9), (30, 1.0), (30, 0.6)])
def test_a_fall_as_large_as_the_margin_is_seldom_cleared(size, old):
    rng, policy = random.Random(size), Policy(margin=0.2, margin_calls=300)
    findings = [
        play(size, lambda n, new: outcome(rng.random() < old - 0.2 * new), policy).overall.finding
        for _ in range(100)
    ]
    assert findings.count("cleared") + findings.count("better") <= 6


def test_breaks_are_named_among_thousands_of_flaky_cases():
    rng = random.Random(1)
    found = named(play(2000, lambda n, new: outcome(not new if n < 25 else rng.random() < 0.9)))
    assert found >= set(range(25)) and len(found) <= 27


@pytest.mark.parametrize(("worse", "verdict"), [("rise", "block"), ("fall", "pass")])
@pytest.mark.parametrize(("size", "moved"), [(3, 1), (50, 8)])
def test_a_rate_blocks_only_in_the_direction_that_is_worse(size, moved, worse, verdict):
    policy = Policy(rates={"fallback": worse})
    found = play(size, lambda n, new: outcome(True, fallback=new and n < moved), policy)
    assert gravest(found.reasons) == verdict
    sentence = f"The fallback rate rose by {100 * moved / size:.0f} points."
    assert (sentence in [reason.text for reason in found.reasons]) == (verdict == "block")


@pytest.mark.parametrize(
    ("draw", "code"),
    [
        (lambda n, new: outcome(not (new and n == 0)), "stored_pass"),
        (lambda n, new: outcome(True, length=300 if new else 100), "limit"),
    ],
)
def test_an_old_side_that_cannot_be_drawn_again_gives_review(draw, code):
    found = play(30, draw, stored_old=1, old_drawable=False)
    assert [r.code for r in found.reasons if r.verdict != "pass"] == [code]
    assert gravest(found.reasons) == "review"


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([None, 1, 4]), st.booleans())
def test_any_mix_of_errors_and_results_ends_with_every_case_ruled(seed, size, repeat, critical):
    rng = random.Random(seed)
    chances = [(rng.random(), rng.random()) for _ in range(size)]

    def draw(case, new):
        passed = rng.random() < chances[case][new]
        return None if rng.random() < 0.05 else outcome(passed, length=rng.randrange(1 + 9 * new))

    found = play(size, draw, Policy(repeat=repeat, rates={"x": "rise"}), critical=critical)
    assert len(found.rulings) == size
    assert all(reason.text for reason in found.reasons)
