"""One exchange with a model. Messages are in the OpenAI chat format, whatever the provider."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct, structs

from promptward.core.message import Message, assistant_message
from promptward.core.message import ToolCall as ToolCall
from promptward.core.model import Model
from promptward.core.money import Money

Tokens = Annotated[int, Meta(ge=-(2**53), le=2**53)]  # so that a cost is a finite number
Mode = Literal["mock", "replay", "auto", "live"]
Origin = Literal["live", "replayed", "shared", "mocked"]


class Draw(Struct, frozen=True, order=True, omit_defaults=True):
    """Which sample of a request is meant.

    The unnamed series is reused by every run. A named series belongs to one comparison, so that
    a lucky streak recorded once cannot decide every later verdict.
    """

    index: int = 0
    series: str = ""

    @property
    def seed_offset(self) -> int:
        return self.index + (int(self.series[:6], 16) << 6 if self.series else 0)


class Request(Struct, frozen=True, omit_defaults=True, gc=False):
    """Everything besides the model that decides a reply."""

    messages: list[Message]
    tools: list[dict[str, Any]] = []
    parameters: dict[str, Any] = {}
    plugin: str = ""  # the Dify plugin in whose terms the parameters are. No part of a key

    def field_orders(self) -> list[list[str]]:
        """The order of an output schema's fields, which decides a reply and a digest loses."""
        return list(_field_orders(self.parameters.get("response_format")))


def _field_orders(schema: object) -> Iterator[list[str]]:
    if isinstance(schema, dict):
        if isinstance(fields := schema.get("properties"), dict) and list(fields) != sorted(fields):
            yield list(fields)
        schema = [schema[key] for key in sorted(schema)]
    for part in schema if isinstance(schema, list) else []:
        yield from _field_orders(part)


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """Token counts. `input` includes `cached`, and `output` includes `reasoning`."""

    input: Tokens = 0
    output: Tokens = 0
    cached: Tokens = 0
    reasoning: Tokens = 0


class Reply(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a model answered, in no provider's particular format."""

    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    tool_calls: list[ToolCall] = []
    finish: str = "stop"  # also "length", "tool_calls", "content_filter"; the set is open
    usage: Usage | None = None  # None when the endpoint reports none
    latency: float = 0.0
    model: str = ""
    fingerprint: str = ""
    echo: Message = {}  # the message whole, where the provider wants its own fields back
    recorded: str = ""  # when the job that recorded this reply began
    protocol: str = ""  # the path of the format that `body` is in
    body: dict[str, Any] = {}  # the provider's own response, kept for an application's calls

    def message(self) -> Message:
        """This reply as the next message of its conversation."""
        return self.echo or assistant_message(self.text)


class Listener(Protocol):
    """Passes a live stream on to the application that asked for it."""

    sent: list[dict[str, Any]]  # the events that it has passed on

    def hear(self, events: bytes) -> bool:
        """Pass whole events on, and say whether more are wanted."""

    def as_relayed(self, reply: Reply) -> dict[str, Any]:
        """The body to record, which agrees with what the application has seen of `reply`."""


class WrittenRequest(Struct, frozen=True):
    """An application's request as it reached the sandbox, without its key."""

    protocol: str  # the path of its format, such as "/messages"
    body: bytes
    headers: dict[str, str] = {}  # those that switch a provider's features on
    listener: Listener | None = None


class Ask(Struct, frozen=True):
    """A request on its way through the providers."""

    model: Model
    request: Request
    draw: Draw = Draw()
    role: str = "model"  # who is asked: the model under test, a judge...
    case: str = ""
    recorded_only: bool = False  # it is worth no live call, whatever the mode
    written: WrittenRequest | None = None  # if an application asks. `request` overrides it
    volatile: list[str] | None = None  # patterns left out of its recording; None: none may be

    @property
    def is_partly_relayed(self) -> bool:
        """Whether the application has had some of the reply, which cannot be taken back."""
        return bool(self.written and self.written.listener and self.written.listener.sent)

    def seeded(self) -> "Ask":
        """This ask with its `seed`, if any, varied by the draw, so that samples differ."""
        seed = self.request.parameters.get("seed")
        if not isinstance(seed, int) or seed < 0:
            return self
        # A seed that fits a service's 32-bit field must still fit.
        varied = (seed + self.draw.seed_offset) % 2 ** max(31, seed.bit_length())
        parameters = self.request.parameters | {"seed": varied}
        return structs.replace(self, request=structs.replace(self.request, parameters=parameters))


class Call(Struct, frozen=True, omit_defaults=True, gc=False):
    """A request that was answered, and where the answer came from."""

    model: str
    request: Request
    reply: Reply
    origin: Origin
    role: str = "model"
    cost: Money | None = None  # of making it live, whatever its origin; None if unknown


class Provider(Protocol):
    """Answers model calls, or raises SampleError. Retry, pacing and replay each wrap one."""

    async def complete(self, ask: Ask) -> Call: ...


class Caller(Protocol):
    """How a target or check reaches a model on behalf of one sample."""

    @property
    def draw(self) -> Draw: ...

    async def call(self, model: Model, request: Request, role: str = "model") -> Call: ...
