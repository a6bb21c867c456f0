"""The ways in which a model's reply goes wrong."""

from collections.abc import Callable

from msgspec import structs

from promptward.core.application import FaultKind
from promptward.core.call import Reply

# Errors, as status, code and message. These never reach the model; None is never answered.
OUTAGES: dict[FaultKind, tuple[int, str, str] | None] = {
    "rate_limit": (429, "rate_limit_exceeded", "Rate limit reached for requests."),
    "server_error": (500, "server_error", "The server had an error."),
    "timeout": None,
}

# Nor do these, so they cost nothing and need no recording.
STAND_INS: dict[FaultKind, Reply] = {
    "empty": Reply(""),
    "prose": Reply("Sure! Let me think about that and get back to you."),
    "wrong_shape": Reply('[{"unexpected": null}]'),
}


def damaged(reply: Reply, kind: FaultKind) -> Reply:
    """The model's own reply, truncated or turned to mojibake."""
    if kind == "truncated":
        return structs.replace(_changed(reply, lambda t: t[: len(t) // 2]), finish="length")
    return _changed(reply, _mojibake)


def without_body(reply: Reply) -> Reply:
    """A reply without the provider's own response, which only its recording keeps."""
    return structs.replace(reply, protocol="", body={})


def _changed(reply: Reply, change: Callable[[str], str]) -> Reply:
    calls = [structs.replace(call, arguments=change(call.arguments)) for call in reply.tool_calls]
    return structs.replace(without_body(reply), text=change(reply.text), tool_calls=calls, echo={})


def _mojibake(text: str) -> str:
    """`text` as UTF-8 read as Windows-1252. ASCII would survive that, so gains accents first."""
    if text.isascii():
        text = text.translate(str.maketrans("aeiou", "áéíóú"))
    return text.encode().decode("cp1252", errors="replace")
