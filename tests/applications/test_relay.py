"""Live streams reach an application as they arrive, and replay to the same reply."""

import asyncio
import http.client
import json
import threading
import urllib.request

import pytest
from aiohttp import web

import promptward
from promptward import open_sandbox
from promptward.core.call import Reply, Request, ToolCall, Usage
from promptward.sandbox.routes import format_at
from promptward.transport import http as transport
from promptward.transport.http import Response
from promptward.wire.base import Received, chunks

pytestmark = pytest.mark.usefixtures("project")

CHAT, RESPONSES, MESSAGES = PATHS = ("/chat/completions", "/responses", "/messages")
PROVIDER = {CHAT: "openai", RESPONSES: "openai-responses", MESSAGES: "anthropic"}
every_protocol = pytest.mark.parametrize("path", PATHS)
TEXT = "Opening.Closing."  # two pieces
REPLY = Reply(TEXT, tool_calls=[ToolCall("c1", "find", '{"city":"Suzhou"}')], usage=Usage(3, 4))
FAILED = b'event: error\ndata: {"type":"error","error":{"message":"Overloaded"}}\n\n'
FILTERED = FAILED.replace(b"Overloaded", b"Output blocked by content filtering policy")
APPLICATION = """
import json, os, urllib.request

def first_piece(text):
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": text}]}
    url = os.environ["LLM_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(url, json.dumps(body).encode()) as stream:
        return next("Opening." for line in stream if b"Opening." in line)
"""


def halves(path, reply=REPLY):
    """A provider's stream up to its first piece of text, and the rest."""
    wire, received = format_at(path), Received("m", Request([]), True, True, "own")
    events = list(wire.stream(received, wire.write_reply(received, reply)))
    cut = next(number for number, event in enumerate(events) if b"Opening." in event) + 1
    return b"".join(events[:cut]), b"".join(events[cut:])


def streaming(*parts):
    """A reply that sends these bytes, and waits at each threading.Event."""

    async def reply(seen):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(seen.http)
        for part in parts:
            if isinstance(part, bytes):
                await response.write(part)
            else:
                await asyncio.to_thread(part.wait, 20)
        return response

    return reply


@pytest.fixture
def go():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def speaking(model, project):
    def speak(path, *parts, **settings):
        settings |= {"provider": PROVIDER[path], "base_url": model.url}
        project({"promptward.yaml": {"model": settings}})
        model.reply = streaming(*parts)

    return speak


def opened(url, path, **more):
    said = (
        {"input": "Hi"} if path == RESPONSES else {"messages": [{"role": "user", "content": "Hi"}]}
    )
    body = {"model": "m", "stream": True, **said, **more}
    return urllib.request.urlopen(url + path, json.dumps(body).encode(), timeout=10)


def beginning(stream):
    seen = b""
    while b"Opening." not in seen:
        seen += (line := stream.readline())
        assert line
    return seen


def heard(path, go=None, mode="live", **more):
    """All of a stream. With `go`, the provider goes on only once its beginning is here."""
    with open_sandbox(mode=mode) as url, opened(url, path, **more) as stream:
        seen = beginning(stream) if go else b""
        if go:
            go.set()
        return Response(200, {}, seen + stream.read())


def same_in_replay(path, live, **more):
    replayed, wire = heard(path, mode="replay", **more), format_at(path)
    assert wire.assemble(live) == wire.assemble(replayed)
    if path != CHAT:
        assert list(chunks(live))[-1] == list(chunks(replayed))[-1]
        assert [e["type"] for e in chunks(live)] == [e["type"] for e in chunks(replayed)]
    return wire.read(live)


@every_protocol
def test_a_stream_arrives_before_it_ends_and_replays_the_same(model, speaking, go, path):
    first, rest = halves(path)
    speaking(path, first, go, rest)
    reply = same_in_replay(path, heard(path, go))
    assert (reply.text, reply.tool_calls) == (TEXT, REPLY.tool_calls)
    assert reply.usage == (None if path == CHAT else REPLY.usage)
    assert [seen["stream"] for seen in model.requests] == [True]


def test_a_chat_stream_has_one_id_one_role_and_its_usage_if_asked(speaking, go):
    first, rest = (half.replace(b'"id":"chatcmpl-own",', b"") for half in halves(CHAT))
    rest = rest.replace(b'{"content"', b'{"role":"assistant","content"')
    speaking(CHAT, b'data: {"id":"","choices":[]}\n\n', first, go, rest)
    asked = {"stream_options": {"include_usage": True}}
    live = heard(CHAT, go, **asked)
    *said, counted, _ = chunks(live)
    assert same_in_replay(CHAT, live, **asked).usage == REPLY.usage
    assert {chunk["id"] for chunk in said} == {counted["id"]} != {""}
    assert sum("role" in chunk["choices"][0]["delta"] for chunk in said) == 1


