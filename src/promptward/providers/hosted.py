"""One attempt at a call over HTTP: the address, the key and the transport."""

import logging
import time
from contextlib import suppress

import msgspec
from msgspec import structs

from promptward.core.call import Ask, Call
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.core.sentence import clause, joined, sentence
from promptward.providers.protocols import lacks_dialect, outgoing
from promptward.providers.settings import Credentials, credentials, preset_of
from promptward.transport.http import Http, Response, join_url, public_url
from promptward.wire.base import MISSHAPEN, json_response
from promptward.wire.conversation import ConversationFormat

log = logging.getLogger(__name__)

_COUNTS = "stream_options"  # the field that asks for token counts in a streamed chat completion


class _CountsRefusedError(Exception):
    """The endpoint refused a request, and named the field that promptward had added."""


class Hosted:
    """Posts each request to its model's endpoint, in that provider's wire format."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._known: tuple[Model, Credentials] | None = None
        self._uncounted: set[tuple[str | None, str | None]] = set()  # these refuse _COUNTS

    async def complete(self, ask: Ask) -> Call:
        endpoint = ask.model.base_url, ask.model.name
        if endpoint not in self._uncounted or not _counts_are_ours(ask):
            with suppress(_CountsRefusedError):
                return await self._post(ask, with_counts=True)
        call = await self._post(ask, with_counts=False)
        self._uncounted.add(endpoint)
        return call

    async def _post(self, ask: Ask, with_counts: bool) -> Call:
        model, preset = ask.model, preset_of(ask.model)
        if not self._known or self._known[0] is not model:
            self._known = model, credentials(model)
        access = self._known[1]
        try:
            wire, fields, features = outgoing(ask)
            if not with_counts:
                fields.pop(_COUNTS, None)
            body = msgspec.json.encode(fields)
        except MISSHAPEN:  # an application's request may hold anything
            raise SampleError(
                "request", sentence("this provider's format cannot hold the request")
            ) from None
        url = join_url(model.base_url or "", preset.root(model) + wire.path)
        headers = wire.headers | features | preset.key_headers(access.key) | access.headers
        written = ask.written
        relay = written.listener if written and written.protocol == wire.path else None
        started = time.perf_counter()
        try:
            response = await self._http.post(
                url, headers, body, model.timeout, access.secrets, relay.hear if relay else None
            )
            latency = round(time.perf_counter() - started, 3)
            log.debug("%s answered HTTP %d in %g s", model.name, response.status, latency)
            if _COUNTS in fields and _refuses_counts(response) and _counts_are_ours(ask):
                raise _CountsRefusedError
            reply = wire.read(response)
        except SampleError as error:
            if error.kind == "auth":
                raise _advised(error, access.advice()) from None
            if error.kind == "not_found":
                advice = sentence(
                    'Check the model name "{model}" and the URL {url}.',
                    model=model.name,
                    url=public_url(url),
                )
                raise _advised(error, advice) from None
            if error.kind == "request" and lacks_dialect(ask, error.message):
                advice = sentence(
                    "If this is a gateway to DeepSeek, Qwen, StepFun or Anthropic, name that as "
                    '"provider", and keep the gateway\'s address and key with "base_url" and '
                    '"api_key_env".'
                )
                raise _advised(error, advice) from None
            raise
        if written and response.status < 300 and isinstance(wire, ConversationFormat):
            reply = wire.with_body(reply, response)
            if relay and relay.sent:
                response = json_response(relay.as_relayed(reply))
                reply = wire.with_body(wire.read(response), response)
        reply = structs.replace(reply, latency=latency)
        return Call(model.name or "", ask.request, reply, "live", ask.role)


def _refuses_counts(response: Response) -> bool:
    return response.status in (400, 422) and _COUNTS.encode() in response.body


def _counts_are_ours(ask: Ask) -> bool:
    """Whether only promptward asks for a stream's counts. A user's own request goes as written."""
    written = msgspec.json.decode(ask.written.body) if ask.written else {}
    return not (written.get(_COUNTS) or _COUNTS in ask.request.parameters)


def _advised(error: SampleError, advice: str) -> SampleError:
    return SampleError(error.kind, joined(". ", [clause(error.message), advice]))
