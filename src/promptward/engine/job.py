"""A suite with the caller's options applied."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from promptward.core.call import Mode
from promptward.core.case import Case
from promptward.core.model import Model
from promptward.core.money import Caps
from promptward.core.pairwise import PairwiseSettings
from promptward.core.policy import Policy
from promptward.core.sentence import sentence
from promptward.gate.standard import Standard
from promptward.providers.prices import Prices
from promptward.suite.faults import is_copy
from promptward.suite.loading import Suite

# Told the samples done and the samples known to be needed, which may grow.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Job:
    suite: Suite
    cases: list[Case]
    mode: Mode
    concurrency: int
    policy: Policy
    model: Model  # stands over every prompt's own settings
    progress: Progress | None = None
    others: list[Case] = field(default_factory=list)  # the suite's cases that were not selected
    group: str = ""
    ungrouped: frozenset[str] = frozenset()  # ids of the cases outside that group
    model_flag: Model = field(default_factory=Model)  # `model`, less what the group sets
    caps: Caps = field(default_factory=Caps)
    scheduler: str = ""  # of a Dask cluster to use
    workers: int = 0  # of a Dask cluster to start
    pairwise: PairwiseSettings | None = None

    @cached_property
    def prices(self) -> Prices:
        settings = self.suite.settings
        return Prices(settings.prices, settings.yuan_per_dollar, self.caps.currency)

    @property
    def standard(self) -> Standard:
        """What the new side is held to: every case of the suite, selected or not."""
        cases = [*self.cases, *self.others]
        grouped = frozenset(case.id for case in cases) - self.ungrouped
        settings = self.suite.settings
        return Standard(cases, settings.gate, grouped, criterion=settings.criterion)

    def warnings(self) -> list[str]:
        found = [str(notice) for notice in self.suite.notices]
        if self.others:
            chosen = sum(not is_copy(case) for case in self.cases)
            total = chosen + len(self.others)
            found.append(
                sentence(
                    "Only {count:,} of the {total:,} cases were selected.",
                    count=chosen,
                    total=total,
                )
            )
        return found
