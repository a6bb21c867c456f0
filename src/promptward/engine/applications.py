"""Applications made ready to play: their sandbox, and the way from it to the model."""

from contextlib import suppress
from functools import cached_property, partial

from msgspec import structs

from promptward.core.application import VECTORS
from promptward.core.call import Ask, Call, Caller, Draw, Request
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.engine.endpoints import settle
from promptward.engine.sampling import SampleCaller
from promptward.engine.session import Session
from promptward.providers.protocols import MESSAGES, anthropic_address, messages_model
from promptward.providers.settings import credentials, expand, is_own, resolve
from promptward.sandbox.endpoint import Sandbox
from promptward.sandbox.visit import Sender, Upstream, Visit
from promptward.store.recordings import request_key
from promptward.suite.loading import Suite
from promptward.suite.target import read_target
from promptward.targets.application import Harness
from promptward.targets.checkout import Checkout
from promptward.targets.whole import ApplicationTarget


class Relay:
    """Sends an application's requests, as it wrote them, to the suite's endpoint."""

    def __init__(self, session: Session, model: Model, imposed: str | None = None) -> None:
        self._session = session
        self._imposed = imposed or session.job.model.name  # in place of the name asked for
        suite = session.job.suite
        name = resolve(model, suite.where("model"), suite.folder).name
        self._model = structs.replace(model, name=name)
        self._settled: dict[tuple[str, str, bool], Model] = {}

    @cached_property
    def models(self) -> list[str]:
        """The suite's model, if its name is known, for an application that asks which to use."""
        name = self._model.name or ("mock" if self._session.job.mode == "mock" else None)
        with suppress(SampleError):
            name = self._settle("", "model").name or name
        return [name] if name else []

    def environment(self) -> dict[str, str]:
        """The model's name, for an application that asks its environment."""
        names = self.models
        return dict.fromkeys(("LLM_MODEL", "OPENAI_MODEL"), names[0]) if names else {}

    def upstream(self, caller: Caller) -> Upstream:
        """Return the sandbox's way to the model, for the sample that `caller` serves."""
        assert isinstance(caller, SampleCaller)

        async def call(name: str, request: Request, draw: Draw, sender: Sender) -> Call:
            # Another kind of caller, such as a shadow replay's, may withhold a reply.
            ask = self.ask(name, request, draw, sender, type(caller) is SampleCaller)
            return await caller.call(ask.model, request, ask.role, draw, ask.written)

        return Upstream(call, self.models, caller.volatile)

    def set_up(self) -> Visit:
        """Return a visit for the calls that an application makes as it starts, in no case."""
        session, volatile = self._session, self._session.job.suite.settings.volatile

        async def call(name: str, request: Request, draw: Draw, sender: Sender) -> Call:
            ask = self.ask(name, request, draw, sender)
            made = await session.complete(structs.replace(ask, volatile=volatile))
            session.set_up.add(request_key(made.model, made.request))
            return made

        return Visit(Upstream(call, self.models, volatile), Draw())

    def ask(
        self, name: str, request: Request, draw: Draw, sender: Sender, relayed: bool = True
    ) -> Ask:
        """Return the call to make for one request of the application.

        The application's own key is sent on only where the suite has none.
        """
        role = "model" if request.messages else VECTORS
        if role == VECTORS and self._session.job.mode == "mock":
            raise SampleError(
                "no_mock", sentence("embeddings cannot be mocked. Record and replay them")
            )
        if role == "model":
            name = self._imposed or name
        model = self._settle(name, role, sender.written.protocol == MESSAGES)
        if (keys := _keys_for(model, sender)) and not is_own(model) and not credentials(model).key:
            model = model.over(Model(headers=keys))
        written = sender.written
        if not relayed or self._session.cluster or model.stream is False:
            written = structs.replace(written, listener=None)
        return Ask(model, request, draw, role, written=written if role == "model" else None)

    def _settle(self, name: str, role: str, is_messages: bool = False) -> Model:
        """Return the complete model for a name and role.

        A missing endpoint raises SampleError and not InputError, since an application may never
        call a model.
        """
        if (name, role, is_messages) not in self._settled:
            try:
                model = self._vectors() if role == VECTORS else self._model
                model = messages_model(model) if is_messages else model
                model = _settle(self._session, Model(name=name or None).over(model), role)
            except InputError as error:
                raise SampleError("not_found", error.message) from None
            self._settled[name, role, is_messages] = model
        return self._settled[name, role, is_messages]

    def _vectors(self) -> Model:
        model = self._session.job.suite.models.get("embeddings") or self._model
        if not is_own(model):
            return model
        return structs.replace(model, provider="openai-vectors", api_key_env=None)


class Applications:
    """The applications of one job, which share its sandboxes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sandboxes: dict[int, Sandbox] = {}
        self._services: set[str] = set()

    def target(
        self, suite: Suite, checkout: Checkout | None, overrides: Model
    ) -> ApplicationTarget:
        """Return the suite's application as a target. It starts before the first sample.

        `overrides` go over the suite's model, and a name among them replaces any other.
        """
        session, where = self._session, suite.where("target")
        application = read_target(suite.settings.target, suite.folder, where)
        model = overrides.over(suite.settings.model)
        relay = Relay(session, model, overrides.name)
        harness = Harness(
            suite.folder,
            where,
            session.job.mode,
            session.http,
            session,
            relay.environment(),
            self._sandbox,
            expand,
            partial(_settle, session),
            relay.set_up,
            checkout,
        )
        connection = application.connect(harness)
        if connection.address:
            service = digest(connection.address, connection.sandboxed and model)
            if service in self._services:
                raise InputError(
                    "both sides are the same running service, so they could not differ. Deploy "
                    "one elsewhere, or compare with a stored run: --old latest.",
                    where,
                )
            self._services.add(service)
        session.to_start.append(connection.start)
        return ApplicationTarget(application, connection, relay.upstream)

    async def _sandbox(self, port: int) -> Sandbox:
        if port not in self._sandboxes:
            self._sandboxes[port] = Sandbox(port)
            self._session.push_async_callback(self._sandboxes[port].close)
        return await self._sandboxes[port].started()


def _keys_for(model: Model, sender: Sender) -> dict[str, str]:
    """Those of the application's key headers that are meant for this model's endpoint."""
    if sender.for_anthropic:
        return sender.keys if model.base_url == anthropic_address() else {}
    if model.provider == "anthropic":
        return sender.keys
    return {name: key for name, key in sender.keys.items() if name == "authorization"}


def _settle(session: Session, model: Model, role: str) -> Model:
    return settle([model], role, session.job, session.warnings)[0]