def test_citations_are_recorded(speaking):
    cited = {"type": "citations_delta", "citation": {"cited_text": "Sunny"}}
    event = json.dumps({"type": "content_block_delta", "index": 0, "delta": cited}).encode()
    first, rest = halves(MESSAGES)
    speaking(MESSAGES, first, b"data: %s\n\n" % event, rest)
    live = heard(MESSAGES)
    same_in_replay(MESSAGES, live)
    assert format_at(MESSAGES).assemble(live)["content"][0]["citations"] == [cited["citation"]]


@pytest.mark.parametrize("opening", [b'"output":[]', b'"other":[]'])
def test_a_responses_stream_that_skips_events_is_completed(speaking, opening):
    first, *_, last, _ = b"".join(halves(RESPONSES)).split(b"\n\n")
    speaking(RESPONSES, first.replace(b'"output":[]', opening), b"\n\n", last)
    live = heard(RESPONSES)
    assert [event.get("delta") for event in chunks(live)].count("Opening.") == 1
    assert format_at(RESPONSES).read(live).text == TEXT


def test_a_relayed_response_can_be_continued_by_its_id(model, speaking):
    speaking(RESPONSES, *halves(RESPONSES))
    with open_sandbox() as url:
        for more in ({}, {"previous_response_id": "resp_own"}):
            with opened(url, RESPONSES, **more) as stream:
                stream.read()
    assert TEXT in json.dumps(model.requests[1]["input"])


@every_protocol
@pytest.mark.parametrize(
    ("before", "after", "mended"),
    [(b"sk-secret-", b"0123456789", "***"), (rb"\ud83d", b"", "😀")],
)
def test_what_is_split_on_the_way_is_masked_and_mended(
    speaking, monkeypatch, go, path, before, after, mended
):
    monkeypatch.setenv("THE_KEY", "sk-secret-0123456789")
    first, rest = halves(path, Reply("Opening.<first>.<second>"))
    event, gap, rest = rest.partition(b"\n\n")
    start, _, end = (event + gap).partition(b"<first>.")
    rest = rest.replace(b"<second>", b"" if after else rb"\ude00", 1)
    held, late = (before, after + end) if after else (before + end, b"")
    speaking(path, first + start + held, go, late + rest, api_key_env="THE_KEY")
    live = heard(path, go)
    said = json.dumps(list(chunks(live)), ensure_ascii=False)
    assert (mended in said, "secret" in said, "\ufffd" in said) == (True, False, False)


@every_protocol
@pytest.mark.parametrize("lead", ["", "12345"])  # so that a piece ends in "sk-secre" or in "sk-"
def test_a_key_sent_in_pieces_is_masked(speaking, monkeypatch, go, path, lead):
    monkeypatch.setenv("THE_KEY", key := "sk-secret-0123456789")
    first, rest = halves(path, Reply(f"Opening.{lead}{key}."))
    event, gap, rest = rest.partition(b"\n\n")
    speaking(path, first + event + gap, go, rest, api_key_env="THE_KEY")
    assert format_at(path).read(live := heard(path, go)).text.endswith("***.")
    assert b"secr" not in live.body + heard(path, mode="replay").body


def test_a_lone_half_character_does_not_hold_a_stream_back(speaking, go):
    first, rest = halves(CHAT, Reply("<a half>Opening."))
    speaking(CHAT, first.replace(b"<a half>", rb"\ud83d"), go, rest)
    assert same_in_replay(CHAT, heard(CHAT, go)).text == "\ufffdOpening."


@every_protocol
def test_a_whole_stream_stands_although_its_connection_lingers(speaking, monkeypatch, go, path):
    monkeypatch.setattr(transport, "_LONGEST_WAIT_AFTER_STREAM", 0.01)
    speaking(path, *halves(path), go)
    assert same_in_replay(path, heard(path)).text == TEXT


def test_only_the_applications_own_stream_options_are_refused(model, speaking):
    async def reply(seen):
        if seen.get("stream_options"):
            return web.json_response({"detail": [{"loc": ["stream_options"]}]}, status=422)
        return await streaming(*halves(CHAT))(seen)

    speaking(CHAT)
    model.reply = reply
    with open_sandbox() as url:
        for _ in range(2):
            with opened(url, CHAT) as stream:
                assert b"[DONE]" in stream.read()
        with pytest.raises(urllib.error.HTTPError) as refused:
            opened(url, CHAT, stream_options={"include_usage": True})
        refused.value.close()
    assert [bool(seen.get("stream_options")) for seen in model.requests] == [1, 0, 0, 1]


def test_a_broken_stream_counts_against_the_budget(suite, model):
    prices = {"m": {"input": "$0", "output": "$1000"}}
    suite(APPLICATION + "answer = first_piece", ["a", "b"], prices=prices, budget="$0.4")
    model.reply = streaming(halves(CHAT)[0])
    assert {case.status for case in promptward.run(concurrency=1).cases} == {"error"}
    assert len(model.requests) == 1


