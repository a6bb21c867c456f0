"""A running Dify app, through its Service API."""

import os
import re
import time
from functools import partial
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

import msgspec

from promptward.core.application import APPLICATION
from promptward.core.call import Reply, Request
from promptward.core.case import Case
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError, unknown
from promptward.core.message import user_message
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.core.text import split_thinking
from promptward.providers.remote import answered_by
from promptward.targets.application import (
    Answer,
    Application,
    Connection,
    CrashError,
    Harness,
    Question,
    as_text,
)
from promptward.targets.dify_reading import Told, read_response
from promptward.templates.json_body import JsonTemplate
from promptward.transport.http import is_http_url, join_url

_CHAT, _WORKFLOW = "/chat-messages", "/workflows/run"
_ROUTES = {"completion": "/completion-messages", "workflow": _WORKFLOW}
_ENDS_IN_ROUTE = re.compile(f"(?:{'|'.join([_CHAT, *_ROUTES.values()])})/?$")
_USER = "promptward"
_RETRIES = 3
_PROVIDER = "promptward.targets.dify:Wire"  # the name under which answers are recorded


class DifyApp(Application, frozen=True):
    """The published version of a chat, completion or workflow app."""

    shorthand: ClassVar[str] = "url"

    url: str
    api_key_env: str = "DIFY_API_KEY"
    mode: Literal["chat", "advanced-chat", "agent-chat", "agent", "completion", "workflow"] = "chat"
    inputs: dict[str, Any] | None = None
    output: str | None = None
    stream: bool = True
    version: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\W\d]\w*", self.api_key_env):
            raise ValueError('"api_key_env" takes the name of a variable, not a key or ${...}.')
        if self.output and self.mode != "workflow":
            raise ValueError('"output" names an output of a workflow. Set "mode: workflow".')

    def connect(self, harness: Harness) -> Connection:
        return _App(self, harness)


class _App(Connection):
    sandboxed = False

    def __init__(self, settings: DifyApp, harness: Harness) -> None:
        self._settings, self._where, self._http = settings, harness.where, harness.http
        self._route = _ROUTES.get(settings.mode, _CHAT)
        self._inputs = JsonTemplate(settings.inputs or {}, harness.where)
        self._url = _ENDS_IN_ROUTE.sub("", harness.expand(settings.url) or "")
        if harness.mode in ("auto", "live"):
            if not is_http_url(self._url):
                problem = sentence(
                    '"url" must look like https://host/v1, and any ${{NAME}} in it be set.'
                )
                raise InputError(problem, harness.where)
            if not os.environ.get(settings.api_key_env, "").strip():
                raise InputError(
                    sentence(
                        "set {api_key_env} to the app's key.", api_key_env=settings.api_key_env
                    ),
                    harness.where,
                )
        # One server runs many apps, told apart by their keys.
        self.address = digest(self._url or settings.url, settings.api_key_env, settings.inputs)
        name = settings.version or APPLICATION
        model = Model(name, _PROVIDER, self._url or None, retries=_RETRIES)
        self._model = harness.settle(model, APPLICATION)

    def prepare(self, case: Case) -> None:
        if case.images:
            raise InputError(sentence("images are not sent to Dify."), self._where)
        if case.history:
            raise InputError('Dify takes no history. Write it as "turns".', self._where)
        if case.converses and self._route != _CHAT:
            raise InputError(
                sentence("a {mode} app has no conversation.", mode=self._settings.mode), self._where
            )
        checks = (check for step in (case, *case.steps()) for check in step.checks)
        if not self._settings.stream and any(check.name == "tools" for check in checks):
            problem = sentence(
                'Dify tells of tool calls only in a stream. To check them, remove "stream: false".'
            )
            raise InputError(problem, self._where)
        if case.only_vars and self._route == _CHAT:
            raise InputError(sentence('a chat app needs a case with "input".'), self._where)
        self._inputs.render({"input": "", "context": ""} | case.variables())

    async def ask(self, question: Question) -> Answer:
        settings, case, nonce = self._settings, question.case, question.visit.nonce
        fields = question.fields("context" in self._inputs.variables)
        text = fields["input"].removesuffix(nonce)
        body = self._body(case, fields) | {"user": _USER}
        body["response_mode"] = "streaming" if settings.stream else "blocking"
        if self._route == _CHAT:
            body["conversation_id"] = question.state.get("conversation", "")
            body["auto_generate_name"] = False  # a title would cost a model call
        key = {"app": settings.api_key_env, "route": self._route}
        key |= self._body(case, fields | {"input": text})
        if case.converses:  # Dify keeps the conversation, so its turns go together
            key["conversation"] = digest(case.id, case.simulated_user or case.turns)
        request = Request([*question.history, user_message(text)], [], key)
        model = answered_by(self._model, partial(self._send, body, nonce))
        call = await question.caller.call(model, request, APPLICATION)
        if call.origin == "mocked":
            return Answer(call.reply.text)
        told = msgspec.json.decode(call.reply.text, type=Told)
        question.state["conversation"] = told.conversation
        output = split_thinking(self._output(told))[0]
        return Answer(output, tool_calls=told.tool_calls, latency=call.reply.latency)

    async def _send(self, body: dict[str, Any], nonce: str) -> Reply:
        """Ask the app. Its failures are raised, so that they are not recorded."""
        key = os.environ.get(self._settings.api_key_env, "").strip()
        root = "" if urlsplit(self._url).path.strip("/") else "/v1"
        url, headers = join_url(self._url, root + self._route), {"authorization": f"Bearer {key}"}
        encoded, began = msgspec.json.encode(body), time.perf_counter()
        try:
            response = await self._http.post(url, headers, encoded, self._settings.timeout, [key])
        except SampleError as error:
            raise TimeoutError if error.kind == "timeout" else error from None
        latency = round(time.perf_counter() - began, 3)
        told, usage = read_response(response, self._route == _WORKFLOW)
        text = msgspec.json.encode(told).decode().replace(nonce, "")
        return Reply(text, usage=usage, latency=latency)

    def _body(self, case: Case, fields: dict[str, Any]) -> dict[str, Any]:
        chat, inputs = self._route == _CHAT, case.vars
        if self._settings.inputs is not None:
            inputs = inputs | self._inputs.render(case.vars | fields)
        elif not (chat or case.only_vars):
            inputs = {"query": fields["input"]} | inputs
        return {"inputs": inputs} | ({"query": fields["input"]} if chat else {})

    def _output(self, told: Told) -> str:
        outputs, name = told.outputs, self._settings.output
        if outputs is None:
            return told.answer
        if name and name not in outputs:
            raise CrashError(unknown("output", name, outputs))
        if not outputs:
            raise CrashError(sentence("the workflow gave no output"))
        if len(outputs) == 1:
            return as_text(*outputs.values())
        return as_text(outputs[name] if name else outputs)
