"""What a wire format must do, and the pieces that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, cast

import msgspec
from msgspec import Struct, structs

from promptward.core.call import Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.core.message import Message, ToolCall, assistant_message
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.transport.events import events
from promptward.transport.failures import failure, is_content_filter
from promptward.transport.http import Response

JsonObject = dict[str, Any]

CUT_STREAM = "the stream ended before the reply did"
# What reading JSON of an unexpected shape raises.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)

_MOST_TOKENS = 10**9


class FilteredError(SampleError):
    """A content filter stopped a reply whose response had begun as a success."""


class WireFormat(ABC):
    """The client's side of a protocol: a request goes out, and a reply comes back."""

    path: ClassVar[str]  # follows the base URL
    headers: ClassVar[dict[str, str]] = {}  # sent with every request
    unsupported: ClassVar[tuple[str, ...]] = ()  # model settings that it has no field for

    def adapted(self, model: Model, request: Request) -> Request:
        """`request` as this service accepts it. Raises SampleError if it cannot be made so."""
        return request

    @abstractmethod
    def encode_request(self, model: Model, request: Request) -> JsonObject:
        """The body to post."""

    @abstractmethod
    def decode_reply(self, response: Response) -> Reply:
        """The reply in a 2xx response, whole or streamed. Raises if it reports an error."""

    def read(self, response: Response) -> Reply:
        """The reply in any response, or the SampleError that the response stands for."""
        if is_content_filter(response):
            return Reply(finish="content_filter", usage=Usage())
        if response.status >= 300:
            raise failure(response)
        try:
            reply = self.decode_reply(response)
        except FilteredError:
            return Reply(finish="content_filter")
        except MISSHAPEN:
            problem = sentence("not a model's reply: {response}", response=failure(response))
            raise SampleError("network", problem) from None
        if reply.usage and not all(0 <= n <= _MOST_TOKENS for n in structs.astuple(reply.usage)):
            return structs.replace(reply, usage=None)  # no budget can rest on such a count
        return reply


class Received(Struct, frozen=True):
    """An application's request, and how it wants the reply delivered."""

    model: str
    request: Request
    stream: bool = False
    stream_usage: bool = False
    reply_id: str = ""  # for a reply that brings no id of its own


class ServedFormat(WireFormat):
    """A protocol with its server's side too, so that the sandbox can answer in it."""

    @abstractmethod
    def decode_request(self, body: bytes) -> Received:
        """What an application asks for. Raises SampleError if the body is no such request."""

    @abstractmethod
    def encode_reply(self, received: Received, reply: Reply) -> Response:
        """The response that carries a reply, whole or streamed as the request asked."""

    @abstractmethod
    def encode_error(self, status: int, code: str, message: str) -> Response:
        """An error in the shape that the protocol's clients read."""


def json_response(body: object, status: int = 200) -> Response:
    return Response(status, {"content-type": "application/json"}, msgspec.json.encode(body))


def text_of(content: Any) -> str:
    """The text in a string, null or list of parts. Half a character becomes U+FFFD."""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    if not content:
        return ""
    return str(content).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def echo_of(text: str, calls: list[ToolCall], **native: Any) -> Message:
    """A reply's `echo`: its tool-calling message, with the fields that its provider wants back."""
    return cast(Message, {**assistant_message(text, calls), **native} if calls else {})


def take_output_limit(parameters: JsonObject) -> Any:
    """Remove and return the output limit, under either of its names."""
    older = parameters.pop("max_tokens", None)
    return parameters.pop("max_completion_tokens", older)


def is_stream(response: Response) -> bool:
    """Whether the body is a stream. Some endpoints stream unasked, and others never do."""
    start = response.body.lstrip().removeprefix(b"\xef\xbb\xbf")
    return start.startswith((b"data:", b"event:", b"id:", b"retry:", b":"))


def chunks(response: Response) -> Iterator[JsonObject]:
    """A stream's events as JSON, with `[DONE]` as {"done": True}. An error event is raised."""
    for _, data in events(response.body):
        if not data.strip():
            continue
        try:
            chunk = {"done": True} if data.strip() == b"[DONE]" else msgspec.json.decode(data)
        except msgspec.DecodeError:
            raise SampleError("network", CUT_STREAM) from None
        if chunk.get("error") or chunk.get("type") == "error":
            raise reported(response, chunk)
        yield chunk


def reported(response: Response, error: Any) -> SampleError:
    """The failure for an error that came inside a successful response."""
    body = msgspec.json.encode(error)
    failed = failure(Response(response.status, response.headers, body))
    cause = msgspec.json.encode(error.get("error", error) if isinstance(error, dict) else error)
    if any(is_content_filter(Response(status, {}, cause)) for status in (400, 403)):
        return FilteredError(failed.kind, failed.message)
    return failed
