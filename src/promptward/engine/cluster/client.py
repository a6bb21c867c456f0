"""The job's end of a cluster."""

import asyncio
import logging
import pickle
from collections.abc import Callable
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import Any

import distributed

from promptward.checks.base import Context
from promptward.core.call import Ask, Call
from promptward.core.errors import ClusterError, InputError, SampleError
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.engine.cluster import tasks
from promptward.user_code import PIN_OPTION
from promptward.user_code.loading import pack
from promptward.user_code.provider_pins import provider_pin

CONNECTING = 8.0  # seconds
WITHOUT_WORKERS = 30.0
_LOOK_EVERY = 5.0

dask: Any = distributed  # only partly annotated


class Cluster:
    """A provider that calls from the workers, and a place to run checks."""

    def __init__(self, resources: AsyncExitStack, job: str, scheduler: str, workers: int) -> None:
        self._resources = resources
        self._job = job
        self._scheduler = scheduler
        self._workers = workers
        self._lost = ""  # why nothing more can be done

    async def start(self) -> None:
        place = self._scheduler or await self._start_local()
        try:
            self._client = dask.Client(
                place, asynchronous=True, set_as_default=False, timeout=CONNECTING
            )
            self._resources.push_async_callback(self._client.close)
            await self._client
        except ValueError as error:
            raise InputError(
                sentence("the scheduler must look like tcp://host:8786: {error}", error=error)
            ) from None
        except (OSError, TypeError) as error:  # the latter: TLS, but no certificates configured
            problem = sentence(
                "cannot reach the Dask scheduler: {cause}", cause=error.__cause__ or error
            )
            raise ClusterError(problem) from None
        await self._require_workers()

    async def _start_local(self) -> Any:
        local = dask.LocalCluster(
            n_workers=self._workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
            asynchronous=True,
        )
        return await self._resources.enter_async_context(local)

    async def _require_workers(self) -> None:
        try:
            await self._client.wait_for_workers(1, timeout=WITHOUT_WORKERS)
        except TimeoutError:
            raise ClusterError(
                sentence("no Dask worker joined in {seconds:g} s.", seconds=WITHOUT_WORKERS)
            ) from None
        ours = version("promptward")
        for worker, theirs in (
            await self._client.run(version, "promptward", on_error="return")
        ).items():
            if isinstance(theirs, str | ImportError) and theirs != ours:
                has = (
                    f"promptward {theirs}" if isinstance(theirs, str) else sentence("no promptward")
                )
                raise ClusterError(
                    sentence(
                        "the Dask worker {worker} has {has}. Install {ours} there.",
                        worker=worker,
                        has=has,
                        ours=ours,
                    )
                )

    async def complete(self, ask: Ask) -> Call:
        call: Call = await self._on_a_worker(tasks.call, [provider_pin(ask.model)], ask)
        return call

    async def check(self, trace: Trace, context: Context) -> tasks.Outcomes:
        given = context.case, trace, context.caller.draw, context.models, context.mocked
        pins = [check.options.get(PIN_OPTION, "") for check in context.case.checks]
        try:
            outcomes: tasks.Outcomes = await self._on_a_worker(tasks.check, pins, *given)
        except SampleError as error:
            return dict.fromkeys(range(len(context.case.checks)), error)
        return outcomes

    async def _on_a_worker(
        self, task: Callable[..., object], pins: list[str], *arguments: object
    ) -> Any:
        if self._lost:
            raise SampleError("cluster", self._lost)
        try:
            future = self._client.submit(
                tasks.perform, task, self._job, pickle.dumps((pack(pins), arguments)), pure=False
            )
            result = pickle.loads(await self._result(future))
        except dask.KilledWorker:
            raise SampleError(
                "cluster", sentence("every Dask worker that took this sample died")
            ) from None
        except SampleError:
            raise
        except Exception as error:
            if self._client.status != "running":
                self._lost = sentence("the connection to the Dask scheduler was lost")
            problem = self._lost or sentence(
                "Dask raised {type}: {error}", type=type(error).__name__, error=error
            )
            raise SampleError("cluster", problem) from None
        if isinstance(result, SampleError):
            raise result
        return result

    async def _result(self, future: Any) -> bytes:
        """Dask gives a dead worker's task to another, and would wait for one for ever."""
        waiting: asyncio.Task[bytes] = asyncio.ensure_future(self._client.gather(future))
        alone = 0.0
        try:
            while not (await asyncio.wait([waiting], timeout=_LOOK_EVERY))[0]:
                alone = 0.0 if await self._client.nthreads() else alone + _LOOK_EVERY
                if alone >= WITHOUT_WORKERS:
                    self._lost = sentence(
                        "the Dask cluster has had no worker for {seconds:g} s", seconds=alone
                    )
                if self._lost:
                    raise SampleError("cluster", self._lost)
            return waiting.result()
        finally:
            waiting.cancel()
