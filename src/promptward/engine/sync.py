"""The door from ordinary code to the async engine."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(job: Coroutine[Any, Any, T]) -> T:
    """Run `job` to its end: on a thread of its own if this one has a loop, as a notebook does."""
    if not _loop_is_running():
        results: list[T] = []

        async def keep() -> None:  # asyncio.run takes the repr of a result, which may be huge
            results.append(await job)

        asyncio.run(keep())
        return results[0]
    loop = asyncio.new_event_loop()
    task = loop.create_task(job)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # an interrupt must stop the spending too
    finally:
        loop.close()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
