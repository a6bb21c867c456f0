"""One POST with a total deadline, a size limit, and no key in what comes back."""

import asyncio
import atexit
import ipaddress
import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec import Struct

from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.transport.streams import LiveStream, cleaned

if TYPE_CHECKING:  # a replay does without
    from pyreqwest.client import Client
    from pyreqwest.exceptions import DetailedPyreqwestError
    from pyreqwest.response import Response as Incoming

MAX_REPLY_BYTES = 32 * 2**20
DEFAULT_TIMEOUT = 120.0

_CONNECT_TIMEOUT = timedelta(seconds=10)  # with TLS, perhaps across a slow border or proxy
_LONGEST_WAIT_AT_EXIT = 1.0  # seconds
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_LONGEST_WAIT_AFTER_STREAM = 1.0  # seconds, for a connection to end and so be used again


class Response(Struct, frozen=True):
    status: int
    headers: Mapping[str, str]
    body: bytes


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        return False


@lru_cache(maxsize=64)
def public_url(url: str) -> str:
    """`url` without the parts that may hold a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"


@lru_cache(maxsize=64)
def join_url(base_url: str, path: str) -> str:
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/") + path).geturl()


@lru_cache(maxsize=64)
def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Http:
    """Pooled connections. The proxy variables apply, except to loopback addresses."""

    def __init__(self, resources: AsyncExitStack) -> None:
        self._resources = resources
        self._clients: dict[str, Client] = {}

    async def post(
        self,
        url: str,
        headers: Mapping[str, str],
        body: bytes,
        timeout: float | None = None,
        secrets: Collection[str] = (),
        hear: Callable[[bytes], bool] | None = None,
    ) -> Response:
        """Send JSON. Any status is returned; a failure to get one is a SampleError.

        `hear` is given a successful stream's whole events as they come, until it returns False.
        """
        from pyreqwest.exceptions import DetailedPyreqwestError

        seconds = timeout or DEFAULT_TIMEOUT
        heed_cancellation = _cancellation_check()
        try:
            request = (
                self._client(url)
                .post(url)
                .headers({"content-type": "application/json", **headers})
                .body_bytes(body)
                .timeout(timedelta(seconds=seconds))
            )
            if hear:
                request = request.streamed_read_buffer_limit(0)
            async with request.build_streamed() as response:
                heed_cancellation()
                if hear and response.status < 300:
                    data = await _read_aloud(response, hear, secrets, heed_cancellation)
                else:
                    received = bytearray()
                    await _read(response, received.extend, heed_cancellation)
                    data = cleaned(bytes(received), response.status, secrets)
        except DetailedPyreqwestError as error:
            raise _failure(error, url, seconds) from None
        except ValueError:
            raise SampleError(
                "auth", sentence("a key or header holds a character it may not")
            ) from None
        finally:
            heed_cancellation()
        return Response(response.status, response.headers, data)

    def _client(self, url: str) -> "Client":
        origin = "://".join(urlsplit(url)[:2])
        if origin not in self._clients:
            from pyreqwest.client import ClientBuilder

            builder = ClientBuilder().connect_timeout(_CONNECT_TIMEOUT).user_agent("promptward")
            # A redirect could carry a key to another host.
            builder = builder.follow_redirects(False)
            if is_loopback(url):
                builder = builder.no_proxy()
            if url.startswith("https"):
                for certificate in _extra_certificates():
                    builder = builder.add_root_certificate_pem(certificate)
            self._clients[origin] = builder.build()
            self._resources.push_async_callback(self._clients[origin].close)
        return self._clients[origin]


async def _read(
    response: "Incoming", take: Callable[[bytes], None], heed_cancellation: Callable[[], None]
) -> None:
    """Give `take` each chunk of a body, up to the size limit."""
    size = 0
    while (chunk := await response.body_reader.read_chunk()) is not None:
        heed_cancellation()
        size += len(part := bytes(chunk))
        if size > MAX_REPLY_BYTES:
            problem = sentence("the reply is over {most} MiB", most=MAX_REPLY_BYTES // 2**20)
            raise SampleError("request", problem)
        take(part)


async def _read_aloud(
    response: "Incoming",
    hear: Callable[[bytes], bool],
    secrets: Collection[str],
    heed_cancellation: Callable[[], None],
) -> bytes:
    """A stream's body, as `hear` got it. After its last event, the connection may end any way."""
    from pyreqwest.exceptions import DetailedPyreqwestError

    stream, heard, is_wanted = LiveStream(secrets), bytearray(), True

    def tell(events: bytes) -> None:
        nonlocal is_wanted
        heard.extend(events)
        is_wanted = is_wanted and hear(events)

    def take(chunk: bytes) -> None:
        tell(stream.take(chunk))
        if stream.is_over and patience.when() is None:
            patience.reschedule(asyncio.get_running_loop().time() + _LONGEST_WAIT_AFTER_STREAM)

    try:
        async with asyncio.timeout(None) as patience:
            await _read(response, take, heed_cancellation)
    except (DetailedPyreqwestError, TimeoutError):
        if not stream.is_over:
            raise
    tell(stream.rest())
    return bytes(heard)


