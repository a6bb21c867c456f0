"""What the served formats that carry a conversation have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

import msgspec
from msgspec import structs

from promptward.core.call import Reply, Request
from promptward.core.errors import SampleError
from promptward.core.message import Part
from promptward.core.model import Model
from promptward.core.sentence import labelled, sentence
from promptward.transport.http import Response
from promptward.wire.base import (
    MISSHAPEN,
    FilteredError,
    JsonObject,
    Received,
    ServedFormat,
    is_stream,
    json_response,
)

_PIECE_CHARACTERS = 8


class ConversationFormat(ServedFormat):
    """Serves the provider's own reply if it is in this format, and else writes one that is."""

    own_parameters: ClassVar[tuple[str, ...]] = ()  # which no other format has

    @abstractmethod
    def assemble(self, response: Response) -> JsonObject:
        """A provider's stream as the body that it would have sent whole."""

    @abstractmethod
    def write_reply(self, received: Received, reply: Reply) -> JsonObject:
        """A reply that came from a mock or in another format, as a whole body in this one."""

    @abstractmethod
    def stream(self, received: Received, body: JsonObject) -> Iterator[bytes]:
        """A whole body as the events of a stream."""

    def with_body(self, reply: Reply, response: Response) -> Reply:
        """`reply` with the body of the response that it was read from."""
        streamed = is_stream(response)
        try:
            body = self.assemble(response) if streamed else msgspec.json.decode(response.body)
        except FilteredError:
            return reply
        return reply if body.get("error") else structs.replace(reply, protocol=self.path, body=body)

    def whole_reply(self, received: Received, reply: Reply) -> JsonObject:
        """The body that the application gets, before any streaming."""
        if reply.protocol != self.path:
            return self.write_reply(received, reply)
        if reply.body.get("id"):
            return reply.body
        return reply.body | {"id": self.write_reply(received, reply)["id"]}

    def encode_reply(self, received: Received, reply: Reply) -> Response:
        body = self.whole_reply(received, reply)
        if not received.stream:
            return json_response(body)
        try:
            events = b"".join(self.stream(received, body))
        except MISSHAPEN:
            raise SampleError("request", sentence("this reply cannot be streamed")) from None
        return Response(200, {"content-type": "text/event-stream; charset=utf-8"}, events)

    def forward(self, model: Model, request: Request, written: bytes) -> JsonObject:
        """The body that an application wrote, but for the fields in which `request` differs."""
        fields = msgspec.json.decode(written, type=JsonObject)
        before = self.fields_of(model, self.decode_request(written).request, fields)
        after = self.fields_of(model, request, fields)
        for name in before.keys() - after.keys():
            fields.pop(name, None)
        fields |= {name: value for name, value in after.items() if value != before.get(name)}
        fields.pop("stream", None)
        fields.pop("stream_options", None)
        return fields | {"model": model.name} | ({"stream": True} if model.stream else {})

    def fields_of(self, model: Model, request: Request, written: JsonObject) -> JsonObject:
        """A request's body, laid out as `written` is where the format offers a choice."""
        return self.encode_request(model, request)

    def portable(self, request: Request) -> Request:
        """A request that came in this format, for a provider that speaks another."""
        for tool in request.tools:
            if "function" not in tool:
                problem = sentence(
                    'the tool "{tool}" needs a provider that speaks {path}. Set "provider" under '
                    '"model"',
                    tool=tool.get("type"),
                    path=self.path,
                )
                raise SampleError("request", problem)
        kept = {k: v for k, v in request.parameters.items() if k not in self.own_parameters}
        return structs.replace(request, parameters=kept)


def unreadable(path: str, error: Exception) -> SampleError:
    """The failure for a body that is no request in the format served at `path`."""
    problem = sentence(
        "this is no request for {path} in UTF-8: {error}",
        path=path,
        error=labelled(type(error).__name__, error),
    )
    return SampleError("request", problem)


def content_of(parts: list[Part]) -> str | list[Part]:
    """Parts as a message's content, which is plain text where there is just one piece of it."""
    if len(parts) == 1 and parts[0]["type"] == "text":
        return str(parts[0]["text"])
    return parts or ""


def text_part(text: object) -> Part:
    return {"type": "text", "text": msgspec.convert(text, str)}


def pieces(text: str) -> list[str]:
    """Text in the small pieces in which it is streamed."""
    return [text[at : at + _PIECE_CHARACTERS] for at in range(0, len(text), _PIECE_CHARACTERS)]


def named_events(events: Iterable[JsonObject]) -> Iterator[bytes]:
    """Server-sent events, each named by its type."""
    for event in events:
        yield b"event: %s\ndata: %s\n\n" % (event["type"].encode(), msgspec.json.encode(event))
