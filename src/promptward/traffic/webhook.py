"""Telling a chat group, or any service, of an alarm. Nothing that a user said is sent."""

from contextlib import AsyncExitStack
from html import escape
from typing import Any
from urllib.parse import urlsplit

import msgspec

from promptward.core.comparison import Comparison
from promptward.core.errors import InputError, SampleError
from promptward.core.sentence import edited, sentence
from promptward.locale import Words
from promptward.reports.sections.segments import segment_rows
from promptward.transport.http import Http, is_http_url, public_url

_TIMEOUT = 15.0
_TEXT_BYTES = 1900  # WeCom takes 2,048 in all
_ALARMS = ("worse", "drift")


def require_url(url: str) -> None:
    """Refuse a webhook that is no HTTP address, without repeating it: it is a secret."""
    if not is_http_url(url):
        raise InputError("the webhook must be an http or https address.")


async def announce(url: str, comparison: Comparison, words: Words) -> str | None:
    """Post a comparison's alarms, if it has any. Returns what went wrong, or None."""
    alarms = [r for r in comparison.reasons if r.code in _ALARMS and r.verdict != "pass"]
    if not alarms:
        return None
    head = f"promptward shadow: {words.say(comparison.verdict.upper())}"
    lines = [escape(words.reason(alarm), quote=False) for alarm in alarms]
    text = "\n".join([head, _fitting(lines), words.say("Run {id}.", id=comparison.id)])
    body = msgspec.json.encode(_body(urlsplit(url).path, text, comparison))
    try:
        async with AsyncExitStack() as resources:
            response = await Http(resources).post(url, {}, body, _TIMEOUT)
    except SampleError as error:
        host = urlsplit(url).hostname or ""
        return edited(error.message, lambda text: text.replace(public_url(url), host))
    if response.status >= 300:
        return f"HTTP {response.status}"
    try:
        refusal = msgspec.json.decode(response.body, type=_Refusal)
    except ValueError:
        return None
    code = refusal.errcode or (refusal.code if "/open-apis/bot/" in url else 0)
    return sentence("error code {code}", code=code) if code else None


def _fitting(lines: list[str]) -> str:
    data = "\n".join(lines).encode()
    return data[:_TEXT_BYTES].decode(errors="ignore") + ("…" if data[_TEXT_BYTES:] else "")


class _Refusal(msgspec.Struct):
    """The code with which a chat bot refuses a message, under status 200."""

    errcode: int = 0
    code: int = 0


def _body(path: str, text: str, comparison: Comparison) -> dict[str, Any]:
    if path.endswith(("/robot/send", "/cgi-bin/webhook/send")):  # DingTalk, WeCom
        return {"msgtype": "text", "text": {"content": text}}
    if "/open-apis/bot/" in path:  # Feishu
        return {"msg_type": "text", "content": {"text": text}}
    facts = {"format": 1, "id": comparison.id, "verdict": comparison.verdict}
    return facts | {"text": text, "segments": segment_rows(comparison)}
