"""What runs on a worker. Errors come back as values: Dask logs a failed task's arguments."""

import asyncio
import pickle
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import cache
from threading import Thread

from distributed import get_worker, secede

from promptward.checks.base import Context, Finding
from promptward.core.call import Ask, Call, Draw, Request
from promptward.core.case import Case
from promptward.core.errors import InputError, SampleError
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.engine.applying import AsksAModel, apply
from promptward.providers.stack import wire
from promptward.transport.http import Http
from promptward.user_code.loading import receive

Outcomes = dict[int, Finding | SampleError]  # by the check's place in its case


def perform(task: Callable[..., object], job: str, given: bytes) -> bytes:
    """Pickled both ways, so that Dask does not look inside users' data for tasks of its own."""
    code, arguments = pickle.loads(given)
    receive(code, job)
    try:
        return pickle.dumps(task(*arguments))
    except InputError as error:
        return pickle.dumps(_from_here(SampleError("cluster", error.message)))


def call(ask: Ask) -> Call | SampleError:
    loop, http = _connections()
    secede()  # type: ignore[no-untyped-call]  # waiting for a reply takes none of its threads
    try:
        return asyncio.run_coroutine_threadsafe(wire(ask.model, http).complete(ask), loop).result()
    except SampleError as error:
        return _from_here(error) if error.kind in ("auth", "unreachable") else error


@cache
def _connections() -> tuple[asyncio.AbstractEventLoop, Http]:
    """For as long as the worker lives."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop, Http(AsyncExitStack())


def _from_here(error: SampleError) -> SampleError:
    return SampleError(
        error.kind,
        sentence(
            "on the Dask worker {name}: {message}", name=get_worker().name, message=error.message
        ),
    )


def check(case: Case, trace: Trace, draw: Draw, models: dict[str, Model], mocked: bool) -> Outcomes:
    """Leaves out the checks that ask a model, since every call must pass the job's budget."""
    return asyncio.run(_check(trace, Context(case, _NoModel(draw), models, mocked)))


async def _check(trace: Trace, context: Context) -> Outcomes:
    outcomes: Outcomes = {}
    for number, expectation in enumerate(context.case.checks):
        try:
            outcomes[number] = await apply(expectation, trace, context)
        except SampleError as error:
            outcomes[number] = error
        except AsksAModel:
            continue
    return outcomes


class _NoModel:
    def __init__(self, draw: Draw) -> None:
        self.draw = draw

    async def call(self, model: Model, request: Request, role: str = "model") -> Call:
        raise AsksAModel
