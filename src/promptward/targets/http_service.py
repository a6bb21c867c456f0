"""An application behind an HTTP endpoint."""

import re
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from promptward.core.application import APPLICATION, Signals
from promptward.core.call import Reply, Request
from promptward.core.case import Case
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError, unknown
from promptward.core.message import user_message
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.providers.remote import answered_by
from promptward.targets.application import (
    Answer,
    Application,
    Connection,
    CrashError,
    Harness,
    Question,
)
from promptward.targets.http_reading import ResponseReader
from promptward.templates.json_body import JsonTemplate
from promptward.transport.failures import failure
from promptward.transport.http import Http, is_http_url

# The request did not get as far as the application, so says nothing about it.
_NOT_REACHED = (401, 403, 404, 405, 407, 429, 502, 503, 504)
_SESSION = "<session>"
_PROVIDER = "promptward.targets.http_service:Wire"  # the name under which answers are recorded

_Post = Callable[[float, str], Awaitable[Reply]]  # given the timeout and the nonce


class HttpService(Application, frozen=True):
    """An endpoint that takes a POST of JSON, and answers with text, JSON or an event stream."""

    shorthand: ClassVar[str] = "url"

    url: str
    headers: dict[str, str] = {}
    body: Any = None
    output: str | None = None
    session: str | None = None
    reports: dict[str, str] = {}
    version: str | None = None
    sandbox: Annotated[int, Meta(ge=1, le=65535)] | None = None

    def __post_init__(self) -> None:
        for name in self.reports.keys() - Signals.__struct_fields__:
            raise ValueError(unknown("report", name, Signals.__struct_fields__))
        if "{{" in self.url:
            raise ValueError('"url" is not a template. Send variables in "body" or "headers".')
        if found := re.search(r"\$\{[A-Z_][A-Z0-9_]*[}:]", str(self.body)):
            raise ValueError(
                sentence(
                    '{found} is filled only in "url" and "headers", not in "body".', found=found[0]
                )
            )
        if self.version and self.sandbox:
            raise ValueError('with "sandbox" the application always runs. Remove "version".')

    def connect(self, harness: Harness) -> Connection:
        return _Service(self, harness)


