"""A small HTTP server that only this machine can reach."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from http import HTTPStatus

import h11
from msgspec import Struct

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.transport.http import Response, is_loopback

MAX_REQUEST_BYTES = 32 * 2**20

_HOST = "127.0.0.1"
_READ_BYTES = 2**16


class Incoming(Struct, frozen=True):
    method: str
    path: str  # as sent, so still percent-encoded
    query: str
    headers: Mapping[str, str]  # names in lower case
    body: bytes
    # Sends events ahead of the response, which is then the stream's rest, or its failure.
    stream: Callable[[bytes], None]


# Returning None leaves the request unanswered until the client gives up.
Handler = Callable[[Incoming], Awaitable[Response | None]]


class Server:
    """Serves on 127.0.0.1, and refuses a foreign Host or Origin, as another site would send."""

    def __init__(self, handle: Handler) -> None:
        self._handle = handle
        self._listener: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()
        self.url = ""

    async def start(self, port: int = 0) -> None:
        """Listen on `port`, or on a free one if it is 0."""
        try:
            self._listener = await asyncio.start_server(self._accept, _HOST, port, backlog=1024)
        except (OSError, OverflowError):
            raise InputError(
                sentence("port {port} is in use or not allowed. Choose another.", port=port)
            ) from None
        self.url = f"http://{_HOST}:{self._listener.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._converse(_Connection(reader, writer)))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _converse(self, connection: "_Connection") -> None:
        with suppress(OSError, h11.LocalProtocolError):
            try:
                while request := await connection.receive():
                    response = _refusal(request) or await self._handle(request)
                    if response is None:
                        return await connection.wait_until_closed()
                    await connection.send(response, request.method != "HEAD")
            except h11.RemoteProtocolError as error:
                await connection.send(_plain(error.error_status_hint, str(error)))


class _Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._state = h11.Connection(h11.SERVER)

    async def receive(self) -> Incoming | None:
        if self._state.our_state is h11.DONE:
            self._state.start_next_cycle()
        if self._state.our_state is not h11.IDLE:
            return None
        if not isinstance(head := await self._event(), h11.Request):
            return None
        if self._state.they_are_waiting_for_100_continue:
            self._write(h11.InformationalResponse(status_code=100, headers=[]))
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        stated, body = int(headers.get("content-length", 0)), bytearray()
        while max(stated, len(body)) <= MAX_REQUEST_BYTES:
            if not isinstance(part := await self._event(), h11.Data):
                path, _, query = head.target.decode("latin-1").partition("?")
                method = head.method.decode()
                return Incoming(method, path, query, headers, bytes(body), self._stream)
            body += part.data
        raise h11.RemoteProtocolError(f"the body is over {MAX_REQUEST_BYTES // 2**20} MiB", 413)

    def _stream(self, events: bytes) -> None:
        if self._state.our_state is h11.SEND_RESPONSE:
            self._begin(200, [("content-type", "text/event-stream; charset=utf-8")])
        self._write(h11.Data(events))

    def _begin(self, status: int, headers: list[tuple[str, str]]) -> None:
        reason = HTTPStatus(status).phrase
        self._write(h11.Response(status_code=status, headers=headers, reason=reason))

    async def send(self, response: Response, with_body: bool = True) -> None:
        if self._state.our_state is not h11.SEND_BODY:
            length = ("content-length", str(len(response.body)))
            self._begin(response.status, [*response.headers.items(), length])
        elif response.status != 200:  # left unfinished, for clients that read no error event
            self._stream(b"event: error\ndata: %s\n\n" % response.body)
            return
        if with_body:
            self._write(h11.Data(response.body))
        self._write(h11.EndOfMessage())
        await self._writer.drain()

    async def wait_until_closed(self) -> None:
        while await self._reader.read(_READ_BYTES):
            pass

    async def _event(self) -> object:
        while (event := self._state.next_event()) is h11.NEED_DATA:
            self._state.receive_data(await self._reader.read(_READ_BYTES))
        return event

    def _write(self, event: h11.Event) -> None:
        if (data := self._state.send(event)) and not self._writer.is_closing():
            self._writer.write(data)


def _refusal(request: Incoming) -> Response | None:
    own = f"http://{request.headers.get('host', '')}"
    with suppress(ValueError):
        if is_loopback(own) and request.headers.get("origin", own) == own:
            return None
    return _plain(403, "only programs on this machine and this server's own pages may ask")


def _plain(status: int, text: str) -> Response:
    return Response(status, {"content-type": "text/plain; charset=utf-8"}, text.encode())
