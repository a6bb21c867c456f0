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
_PLACE = ("index", "output_index", "content_index", "summary_index", "type")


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
        self._wire, self._received, self._send = wire, received, send
        self.sent: list[JsonObject] = []

    def hear(self, events: bytes) -> bool:
        """Pass whole events on, and say whether more are wanted."""
        with _well_formed(), suppress(SampleError):  # whoever reads the whole stream finds it again
            return all(map(self._pass, chunks(_stream([events]))))
        return False

    def _pass(self, event: JsonObject) -> bool:
        opened = event.get("message") or event.get("response") or {}
        regular = opened.get("id") and [] in (opened.get("content"), opened.get("output"))
        if not (self.sent or regular):
            return False  # clients cannot read such a stream, but can read one written from it
        if _RELAYED.fullmatch(event.get("type", "")):
            self._send(self._numbered(event))
        return True

    def _numbered(self, event: JsonObject) -> bytes:
        self.sent.append(event)
        number = {"sequence_number": len(self.sent) - 1} if "sequence_number" in event else {}
        return b"".join(named_events([event | number]))

    @_well_formed()
    def as_relayed(self, reply: Reply) -> JsonObject:
        """The body to record. Of a filtered reply it keeps what the application has seen."""
        if is_filtered(reply) and "response" in self.sent[0]:
            cut = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
            return (reply.body or self.sent[0]["response"] | cut) | {"output": _output(self.sent)}
        seen = named_events([*self.sent, {"type": "message_stop"}])
        return reply.body or self._wire.assemble(_stream(seen)) | {"stop_reason": "refusal"}

    @_well_formed()
    def rest(self, body: JsonObject) -> Response:
        """The events that close the stream, and those of any item that it has not begun."""
        sent = {tuple(map(event.get, _PLACE)) for event in self.sent}
        begun, rest = {place[:2] for place in sent}, []
        for event in chunks(_stream(self._wire.stream(self._received, body))):
            place, closes = tuple(map(event.get, _PLACE)), event["type"].endswith(_CLOSING)
            if place[:2] not in begun or (closes and place not in sent):
                rest.append(self._numbered(event))
        return _stream(rest)


def _output(events: list[JsonObject]) -> list[JsonObject]:
    """The items of a Responses stream, as far as they have come."""
    items, last = dict[int, JsonObject](), JsonObject()
    for event in events:
        if "item" in event:
            items[event["output_index"]] = last = event["item"]
        elif "part" in event:
            holder, last = "summary" if "summary_index" in event else "content", event["part"]
            items[event["output_index"]].setdefault(holder, [])[event[f"{holder}_index"] :] = [last]
        elif "delta" in event:
            last[next((f for f in ("arguments", "refusal") if f in last), "text")] += event["delta"]
    return list(items.values())


class ChatRelay(EventRelay):
    """Relays a completion's text. Tool calls, which endpoints split unalike, come at the end."""

    def _pass(self, event: JsonObject) -> bool:
        for choice in (each for each in event.get("choices") or [] if not each.get("index")):
            if not self.sent:
                head = {k: v for k, v in event.items() if v and k != "usage"}
                head = {"id": f"chatcmpl-{self._received.reply_id}", "created": 0} | head
                self._send(self._chunk({"role": "assistant", "content": ""}, head))
            delta = choice.get("delta") or {}
            said = [{key: text} for key in STREAMED_TEXTS if (text := text_of(delta.get(key)))]
            self._send(b"".join(self._chunk(each, self.sent[0]) for each in said or [{}]))
        return event.get("done") is not True

    def _chunk(self, delta: JsonObject, head: JsonObject) -> bytes:
        self.sent.append(head | {"object": "chat.completion.chunk"} | delta_chunk(delta))
        return chat_event(self.sent[-1])

    def as_relayed(self, reply: Reply) -> JsonObject:
        events = map(chat_event, [*self.sent, {"choices": [{"finish_reason": "content_filter"}]}])
        body = reply.body or self._wire.assemble(_stream(events))
        return body | {key: self.sent[0][key] for key in ("id", "created")}

    @_well_formed()
    def rest(self, body: JsonObject) -> Response:
        [choice] = body["choices"]
        unsent = choice | {"message": choice["message"] | dict.fromkeys(STREAMED_TEXTS)}
        opening, *ending = self._wire.stream(self._received, body | {"choices": [unsent]})
        [fields] = chunks(_stream([opening]))
        del fields["choices"][0]["delta"]["role"]  # clients would join it to the first
        return _stream([chat_event(fields), *ending])