class _Service(Connection):
    def __init__(self, settings: HttpService, harness: Harness) -> None:
        self._settings = settings
        self._harness = harness
        self.sandboxed = settings.sandbox is not None
        body = {"input": "{{ input }}"} if settings.body is None else settings.body
        self._body = JsonTemplate(body, harness.where)
        self._headers = JsonTemplate(settings.headers, harness.where, harness.expand)
        self._named = self._body.variables | self._headers.variables
        if not self._named - {"history", "session"}:
            problem = sentence(
                '"body" must name {{{{ input }}}}, or every case would ask the same.'
            )
            raise InputError(problem, harness.where)
        self._reader = ResponseReader(
            settings.output, settings.session, settings.reports, harness.where
        )
        self._url = harness.expand(settings.url) or ""
        self.address = digest(self._url or settings.url, settings.headers, body)
        if self.sandboxed or harness.mode in ("auto", "live"):
            self._require_reachable()
        name = settings.version or APPLICATION
        model = Model(name, _PROVIDER, self._url or None, retries=0)
        self._model = model if self.sandboxed else harness.settle(model, APPLICATION)

    def _require_reachable(self) -> None:
        for text in (self._settings.url, *self._settings.headers.values()):
            if text and self._harness.expand(text) is None:
                name = text[text.find("${") :].partition("}")[0]
                raise InputError(
                    sentence("the variable {name}}} is not set.", name=name), self._harness.where
                )
        if not is_http_url(self._url):
            raise InputError('"url" must look like https://host/chat.', self._harness.where)

    def prepare(self, case: Case) -> None:
        if case.history and "history" not in self._named:
            raise InputError('"body" must name {{ history }}.', self._harness.where)
        if case.converses and not self._named & {"history", "session"}:
            raise InputError(
                '"body" must name {{ session }} or {{ history }}.', self._harness.where
            )
        if case.only_vars and self._named.isdisjoint([*case.only_vars, "vars"]):
            raise InputError(case.nothing_asked(), case.where)
        if case.images and "images" not in self._named:
            raise InputError('"body" must name {{ images }}.', self._harness.where)
        variables = {"input": "", "context": "", "history": [], "session": ""}
        variables |= {"images": case.images} | case.variables()
        self._body.render(variables)
        self._headers.render(variables)

    async def start(self) -> None:
        if self._settings.sandbox:
            await self._harness.sandbox(self._settings.sandbox)

    async def ask(self, question: Question) -> Answer:
        variables: dict[str, Any] = {"images": []} | question.case.vars
        variables |= question.fields("context" in self._named)
        if self._settings.session:  # the application names the session, in its first answer
            variables["session"] = question.state.get("given_session", "")
        headers, body = self._headers.render(variables), self._body.render(variables)
        post = partial(_post, self._harness.http, self._url, headers, body)
        if self._settings.sandbox:
            reply = await self._through_sandbox(self._settings.sandbox, post, question)
        else:
            send = partial(post, self._settings.timeout, question.visit.nonce)
            model = answered_by(self._model, send)
            call = await question.caller.call(model, self._key(question, variables), APPLICATION)
            if call.origin == "mocked":
                return Answer(call.reply.text)
            reply = call.reply
        output, signals, session = self._reader.read(reply.text)
        if session is not None:
            question.state["given_session"] = session
        return Answer(output, signals, latency=None if self.sandboxed else reply.latency)

    def _key(self, question: Question, variables: dict[str, Any]) -> Request:
        """The request under which the answer is recorded, with no nonce, session id or secret."""
        case, settings = question.case, self._settings
        text = variables["input"].removesuffix(question.visit.nonce)
        body = self._body.render(variables | {"input": text, "session": _SESSION})
        used = {name: case.vars.get(name) for name in self._headers.variables}
        headers = {k: v for k, v in settings.headers.items() if not _is_credential(k)}
        parameters = {"body": body, "route": digest(urlsplit(settings.url)[2:4], headers, used)}
        if case.converses:  # a session is kept by the application, so its turns go together
            turns = digest(
                case.simulated_user or case.turns, question.state.setdefault("opening", text)
            )
            parameters["conversation"] = [case.id, turns]
        return Request([*question.history, user_message(text)], [], parameters)

    async def _through_sandbox(self, port: int, post: _Post, question: Question) -> Reply:
        """Ask a service whose model calls come to one base URL, so one sample at a time."""
        sandbox = await self._harness.sandbox(port)
        async with sandbox.floor:
            door = sandbox.open_door("")
            door.visit = question.visit
            try:
                async with question.visit.limit(self._settings.timeout):
                    return await post(86_400, "")  # the visit's limit applies instead
            finally:
                sandbox.close_door(door)


def _is_credential(header: str) -> bool:
    return any(word in header.lower() for word in ("auth", "key", "token", "secret", "cookie"))


async def _post(http: Http, url: str, given: Any, body: Any, timeout: float, nonce: str) -> Reply:
    """Ask the service with the `given` headers. The reply's text is its body, less the nonce."""
    headers = {name.lower(): str(value) for name, value in given.items()}
    secrets = [value.rpartition(" ")[2] for name, value in headers.items() if _is_credential(name)]
    began = time.perf_counter()
    try:
        response = await http.post(url, headers, msgspec.json.encode(body), timeout, secrets)
    except SampleError as error:
        if error.kind == "timeout":
            raise TimeoutError from None
        if error.kind == "network":
            raise CrashError(error.message) from None
        raise
    if response.status in _NOT_REACHED or 300 <= response.status < 400:
        raise failure(response)
    if response.status >= 400:
        raise CrashError(failure(response).message)
    charset = response.headers.get("content-type", "").lower().partition("charset=")[2]
    try:
        text = response.body.decode(charset.strip('"; ') or "utf-8-sig", errors="replace")
    except LookupError:
        raise CrashError(
            sentence('it answers in the unknown encoding "{charset}"', charset=charset)
        ) from None
    return Reply(text.replace(nonce, ""), latency=round(time.perf_counter() - began, 3))
