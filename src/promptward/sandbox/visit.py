"""The model calls that an application makes for one answer."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from msgspec import Raw, structs

from promptward.core.application import Fault, FaultKind
from promptward.core.call import Call, Draw, Request
from promptward.core.digest import digest
from promptward.core.errors import SampleError
from promptward.sandbox.faults import OUTAGES, STAND_INS, damaged
from promptward.sandbox.variables import VENDOR_PATH
from promptward.sandbox.wire import (
    Chat,
    completion,
    error_response,
    json_response,
    read_chat,
    read_embedding,
)
from promptward.transport.http import Response
from promptward.transport.server import Incoming

# Reaches the model: given its name, the request, the draw and the application's own key.
Upstream = Callable[[str, Request, Draw, str], Awaitable[Call]]

# Failures are given a status that clients do not retry: the providers already have.
_FAILED = 400


class Visit:
    """Serves one answer's calls, spoils those that its fault names, and keeps what happened."""

    def __init__(
        self, upstream: Upstream, draw: Draw, fault: Fault | None = None, nonce: str = ""
    ) -> None:
        self._upstream = upstream
        self._draw = draw
        self._fault = fault
        self.nonce = nonce
        self.requests: list[Request] = []
        self.calls: list[Call] = []  # with their replies as the application got them
        self.faults: list[FaultKind] = []
        self.error: SampleError | None = None  # the first call that could not be carried out
        self._repeats = Counter[str]()
        self._waiting = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._deadline: asyncio.Timeout | None = None
        self._left = 0.0

    async def serve(self, request: Incoming) -> Response | None:
        try:
            if request.path.endswith("/models"):
                return json_response({"object": "list", "data": []})
            nonce = self.nonce.encode()
            body = request.body.replace(nonce, b"").replace(nonce.strip(), b"")
            _, for_vendor, vendor_path = request.path.partition(VENDOR_PATH)
            key = "" if for_vendor else request.headers.get("authorization", "")
            if request.path.endswith("/chat/completions"):
                return await self._complete(read_chat(body), key)
            if request.path.endswith("/embeddings"):
                return await self._embed(*read_embedding(body), key)
            asked = vendor_path or request.path.rpartition("/v1")[2]
            problem = f"the sandbox serves /chat/completions and /embeddings, not {asked}"
            if for_vendor:
                problem += ". The call was not sent on. Use the vendor's OpenAI-compatible API"
            raise SampleError("request", problem)
        except SampleError as error:
            return self._failed(error)

    def _failed(self, error: SampleError) -> Response:
        self.error = self.error or error
        return error_response(_FAILED, error.kind, f"promptward: {error}")

    async def _complete(self, chat: Chat, key: str) -> Response | None:
        self.requests.append(chat.request)
        fault = self._fault
        kind = fault.kind if fault and fault.call in (None, len(self.requests)) else None
        if kind:
            self.faults.append(kind)
        if kind in OUTAGES:
            return OUTAGES[kind]
        if kind in STAND_INS:
            return completion(chat, STAND_INS[kind])
        async with self._off_the_clock():
            call = await self._upstream(chat.model, chat.request, self._next_draw(chat), key)
        if kind:
            call = structs.replace(call, reply=damaged(call.reply, kind))
        self.calls.append(call)
        return completion(chat, call.reply)

    async def _embed(self, model: str, request: Request, key: str) -> Response:
        async with self._off_the_clock():  # one draw serves all samples: vectors do not vary
            call = await self._upstream(model, request, Draw(), key)
        self.calls.append(structs.replace(call, reply=structs.replace(call.reply, text="")))
        return json_response(Raw(call.reply.text))

    def _next_draw(self, chat: Chat) -> Draw:
        """An application that asks the same thing again wants another answer."""
        asked = digest(chat.model, chat.request)
        again = self._repeats[asked]
        self._repeats[asked] += 1
        index, series = self._draw.index, self._draw.series
        return Draw(index, digest(series, again)[:12]) if again else self._draw

    @asynccontextmanager
    async def limit(self, seconds: float) -> AsyncIterator[None]:
        """Raises TimeoutError after `seconds`, not counting waits for a real model."""
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
        finally:
            self._deadline = None

    @asynccontextmanager
    async def _off_the_clock(self) -> AsyncIterator[None]:
        now = asyncio.get_running_loop().time
        deadline = self._deadline
        if deadline and not deadline.expired() and (due := deadline.when()) is not None:
            self._left = due - now()
            deadline.reschedule(None)
        self._waiting += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._waiting -= 1
            if not self._waiting:
                self._idle.set()
                if (deadline := self._deadline) and deadline.when() is None:
                    deadline.reschedule(now() + self._left)

    async def settled(self) -> None:
        """Wait for calls that the application gave up on: they are paid for, so are kept."""
        await self._idle.wait()


def fault_after(fault: Fault | None, made: int) -> Fault | None:
    """`fault` for a visit that begins after `made` calls."""
    if fault is None or fault.call is None:
        return fault
    return Fault(fault.kind, fault.call - made) if fault.call > made else None
