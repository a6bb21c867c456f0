"""An application's own records, and OpenAI's fine-tuning files."""

from collections.abc import Mapping
from typing import Any

from promptward.core.message import Message, tool_message
from promptward.core.text import fold
from promptward.core.traffic import Trouble
from promptward.traffic.logs.entry import Entry
from promptward.traffic.logs.fields import find, usual_names
from promptward.traffic.logs.messages import answer_messages, parsed, request_messages, text_of
from promptward.traffic.logs.records import Record

_NO = ("", "false", "no", "n", "0", "none", "null", "-", "否", "无", "{}", "[]")
_BAD = {
    "status": ("error", "failed", "failure", "fail", "fatal", "timeout", "失败", "错误", "超时"),
    "feedback": ("down", "thumbs_down", "dislike", "negative", "bad", "-1", "👎", "差评", "踩"),
}


def plain_entry(record: Record, mapping: Mapping[str, str]) -> Entry:
    found = {role: record[key] for role, key in usual_names(tuple(record)).items()}
    found |= {role: find(record, path) for role, path in mapping.items()}
    asked = request_messages(found.get("input"))
    if asked and isinstance(history := parsed(found.get("history")), list):
        asked = (request_messages(history) if history and _are_dicts(history) else []) + asked
    context, variables = parsed(found.get("context")), parsed(found.get("vars"))
    if isinstance(context, list):
        context = "\n\n".join(map(text_of, context))
    return Entry(
        record,
        asked,
        _tool_messages(parsed(found.get("tool_calls"))) + answer_messages(found.get("output")),
        _trouble(found),
        text_of(context) or None,
        variables if isinstance(variables, dict) else {},
    )


def _are_dicts(items: list[Any]) -> bool:
    return all(isinstance(item, dict) and "role" in item for item in items)


def _tool_messages(calls: Any) -> list[Message]:
    """From `[{name, arguments, result}]`."""
    if not calls or not isinstance(calls, list):
        return []
    calls = [{"name": call} if isinstance(call, str) else call for call in calls]
    calls = [call | {"id": f"call_{number}"} for number, call in enumerate(calls)]
    results = [
        tool_message(call["id"], call[key])
        for call in calls
        for key in [key for key in ("result", "output", "response") if key in call][:1]
    ]
    return answer_messages([{"role": "assistant", "tool_calls": calls}, *results])


def _trouble(found: dict[str, Any]) -> Trouble:
    said: dict[str, str] = {
        role: fold(text_of(found[role])).strip()
        for role in ("error", "status", "feedback", "fallback")
        if role in found
    }
    if not said and not isinstance(found.get("input"), list):
        return ""
    status = said.get("status", "")
    if said.get("fallback", "") not in _NO or status == "fallback":
        return "fallback"
    match found.get("input"):
        case [*_, {"role": "assistant", "weight": 0}]:  # an answer not to learn from
            return "failure"
    failed = said.get("error", "") not in _NO or (len(status) == 3 and "400" <= status <= "599")
    return "failure" if failed or any(said.get(r) in words for r, words in _BAD.items()) else ""
