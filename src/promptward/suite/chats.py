"""A conversation in another tool's file, as a case's history, input and reference answer."""

from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.files.nodes import is_null
from promptward.suite.cells import data_in

ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "ai", "chatgpt", "bing", "bard", "model"), "assistant"),
    **dict.fromkeys(("bot", "chatbot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "function_call", "ipython"), "tool"),
}
_SPEAKER_KEYS = ("role", "from", "type")
_TEXT_KEYS = ("content", "value", "text", "parts")


def as_messages(node: Any, where: Where) -> list[dict[str, Any]] | None:
    """The messages in a list or a cell, with OpenAI's roles; None if it holds something else.

    A tool's call or result has the role "tool", and a message with a picture or sound "media".
    """
    items = data_in(node)
    if isinstance(items, list):
        items = [message for item in items for message in _unpaired(item)]
    if not (isinstance(items, list) and items and all(map(_speaker, items))):
        return None
    if not any(_speaker(item) in ROLES for item in items):
        return None
    messages = []
    for item in items:
        role, body = ROLES.get(_speaker(item)), _body(item)
        if role is None:
            problem = sentence('a message is from "{name}", which is no role.', name=_speaker(item))
            raise InputError(problem, where)
        text = _text(body)
        if body.get("tool_calls") or body.get("function_call"):
            role = "tool"
        message = {"role": "media" if text is None else role, "content": text or ""}
        if not is_null(body.get("name")):
            message["name"] = body["name"]
        messages.append(message)
    return messages


def _unpaired(item: Any) -> list[Any]:
    """A whole round in one mapping, as Firefly and XTuner write it, as its messages."""
    if not isinstance(item, dict) or _speaker(item) or not item.keys() & {"human", "input"}:
        return [item]
    roles = ROLES | {"input": "user", "output": "assistant"}
    said = {roles[key]: text for key, text in item.items() if key in roles and text}
    return [{"role": r, "content": said[r]} for r in ("system", "user", "assistant") if r in said]


def _speaker(item: Any) -> str:
    if not isinstance(item, dict):
        return ""
    return next((fold(str(item[key])).strip() for key in _SPEAKER_KEYS if item.get(key)), "")


def _body(item: dict[str, Any]) -> dict[str, Any]:
    """LangChain keeps a message's fields under "data"."""
    return data if isinstance(data := item.get("data"), dict) else item


def _text(body: dict[str, Any]) -> str | None:
    """A message's text; None if a part of it is not text."""
    content = next((body[key] for key in _TEXT_KEYS if not is_null(body.get(key))), "")
    texts = []
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        if not isinstance(text, str):
            return None
        texts.append(text)
    return "\n".join(texts)


def said_in(node: Any) -> str:
    """The text of a message, or of the last of a list of them; "" for anything else."""
    data = data_in(node)
    last = data[-1] if isinstance(data, list) and data else data
    return (_text(_body(last)) or "") if _speaker(last) in ROLES else ""


def asked_and_answered(messages: list[dict[str, Any]], is_graded: bool) -> dict[str, Any]:
    """The case's keys for a conversation, whose last assistant turn is the reference.

    One that `is_graded` has its answer elsewhere, so its last message is the question.
    """
    fields: dict[str, Any] = {}
    roles = [message["role"] for message in messages]
    answers = [at for at, role in enumerate(roles) if role == "assistant" and "user" in roles[:at]]
    if answers and not (is_graded and roles[-1] != "assistant"):
        if not is_graded:
            fields["expected"] = messages[answers[-1]]["content"]
        messages = messages[: answers[-1]]
        while messages[-1]["role"] == "assistant":  # an answer in several parts, or tried again
            messages = messages[:-1]
    spoken = [message for message in messages if message["role"] not in ("tool", "media")]
    if len(spoken) < len(messages):
        fields["skip"] = sentence("its conversation holds tool calls, pictures or sound")
    elif "user" not in roles and roles[-1] == "assistant":
        fields["skip"] = sentence("its conversation has an answer and no question")
    *history, last = spoken or [{"content": ""}]
    fields["input"] = last["content"]
    return fields | ({"history": history} if history else {})
