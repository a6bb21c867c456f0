"""Calling a user's function, plain or async, so that it can hold up nothing else."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import Any

from promptward.core.sentence import sentence

# For a check or a tool.
PATIENCE = 120.0


async def call_function(call: Callable[[], Any], seconds: float) -> Any:
    """What `call` returns or raises, or TimeoutError after `seconds`."""
    try:
        async with asyncio.timeout(seconds) as limit:
            value, error = await _on_own_thread(call)
            if error:
                raise error
            return await value if inspect.isawaitable(value) else value
    except TimeoutError:
        if limit.expired():
            raise TimeoutError(
                sentence("no result within {seconds:g} s", seconds=seconds)
            ) from None
        raise
    except (asyncio.CancelledError, KeyboardInterrupt):
        raise
    except BaseException as error:
        if isinstance(error, Exception) and not isinstance(error, StopIteration):
            raise
        raise RuntimeError(repr(error)) from None  # such as SystemExit: it would end the job


def _on_own_thread(call: Callable[[], Any]) -> asyncio.Future[tuple[Any, BaseException | None]]:
    """Run `call` on a daemon thread. The loop's pool is too narrow, and waits for hung calls."""
    outcome: Future[tuple[Any, BaseException | None]] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result((call(), None))
        except BaseException as error:
            outcome.set_result((None, error))

    Thread(target=copy_context().run, args=[work], daemon=True).start()
    return asyncio.wrap_future(outcome)
