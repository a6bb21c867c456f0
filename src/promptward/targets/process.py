"""Starting, reading and stopping an application's process."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.core.text import excerpt
from promptward.sandbox.endpoint import Door
from promptward.targets.application import CrashError, Stage
from promptward.transport.http import MAX_REPLY_BYTES

log = logging.getLogger(__name__)

TOO_LONG = f"its answer is over {MAX_REPLY_BYTES // 2**20} MiB"

_KEPT_BYTES = 4096
_GRACE_SECONDS = 1.0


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
        cls, command: Sequence[str], stage: Stage, own: Mapping[str, str], door: Door
    ) -> "Process":
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **door.environment()}
        environment |= stage.environment
        for name, value in own.items():
            value = value.replace("${OPENAI_BASE_URL}", door.url)
            environment[name] = stage.expand(value.replace("${LLM_BASE_URL}", door.url)) or ""
        if checkout := stage.checkout:
            command = [checkout.argument(argument) for argument in command]
            environment |= checkout.environment(environment)
        try:
            _, process = await asyncio.get_running_loop().subprocess_exec(
                cls, *command, cwd=stage.folder, env=environment, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise InputError(f'cannot run "{command[0]}": {error}.', stage.where) from None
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

    async def line(self) -> bytes:
        """The next line of output, or CrashError if the process ends first."""
        while self.alive and not self._output.endswith(b"\n"):
            await self._more()
        if not self.alive:
            await self._drain()
        if not self._output.endswith(b"\n"):
            raise self._crash()
        line, self._output = bytes(self._output), bytearray()
        return line

    async def output(self) -> bytes:
        """All that it printed by its end, or CrashError if it ended badly."""
        while self.alive:
            await self._more()
        await self._drain()
        if self._transport.get_returncode():
            raise self._crash()
        return bytes(self._output)

    async def end(self) -> None:
        """Stop it and whatever it started."""
        pid = self._transport.get_pid()
        if sys.platform == "win32":
            if self.alive:
                stop = ["taskkill", "/T", "/F", "/PID", str(pid)]
                await asyncio.to_thread(subprocess.run, stop, capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        try:
            await self._exited.wait()
        finally:
            self._transport.close()

    async def _more(self) -> None:
        await self._news.wait()
        self._news.clear()
        if len(self._output) > MAX_REPLY_BYTES:
            raise CrashError(TOO_LONG)

    async def _drain(self) -> None:
        with suppress(TimeoutError):  # a child that it left behind may hold the pipes open
            await asyncio.wait_for(self._drained.wait(), _GRACE_SECONDS)

    def _crash(self) -> CrashError:
        """The error for a bad exit, quoting the last line of standard error that is no frame."""
        lines = self._errors.decode(errors="replace").splitlines()
        # Stack frames are indented, in Python, Java and JavaScript alike.
        said = [line for line in lines if line[:1].strip() and not line.startswith("Node.js v")]
        words = f": {excerpt(said[-1], 200)}" if said else ""
        code = f"{self._transport.get_returncode()}{words}"
        return CrashError(sentence("it exited with code {code}", code=code))
