"""Exports in the shapes that Strands, Phoenix and Langfuse give them."""

import json
from pathlib import Path

import pytest

from promptward.traffic.logs import records

FIXTURES = Path(__file__).parents[1] / "fixtures" / "logs"


@pytest.mark.parametrize("name", ["strands-events", "strands-details"])
def test_messages_in_a_spans_own_events_are_read(imported, name):
    """strands-agents 1.70 wrote these against a mock model, by its old and new conventions."""
    rows = imported(FIXTURES / f"{name}.jsonl")
    assert (imported.ended.json["requests"], imported.ended.json["omitted"]) == (2, [])
    row = rows["Where is order 7?"]
    assert "It has shipped." in row["description"]
    assert [text for message in row["history"] for text in message.values()] == ["你好", "您好"]
    assert row["tool_results"] == {"get_order": [{"args": {"id": "7"}, "result": "shipped"}]}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_page_of_phoenix_spans_is_read(imported, project, indent):
    attributes = {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "订单 7 到哪了",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": "已发货。",
    }
    span = {"id": "U3Bhbjox", "context": {"trace_id": "a", "span_id": "b"}, "status_code": "OK"}
    spans = [span | {"span_kind": kind, "attributes": attributes} for kind in ("CHAIN", "LLM")]
    project({"spans.json": json.dumps({"data": spans, "next_cursor": None}, indent=indent)})
    assert "已发货。" in imported("spans.json")["订单 7 到哪了"]["description"]
    assert (imported.ended.json["requests"], imported.ended.json["omitted"]) == (1, [])


def generations(count):
    asked = (f'问题 {n}: "]}},{{" {"长" * (n * 7 % 50)}' for n in range(count))
    return [
        {"id": "o", "traceId": f"t{n}", "type": "GENERATION", "input": text, "output": "好"}
        for n, text in enumerate(asked)
    ]


@pytest.mark.parametrize("limit", [200, 233, 1000])
@pytest.mark.parametrize("page", [False, True])
def test_a_list_on_one_line_may_be_longer_than_a_record(imported, log, monkeypatch, limit, page):
    monkeypatch.setattr(records, "MAX_RECORD", limit)
    listed = generations(40)
    log([{"data": listed, "meta": {}} if page else listed, {"input": "下一行"}], "export.json")
    imported("export.json")
    assert (imported.ended.json["requests"], imported.ended.json["omitted"]) == (41, [])


def test_a_long_list_that_breaks_off_keeps_its_start_and_says_so(imported, log, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD", 200)
    log([json.dumps(generations(10), ensure_ascii=False)[:-20], {"input": "下一行"}], "export.json")
    imported("export.json")
    assert imported.ended.json["requests"] == 10
    assert "those after it are not read" in imported.ended.output


@pytest.mark.parametrize("name", ["phoenix-otlp.json", "phoenix-table.jsonl"])
def test_phoenix_s_own_exports_are_read_by_their_messages(imported, project, name):
    """Phoenix 20.26 exported these. Not every tracer logs the request too, as `input.value`."""
    project({name: (FIXTURES / name).read_text("utf-8").replace("input.value", "other")})
    rows = imported(name)
    assert (imported.ended.json["requests"], imported.ended.json["omitted"]) == (2, [])
    results = rows["What is the capital of France?"]["tool_results"]
    assert results == {"find": [{"args": {"page": 7}, "result": "Paris"}]}
