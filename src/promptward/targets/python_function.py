"""A Python function, run in worker processes.

Each worker has its own base URL from its start and plays one sample at a time, so even a client
made at import time is traced to the right case, and a crash or a hang costs only that case.
"""

import asyncio
import re
import sys
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import msgspec

from promptward.core.case import Case
from promptward.core.errors import InputError, SampleError
from promptward.core.sentence import sentence
from promptward.sandbox.endpoint import Door
from promptward.targets.application import (
    Answer,
    Application,
    Connection,
    CrashError,
    Harness,
    Question,
    read_answer,
)
from promptward.targets.command import find_program
from promptward.targets.process import Process

_WORKER = Path(__file__).with_name("worker.py")
_IMPORT_SECONDS = 120
_GIVEN = ("context", "vars", "history", "session")


class PythonFunction(Application, frozen=True):
    """A function, sync or async, named as module:function and found from the suite's folder."""

    shorthand: ClassVar[str] = "function"

    function: str
    interpreter: str | None = None
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        module, _, name = self.function.partition(":")
        dotted = re.sub(r"[/\\]", ".", module.removesuffix(".py")).lstrip(".")
        if not module or not name or dotted != module:
            like = f"{dotted}:{name}" if dotted and name else "app:answer"
            raise ValueError(
                sentence(
                    'write "{function}" as module:function, such as {like}.',
                    function=self.function,
                    like=like,
                )
            )

    def connect(self, harness: Harness) -> Connection:
        return _WorkerPool(self, harness)


class _Worker(NamedTuple):
    process: Process
    door: Door


