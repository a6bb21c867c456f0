"""A case's `history`, `pad` and `tool_results`, as users write them."""

import re
from typing import Annotated, Any

from msgspec import Meta, Struct

from promptward.checks.base import Setup
from promptward.core.arguments import as_text
from promptward.core.conversation import ToolResult, tool_error
from promptward.core.errors import InputError, Where, unknown
from promptward.core.message import Message, message_calls, text_message
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote
from promptward.files.nodes import is_null, place, plain
from promptward.files.reference import load_reference
from promptward.files.typed import convert

MAX_PAD = 4_000_000

# Wide margins, since tokenizers differ and the prompt needs room too.
_SHARES = {"near": 0.8, "past": 2.0}
_ROLES = {role: role for role in ("user", "assistant", "system", "tool")}
_ROLES |= {
    "用户": "user",
    "助手": "assistant",
    "客户": "user",
    "客服": "assistant",
    "系统": "system",
}
_SPEAKER = re.compile(rf"^[ \t]*({'|'.join(_ROLES)})[ \t]*[:：]", re.IGNORECASE | re.MULTILINE)
_OUTCOMES = {"result", "error", "python"}


class _Function(Struct):
    name: str
    arguments: object = None


class _Called(Struct):
    id: str
    function: _Function
    type: str = "function"


class _Message(Struct):
    role: str
    content: object = None
    name: str = ""
    tool_calls: list[_Called] = []
    tool_call_id: str = ""


class _Rule(Struct):
    args: dict[str, object] = {}
    result: object = None
    error: object = None
    python: Annotated[str, Meta(min_length=1)] | None = None


def read_history(node: object, where: Where) -> list[Message]:
    """Messages in the chat format, or in short as `user: ...` and `assistant: ...`."""
    if isinstance(node, str) and not is_null(node):
        node = _transcript(node, where)
    messages: list[Message] = []
    for item in convert(node, list[object], "history", where):
        at = place(item, None, where)
        if not isinstance(item, dict):
            problem = sentence(
                '"history" takes messages such as "user: Hello"; found {item}.',
                item=quote(str(item)),
            )
            raise InputError(problem, at)
        if "role" in item:
            messages.append(_message(convert(item, _Message, sentence("a message"), at), at))
        else:
            for role, content in item.items():
                messages.append(_message(_Message(role, content), place(item, role, at)))
    waiting: list[str] = []
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                raise InputError(
                    'a tool message needs the "tool_call_id" of a call before it.', where
                )
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        waiting += [call.id for call in message_calls(message)]
    if waiting:
        raise InputError(
            sentence(
                'in "history", no tool message answers the call "{waiting}".', waiting=waiting[0]
            ),
            where,
        )
    return messages


def _transcript(text: str, where: Where) -> list[dict[str, str]]:
    """Lines that open with a speaker, as a chat log is pasted into a cell."""
    before, *parts = _SPEAKER.split(text)
    if before.strip():
        problem = sentence(
            '"history" opens with a speaker, such as "user: Hello"; found {before}.',
            before=quote(before),
        )
        raise InputError(problem, where)
    return [{role: said.strip()} for role, said in zip(parts[::2], parts[1::2], strict=True)]


def _message(written: _Message, where: Where) -> Message:
    if not (role := _ROLES.get(fold(written.role).strip())):
        raise InputError(unknown("role", written.role, _ROLES), where)
    message = text_message(role, _text(written.content))
    if written.tool_calls:
        message["content"] = message["content"] or None
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": call.type,
                "function": {
                    "name": call.function.name,
                    "arguments": _text(call.function.arguments) or "{}",
                },
            }
            for call in written.tool_calls
        ]
    if written.name:
        message["name"] = written.name
    if written.tool_call_id:
        message["tool_call_id"] = written.tool_call_id
    return message


def _text(node: object) -> str:
    if is_null(node):
        return ""
    return str(node) if isinstance(node, str) else as_text(plain(node, as_typed=True))


def read_pad(text: str, context_limit: int | None, where: Where) -> int:
    """A count of tokens, or a share of the suite's `context_limit`."""
    word = fold(text).strip() or "0"
    if re.fullmatch(r"[0-9]{1,12}", word):
        tokens = int(word)
    elif word not in _SHARES and not re.fullmatch(r"[0-9]{1,6}%", word):
        problem = sentence(
            '"pad" must be near, past, a share such as 90%, or tokens; not {text}.',
            text=quote(text),
        )
        raise InputError(problem, where)
    elif context_limit is None:
        raise InputError(
            sentence('"pad: {text}" needs "context_limit" in the suite file.', text=text), where
        )
    else:
        tokens = round(context_limit * (_SHARES.get(word) or int(word[:-1]) / 100))
    if tokens > MAX_PAD:
        raise InputError(
            sentence(
                '"pad" comes to {tokens:,} tokens; the most is {most:,}.',
                tokens=tokens,
                most=MAX_PAD,
            ),
            where,
        )
    return tokens


def read_tool_results(node: object, setup: Setup, where: Where) -> dict[str, list[ToolResult]]:
    """For each tool, the results that a case scripts for it."""
    results = {}
    for name, value in convert(node, dict[str, object], "tool_results", where).items():
        at, items = place(node, name, where), value if isinstance(value, list) else [value]
        if any(map(_is_rule, items)):
            results[name] = [_rule(item, setup, place(item, None, at)) for item in items]
        else:
            results[name] = [ToolResult(content=_text(value))]
    return results


def _is_rule(node: Any) -> bool:
    """Whether a mapping scripts a result. With other keys, it is the result itself."""
    return isinstance(node, dict) and ("args" in node or (len(node) == 1 and set(node) < _OUTCOMES))


def _rule(node: Any, setup: Setup, where: Where) -> ToolResult:
    rule = convert(node, _Rule, sentence("a tool result"), where)
    if len(_OUTCOMES & set(node or {})) != 1:
        raise InputError('a tool result takes one of "result", "error" and "python".', where)
    args = plain(rule.args, as_typed=True)
    if rule.python:
        if not callable(load_reference(rule.python, setup.folder, where)):
            raise InputError(sentence('"{python}" is not a function.', python=rule.python), where)
        return ToolResult(args, python=rule.python)
    if "error" in node:
        return ToolResult(args, tool_error(plain(rule.error, as_typed=True)))
    return ToolResult(args, _text(rule.result))
