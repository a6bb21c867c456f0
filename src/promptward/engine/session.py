"""What one job's samples share: providers, call counts, a clock and a pool of workers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from os import urandom
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs

from promptward.core.application import APPLICATION
from promptward.core.call import Ask, Call, Provider
from promptward.core.errors import SampleError
from promptward.core.run import CallCounts, CaseResult, Run, Version
from promptward.engine.endpoints import settle
from promptward.engine.job import Job
from promptward.engine.missing import Missing
from promptward.gate.rules import CURRENT_RULES
from promptward.providers.budget import Budget, Purse
from promptward.providers.mock import Mocked
from promptward.providers.overflow import OverflowAsReply, reraise
from promptward.providers.replay import Replay, source_of
from promptward.providers.stack import live_provider
from promptward.store.recordings import Recordings, RecordingSource
from promptward.store.reviews import Reviews
from promptward.suite.rates import read_rates
from promptward.transport.http import Http

if TYPE_CHECKING:
    from promptward.engine.cluster.client import Cluster

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Done = TypeVar("Done")


class Session(AsyncExitStack):
    """Use with `async with`. Whatever is pushed on it closes when the job ends."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        now = datetime.now(UTC)
        self.began = now.isoformat(timespec="milliseconds")
        self.id = f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{urandom(2).hex()}"
        self.calls = CallCounts(currency=job.prices.currency)
        self.warnings = job.warnings()
        self.policy_version = CURRENT_RULES.version
        self.http = Http(self)
        self.models = {
            role: settle([model], role, job, self.warnings)[0]
            for role, model in job.suite.models.items()
        }
        self.rates = read_rates(job.suite)
        self._purse = Purse(job.caps, job.prices)
        self.recordings = Recordings(job.suite.store)
        self.missing = Missing(job.prices)
        self.reviews = Reviews(job.suite.store).standing()
        own_mocks = {case.id: case.mock for case in job.cases if case.mock}
        self._mocked = Mocked(own_mocks, job.suite.settings.mock)
        self._providers: dict[RecordingSource, Provider] = {}
        self.set_up: set[str] = set()  # recording keys of the calls that applications load with
        self._done = self._needed = 0
        self.to_start: list[Callable[[], Awaitable[None]]] = []  # before any sample is taken
        self.cluster = self.join_cluster() if job.scheduler or job.workers else None

    def join_cluster(self) -> "Cluster | None":
        from promptward.engine.cluster.client import Cluster

        cluster = Cluster(self, self.id, self.job.scheduler, self.job.workers)
        self.to_start.append(cluster.start)
        return cluster

    async def complete(self, ask: Ask) -> Call:
        """Return the reply to one call, from a mock, a recording or the model, and count it."""
        try:
            call = await self._provider(ask).complete(ask)
        except SampleError as error:
            if error.kind == "replay_miss" and not ask.recorded_only:
                self.missing.add(ask)
            raise
        call = self.job.prices.priced(call, ask.model)
        self.calls.add(call)
        log.debug("%s call to %s for %s: %s", ask.role, call.model, ask.case, call.origin)
        reraise(call)
        return call

    def forget_answers(self) -> None:
        """Let a replay start again, so that no reply counts as shared with the earlier attempt."""
        self._providers.clear()

    def _provider(self, ask: Ask) -> Provider:
        if self.job.mode == "mock":
            return self._mocked
        source = source_of(ask.model, ask.role)
        if source not in self._providers:
            self._providers[source] = self.provider_for(ask, source)
        return self._providers[source]

    def provider_for(self, ask: Ask, source: RecordingSource) -> Provider:
        mode = self.job.mode
        if mode == "auto" and source.role == source.model == APPLICATION:
            mode = "live"  # with no version, nothing says that the application is unchanged
        paid = Budget(live_provider(ask.model, self.http, self.cluster), self._purse)
        kept = OverflowAsReply(paid, {case.id for case in self.job.cases if case.pad})
        warnings = self.warnings if mode == "replay" else None
        return Replay(kept, self.recordings, source, mode, self.began, warnings)

    async def each(
        self, work: Callable[[Item], Awaitable[Done]], items: Sequence[Item]
    ) -> list[Done]:
        """Do `work` on every item, a limited number at a time. Results keep the items' order."""
        while self.to_start:
            await self.to_start.pop(0)()
        results: list[Any] = [None] * len(items)
        waiting = enumerate(items)
        self._advance(0, len(items))
        log.info("A round of %d, %d at a time", len(items), self.job.concurrency)

        async def worker() -> None:
            for number, item in waiting:
                results[number] = await work(item)
                self._advance(1, 0)
                await asyncio.sleep(0)  # a replay never waits, and must still yield to Ctrl-C

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self.job.concurrency, len(items))):
                    group.create_task(worker())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return results

    def _advance(self, done: int, needed: int) -> None:
        self._done += done
        self._needed += needed
        if self.job.progress:
            self.job.progress(self._done, self._needed)

    def run_of(self, version: Version, results: list[CaseResult]) -> Run:
        """Return the run that these results make, with this session's id, calls and warnings."""
        job = self.job
        run = Run(self.id, self.began, job.mode, self.policy_version, version, self.calls, results)
        return structs.replace(
            run,
            warnings=self.warnings,
            gate=job.suite.settings.gate,
            criterion=job.suite.settings.criterion,
            group=job.group,
            set_up=sorted(self.set_up),
            left_out=len(job.others) - len(job.ungrouped),
        )