class _WorkerPool(Connection):
    """Worker processes, added one at a time while samples wait, so a quick job starts few."""

    def __init__(self, settings: PythonFunction, harness: Harness) -> None:
        self._settings = settings
        self._harness = harness
        python = settings.interpreter
        python = find_program(python, harness) if python else sys.executable
        self._command = [python, "-B", str(_WORKER), settings.function]
        self._cases: list[Case] = []
        self._parameters: dict[str, bool] = {}
        self._processes: set[Process] = set()
        self._idle: asyncio.Queue[_Worker | InputError | SampleError] = asyncio.Queue()
        self._waiting = 0
        self._unready: SampleError | None = None  # why the first worker could not be set up
        self._growing: asyncio.Task[None] | None = None
        harness.resources.push_async_callback(self._close)

    def prepare(self, case: Case) -> None:
        self._cases.append(case)

    async def start(self) -> None:
        try:
            self._idle.put_nowait(await self._new_worker())
        except SampleError as error:
            self._unready = error
            return
        for case in self._cases:
            if case.only_vars and not self._named(case).keys() & {*case.only_vars, "vars", "**"}:
                raise InputError(case.nothing_asked(), case.where)
            if lack := self._lack(case):
                problem = sentence(
                    'for the case "{id}", {function} {lack}.',
                    id=case.id,
                    function=self._settings.function,
                    lack=lack,
                )
                raise InputError(problem, case.where)

    def _named(self, case: Case) -> dict[str, bool]:
        """The parameters that are filled by name: all but the first, which takes any input."""
        first, *_ = self._parameters
        by_name = case.only_vars and first in (*case.vars, "vars", "**")
        return {key: need for key, need in self._parameters.items() if by_name or key != first}

    def _lack(self, case: Case) -> str:
        """What the function's parameters lack for this case, or "" if nothing."""
        named = self._named(case)
        if case.history and not named.keys() & {"history", "**"}:
            return sentence('needs a parameter "history"')
        if case.images and not named.keys() & {"images", "**"}:
            return sentence('needs a parameter "images"')
        if case.converses and not named.keys() & {"history", "session", "**"}:
            return sentence('needs a parameter "history" or "session"')
        given = {*_GIVEN, *case.vars, *(["images"] if case.images else [])}
        for name, required in named.items():
            if required and name not in given:
                return sentence('takes "{name}", which is not among the case\'s "vars"', name=name)
        return ""

    def _arguments(self, question: Question) -> dict[str, Any]:
        """The function's arguments by name. "input" stands for the first, whatever its name."""
        taken = self._named(question.case)
        fields = question.fields(with_context="context" in taken)
        text = fields.pop("input")
        named = {key: value for key, value in question.case.vars.items() if key in taken}
        named |= {key: value for key, value in fields.items() if key in taken or "**" in taken}
        return named if taken == self._parameters else named | {"input": text}

    async def ask(self, question: Question) -> Answer:
        if self._unready:
            raise SampleError(self._unready.kind, self._unready.message)
        named = self._arguments(question)
        # A conversation stays with one worker, which may hold its session in memory.
        worker = question.state.pop("worker", None) or await self._free_worker()
        worker.door.visit = question.visit
        try:
            worker.process.send(msgspec.json.encode(named) + b"\n")
            limit = question.visit.limit(self._settings.timeout)
            told = msgspec.json.decode(await worker.process.line(limit))
        except (CrashError, TimeoutError):
            await self._end(worker.process)
            raise
        finally:
            worker.door.visit = None
        question.state["worker"] = worker
        if "error" in told:
            raise CrashError(told["error"])
        return read_answer(told["answer"])

    def leave(self, state: dict[str, Any]) -> None:
        if worker := state.pop("worker", None):
            self._idle.put_nowait(worker)

    async def _free_worker(self) -> _Worker:
        self._waiting += 1
        if self._idle.qsize() < self._waiting and (not self._growing or self._growing.done()):
            self._growing = asyncio.create_task(self._grow())
        try:
            worker = await self._idle.get()
        finally:
            self._waiting -= 1
        if not isinstance(worker, _Worker):
            raise worker
        return worker if worker.process.alive else await self._free_worker()

    async def _grow(self) -> None:
        while self._idle.qsize() < self._waiting:
            try:
                self._idle.put_nowait(await self._new_worker())
            except SampleError as error:
                self._idle.put_nowait(error)
            except InputError as error:
                hint = sentence(" If only one copy of it can run at a time, pass --concurrency 1.")
                self._idle.put_nowait(InputError(error.message + hint, error.where))
                break

    async def _new_worker(self) -> _Worker:
        """Raises SampleError if a call that the module makes on import cannot be carried out."""
        door = (await self._harness.sandbox(0)).open_door()
        door.visit = visit = self._harness.set_up()
        process = await Process.start(self._command, self._harness, self._settings.env, door)
        self._processes.add(process)
        told: dict[str, Any]
        try:
            told = msgspec.json.decode(await process.line(visit.limit(_IMPORT_SECONDS)))
        except CrashError as error:
            told = {"error": error}
        except TimeoutError:
            told = {
                "error": sentence("importing it takes over {seconds} s", seconds=_IMPORT_SECONDS)
            }
        door.visit = None
        await visit.settled()
        if visit.error:  # even if the module caught it: it would answer without what it needs
            await self._end(process)
            reason = sentence(
                "in a call that it makes on import, {error}", error=visit.error.message
            )
            raise SampleError(visit.error.kind, reason)
        if "error" in told:
            problem = sentence(
                "cannot load {function}: {error}.",
                function=self._settings.function,
                error=told["error"],
            )
            if "ModuleNotFoundError" in problem:
                problem += sentence(
                    ' Beside "function", "interpreter" names the Python that has your '
                    "packages, and env: {{PYTHONPATH: src}} a folder to import from."
                )
            raise InputError(problem, self._harness.where)
        self._parameters = told["parameters"]
        return _Worker(process, door)

    async def _end(self, process: Process) -> None:
        self._processes.discard(process)
        await process.end()

    async def _close(self) -> None:
        if self._growing:
            self._growing.cancel()
            await asyncio.gather(self._growing, return_exceptions=True)
        await asyncio.gather(*map(self._end, list(self._processes)))
