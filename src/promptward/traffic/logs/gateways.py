"""Langfuse's exports, LiteLLM's logs and OpenAI's batch files."""

from collections.abc import Iterator

from promptward.traffic.logs.entry import LogEntry, Unusable
from promptward.traffic.logs.messages import answer_messages, request_messages
from promptward.traffic.logs.plain import find
from promptward.traffic.logs.records import LogRecord

NOT_A_CHAT = "not a chat call"

_OBSERVATIONS = (
    *("GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)
_CHATS = ("completion", "responses", "messages", "generate_content")


def is_langfuse(record: LogRecord) -> bool:
    traced = "traceId" in record or "trace_id" in record
    return traced and record.get("type") in _OBSERVATIONS


def langfuse_entries(record: LogRecord) -> Iterator[LogEntry]:
    if record["type"] != "GENERATION":
        raise Unusable(NOT_A_CHAT)
    asked, answered = request_messages(record.get("input")), record.get("output") or None
    trouble = record.get("level") == "ERROR"
    yield LogEntry(record, asked, answer_messages(answered), "failure" if trouble else "")


def is_litellm(record: LogRecord) -> bool:
    return "call_type" in record and ("messages" in record or "proxy_server_request" in record)


def litellm_entries(record: LogRecord) -> Iterator[LogEntry]:
    kind = str(record["call_type"] or "")  # a failed call may have none
    if kind and not any(name in kind for name in _CHATS):
        raise Unusable(NOT_A_CHAT)
    asked = request_messages(record.get("messages"))
    asked = asked or request_messages(record.get("proxy_server_request"))
    if record.get("status") == "failure" or record.get("error_str"):
        yield LogEntry(record, asked, [], "failure")
    else:
        yield LogEntry(record, asked, answer_messages(record.get("response") or None))


def is_batch(record: LogRecord) -> bool:
    return "custom_id" in record and ("body" in record or {"response", "error"} <= record.keys())


def batch_entries(record: LogRecord) -> Iterator[LogEntry]:
    key = f"batch {record['custom_id']}"
    if "body" in record:
        if "embeddings" in str(record.get("url")):
            raise Unusable(NOT_A_CHAT)
        yield LogEntry(record, request_messages(record["body"]), key=key)
    elif record["error"] or (find(record, "response.status_code") or 200) >= 400:
        yield LogEntry(record, trouble="failure", key=key)
    else:
        yield LogEntry(record, answered=answer_messages(find(record, "response.body")), key=key)
