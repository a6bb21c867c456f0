"""Retrying failed calls, and giving a model up once retrying cannot help."""

import asyncio
import logging
import random
import time
from collections import Counter
from contextlib import suppress

from promptward.core.call import Ask, Call, Provider
from promptward.core.errors import SampleError
from promptward.core.sentence import clause, joined, sentence

log = logging.getLogger(__name__)

DEFAULT_RETRIES = 9
LONGEST_WAIT = 120.0

_PASSING = ("unreachable", "network", "timeout", "server", "rate_limit")
# Failures of a kind that one call bears while none succeeds: (before any success, after one).
_PATIENCE = {"unreachable": (2, 10), "timeout": (3, 6)}
# After this many calls in a row have run out of attempts, the endpoint is taken to be down.
_DOWN_AFTER = {"unreachable": 1, "timeout": 3}
_DOUBT_AFTER, _DOWN_AFTER_ERRORS = 1, 30
_REFUSED_AFTER = 3  # calls in a row, once the key and model have been seen to work


class Retry:
    """Retries one model's calls. Once the model is given up, they fail at once."""

    def __init__(self, inner: Provider) -> None:
        self._inner = inner
        self._successes = 0
        self._given_up = 0  # calls in a row
        self._broken = 0  # those of them that were streams, which cannot be retried
        self._refused = 0
        self._quiet_until = 0.0
        self._stopped = asyncio.Event()
        self._fatal: SampleError | None = None

    async def complete(self, ask: Ask) -> Call:
        retries = DEFAULT_RETRIES if ask.model.retries is None else ask.model.retries
        attempts, unanswered = 0, Counter[str]()
        seen = self._successes
        while True:
            await self._turn()
            try:
                call = await self._inner.complete(ask)
            except SampleError as error:
                attempts += 1
                if self._successes > seen:
                    unanswered.clear()
                unanswered[error.kind] += 1
                seen = self._successes
                if ask.is_partly_relayed:
                    raise self._broken_off(error, attempts) from None
                if attempts > retries or not self._worth_retrying(error, unanswered):
                    raise self._give_up(error, attempts) from None
                log.info("%s: attempt %d failed (%s)", ask.model.name, attempts, error.kind)
                await self._wait(error, unanswered.total())
            else:
                self._successes += 1
                self._given_up = self._broken = self._refused = 0
                return call

    async def _turn(self) -> None:
        """Wait out a pause that the endpoint asked of all calls; raise if it is given up."""
        while not self._fatal and (pause := self._quiet_until - time.monotonic()) > 0:
            await self._sleep(pause)
        if self._fatal:
            raise SampleError(self._fatal.kind, self._fatal.message)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _worth_retrying(self, error: SampleError, unanswered: Counter[str]) -> bool:
        if error.kind not in _PASSING or (error.retry_after or 0) > LONGEST_WAIT:
            return False
        retried_in_vain = self._given_up - self._broken
        if retried_in_vain > _DOUBT_AFTER or (retried_in_vain > 0 and not self._successes):
            return unanswered.total() < 2
        patience = _PATIENCE.get(error.kind)
        return patience is None or unanswered[error.kind] < patience[self._successes > 0]

    async def _wait(self, error: SampleError, unanswered: int) -> None:
        if error.retry_after is None:
            # A limit by the minute needs most of one to clear; anything else, a moment.
            ceiling = 15.0 if error.kind == "rate_limit" and self._successes else 0.8
            await self._sleep(min(ceiling, 0.05 * 2**unanswered) * random.uniform(0.5, 1))
        elif error.kind == "rate_limit" and unanswered > 1:  # so it is meant for every call
            self._quiet_until = max(self._quiet_until, time.monotonic() + error.retry_after)
        else:
            await self._sleep(error.retry_after)

    def _broken_off(self, error: SampleError, attempts: int) -> SampleError:
        """The final error of a stream that failed after the application had some of it."""
        if error.kind in _PASSING:
            self._broken += 1
            advice = sentence(
                'The stream had begun, so it was not retried. With "stream: false" under "model" '
                "it would be."
            )
            message = joined(". ", [clause(error.message), advice])
            error = SampleError(error.kind, message, error.retry_after)
        return self._give_up(error, attempts)

    def _give_up(self, error: SampleError, attempts: int) -> SampleError:
        """The call's final error. Gives the model up too, if the error shows it unusable."""
        message, fatal = error.message, error.kind == "quota"
        if error.kind in ("auth", "not_found"):
            self._refused += 1
            fatal = not self._successes or self._refused >= _REFUSED_AFTER
        elif (error.retry_after or 0) > LONGEST_WAIT:
            wait = sentence(
                "It asks for a wait of {wait:.0f} s; the most is {most:g}.",
                wait=error.retry_after,
                most=LONGEST_WAIT,
            )
            message = joined(" ", [message, wait])
            fatal = True
        elif error.kind in _PASSING:
            self._given_up += 1
            fatal = self._given_up >= _DOWN_AFTER.get(error.kind, _DOWN_AFTER_ERRORS)
            fatal &= attempts > 1 or not self._successes
        final = SampleError(error.kind, message)
        if fatal and not self._fatal:
            log.info("the model is given up (%s)", error.kind)
            self._fatal = final
            self._stopped.set()
        return final
