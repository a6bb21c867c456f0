"""The sandbox's server, which tells samples apart by the base URL that they call."""

import asyncio
import os
from dataclasses import dataclass

from promptward.sandbox.proxies import proxy_variables
from promptward.sandbox.routes import error_at
from promptward.sandbox.threads import Threads
from promptward.sandbox.variables import PLACEHOLDER_KEY, url_variables
from promptward.sandbox.visit import Visit
from promptward.transport.http import Response
from promptward.transport.server import Incoming, Server

_KEY_VARIABLES = ("OPENAI_API_KEY", "LLM_API_KEY", "ANTHROPIC_API_KEY")


@dataclass
class Door:
    """One base URL, held by one process, which plays one sample at a time."""

    name: str
    url: str
    visit: Visit | None = None

    def environment(self) -> dict[str, str]:
        """The variables that send a process's model calls here."""
        variables = url_variables(self.url)
        variables |= {name: os.environ.get(name) or PLACEHOLDER_KEY for name in _KEY_VARIABLES}
        return variables | proxy_variables()


class Sandbox(Server):
    """The server that routes each request to the visit behind its door."""

    def __init__(self, port: int) -> None:
        super().__init__(self._route)
        self._port = port
        self._doors: dict[str, Door] = {}
        self._threads = Threads()
        self._starting = asyncio.Lock()
        self.floor = asyncio.Lock()  # held by the one sample that the unnamed door serves

    async def started(self) -> "Sandbox":
        async with self._starting:
            if not self.url:
                await self.start(self._port)
        return self

    def open_door(self, name: str | None = None) -> Door:
        """Add a base URL. Without `name`, it is one that no other program can guess."""
        name = os.urandom(8).hex() if name is None else name
        self._doors[name] = Door(name, "/".join(filter(None, (self.url, name, "v1"))))
        return self._doors[name]

    def close_door(self, door: Door) -> None:
        self._doors.pop(door.name, None)

    async def _route(self, request: Incoming) -> Response | None:
        door = self._doors.get(request.path.lstrip("/").partition("/")[0]) or self._doors.get("")
        if door is None or door.visit is None:
            return error_at(request.path, 400, "no_sample", "promptward: no case is being played.")
        return await door.visit.serve(request, self._threads)
