"""A user's function as a provider."""

import copy
import time
from functools import partial
from typing import Any

import msgspec
from msgspec import structs

from promptward.core.call import Ask, Call, Reply
from promptward.core.errors import FailureKind, SampleError
from promptward.core.sentence import sentence
from promptward.transport.failures import failure, is_content_filter
from promptward.transport.http import DEFAULT_TIMEOUT, Response
from promptward.user_code.calling import call_function
from promptward.user_code.loading import load
from promptward.user_code.provider_pins import provider_pin
from promptward.wire.dify_plugins import as_its_plugin_sends
from promptward.wire.openai_chat import chat_body, chat_reply


class Own:
    """Calls a user's function with a chat request body. It returns text or a chat completion."""

    async def complete(self, ask: Ask) -> Call:
        function = load(ask.model.provider or "", provider_pin(ask.model))
        seconds, started = ask.model.timeout or DEFAULT_TIMEOUT, time.perf_counter()
        # A copy, since the function may change what it is given.
        body = copy.deepcopy(chat_body(ask.model, as_its_plugin_sends(ask.seeded().request)))
        try:
            answer = await call_function(partial(function, body), seconds)
        except TimeoutError:
            raise SampleError(
                "timeout", sentence("no complete reply within {seconds:g} s", seconds=seconds)
            ) from None
        except Exception as error:
            refused = _response(error, ask)
            if not (refused and is_content_filter(refused)):
                kind: FailureKind = "network" if isinstance(error, ConnectionError) else "request"
                raise (
                    failure(refused) if refused else SampleError(kind, _said(error, ask))
                ) from None
            answer = {"choices": [{"finish_reason": "content_filter"}]}
        latency = round(time.perf_counter() - started, 3)
        reply = structs.replace(_reply(answer, ask), latency=latency)
        return Call(ask.model.name or "", ask.request, reply, "live", ask.role)


def _said(error: Exception, ask: Ask) -> str:
    return sentence(
        "{provider} raised {type}: {error}",
        provider=ask.model.provider,
        type=type(error).__name__,
        error=error,
    )


def _response(error: Exception, ask: Ask) -> Response | None:
    """The response that an exception with a `status_code` stands for."""
    if isinstance(status := getattr(error, "status_code", None), int):
        return Response(status, {}, msgspec.json.encode({"message": _said(error, ask)}))
    return None


def _reply(answer: Any, ask: Ask) -> Reply:
    if isinstance(answer, str):
        answer = {"choices": [{"message": {"content": answer}}]}
    try:
        return chat_reply(answer.model_dump() if hasattr(answer, "model_dump") else answer)
    except Exception:  # `model_dump` is the user's code too
        problem = sentence(
            "{provider} must return text or a chat completion", provider=ask.model.provider
        )
        raise SampleError(
            "request",
            sentence("{problem}, not this {type}", problem=problem, type=type(answer).__name__),
        ) from None
