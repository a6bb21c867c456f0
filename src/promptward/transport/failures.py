"""What an endpoint's error means: wait, stop the run, or give up on this request."""

import math
import re
import time
from collections.abc import Mapping

from promptward.core.errors import FailureKind, SampleError
from promptward.core.sentence import sentence
from promptward.core.text import excerpt
from promptward.transport.http import Response

_FILTERED = re.compile(
    r"content_?filter|content filtering policy|content_policy_violation|invalid_prompt"
    r"|data_?inspection_?failed|censorship_blocked|content exists risk",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long|exceed context limit"
    r"|exceeds the maximum number of tokens|exceeds the available context size|prompt too long"
    r"|exceed_context_size_error|range of input length should be",
    re.IGNORECASE,
)
_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|billing_error"
    r"|arrearage|api usage limits|credit balance is too low|PerDay",
    re.IGNORECASE,
)
# Qwen says "insufficient_quota" of its limit on tokens a minute.
_PER_MINUTE = re.compile(r"allocated quota exceeded|model-studio|aliyun", re.IGNORECASE)
_BAD_KEY = re.compile(r"api key not valid|invalid_api_key", re.IGNORECASE)
_NO_MODEL = re.compile(r"invalid model name|model not exist|not a valid model id", re.IGNORECASE)
_MESSAGE = re.compile(r'"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\.)*")')
_BODY_DELAY = re.compile(r'"retryDelay"\s*:\s*"([\d.]+)s"')


def is_content_filter(response: Response) -> bool:
    """Whether a content filter refused the request, which is an outcome and no outage."""
    if response.status == 403:  # OpenRouter's. A company's proxy may speak of filters too
        return '"flagged_input"' in _text(response)
    return response.status in (400, 451) and bool(_FILTERED.search(_text(response)))


def failure(response: Response) -> SampleError:
    """The error that a response stands for, even one with the status 200."""
    text = _text(response)
    found = _MESSAGE.search(text)
    said = excerpt(_unquoted(found[1]) if found else text, 300) or sentence("no details")
    kind = _kind(response.status, text)
    return SampleError(
        kind,
        sentence("HTTP {status}: {said}", status=response.status, said=said),
        _delay(response.headers, text),
    )


def _text(response: Response) -> str:
    return response.body[:20_000].decode(errors="replace")


def _unquoted(literal: str) -> str:
    import json

    try:
        return str(json.loads(literal)).encode(errors="replace").decode()
    except ValueError:
        return literal


def _kind(status: int, text: str) -> FailureKind:
    if status == 402 or (_OUT_OF_MONEY.search(text) and not _PER_MINUTE.search(text)):
        return "quota"
    if status == 400 and "arrearage" in text.lower():
        return "quota"
    if status in (401, 403, 407) or _BAD_KEY.search(text):
        return "auth"
    if status == 400 and "No connected db" in text:  # LiteLLM, of any key but its master key
        return "auth"
    if status == 429:
        return "rate_limit"
    if _OVERFLOW.search(text):
        return "overflow"
    if status in (404, 405, 501) or 300 <= status < 400:
        return "not_found"
    if status == 400 and _NO_MODEL.search(text):
        return "not_found"
    return "server" if status < 300 or status >= 500 or status in (408, 409) else "request"


def _delay(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that the endpoint asks us to wait."""
    in_body = _BODY_DELAY.search(text)
    stated = headers.get("retry-after")
    for value, unit in (
        (headers.get("retry-after-ms"), 0.001),
        (stated, 1),
        (in_body and in_body[1], 1),
    ):
        try:
            if math.isfinite(seconds := float(value or "nan")):
                return max(0.0, seconds * unit)
        except ValueError:
            continue
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(stated)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
