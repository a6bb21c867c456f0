"""The model calls that an application makes for one answer."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from msgspec import structs

from promptward.core.application import Fault, FaultKind
from promptward.core.call import Call, Draw, Reply, Request, WrittenRequest
from promptward.core.digest import digest
from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.core.volatile import masked
from promptward.sandbox.faults import OUTAGES, STAND_INS, damaged, without_body
from promptward.sandbox.relays import ChatRelay, EventRelay
from promptward.sandbox.routes import error_at, format_at, models_at
from promptward.sandbox.threads import Threads
from promptward.sandbox.variables import ANTHROPIC_PATH, PLACEHOLDER_KEY, VENDOR_PATH
from promptward.transport.http import Response
from promptward.transport.server import Incoming
from promptward.wire import served_formats
from promptward.wire.base import Received, ServedFormat
from promptward.wire.conversation import ConversationFormat
from promptward.wire.openai_chat import OpenAIChat

log = logging.getLogger(__name__)

# Failures are given a status that clients do not retry: the providers already have.
_FAILED = 400
_KEY_HEADERS = ("authorization", "x-api-key")
_FEATURE_HEADERS = ("anthropic-beta", "openai-beta")


class Sender(NamedTuple):
    """How a request reached the sandbox."""

    written: WrittenRequest
    keys: dict[str, str]  # the headers that hold the application's own key
    for_anthropic: bool  # it came by Anthropic's variables, so its key is for no other address
    stream: Callable[[bytes], None]  # the way back, for events ahead of the response


class Upstream(NamedTuple):
    """The way to the model."""

    call: Callable[[str, Request, Draw, Sender], Awaitable[Call]]  # given the model's name first
    models: list[str]  # the names that /models lists
    volatile: list[str]  # requests that differ only in these patterns are the same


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
        self._calls: list[Call | None] = []
        self.relay: EventRelay | None = None  # of the latest stream
        self.faults: list[FaultKind] = []
        self.error: SampleError | None = None  # the first call that could not be carried out
        self._repeats = Counter[str]()
        self._waiting = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._deadline: asyncio.Timeout | None = None
        self._left = 0.0

    @property
    def calls(self) -> list[Call]:
        """The answered calls in the order of asking, with replies as the application got them."""
        return [call for call in self._calls if call]

    async def serve(self, incoming: Incoming, threads: Threads) -> Response | None:
        """The response to one of the application's requests, or None to leave it unanswered."""
        path = incoming.path
        if incoming.method == "GET" and (models := models_at(path, self._upstream.models)):
            return models
        nonce = self.nonce.encode()
        body = incoming.body.replace(nonce, b"").replace(nonce.strip(), b"")
        try:
            if not (wire := format_at(path)):
                raise _not_served(path)
            body = threads.written_out(wire, body)
            received, sender = wire.decode_request(body), _sender(incoming, wire, body)
            if not isinstance(wire, ConversationFormat):
                return await self._pass_on(wire, received, sender)
            return await self._generate(wire, received, sender, threads)
        except SampleError as error:
            log.debug("a call to the sandbox failed: %s", error.kind)
            self.error = self.error or error
            return error_at(path, _FAILED, error.kind, f"promptward: {error}")

    async def _generate(
        self, wire: ConversationFormat, received: Received, sender: Sender, threads: Threads
    ) -> Response | None:
        """Get a model's reply, and spoil it if the fault falls on this call."""
        self.requests.append(received.request)
        fault = self._fault
        kind = fault.kind if fault and fault.call in (None, len(self.requests)) else None
        if kind:
            self.faults.append(kind)
        if kind in OUTAGES:
            outage = OUTAGES[kind]
            return error_at(wire.path, *outage) if outage else None
        steady, relay = masked(received.request, self._upstream.volatile), None
        if kind in STAND_INS:
            draw, reply = self._draw, STAND_INS[kind]
        else:
            draw = self._next_draw(received)
            if received.stream and not kind:
                received = structs.replace(received, reply_id=digest(steady, draw)[:24])
                relaying = ChatRelay if isinstance(wire, OpenAIChat) else EventRelay
                self.relay = relay = relaying(wire, received, sender.stream)
                sender = sender._replace(written=structs.replace(sender.written, listener=relay))
            reply = await self._ask(received, draw, sender, kind)
        # The same in a replay, and different for each reply in a conversation.
        reply_id = digest(steady, draw, len(self.faults), reply.text)[:24]
        received = structs.replace(received, reply_id=reply_id)
        threads.keep(wire, sender.written.body, wire.whole_reply(received, reply))
        if relay and relay.sent:
            return relay.rest(reply.body)
        return wire.encode_reply(received, reply)

    async def _ask(
        self, received: Received, draw: Draw, sender: Sender, kind: FaultKind | None
    ) -> Reply:
        """The model's reply as the application is to get it."""
        place, call = await self._call(received, draw, sender)
        reply = damaged(call.reply, kind) if kind else call.reply
        self._calls[place] = structs.replace(call, reply=without_body(reply))
        return reply

    async def _pass_on(self, wire: ServedFormat, received: Received, sender: Sender) -> Response:
        """Get a reply that never varies, such as vectors. The run keeps none of its text."""
        place, call = await self._call(received, Draw(), sender)
        self._calls[place] = structs.replace(call, reply=structs.replace(call.reply, text=""))
        return wire.encode_reply(received, call.reply)

    async def _call(self, received: Received, draw: Draw, sender: Sender) -> tuple[int, Call]:
        """A call and its place. A stream that was abandoned may end after a later call."""
        place = len(self._calls)
        self._calls.append(None)
        async with self._off_the_clock():
            return place, await self._upstream.call(received.model, received.request, draw, sender)

    def _next_draw(self, received: Received) -> Draw:
        """The sample's draw, or a new one for a repeated request, which wants another answer."""
        asked = digest(received.model, masked(received.request, self._upstream.volatile))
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


def _sender(incoming: Incoming, wire: ServedFormat, body: bytes) -> Sender:
    """Read a request's headers. A key that is meant for some other vendor is dropped."""
    headers, for_anthropic = incoming.headers, ANTHROPIC_PATH in incoming.path
    features = {name: headers[name] for name in _FEATURE_HEADERS if name in headers}
    keys = {}
    if for_anthropic or VENDOR_PATH not in incoming.path:
        keys = {name: headers[name] for name in _KEY_HEADERS if headers.get(name)}
    own = {name: key for name, key in keys.items() if PLACEHOLDER_KEY not in key}
    return Sender(WrittenRequest(wire.path, body, features), own, for_anthropic, incoming.stream)


def _not_served(path: str) -> SampleError:
    _, for_vendor, vendor_path = path.replace(ANTHROPIC_PATH, VENDOR_PATH).partition(VENDOR_PATH)
    problem = sentence(
        "the sandbox serves {served:, }, not {path}. The call was not sent on",
        served=[wire.path for wire in served_formats()],
        path=vendor_path if for_vendor else path.rpartition("/v1")[2],
    )
    return SampleError("request", problem)


def fault_after(fault: Fault | None, made: int) -> Fault | None:
    """`fault` for a visit that begins after `made` calls."""
    if fault is None or fault.call is None:
        return fault
    return Fault(fault.kind, fault.call - made) if fault.call > made else None
