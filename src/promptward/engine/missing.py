"""The recordings that a replay lacked, and what it would cost to make them."""

from collections.abc import Iterable

from promptward.core.call import Ask, Draw, Usage
from promptward.core.money import Money, total
from promptward.core.run import CaseResult
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.providers.estimate import likely_usage
from promptward.providers.prices import Prices
from promptward.providers.replay import source_of
from promptward.store.recordings import RecordingSource, request_key

_Calls = dict[tuple[RecordingSource, str, Draw], tuple[Usage, Money | None]]


class Missing:
    """Collects the calls that a replay lacked, by the sample that wanted them."""

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._by_sample: dict[tuple[str, Draw], _Calls] = {}

    def add(self, ask: Ask) -> None:
        usage, source = likely_usage(ask), source_of(ask.model, ask.role)
        calls = self._by_sample.setdefault((ask.case, ask.draw), {})
        slot = source, request_key(source.model, ask.request), ask.draw
        calls[slot] = usage, self._prices.cost(ask.model, usage)

    def warnings(self, results: Iterable[CaseResult]) -> list[str]:
        """Return a warning of the recordings that these results lack, with their likely cost."""
        calls: _Calls = {}
        cases: dict[str, None] = {}
        for result in results if self._by_sample else ():
            for sample in result.samples:
                lacking = sample.failure and sample.failure.kind == "replay_miss"
                if lacking and (missed := self._by_sample.get((result.id, sample.draw))):
                    calls |= missed
                    cases[result.id] = None
        if not calls:
            return []
        tokens = sum(usage.input + usage.output for usage, _ in calls.values())
        cost = total(cost for _, cost in calls.values())
        warning = sentence(
            "Recordings are missing for {cases}: at least {count} call{s}, about {cost}. "
            "--mode auto makes only the calls that are not recorded.",
            cases=listed(list(cases)),
            count=len(calls),
            cost=cost or sentence("{tokens} tokens", tokens=f"{tokens:,}"),
        )
        return [warning]