def test_a_broken_stream_costs_later_calls_no_retries(model, speaking):
    speaking(CHAT)
    first, rest = halves(CHAT)
    attempts = [streaming(first), streaming(FAILED), streaming(FAILED), streaming(first, rest)]
    model.reply = lambda seen: attempts.pop(0)(seen)
    with open_sandbox() as url:
        with opened(url, CHAT) as stream, pytest.raises(http.client.IncompleteRead) as raised:
            stream.read()
        assert b"stream: false" in raised.value.partial
        with opened(url, CHAT) as stream:
            assert b"[DONE]" in stream.read()


@every_protocol
def test_a_failure_before_the_first_event_is_retried(model, speaking, go, path):
    first, rest = halves(path)
    speaking(path)
    attempts = [streaming(FAILED), streaming(first[:20]), streaming(first, go, rest)]
    model.reply = lambda seen: attempts.pop(0)(seen)
    assert same_in_replay(path, heard(path, go)).text == TEXT


@every_protocol
@pytest.mark.parametrize("ending", [b"", FAILED, b"data: [1]\n\n", b":" * 9999])
def test_a_later_failure_fails_the_stream(model, speaking, monkeypatch, go, path, ending):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 9999)
    speaking(path, halves(path)[0], go, ending)
    with pytest.raises(http.client.IncompleteRead) as raised:
        heard(path, go)
    assert b"event: error" in raised.value.partial
    assert len(model.requests) == 1
    with pytest.raises(urllib.error.HTTPError) as missed:
        heard(path, mode="replay")
    missed.value.close()


@every_protocol
def test_a_filter_ends_a_stream_as_it_does_the_replay(model, speaking, go, path):
    speaking(path, halves(path)[0], go, FILTERED)
    reply = same_in_replay(path, heard(path, go))
    assert (reply.text, reply.finish, len(model.requests)) == ("Opening.", "content_filter", 1)


@every_protocol
def test_an_abandoned_stream_is_recorded_before_the_sandbox_closes(speaking, go, path):
    first, rest = halves(path)
    speaking(path, first, go, rest)
    with open_sandbox() as url:
        with opened(url, path) as stream:
            beginning(stream)
        threading.Timer(0.05, go.set).start()
    assert format_at(path).read(heard(path, mode="replay")).text == TEXT


def test_an_abandoned_stream_keeps_its_place_and_is_counted_once(suite, model, go):
    code = "def answer(text):\n    return first_piece('a') + first_piece('b') + first_piece('c')"
    suite(APPLICATION + code, [{"input": "Hi", "expect": {"contains": "Opening."}}])
    first, rest = halves(CHAT)

    def reply(seen):
        if seen.user == "c":
            go.set()
        return streaming(*((first, go, rest) if seen.user == "a" else (first, rest)))(seen)

    model.reply = reply
    for mode in ("live", "replay"):
        [case] = promptward.run(mode=mode).cases
        calls = case.samples[0].trace.calls
        assert case.status == "pass"
        assert [call.request.messages[0]["content"] for call in calls] == list("abc")
        assert {(call.reply.text, call.reply.usage) for call in calls} == {(TEXT, REPLY.usage)}
    assert len(model.requests) == 3


def test_a_part_of_a_reply_never_passes(suite, model):
    suite(APPLICATION + "answer = first_piece", [{"input": "Hi", "expect": {"contains": "Open"}}])
    model.reply = streaming(halves(CHAT)[0])
    [case] = promptward.run().cases
    assert (case.status, len(model.requests)) == ("error", 1)


@pytest.mark.parametrize(
    ("path", "fault", "settings"),
    [(MESSAGES, None, {}), (CHAT, "truncated", {}), (CHAT, None, {"stream": False})],
)
def test_other_calls_are_asked_for_whole(model, project, path, fault, settings):
    project({"promptward.yaml": {"model": settings}})
    with open_sandbox(fault=fault) as url, opened(url, path) as stream:
        assert stream.headers["content-length"]
    assert "stream" not in model.requests[0]


def test_a_cluster_answers_whole(suite, model):
    suite(APPLICATION + "answer = first_piece", [{"input": "Hi", "expect": {"contains": "Open"}}])
    model.reply = TEXT
    assert promptward.run(workers=1).cases[0].status == "pass"
    assert "stream" not in model.requests[0]


def test_a_shadow_replay_is_not_relayed_since_it_withholds_tool_calls(suite, project, model, cli):
    suite(APPLICATION + "answer = first_piece", ["Hi"], expect={"contains": "Open"})
    project({"log.jsonl": json.dumps({"input": "Hi", "output": TEXT})})
    model.reply = TEXT
    cli("shadow log.jsonl --staging")
    assert {seen.get("stream") for seen in model.requests} == {None}
