"""Serving a local endpoint that mocks, records or replays an application's model calls."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from threading import Thread
from typing import Annotated

from msgspec import Meta

from promptward.core.application import Fault, FaultKind
from promptward.core.call import Mode
from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.engine.job import Job
from promptward.engine.options import File, checked, open_suite
from promptward.engine.standalone import Watcher, serve_sandbox


@contextmanager
def open_sandbox(
    *,
    mode: Mode | None = None,
    port: int = 0,
    fault: FaultKind | None = None,
    fault_call: int | None = None,
    suite: File | None = None,
    watch: Watcher | None = None,
) -> Iterator[str]:
    """Serve an OpenAI-compatible endpoint on this machine, and give its base URL.

    It mocks, records or replays what is asked of the suite's model. `fault` spoils every reply,
    or only the `fault_call`th. Port 0 picks a free one.
    """
    if fault_call is not None and not fault:
        raise InputError("--fault-call says which call --fault spoils. Give both.")
    spoil = checked(fault and {"kind": fault, "call": fault_call}, Fault, "fault")
    port = checked(port, Annotated[int, Meta(ge=0, le=65535)], "port")
    found = open_suite(suite)
    settings = found.settings
    job = Job(found, [], checked(mode, Mode, "mode") or "auto", 1, settings.gate, Model())
    with _on_a_thread(serve_sandbox(job, port, spoil, watch)) as url:
        yield url


@contextmanager
def _on_a_thread(server: AbstractAsyncContextManager[str]) -> Iterator[str]:
    """Run a server on a thread of its own, so that the caller can be its client."""
    loop = asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        url = asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
        try:
            yield url
        finally:
            asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
