"""The OpenAI embeddings format: for an application's vectors, and for how close texts are."""

from math import hypot
from typing import Any

import msgspec
from msgspec import Raw

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.transport.failures import failure
from promptward.transport.http import Response
from promptward.wire.base import (
    JsonObject,
    Received,
    ServedFormat,
    WireFormat,
    json_response,
)
from promptward.wire.openai_chat import INCIDENTAL, UNREADABLE, openai_error


class Vectors(ServedFormat):
    """Passes embeddings on whole: the parameters are the body, and the reply's text is too."""

    path = "/embeddings"

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        return {"model": model.name} | request.parameters

    def decode_reply(self, response: Response) -> Reply:
        tokens = (_embedded(response).get("usage") or {}).get("prompt_tokens")
        return Reply(response.body.decode(), usage=Usage(input=int(tokens)) if tokens else None)

    def decode_request(self, body: bytes) -> Received:
        try:
            fields = msgspec.json.decode(body, type=JsonObject)
        except UNREADABLE as error:
            raise SampleError(
                "request", sentence("this is no request for embeddings: {error}", error=error)
            ) from None
        parameters = {k: v for k, v in fields.items() if k not in ("model", *INCIDENTAL)}
        return Received(str(fields.get("model") or ""), Request([], [], parameters))

    def encode_reply(self, received: Received, reply: Reply) -> Response:
        return json_response(Raw(reply.text))

    def encode_error(self, status: int, code: str, message: str) -> Response:
        return openai_error(status, code, message)


class Similarities(WireFormat):
    """Embeds a request's messages in one batch.

    The reply is a JSON list: the cosine of the first message with each of the others. Vectors
    would make recordings and runs a thousand times larger, and unreadable.
    """

    path = "/embeddings"

    def encode_request(self, model: Model, request: Request) -> JsonObject:
        texts = [message["content"] for message in request.messages]
        return {"model": model.name, "input": texts} | request.parameters

    def decode_reply(self, response: Response) -> Reply:
        data = _embedded(response)
        items = sorted(data["data"], key=lambda item: item.get("index") or 0)
        first, *others = (item["embedding"] for item in items)
        if len(others) == 0:
            raise ValueError("one embedding for several texts")
        usage = data.get("usage") or {}
        tokens = usage.get("prompt_tokens") or usage.get("total_tokens")
        return Reply(
            text=msgspec.json.encode([cosine(first, other) for other in others]).decode(),
            usage=Usage(input=int(tokens)) if tokens else None,
            model=str(data.get("model") or ""),
        )


def _embedded(response: Response) -> Any:
    """The body of a response that holds embeddings. Any other raises its failure."""
    data = msgspec.json.decode(response.body)
    if data.get("error") or not data.get("data"):
        raise failure(response)
    return data


def cosine(one: list[float], other: list[float]) -> float:
    product = sum(a * b for a, b in zip(one, other, strict=True))
    return round(product / (hypot(*one) * hypot(*other) or 1), 4)
