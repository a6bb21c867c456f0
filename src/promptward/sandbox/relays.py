"""A live stream on its way to an application, in the shape that its replay will have.

A stream's ending is never relayed. It is written from the reply, once that is recorded.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from promptward.core.call import Reply
from promptward.core.errors import SampleError
from promptward.core.finish import is_filtered
from promptward.core.sentence import sentence
from promptward.transport.http import Response
from promptward.wire.base import MISSHAPEN, JsonObject, Received, chunks, text_of
from promptward.wire.chat_stream import STREAMED_TEXTS
from promptward.wire.conversation import ConversationFormat, named_events
from promptward.wire.openai_chat import chat_event, delta_chunk

# The named events that a replay has too.
_RELAYED = re.compile(
    r"message_start|content_block_\w+|response\.(created|in_progress|(output_item|content_part"
    r"|output_text|refusal|function_call_arguments|reasoning_summary_\w+)\.(added|delta|done))"
)
_CLOSING = ("_stop", ".done", "message_delta", ".completed", ".incomplete")
_CUT_BY_FILTER = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}


@contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except MISSHAPEN:
        raise SampleError("network", sentence("this reply cannot be streamed")) from None


def _stream(events: Iterable[bytes]) -> Response:
    return Response(200, {}, b"".join(events))


class EventRelay:
    """Relays Messages or Responses, whose events are named."""

    def __init__(self, wire: ConversationFormat, received: Received, send: Callable[[bytes], None]):
        self._wire = wire
        self._received = received
        self._send = send
        self.sent: list[JsonObject] = []

    def hear(self, events: bytes) -> bool:
        """Pass whole events on, and say whether more are wanted."""
        with _well_formed(), suppress(SampleError):  # whoever reads the whole stream finds it again
            return all(map(self._pass, chunks(_stream([events]))))
        return False

    def _pass(self, event: JsonObject) -> bool:
        """Relay one event, and say whether more are wanted."""
        if not self.sent and not _opens_a_reply(event):
            return False  # clients cannot read such a stream, but can read one written from it
        if _RELAYED.fullmatch(event.get("type", "")):
            self._send(self._numbered(event))
        return True

    def _numbered(self, event: JsonObject) -> bytes:
        """Count an event as sent, and write it with no gap in the sequence numbers."""
        self.sent.append(event)
        number = {"sequence_number": len(self.sent) - 1} if "sequence_number" in event else {}
        return b"".join(named_events([event | number]))

    @_well_formed()
    def as_relayed(self, reply: Reply) -> JsonObject:
        """The body to record. Of a filtered reply it keeps what the application has seen."""
        opening = self.sent[0]
        if is_filtered(reply) and "response" in opening:
            body = reply.body or opening["response"] | _CUT_BY_FILTER
            return body | {"output": _output(self.sent)}
        if reply.body:
            return reply.body
        seen = named_events([*self.sent, {"type": "message_stop"}])
        return self._wire.assemble(_stream(seen)) | {"stop_reason": "refusal"}

    @_well_formed()
    def rest(self, body: JsonObject) -> Response:
        """The events that close the stream, and those of any item that it has not begun."""
        begun = set(map(_item_of, self.sent))
        sent = set(map(_step_of, self.sent))
        rest = []
        for event in chunks(_stream(self._wire.stream(self._received, body))):
            closes_what_is_open = event["type"].endswith(_CLOSING) and _step_of(event) not in sent
            if closes_what_is_open or _item_of(event) not in begun:
                rest.append(self._numbered(event))
        return _stream(rest)


def _opens_a_reply(event: JsonObject) -> bool:
    """Whether this is what clients expect first: a reply with an id, and nothing in it yet."""
    reply = event.get("message") or event.get("response") or {}
    return bool(reply.get("id")) and [] in (reply.get("content"), reply.get("output"))


def _item_of(event: JsonObject) -> tuple[object, ...]:
    """The block of a message, or the item of a response, that an event belongs to."""
    return event.get("index"), event.get("output_index")


def _step_of(event: JsonObject) -> tuple[object, ...]:
    """What an event does, and to which part of which item."""
    part = event.get("content_index"), event.get("summary_index")
    return event.get("type"), _item_of(event), part


def _output(events: list[JsonObject]) -> list[JsonObject]:
    """The items of a Responses stream, as far as they have come."""
    items: dict[int, JsonObject] = {}
    growing: JsonObject = {}  # the item or part that a delta adds to
    for event in events:
        if "item" in event:
            growing = event["item"]
            items[event["output_index"]] = growing
        elif "part" in event:
            growing = event["part"]
            holder = "summary" if "summary_index" in event else "content"
            parts = items[event["output_index"]].setdefault(holder, [])
            parts[event[f"{holder}_index"] :] = [growing]
        elif "delta" in event:
            field = next((name for name in ("arguments", "refusal") if name in growing), "text")
            growing[field] += event["delta"]
    return list(items.values())


class ChatRelay(EventRelay):
    """Relays a completion's text. Tool calls, which endpoints split unalike, come at the end."""

    def _pass(self, event: JsonObject) -> bool:
        for choice in event.get("choices") or []:
            if choice.get("index"):
                continue
            if not self.sent:
                self._open(event)
            self._say(choice.get("delta") or {})
        return event.get("done") is not True

    def _open(self, event: JsonObject) -> None:
        """Send the first chunk, whose id and other fields every later one repeats."""
        stand_ins = {"id": f"chatcmpl-{self._received.reply_id}", "created": 0}
        given = {key: value for key, value in event.items() if value and key != "usage"}
        self._send(self._chunk({"role": "assistant", "content": ""}, stand_ins | given))

    def _say(self, delta: JsonObject) -> None:
        """Send a delta's texts. One with none goes as an empty chunk, as a sign of life."""
        texts = [{key: text} for key in STREAMED_TEXTS if (text := text_of(delta.get(key)))]
        self._send(b"".join(self._chunk(each, self.sent[0]) for each in texts or [{}]))

    def _chunk(self, delta: JsonObject, head: JsonObject) -> bytes:
        """Count a chunk as sent, and write it."""
        self.sent.append(head | {"object": "chat.completion.chunk"} | delta_chunk(delta))
        return chat_event(self.sent[-1])

    def as_relayed(self, reply: Reply) -> JsonObject:
        """The body to record, under the id and time that the application has seen."""
        body = reply.body or self._cut_by_filter()
        return body | {key: self.sent[0][key] for key in ("id", "created")}

    def _cut_by_filter(self) -> JsonObject:
        ending = {"choices": [{"finish_reason": "content_filter"}]}
        return self._wire.assemble(_stream(map(chat_event, [*self.sent, ending])))

    @_well_formed()
    def rest(self, body: JsonObject) -> Response:
        """All of a completion but its texts: other fields, tool calls, the finish and counts."""
        [choice] = body["choices"]
        unsent = choice | {"message": choice["message"] | dict.fromkeys(STREAMED_TEXTS)}
        opening, *ending = self._wire.stream(self._received, body | {"choices": [unsent]})
        return _stream([_without_role(opening), *ending])


def _without_role(opening: bytes) -> bytes:
    """A first chunk made fit to come later. Clients would join a second role to the first."""
    [chunk] = chunks(_stream([opening]))
    del chunk["choices"][0]["delta"]["role"]
    return chat_event(chunk)
