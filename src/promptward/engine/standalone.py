"""The sandbox by itself, for an application that the user starts."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from msgspec import structs

from promptward.core.application import Fault
from promptward.core.call import Call, Draw, Request
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError
from promptward.core.sentence import sentence
from promptward.core.volatile import masked
from promptward.engine.applications import Relay
from promptward.engine.job import Job
from promptward.engine.session import Session
from promptward.providers.protocols import messages_model
from promptward.providers.settings import is_own, resolve
from promptward.sandbox.routes import format_at
from promptward.sandbox.threads import Threads
from promptward.sandbox.visit import Sender, Upstream, Visit, fault_after
from promptward.transport.http import Response, is_loopback
from promptward.transport.server import Incoming, Server
from promptward.wire.conversation import ConversationFormat

# Told of each request once it is dealt with.
Watcher = Callable[[Visit], None]


class _Standalone:
    def __init__(self, session: Session, fault: Fault | None, watch: Watcher | None) -> None:
        self._session = session
        self._fault = fault
        self._watch = watch
        self._relay = Relay(session, session.job.model.over(session.job.suite.settings.model))
        self._volatile = session.job.suite.settings.volatile
        self._asked = Counter[str]()
        self._made = 0
        self._threads = Threads()
        self._serving: set[Visit] = set()

    async def serve(self, request: Incoming) -> Response | None:
        upstream = Upstream(self._call, self._relay.models, self._volatile)
        visit = Visit(upstream, Draw(self._made), fault_after(self._fault, self._made))
        self._made += isinstance(format_at(request.path), ConversationFormat)
        self._serving.add(visit)
        try:
            response = await visit.serve(request, self._threads)
        finally:
            self._serving.remove(visit)
        if self._watch:
            self._watch(visit)
        return response

    async def finish_streams(self) -> None:
        """Wait for replies that the application has had a part of, so that they are recorded."""
        for visit in [v for v in self._serving if v.relay and v.relay.sent]:
            await visit.settled()

    async def _call(self, name: str, request: Request, _: Draw, sender: Sender) -> Call:
        """A repeated request gets the next sample; a replay that has run out starts again."""
        asked = digest(name, masked(request, self._volatile))
        ask = self._relay.ask(name, request, Draw(), sender)
        ask = structs.replace(ask, volatile=self._volatile)
        index, self._asked[asked] = self._asked[asked], self._asked[asked] + 1
        try:
            return await self._session.complete(structs.replace(ask, draw=Draw(index)))
        except SampleError as error:
            if error.kind != "replay_miss" or not index:
                self._asked[asked] -= 1
                raise
        self._asked[asked] = 1
        return await self._session.complete(ask)


@asynccontextmanager
async def serve_sandbox(
    job: Job, port: int, fault: Fault | None, watch: Watcher | None
) -> AsyncIterator[str]:
    """Serve the sandbox on `port` until the block ends, and give its base URL."""
    if job.mode in ("auto", "live"):
        _require_a_model(job, port)
    async with Session(job) as session:
        standalone = _Standalone(session, fault, watch)
        server = Server(standalone.serve)
        session.push_async_callback(server.close)
        session.push_async_callback(standalone.finish_streams)
        await server.start(port)
        yield f"{server.url}/v1"


def _require_a_model(job: Job, port: int) -> None:
    suite = job.suite
    stated = suite.settings.model
    models = [
        resolve(m, suite.where("model"), suite.folder) for m in (stated, messages_model(stated))
    ]
    addresses = [model.base_url for model in models if model.base_url]
    if not addresses and not is_own(stated):
        raise InputError(
            "no endpoint is set. Set LLM_BASE_URL to the real model's, or pass --mode replay or "
            "--mode mock."
        )
    for address in addresses:
        if is_loopback(address) and urlsplit(address).port == port:
            raise InputError(
                sentence(
                    "the model's endpoint, {address}, is the sandbox's own. Only the "
                    "application should be pointed at the sandbox.",
                    address=address,
                )
            )
