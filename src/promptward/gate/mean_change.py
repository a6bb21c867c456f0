"""How far the mean of paired differences may be from zero, however often one looks.

The data are sweeps: each holds one difference between -1 and 1 for every case, in the same order.
A bet that the mean is above some bound stakes the same share on every case of a sweep. Unless the
mean is above that bound, the bet gains nothing on average, however much the cases differ.
"""

import math
from collections import Counter

# Shares of its winnings that a bet stakes on each case, and the weight of each such bet. Large
# stakes suit steady suites, and a third suits cases that pass about four times in five.
_STAKES = {0.15: 0.1, 0.35: 0.5, 0.6: 0.2, 0.9: 0.2}
_MOST_LOST = 0.95  # of its winnings, on one case
_HUGE = 600.0  # a logarithm past which more evidence changes nothing, short of overflow
_REPEATS_TO_EXPECT = 3  # a difference seen in this many sweeps, and in every one, is expected again
_BISECTIONS = 14


class MeanChange:
    """Sweeps of differences, and what they prove about their mean."""

    def __init__(self) -> None:
        self.sweeps = 0
        self.count = 0
        self._total = 0.0
        self._constant: list[float] = []  # each case's difference, or 0 once it has varied
        # How often each value was seen, by the least and the most that it could have been.
        self._seen: Counter[tuple[float, float, float]] = Counter()

    def add(self, sweep: list[float]) -> None:
        """Take in a sweep.

        A case that always moves the same way adds no noise. Its move is spread over all cases,
        which keeps the sweep's sum and lets three breaks among four repairs be weighed quickly.
        """
        expected = self._constant if self.sweeps >= _REPEATS_TO_EXPECT else [0.0] * len(sweep)
        spread = sum(expected) / len(sweep)
        least, most = -1 - max(expected) + spread, 1 - min(expected) + spread
        for difference, own in zip(sweep, expected, strict=True):
            self._seen[difference - own + spread, least, most] += 1
        earlier = self._constant or sweep
        self._constant = [
            now if now == then else 0.0 for now, then in zip(sweep, earlier, strict=True)
        ]
        self.sweeps += 1
        self.count += len(sweep)
        self._total += sum(sweep)

    @property
    def mean(self) -> float:
        return self._total / (self.count or 1)

    @property
    def variance(self) -> float:
        """The variance of one difference, after `add` has spread the constant ones."""
        squares = sum(times * (seen[0] - self.mean) ** 2 for seen, times in self._seen.items())
        return squares / (self.count or 1)

    def evidence(self, bound: float, above: bool = True) -> float:
        """Return the e-value that the mean is above `bound`, or below it if `above` is false."""
        winnings = 0.0
        for stake, weight in _STAKES.items():
            log = 0.0
            for (value, least, most), times in self._seen.items():
                if above:
                    gain, risk = value - bound, bound - least
                else:
                    gain, risk = bound - value, most - bound
                share = min(stake, _MOST_LOST / risk) if risk > 0 else stake
                log += times * math.log1p(share * gain)
            winnings += weight * math.exp(min(log, _HUGE))
        return winnings

    def limit(self, alpha: float, lower: bool) -> float:
        """The lower or upper end of the mean's interval, wrong at most `alpha` of the time."""
        ruled_out, possible = -1.0 if lower else 1.0, self.mean
        for _ in range(_BISECTIONS):
            middle = (ruled_out + possible) / 2
            if self.evidence(middle, above=lower) * alpha >= 1:
                ruled_out = middle
            else:
                possible = middle
        return ruled_out
