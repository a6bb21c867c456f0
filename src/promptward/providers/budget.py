"""Stopping before the call that would pass a cap on money or on calls."""

import asyncio
from dataclasses import dataclass

from promptward.core.application import APPLICATION
from promptward.core.call import Ask, Call, Provider, Usage
from promptward.core.errors import SampleError
from promptward.core.money import Caps, Money
from promptward.core.sentence import sentence
from promptward.providers.estimate import GUESSED_OUTPUT, estimate_input, output_limit, tokens_in
from promptward.providers.prices import Prices

# Room left for a reply of unlimited length while others are in flight too.
_SAFETY = 2
_ROUNDING = 1e-12


class Purse:
    """What is left of a job's caps. Every model of the job draws on the one purse."""

    def __init__(self, caps: Caps, prices: Prices) -> None:
        self.prices = prices
        self.budget = caps.amount
        self.max_calls = caps.max_calls
        self.calls = 0
        self.spent = 0.0
        self.held: list[float] = []  # for each call in flight, the most that it should cost
        self.empty = ""  # why no more calls are made
        self._settled = asyncio.Event()

    async def next_settlement(self) -> None:
        await self._settled.wait()

    def settle(self, held: float, cost: float) -> None:
        """Release what was held for a call, count its cost, and wake the calls that wait."""
        self.held.remove(held)
        self.spent += cost
        self._settled.set()
        self._settled = asyncio.Event()

    def affords(self, amount: float) -> bool:
        return (
            self.budget is None or self.spent + sum(self.held) + amount <= self.budget + _ROUNDING
        )

    def money(self, amount: float) -> Money:
        return Money(amount, self.prices.currency)


@dataclass
class _Seen:
    """The most that one model's calls have used."""

    tokens_a_guess: float = 0.0
    output: int = 0


class Budget:
    """Wraps one model. A call goes out only once the most it should cost is set aside."""

    def __init__(self, inner: Provider, purse: Purse) -> None:
        self._inner = inner
        self._purse = purse
        self._seen: _Seen | None = None

    async def complete(self, ask: Ask) -> Call:
        if self._purse.budget is None and self._purse.max_calls is None:
            return await self._inner.complete(ask)
        held, cost = await self._reserve(ask), 0.0
        try:
            call = await self._inner.complete(ask)
            cost = self._charge(ask, call)
            return call
        except SampleError:
            if ask.is_partly_relayed:  # the vendor bills it, but has given no counts
                cost = held
            raise
        finally:
            self._purse.settle(held, cost)

    async def _reserve(self, ask: Ask) -> float:
        """Wait until the call fits the caps and return what is held for it; raise if it cannot."""
        purse = self._purse
        while not purse.empty:
            if purse.calls == purse.max_calls:
                purse.empty = sentence(
                    "the cap of {count} call{s} is reached", count=f"{purse.calls:,}"
                )
                break
            most = self._most(ask, _SAFETY)
            # A model's first call goes alone: only its reply shows how the model counts tokens.
            if purse.held and purse.budget is not None and not (self._seen and purse.affords(most)):
                await purse.next_settlement()
            elif purse.affords(least := self._most(ask, 1)):
                purse.calls += 1
                purse.held.append(most)
                return most
            else:
                purse.empty = sentence(
                    "the budget of {budget} is used up: {spent} is spent, and the next call "
                    "could cost {next}",
                    budget=purse.money(purse.budget or 0),
                    spent=purse.money(purse.spent),
                    next=purse.money(least),
                )
        raise SampleError("budget", purse.empty)

    def _most(self, ask: Ask, safety: int) -> float:
        """The most that a call should cost, allowing `safety` times the longest reply so far."""
        if self._purse.budget is None:
            return 0.0
        seen = self._seen or _Seen(1.0, GUESSED_OUTPUT)
        output = max(output_limit(ask) or seen.output * safety, seen.output if self._seen else 0)
        return self._cost(ask, Usage(round(estimate_input(ask) * seen.tokens_a_guess), output))

    def _charge(self, ask: Ask, call: Call) -> float:
        """What a finished call cost. Its token counts correct later estimates."""
        if self._purse.budget is None:
            return 0.0
        reply, guess = call.reply, estimate_input(ask)
        usage = reply.usage or Usage(guess, tokens_in(reply.text, reply.reasoning, reply.echo))
        if usage.input or usage.output:  # a refused request shows nothing about the next
            seen = self._seen or _Seen()
            ratio = max(seen.tokens_a_guess, usage.input / guess)
            self._seen = _Seen(ratio, max(seen.output, usage.output))
        return self._cost(ask, usage)

    def _cost(self, ask: Ask, usage: Usage) -> float:
        if cost := self._purse.prices.cost(ask.model, usage):
            return cost.amount
        if ask.role == APPLICATION:
            problem = sentence(
                'a budget cannot see what this application spends. Give it a "sandbox"'
            )
            raise SampleError(
                "budget",
                sentence("{problem}, or cap its requests with --max-calls", problem=problem),
            )
        # An application may name a model that no setting did.
        raise SampleError("budget", self._purse.prices.lacking(ask.model))
