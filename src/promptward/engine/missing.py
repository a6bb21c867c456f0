"""The recordings that a replay lacked, and what it would cost to make them."""

from collections.abc import Iterator

from promptward.core.call import Ask, Draw, Usage
from promptward.core.comparison import Comparison, Result
from promptward.core.estimate import Likely, Spend
from promptward.core.money import Money, total
from promptward.core.sentence import sentence
from promptward.core.text import counted, listed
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

    def lacks_any(self, result: Result) -> bool:
        """Whether `result` was left open for want of recordings."""
        return bool(self._lacked_by(result))

    def warnings(self, result: Result, likely: Likely | None = None) -> list[str]:
        """Return a warning of the recordings that `result` lacks, with their likely cost.

        A replay stops at the first calls that it lacks. `likely` also holds those that follow.
        """
        if not (lacked := self._lacked_by(result)):
            return []
        calls = {slot: price for own in lacked.values() for slot, price in own.items()}
        cases = listed(list(lacked))
        if likely:
            return [
                sentence(
                    "Recordings are missing for {cases}. Making them will likely take {calls} "
                    "({cost}). --mode auto makes only the calls that are not recorded.",
                    cases=cases,
                    calls=_calls(max(likely.low.calls, len(calls)), likely.high.calls),
                    cost=self._cost(likely.low, likely.high),
                )
            ]
        tokens = sum(usage.input + usage.output for usage, _ in calls.values())
        cost = total(cost for _, cost in calls.values())
        warning = sentence(
            "Recordings are missing for {cases}: {count} call{s} to begin with, about {cost}, and "
            "many more may follow. --mode auto makes only the calls that are not recorded.",
            cases=cases,
            count=len(calls),
            cost=cost or sentence("{tokens} tokens", tokens=f"{tokens:,}"),
        )
        return [warning]

    def _lacked_by(self, result: Result) -> dict[str, _Calls]:
        """Return, by case, the calls for want of which a sample or a judgement failed."""
        lacked: dict[str, _Calls] = {}
        for case, draw in _failed_draws(result) if self._by_sample else ():
            if missed := self._by_sample.get((case, draw)):
                lacked.setdefault(case, {}).update(missed)
        return lacked

    def _cost(self, low: Spend, high: Spend) -> str:
        if low.cost is not None and high.cost is not None:
            least, most = (Money(cost, self._prices.currency) for cost in (low.cost, high.cost))
            return sentence("{least} to {most}", least=least, most=most)
        if high.tokens is not None:
            return sentence("{low:,} to {high:,} tokens", low=low.tokens, high=high.tokens)
        return sentence("at an unknown cost")


def _failed_draws(result: Result) -> Iterator[tuple[str, Draw]]:
    """Yield the case and draw of each sample and first judgement that was not recorded."""
    for run in (result.old, result.new) if isinstance(result, Comparison) else (result,):
        for case in run.cases:
            for sample in case.samples:
                if sample.failure and sample.failure.kind == "replay_miss":
                    yield case.id, sample.draw
    if isinstance(result, Comparison) and result.pairwise:
        for pair in result.pairwise.pairs:
            if pair.error_kind == "replay_miss":
                yield pair.case, Draw(0)


def _calls(low: int, high: int) -> str:
    if low >= high:
        return counted(low, "call")
    return sentence("{low:,} to {high:,} calls", low=low, high=high)
