"""E-values: evidence as the winnings of a bet that is fair at best when nothing got worse.

Such a bet reaches 1/alpha at most a share alpha of the time, however long it is watched.
"""

import math
from collections.abc import Sequence
from functools import cache

# The falls that one case is tested for, as (old pass rate, new pass rate), and a stake on each.
_FALLS = ((0.98, 0.02), (0.98, 0.50), (0.75, 0.02), (0.80, 0.30))
Stakes = tuple[float, ...]
ON_BREAKS: Stakes = (0.40, 0.35, 0.25, 0.0)
ON_ANY_FALL: Stakes = (0.25, 0.2, 0.1, 0.45)

# Shares of its winnings that a pooled bet stakes on each case; the bet is their average.
_STAKES = (0.1, 0.35, 0.65, 0.9)

_HUGE = 600.0  # a logarithm past which more evidence changes nothing, short of overflow


def _log_ratio(failed: int, count: int, rate: float, null: float) -> float:
    """Return the log of how much likelier the failures are at pass rate `rate` than `null`."""
    return (count - failed) * math.log(rate / null) + failed * math.log((1 - rate) / (1 - null))


@cache
def stakes_after(
    old_passed: int, old_failed: int, new_passed: int, new_failed: int, prior: Stakes = ON_BREAKS
) -> Stakes:
    """Return `prior` reweighted toward the falls that best explain a screen's counts."""
    logs = [
        _log_ratio(old_failed, old_passed + old_failed, old, 0.5)
        + _log_ratio(new_failed, new_passed + new_failed, new, 0.5)
        for old, new in _FALLS
    ]
    fits = [stake * math.exp(log - max(logs)) for stake, log in zip(prior, logs, strict=True)]
    # An even tenth, so that no screen can rule a fall out.
    floor = 0.1 / sum(map(bool, prior))
    return tuple(
        0.9 * fit / sum(fits) + floor * bool(stake) for fit, stake in zip(fits, prior, strict=True)
    )


@cache
def fall_evidence(
    pairs: int, old_failed: int, new_failed: int, stakes: Stakes = ON_BREAKS
) -> float:
    """Evidence from independent pairs that the new side fails more often.

    Each fall is weighed against both sides sharing its mean rate, which makes the likelihood
    ratio's expectation at most 1 for every old rate and every new rate that is no lower.
    """
    total = 0.0
    for stake, (old, new) in zip(stakes, _FALLS, strict=True):
        null = (old + new) / 2
        log = _log_ratio(old_failed, pairs, old, null) + _log_ratio(new_failed, pairs, new, null)
        total += stake * math.exp(max(-_HUGE, min(log, _HUGE)))
    return total


def fixed_fall_evidence(pairs: int, old_failed: int, new_failed: int) -> float:
    """Return the e-value of a fall, for a number of pairs that was fixed in advance.

    It is `fall_evidence` divided by its exact mean for this total of failures.
    """
    return fall_evidence(pairs, old_failed, new_failed) / _mean_evidence(
        pairs, old_failed + new_failed
    )


def best_fixed_evidence(pairs: int, failed: int) -> float:
    """Return the largest e-value that `failed` failures can give: all on the new side."""
    return fixed_fall_evidence(pairs, max(0, failed - pairs), min(pairs, failed))


@cache
def _mean_evidence(pairs: int, failed: int) -> float:
    """The mean evidence over all ways to deal `failed` failures to two equal sides."""
    deals = math.comb(2 * pairs, failed)
    total = 0.0
    for old in range(max(0, failed - pairs), min(pairs, failed) + 1):
        chance = math.comb(pairs, old) * math.comb(pairs, failed - old) / deals
        total += chance * fall_evidence(pairs, old, failed - old)
    return total


def pooled_evidence(harms: Sequence[float]) -> float:
    """Evidence that independent values between -1 and 1 are above 0 on average."""
    moved = [harm for harm in harms if harm]
    winnings = []
    for stake in _STAKES:
        log = sum(math.log1p(stake * harm) for harm in moved)
        winnings.append(math.exp(min(log, _HUGE)))
    return sum(winnings) / len(winnings)


def sign_chance(heads: int, tails: int) -> float:
    """Return the chance of at least `heads` heads from a fair coin, or 1 unless heads lead."""
    if heads <= tails:
        return 1.0
    throws, ways, total = heads + tails, 1, 0
    for fewer in range(tails + 1):
        total += ways
        ways = ways * (throws - fewer) // (fewer + 1)
    return total / (1 << throws)


def discoveries(evidence: Sequence[float], alpha: float) -> list[int]:
    """Return the indexes of the e-values that count as proven, by the e-BH procedure.

    On average, at most a share `alpha` of them are false.
    """
    strong = sorted(
        (index for index, value in enumerate(evidence) if value * alpha >= 1),
        key=lambda index: -evidence[index],
    )
    while strong and evidence[strong[-1]] * alpha * len(strong) < len(evidence):
        strong.pop()
    return strong
