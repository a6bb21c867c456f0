"""Whose fault a Dify failure is: the app's, which fails a case, or a service's, which does not."""

import re

from promptward.core.errors import FailureKind, SampleError
from promptward.core.sentence import joined, remarked, sentence
from promptward.core.text import excerpt
from promptward.targets.application import CrashError
from promptward.transport.failures import failure
from promptward.transport.http import Response

_MODE_ADVICE = sentence("Set the target's \"mode\" to the app's: chat, completion or workflow.")
# Faults of the set-up or the provider, which say nothing about the app's behaviour.
CODES: dict[str, tuple[FailureKind, str]] = {
    "unauthorized": ("auth", sentence("Check the app's key.")),
    "not_chat_app": ("not_found", _MODE_ADVICE),
    "not_completion_app": ("not_found", _MODE_ADVICE),
    "not_workflow_app": ("not_found", _MODE_ADVICE),
    "app_unavailable": ("not_found", _MODE_ADVICE),
    "provider_not_initialize": ("auth", ""),
    "model_currently_not_support": ("not_found", ""),
    "provider_quota_exceeded": ("quota", ""),
    "rate_limit_error": ("quota", ""),
    "too_many_requests": ("rate_limit", ""),
    "internal_server_error": ("server", ""),
}
# A model's failure reaches the app's caller as text only.
_ERROR_TYPES: dict[FailureKind, re.Pattern[str]] = {
    "rate_limit": re.compile(r"Rate ?Limit ?Error"),
    "server": re.compile(
        r"(?:(?:Server|Service) ?Unavailable|Connection|PluginDaemonInternalServer) ?Error"
        r"|Plugin Daemon Service failed"
    ),
    "auth": re.compile(
        r"Authorization ?Error|AuthenticationError|Incorrect model credentials"
        r"|credentials is not initialized"
    ),
    "quota": re.compile(r"Model provider \S+ quota exceeded"),
}
_FROM_PLUGIN = re.compile(r"\[[\w/-]+\] [A-Za-z ]{0,20}Error|Invoke\w{0,20}Error")
_STATUS = re.compile(r"(?:status|error)[ _]code\W{1,6}([45]\d\d)\b", re.IGNORECASE)
_TIMED_OUT = re.compile(r"timed out|Timeout ?Error|MAX_REQUEST_TIMEOUT")
_OWN_CODE = ("code", "template-transform")
_CALL_A_MODEL = ("llm", "question-classifier", "parameter-extractor", "knowledge-retrieval")


def failed(code: str, message: str, node: str = "", node_type: str = "") -> Exception:
    """The exception for a failure that Dify reports, perhaps of a node."""
    said = (sentence('the node "{node}" failed: ', node=node) if node else "") + (
        excerpt(message, 300) or code
    )
    if code in CODES:
        kind, advice = CODES[code]
        return SampleError(
            kind,
            joined(
                " ", filter(None, [sentence("{message}.", message=remarked(said, code)), advice])
            ),
        )
    outage = None if node_type in _OWN_CODE else _outage(message, code, node_type)
    return SampleError(outage, said) if outage else CrashError(said)


def _outage(message: str, code: str, node_type: str) -> FailureKind | None:
    """The kind of a provider's failure. None for any other, and for a request that it refused."""
    from_model = code == "completion_request_error" or node_type in _CALL_A_MODEL
    named = next((kind for kind, name in _ERROR_TYPES.items() if name.search(message)), None)
    if from_model or _FROM_PLUGIN.search(message):
        status = _STATUS.search(message)
        if not status and (named or _TIMED_OUT.search(message)):
            return named or "server"
        kind = failure(Response(int(status[1]) if status else 400, {}, message.encode())).kind
        # What a tool does not find is an order or a page, not the model.
        if kind not in ("request", "overflow") and (kind, node_type) != ("not_found", "tool"):
            return kind
    elif "Traceback (most recent call last)" in message:  # a code node's, in a blocking reply
        return None
    return named
