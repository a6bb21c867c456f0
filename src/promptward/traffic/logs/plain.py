"""An application's own records and OpenAI's fine-tuning files, read by their fields' names."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from promptward.core.errors import InputError, unknown
from promptward.core.message import Message, tool_message
from promptward.core.text import fold, squeezed
from promptward.core.traffic import Trouble
from promptward.traffic.logs.entry import LogEntry
from promptward.traffic.logs.messages import answer_messages, parsed, request_messages, text_of
from promptward.traffic.logs.records import LogRecord

# The likeliest name comes first.
_USUAL = {
    "input": "input messages question query user_input user_message prompt message request "
    "用户问题 问题 用户输入 输入 提问",
    "output": "output answer response reply completion preferred_output 回答 答案 回复 输出",
    "context": "context contexts 上下文 参考资料",
    "history": "history 历史",
    "vars": "vars variables",
    "tool_calls": "tool_calls",
    "error": "error failed exception 错误",
    "status": "status status_code level 状态",
    "feedback": "feedback 反馈",
    "fallback": "fallback is_fallback 兜底",
}
_NESTS = ("metadata", "attributes", "vars", "variables")
_NO = ("", "false", "no", "n", "0", "none", "null", "-", "否", "无", "{}", "[]")
_BAD = {
    "status": ("error", "failed", "failure", "fail", "fatal", "timeout", "失败", "错误", "超时"),
    "feedback": ("down", "thumbs_down", "dislike", "negative", "bad", "-1", "👎", "差评", "踩"),
}


def checked_mapping(mapping: Mapping[str, str]) -> dict[str, str]:
    for role in mapping:
        if role not in _USUAL and not role.startswith("vars."):
            raise InputError(unknown("field", role, [*_USUAL, "vars.NAME"]))
    return dict(mapping)


@lru_cache(maxsize=1024)
def usual_names(keys: tuple[str, ...]) -> dict[str, str]:
    """For each role that one of `keys` plays, that key."""
    spelt = {squeezed(key): key for key in reversed(keys)}
    roles: dict[str, str] = {}
    for role, names in _USUAL.items():
        for name in map(squeezed, names.split()):
            if name in spelt:
                roles.setdefault(role, spelt[name])
    return roles


def find(record: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path, which may pass through lists and JSON in strings; else None."""
    if path in record:
        return record[path]
    for source in (record, *(record[nest] for nest in _NESTS if nest in record)):
        if (found := _descend(source, path)) is not None:
            return found
    return None


def _descend(node: Any, path: str) -> Any:
    node = parsed(node)
    if isinstance(node, list):
        node = {str(i): v for i, v in enumerate(node)} | {"-1": node[-1] if node else None}
    if not isinstance(node, dict):
        return None
    for key, rest in _ways_in(tuple(node), path):
        if (found := _descend(node[key], rest) if rest else node[key]) is not None:
            return found
    return None


@lru_cache(maxsize=1024)
def _ways_in(keys: Iterable[str], path: str) -> list[tuple[str, str]]:
    """The keys that `path` may begin with, each with the rest of it. A key may hold dots."""
    parts, ways = path.split("."), []
    for cut in range(len(parts), 0, -1):
        head, rest = ".".join(parts[:cut]), ".".join(parts[cut:])
        is_name = not head.lstrip("-").isdigit()
        for key in keys:
            if key == head or (is_name and squeezed(key) == squeezed(head)):
                ways.append((key, rest))
    return ways


def plain_entry(record: LogRecord, mapping: Mapping[str, str]) -> LogEntry:
    """A record's entry, from the fields that `mapping` names, or else those of usual names."""
    found = {role: record[key] for role, key in usual_names(tuple(record)).items()}
    found |= {role: find(record, path) for role, path in mapping.items()}
    asked = request_messages(found.get("input"))
    history = parsed(found.get("history"))
    if asked and isinstance(history, list) and all(map(_has_role, history)):
        asked = request_messages(history) + asked
    context, variables = parsed(found.get("context")), parsed(found.get("vars"))
    if isinstance(context, list):
        context = "\n\n".join(map(text_of, context))
    return LogEntry(
        record,
        asked,
        tool_messages(parsed(found.get("tool_calls"))) + answer_messages(found.get("output")),
        _trouble(found),
        text_of(context) or None,
        variables if isinstance(variables, dict) else {},
    )


def _has_role(item: Any) -> bool:
    return isinstance(item, dict) and "role" in item


def tool_messages(calls: Any, prefix: str = "call") -> list[Message]:
    """The messages for tool calls that were logged as `[{name, arguments, result}]`."""
    if not calls or not isinstance(calls, list):
        return []
    numbered, results = [], []
    for number, call in enumerate(calls):
        call = ({"name": call} if isinstance(call, str) else call) | {"id": f"{prefix}_{number}"}
        numbered.append(call)
        if keys := [key for key in ("result", "output", "response") if key in call]:
            results.append(tool_message(call["id"], call[keys[0]]))
    return answer_messages([{"role": "assistant", "tool_calls": numbered}, *results])


def _trouble(found: dict[str, Any]) -> Trouble:
    """Whether a record's fields tell of a failure or a fallback."""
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