@atexit.register
def _let_native_threads_leave() -> None:
    """Wait until the client's own thread is out of Python, which aborts if it ends before that.

    The thread hands each result to the event loop, and the program can finish during the handover.
    """
    deadline = time.monotonic() + _LONGEST_WAIT_AT_EXIT
    while time.monotonic() < deadline:
        # Unlike the list of frames, this also names a thread that is only waiting to enter.
        inside = sys._current_exceptions().keys()
        if inside <= {thread.ident for thread in threading.enumerate()}:
            return
        time.sleep(0.001)


def _cancellation_check() -> Callable[[], None]:
    """A function that raises if the task was cancelled since; the client can swallow that."""
    task = asyncio.current_task()
    before = task.cancelling() if task else 0

    def check() -> None:
        if task and task.cancelling() > before:
            raise asyncio.CancelledError

    return check


def _extra_certificates() -> list[bytes]:
    begin = b"-----BEGIN CERTIFICATE-----"
    found = []
    for name in {os.environ.get(variable, "") for variable in _CA_VARIABLES} - {""}:
        import ssl

        try:
            # The client would refuse a damaged file too, but without saying which.
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(name)
            found += [begin + block for block in Path(name).read_bytes().split(begin)[1:]]
        except OSError as error:
            cause = (
                sentence("it is not a PEM certificate")
                if isinstance(error, ssl.SSLError)
                else error.strerror
            )
            raise SampleError(
                "unreachable",
                sentence("cannot use the CA file {name}: {cause}", name=name, cause=cause),
            ) from None
    return found


def _failure(error: "DetailedPyreqwestError", url: str, seconds: float) -> SampleError:
    from pyreqwest.exceptions import ConnectError, RequestTimeoutError

    # A slow model's timeout has the same class as a connection's; only the causes differ.
    if isinstance(error, ConnectError) or "(Connect)" in str(error.details["causes"]):
        cause = sentence("no answer") if isinstance(error, RequestTimeoutError) else _cause(error)
        problem = sentence(
            "cannot connect to {url}: {cause}", url=public_url(url), cause=cause + _hint(url, error)
        )
        return SampleError("unreachable", problem)
    if isinstance(error, RequestTimeoutError):
        return SampleError(
            "timeout", sentence("no complete reply within {seconds:g} s", seconds=seconds)
        )
    return SampleError("network", sentence("the connection failed: {cause}", cause=_cause(error)))


def _hint(url: str, error: "DetailedPyreqwestError") -> str:
    if "certificate" in _cause(error).lower():
        return sentence(". To trust a private authority, name its PEM file in SSL_CERT_FILE.")
    upper = (f"{urlsplit(url).scheme.upper()}_PROXY", "ALL_PROXY")
    proxies = [name for name in upper if os.environ.get(name) or os.environ.get(name.lower())]
    return (
        sentence(". {variable} is set: check the proxy.", variable=proxies[0])
        if proxies and not is_loopback(url)
        else ""
    )


def _cause(error: "DetailedPyreqwestError") -> str:
    """The innermost cause, which unlike the outer ones does not repeat the whole URL."""
    causes = error.details["causes"]
    return causes[-1]["message"] if causes else error.message
