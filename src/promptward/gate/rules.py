"""The versions of the sampling policy. Replies recorded under an earlier one replay under it.

Add a version whenever the gate needs other samples than before to reach a verdict.
"""

from typing import NamedTuple

from promptward.gate.e_values import ON_ANY_FALL, ON_BREAKS, Stakes

# The share of `alpha` that `pairwise` takes, where it is set. The rules below split the rest.
PAIRWISE_SHARE = 0.3


class SamplingRules(NamedTuple):
    """How `alpha` is split over the routes to a block, and how single cases are tested."""

    version: int
    cases: float
    second_look: float
    suite: float
    others: float  # divided among limits and rates
    prior: Stakes
    futile: float  # a suspect whose evidence sinks under this is let go


FIRST_RULES = SamplingRules(
    1, cases=0.6, second_look=0.0, suite=0.2, others=0.2, prior=ON_BREAKS, futile=0.08
)
CURRENT_RULES = SamplingRules(
    2, cases=0.37, second_look=0.13, suite=0.4, others=0.1, prior=ON_ANY_FALL, futile=0.25
)
