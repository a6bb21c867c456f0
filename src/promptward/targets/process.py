"""Starting, reading and stopping an application's process."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from subprocess import DEVNULL, SubprocessError, run

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.core.text import excerpt
from promptward.sandbox.endpoint import Door
from promptward.targets.application import CrashError, Harness
from promptward.transport.http import MAX_REPLY_BYTES

log = logging.getLogger(__name__)

TOO_LONG = sentence("its answer is over {most} MiB", most=MAX_REPLY_BYTES // 2**20)

_KEPT_BYTES = 4096
_GRACE_SECONDS = 1.0
_START_SECONDS = 60.0
_STOP_SECONDS = 5.0

# Raises TimeoutError in a wait that has lasted too long.
TimeLimit = AbstractAsyncContextManager[object]


class Process(asyncio.SubprocessProtocol):
    """A child process. Keeps its standard output, and the end of its standard error."""

    _transport: asyncio.SubprocessTransport

    def __init__(self) -> None:
        self._output = bytearray()
        self._errors = b""
        self._news = asyncio.Event()
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()

    @classmethod
    async def start(
        cls, command: Sequence[str], harness: Harness, own: Mapping[str, str], door: Door
    ) -> "Process":
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **door.environment()}
        environment |= harness.environment
        for name, value in own.items():
            value = value.replace("${OPENAI_BASE_URL}", door.url)
            environment[name] = harness.expand(value.replace("${LLM_BASE_URL}", door.url)) or ""
        if checkout := harness.checkout:
            command = [checkout.argument(argument) for argument in command]
            environment |= checkout.environment(environment)
        try:
            async with asyncio.timeout(_START_SECONDS):
                _, process = await asyncio.get_running_loop().subprocess_exec(
                    cls, *command, cwd=harness.folder, env=environment, start_new_session=True
                )
        except (OSError, ValueError) as error:
            why = str(error) or sentence(
                "it did not start within {seconds:g} s", seconds=_START_SECONDS
            )
            raise InputError(
                sentence('cannot run "{command}": {why}.', command=command[0], why=why),
                harness.where,
            ) from None
        log.debug("started %s as process %d", command[0], process._transport.get_pid())
        return process

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._errors = (self._errors + data)[-_KEPT_BYTES:]
        elif len(self._output) <= MAX_REPLY_BYTES:
            self._output += data
            self._news.set()

    def process_exited(self) -> None:
        self._exited.set()
        self._news.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    @property
    def alive(self) -> bool:
        return not self._exited.is_set()

    def send(self, data: bytes, last: bool = False) -> None:
        pipe = self._transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        if not pipe.is_closing():
            pipe.write(data)
            if last:
                pipe.close()

    async def line(self, limit: TimeLimit) -> bytes:
        """The next line of output, or CrashError if the process ends first."""
        async with limit:
            while self.alive and not self._output.endswith(b"\n"):
                await self._more()
        if not self.alive:
            await self._drain()
        if not self._output.endswith(b"\n"):
            raise self._crash()
        line, self._output = bytes(self._output), bytearray()
        return line

    async def output(self, limit: TimeLimit) -> bytes:
        """All that it printed by its end, or CrashError if it ended badly."""
        async with limit:
            while self.alive:
                await self._more()
        await self._drain()
        if self._transport.get_returncode():
            raise self._crash()
        return bytes(self._output)

    async def end(self) -> None:
        """Stop it and whatever it started. One that cannot be stopped is left, with a warning."""
        try:
            await self._kill_family()
            if not await _happens(self._exited, _GRACE_SECONDS):
                with suppress(OSError):
                    self._transport.kill()
                if not await _happens(self._exited, _STOP_SECONDS):
                    log.warning("process %d could not be stopped", self._transport.get_pid())
        finally:
            with suppress(OSError):
                self._transport.close()

    async def _kill_family(self) -> None:
        """Try to kill it with its descendants. `taskkill` may be missing, refused or stuck."""
        pid = self._transport.get_pid()
        with suppress(OSError, SubprocessError):
            if sys.platform != "win32":
                os.killpg(pid, signal.SIGKILL)
            elif self.alive:
                stop = ["taskkill", "/T", "/F", "/PID", str(pid)]
                await asyncio.to_thread(
                    run, stop, stdout=DEVNULL, stderr=DEVNULL, timeout=_STOP_SECONDS
                )

    async def _more(self) -> None:
        await self._news.wait()
        self._news.clear()
        if len(self._output) > MAX_REPLY_BYTES:
            raise CrashError(TOO_LONG)

    async def _drain(self) -> None:
        await _happens(self._drained, _GRACE_SECONDS)  # a child may be holding the pipes open

    def _crash(self) -> CrashError:
        """The error for a bad exit, quoting the last line of standard error that is no frame."""
        lines = self._errors.decode(errors="replace").splitlines()
        # Stack frames are indented, in Python, Java and JavaScript alike.
        said = [line for line in lines if line[:1].strip() and not line.startswith("Node.js v")]
        words = f": {excerpt(said[-1], 200)}" if said else ""
        code = f"{self._transport.get_returncode()}{words}"
        return CrashError(sentence("it exited with code {code}", code=code))


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    """Wait for an event for at most `seconds`, and return whether it came."""
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
