"""Finding a record's fields: by the names that a user gives, else by those that are usual."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from promptward.core.errors import InputError, unknown
from promptward.core.text import squeezed
from promptward.traffic.logs.messages import parsed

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


def checked_mapping(mapping: Mapping[str, str]) -> dict[str, str]:
    for role in mapping:
        if role not in _USUAL and not role.startswith("vars."):
            raise InputError(unknown("field", role, [*_USUAL, "vars.NAME"]))
    return dict(mapping)


@lru_cache(maxsize=1024)
def usual_names(keys: tuple[str, ...]) -> dict[str, str]:
    """For each role that one of `keys` plays, that key."""
    spelt = {squeezed(key): key for key in reversed(keys)}
    return {
        role: spelt[name]
        for role, names in _USUAL.items()
        for name in map(squeezed, reversed(names.split()))
        if name in spelt
    }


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
    parts = path.split(".")
    cuts = [(".".join(parts[:n]), ".".join(parts[n:])) for n in range(len(parts), 0, -1)]
    return [
        (key, rest)
        for head, rest in cuts
        for key in keys
        if key == head or (squeezed(key) == squeezed(head) and not head.lstrip("-").isdigit())
    ]
