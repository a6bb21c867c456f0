"""The table of wire formats, and messages on their way through them."""

import json
import random

import msgspec
import pytest

from promptward.core.call import Reply, Request, ToolCall, Usage
from promptward.core.message import assistant_message, message_calls, message_text, user_message
from promptward.core.model import Model
from promptward.wire import served_formats

CHATS = [wire for wire in served_formats() if wire.path == "/chat/completions"]


@pytest.mark.parametrize("wire", CHATS, ids=lambda wire: wire.path)
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_each_side_of_a_served_format_reads_what_the_other_writes(wire, stream, seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices('ab退款😀"\\', k=chance.randint(1, 30)))

    request = Request([user_message(text())], [], {"temperature": 0.5})
    body = wire.encode_request(Model("m", stream=stream), request)
    received = wire.decode_request(json.dumps(body).encode())
    assert (received.model, received.request, received.stream) == ("m", request, stream)

    calls = [ToolCall(f"c{n}", "find", json.dumps({"q": text()})) for n in range(seed % 3)]
    reply = Reply(text(), text(), tool_calls=calls, usage=Usage(9, 5, 2, 1), model="m")
    read = wire.read(wire.encode_reply(received, reply))
    assert msgspec.structs.replace(read, echo={}) == reply


def test_a_stored_message_keeps_a_providers_own_fields_in_their_order():
    stored = b'{"messages":[{"signature":"s","content":null,"role":"assistant","x":{"y":1}}]}'
    assert msgspec.json.encode(msgspec.json.decode(stored, type=Request)) == stored


def test_a_messages_text_leaves_out_images():
    parts = [{"type": "text", "text": "看"}, {"type": "image_url"}, {"type": "text", "text": "图"}]
    assert message_text({"role": "user", "content": parts}) == "看图"


def test_a_message_that_only_calls_tools_has_its_calls_and_no_text():
    calls = [ToolCall("c1", "find", '{"q": 1}')]
    message = assistant_message("", calls)
    assert (message["content"], message_text(message), message_calls(message)) == (None, "", calls)
