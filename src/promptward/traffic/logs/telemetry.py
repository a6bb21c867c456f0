"""OpenTelemetry's GenAI spans and events, and OpenInference's spans."""

from collections.abc import Iterator
from typing import Any

from promptward.traffic.logs.entry import LogEntry
from promptward.traffic.logs.messages import answer_messages, parsed, request_messages
from promptward.traffic.logs.records import LogRecord

_KIND = "openinference.span.kind"
_CHATS = ("chat", "text_completion", "generate_content")
_ENVELOPES = (("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords"))
_SPEAKERS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def is_telemetry(record: LogRecord) -> bool:
    """Whether a record is OTLP, or a span from the console exporter or from Phoenix."""
    return (
        "resourceSpans" in record
        or "resourceLogs" in record
        or _KIND in record
        or f"attributes.{_KIND}" in record
        or ("attributes" in record and "resource" in record and "context" in record)
        or ("attributes" in record and "span_kind" in record)
        or ("attributes" in record and "span_id" in record and "start_time_unix_nano" in record)
    )


def telemetry_entries(record: LogRecord) -> Iterator[LogEntry]:
    """An entry for each span or event of a chat call in a record."""
    for item, fields in _items(record):
        entry = _openinference(fields) if _KIND in fields else _gen_ai(item, fields)
        if entry:
            status = item.get("status") or {}
            code = status.get("code") or status.get("status_code") or item.get("status_code")
            if code in (2, "STATUS_CODE_ERROR", "ERROR") or "error.type" in fields:
                entry.trouble = "failure"
            yield entry


def _items(record: LogRecord) -> Iterator[tuple[LogRecord, LogRecord]]:
    """Each span or event, with its attributes over those of its resource."""
    if "resourceSpans" not in record and "resourceLogs" not in record:
        own = record.get("attributes") or record
        own = _attributes(own) if isinstance(own, list) else own
        fields = {key.removeprefix("attributes."): value for key, value in own.items()}
        for key in ("llm.input_messages", "llm.output_messages"):  # whole, in Phoenix's table
            fields |= _flattened(key, fields.get(key))
        if record.get("span_kind") not in (None, "UNKNOWN"):  # Phoenix moves it here
            fields.setdefault(_KIND, record["span_kind"])
        yield record, fields
    for resources, scopes, items in _ENVELOPES:
        for resource in record.get(resources) or []:
            shared = _attributes((resource.get("resource") or {}).get("attributes"))
            for scope in resource.get(scopes) or []:
                for item in scope.get(items) or []:
                    yield item, shared | _attributes(item.get("attributes"))


def _attributes(pairs: list[LogRecord] | None) -> LogRecord:
    return {pair["key"]: _value(pair.get("value")) for pair in pairs or []}


def _flattened(key: str, value: Any) -> LogRecord:
    """A list of records as keys such as `key.0.message.role`; anything else as it is."""
    if not isinstance(value, list):
        return {} if value is None else {key: value}
    flat: LogRecord = {}
    for index, item in enumerate(value):
        for name, inner in item.items():
            flat |= _flattened(f"{key}.{index}.{name}", inner)
    return flat


def _value(typed: LogRecord | None) -> Any:
    """OTLP's value under the name of its type. Phoenix writes `int_value`, and the others null."""
    for kind, value in (typed or {}).items():
        if value is None:
            continue
        if kind.startswith("array"):
            return list(map(_value, value.get("values") or []))
        if kind.startswith("kvlist"):
            return _attributes(value.get("values"))
        return int(value) if kind.startswith("int") else value
    return None


def _gen_ai(item: LogRecord, fields: LogRecord) -> LogEntry | None:
    """The entry for a GenAI span, or for an event that holds part of a span's text."""
    span = str(item.get("spanId") or "").lower()
    entry = LogEntry(fields, key=f"span {item.get('traceId', '').lower()} {span}", continues=True)
    event = item.get("eventName") or fields.get("event.name")
    if event in _SPEAKERS:
        body = _value(item.get("body")) or {}
        entry.asked = request_messages([{"role": _SPEAKERS[event], "content": None} | body])
    elif event == "gen_ai.choice":
        message = (_value(item.get("body")) or {}).get("message") or {}
        entry.answered = answer_messages({"role": "assistant", "content": None} | message)
    elif (fields.get("gen_ai.operation.name") or fields.get("llm.request.type")) in _CHATS:
        fields = _told_in_events(item) | fields
        system = parsed(fields.get("gen_ai.system_instructions"))
        asked = fields.get("gen_ai.input.messages") or _listed(fields, "gen_ai.prompt")
        answered = parsed(fields.get("gen_ai.output.messages"))
        answered = answered or _listed(fields, "gen_ai.completion")
        entry.asked = request_messages(asked)
        entry.answered = answer_messages(answered[:1] or None)
        if entry.asked and system:
            entry.asked[:0] = request_messages([{"role": "system", "parts": system}])
        entry.continues = False
        entry.key = entry.key if span else None
    else:
        return None
    return entry


def _told_in_events(span: LogRecord) -> LogRecord:
    """The messages in a span's own events, as the attributes that would otherwise hold them."""
    told: LogRecord = {}
    for event in span.get("events") or []:
        name, own = event.get("name"), event.get("attributes") or {}
        fields = _attributes(own) if isinstance(own, list) else own
        if name in _SPEAKERS:
            message = _event_message(_SPEAKERS[name], fields.get("content"))
            told.setdefault("gen_ai.input.messages", []).append(message)
        elif name == "gen_ai.choice" and "message" in fields:
            message = _event_message("assistant", fields["message"])
            told.setdefault("gen_ai.output.messages", [message])
        elif name == "gen_ai.client.inference.operation.details":
            told |= fields
    return told


def _event_message(role: str, content: Any) -> LogRecord:
    """The message in an event, which holds it whole, its parts as JSON, or its text."""
    match parsed(content):
        case {"role": _} as message:
            return dict(message)
        case [dict(), *_] as parts:
            return {"role": role, "parts": parts}
    return {"role": role, "content": content}


def _openinference(fields: LogRecord) -> LogEntry | None:
    if fields[_KIND] != "LLM":
        return None
    asked = [_message(item["message"]) for item in _listed(fields, "llm.input_messages")]
    answered = [_message(item["message"]) for item in _listed(fields, "llm.output_messages")]
    variables = parsed(fields.get("llm.prompt_template.variables"))
    return LogEntry(
        fields,
        request_messages(asked or fields.get("input.value")),
        answer_messages(answered or fields.get("output.value") or None),
        vars=variables if isinstance(variables, dict) else {},
    )


def _message(message: LogRecord) -> LogRecord:
    parts = [part["message_content"] for part in message.get("contents", [])]
    calls = [call["tool_call"] for call in message.get("tool_calls", [])]
    content = message.get("content") or parts or None
    return {"role": "assistant"} | message | {"content": content, "tool_calls": calls}


def _listed(fields: LogRecord, prefix: str) -> list[Any]:
    """The list that was flattened into keys such as `prefix.0.role`."""
    tree: LogRecord = {}
    start = prefix + "."
    for key, value in fields.items():
        if key.startswith(start) and key[len(start) : len(start) + 1].isdigit():
            *path, last = key[len(start) :].split(".")
            node = tree
            for part in path:
                node = node.setdefault(part, {})
            node[last] = value
    return list(_with_lists(tree))


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if all(map(str.isdigit, node)):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _with_lists(value) for key, value in node.items()}
