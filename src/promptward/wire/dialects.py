"""The services that speak the chat format with a difference."""

import re
from typing import cast

import msgspec
from msgspec import structs

from promptward.core.call import Reply, Request
from promptward.core.errors import SampleError
from promptward.core.message import (
    Message,
    is_instruction,
    message_text,
    system_message,
)
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.transport.http import Response
from promptward.wire.base import JsonObject, take_output_limit
from promptward.wire.openai_chat import OpenAIChat

_SHAPE = "Reply with JSON alone, which fits this JSON Schema:"
_SHAPE_IN_CHINESE = "只回复 JSON，并符合这个 JSON Schema："


class OlderChat(OpenAIChat):
    """For endpoints that know the output limit only as `max_tokens`, and ignore its newer name."""

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        body = super().encode_request(model, request)
        if limit := take_output_limit(body):
            body["max_tokens"] = limit
        return body


class JsonModeChat(OlderChat):
    """For services where only some models take a schema. `strict` says that this one does."""

    def adapted(self, model: Model, request: Request) -> Request:
        match request.parameters.get("response_format"):
            case {"json_schema": {"strict": True}}:
                return request
        return _schema_in_prompt(request)


class DeepSeek(OlderChat):
    """Takes no schema, and with tools it wants the reasoning of every earlier answer back."""

    def adapted(self, model: Model, request: Request) -> Request:
        if request.tools:
            request = structs.replace(request, messages=list(map(_reasoned, request.messages)))
        return _schema_in_prompt(request)

    def decode_reply(self, response: Response) -> Reply:
        reply = super().decode_reply(response)
        if reply.echo or not reply.reasoning:
            return reply
        return structs.replace(reply, echo=_reasoned(reply.message(), reply.reasoning))


class Gemini(OpenAIChat):
    def adapted(self, model: Model, request: Request) -> Request:
        for setting in ("seed", "frequency_penalty"):
            if getattr(model, setting) is not None and setting in request.parameters:
                problem = sentence(
                    'Gemini rejects "{setting}", so nothing was sent. Remove it, or move it under '
                    '"extra" to send it all the same',
                    setting=setting,
                )
                raise SampleError("request", problem)
        return request


def _reasoned(message: Message, reasoning: str = "") -> Message:
    """An assistant's message with its own reasoning, or else with this."""
    if message.get("role") != "assistant" or message.get("reasoning_content"):
        return message
    return cast(Message, {**message, "reasoning_content": reasoning})


def _schema_in_prompt(request: Request) -> Request:
    """A request for JSON mode, which needs the word "JSON" and the shape in the prompt."""
    parameters, messages = dict(request.parameters), list(request.messages)
    match parameters.pop("response_format", None):
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            pass
        case _:
            return request
    if schema.get("type", "object") == "object":  # JSON mode gives nothing else
        parameters["response_format"] = {"type": "json_object"}
    own = message_text(messages.pop(0)) if is_instruction(messages[0]) else ""
    # An English sentence could turn the answer to a Chinese prompt into English.
    wording = _SHAPE_IN_CHINESE if re.search("[\u4e00-\u9fff]", own) else _SHAPE
    told = f"{own}\n\n{wording}\n{msgspec.json.encode(schema).decode()}".lstrip()
    return structs.replace(
        request, messages=[system_message(told), *messages], parameters=parameters
    )
