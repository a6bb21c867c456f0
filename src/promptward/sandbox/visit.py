"""The model calls that an application makes for one answer."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from msgspec import structs

from promptward.core.application import Fault, FaultKind
from promptward.core.call import Call, Draw, Request
from promptward.core.digest import digest
from promptward.core.errors import SampleError
from promptward.sandbox.faults import OUTAGES, STAND_INS, damaged
from promptward.sandbox.routes import error_at, format_at
from promptward.sandbox.variables import VENDOR_PATH
from promptward.transport.http import Response
from promptward.transport.server import Incoming
from promptward.wire import served_formats
from promptward.wire.base import Received, ServedFormat, json_response

log = logging.getLogger(__name__)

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

    async def serve(self, incoming: Incoming) -> Response | None:
        """The response to one of the application's requests, or None to leave it unanswered."""
        path = incoming.path
        if path.endswith("/models"):
            return json_response({"object": "list", "data": []})
        nonce = self.nonce.encode()
        body = incoming.body.replace(nonce, b"").replace(nonce.strip(), b"")
        key = "" if VENDOR_PATH in path else incoming.headers.get("authorization", "")
        try:
            if not (wire := format_at(path)):
                raise _not_served(path)
            serve = self._generate if wire.generates else self._pass_on
            return await serve(wire, wire.decode_request(body), key)
        except SampleError as error:
            log.debug("a call to the sandbox failed: %s", error.kind)
            self.error = self.error or error
            return error_at(path, _FAILED, error.kind, f"promptward: {error}")

    async def _generate(self, wire: ServedFormat, received: Received, key: str) -> Response | None:
        """Get a model's reply, and spoil it if the fault falls on this call."""
        self.requests.append(received.request)
        fault = self._fault
        kind = fault.kind if fault and fault.call in (None, len(self.requests)) else None
        if kind:
            self.faults.append(kind)
        if kind in OUTAGES:
            outage = OUTAGES[kind]
            return error_at(wire.path, *outage) if outage else None
        if kind in STAND_INS:
            return wire.encode_reply(received, STAND_INS[kind])
        draw = self._next_draw(received)
        async with self._off_the_clock():
            call = await self._upstream(received.model, received.request, draw, key)
        if kind:
            call = structs.replace(call, reply=damaged(call.reply, kind))
        self.calls.append(call)
        return wire.encode_reply(received, call.reply)

    async def _pass_on(self, wire: ServedFormat, received: Received, key: str) -> Response:
        """Get a reply that never varies, such as vectors. The run keeps none of its text."""
        async with self._off_the_clock():
            call = await self._upstream(received.model, received.request, Draw(), key)
        self.calls.append(structs.replace(call, reply=structs.replace(call.reply, text="")))
        return wire.encode_reply(received, call.reply)

    def _next_draw(self, received: Received) -> Draw:
        """The sample's draw, or a new one for a repeated request, which wants another answer."""
        asked = digest(received.model, received.request)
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
        """Pause the time limit while any call waits for a real model."""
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


def _not_served(path: str) -> SampleError:
    _, for_vendor, vendor_path = path.partition(VENDOR_PATH)
    served = " and ".join(wire.path for wire in served_formats())
    problem = f"the sandbox serves {served}, not {vendor_path or path.rpartition('/v1')[2]}"
    if for_vendor:
        problem += ". The call was not sent on. Use the vendor's OpenAI-compatible API"
    return SampleError("request", problem)


def fault_after(fault: Fault | None, made: int) -> Fault | None:
    """`fault` for a visit that begins after `made` calls."""
    if fault is None or fault.call is None:
        return fault
    return Fault(fault.kind, fault.call - made) if fault.call > made else None
