"""In which protocol an application's call goes on, and where a Messages call goes."""

import os
from functools import lru_cache
from urllib.parse import urlsplit

from msgspec import structs

from promptward.core.call import Ask
from promptward.core.model import Model
from promptward.providers import DEFAULT_PROVIDER, HOSTS, PROVIDERS, ROLE_FORMATS
from promptward.providers.settings import first_set
from promptward.wire import load_format, served_formats
from promptward.wire.base import JsonObject, WireFormat
from promptward.wire.conversation import ConversationFormat
from promptward.wire.dify_plugins import as_its_plugin_sends

MESSAGES, RESPONSES, _CHAT = "/messages", "/responses", "/chat/completions"
_ADAPTED = (
    "response_format",
    "json_schema",
    "additionalProperties",
    "reasoning_content",
)


def outgoing(ask: Ask) -> tuple[WireFormat, JsonObject, dict[str, str]]:
    """The format, body and further headers in which to send a call."""
    model, request, written = ask.model, as_its_plugin_sends(ask.seeded().request), ask.written
    wire = _format_of(model, ask.role)
    live = structs.replace(model, stream=True) if written and written.listener else model
    # A typed request is a chat request, so one that came as such needs no more care.
    if written and written.protocol != _CHAT:
        came = next(served for served in served_formats() if served.path == written.protocol)
        assert isinstance(came, ConversationFormat)
        if came.path == wire.path or (came.path == RESPONSES and _serves_responses(model)):
            return came, came.forward(live, request, written.body), written.headers
        request = came.portable(request)
    # What the service would refuse of an application in production, it must refuse here.
    if not written or written.protocol != wire.path:
        return wire, wire.encode_request(model, wire.adapted(model, request)), {}
    return wire, wire.encode_request(live, request), {}


def _format_of(model: Model, role: str) -> WireFormat:
    provider = ROLE_FORMATS.get(role) or model.provider or DEFAULT_PROVIDER
    if provider == DEFAULT_PROVIDER:
        provider = HOSTS.get(_host(model.base_url), provider)
    return load_format(PROVIDERS[provider].wire)


def lacks_dialect(ask: Ask, refusal: str) -> bool:
    """Whether a call in the plain chat format was refused for what a provider's dialect adapts."""
    return (
        not ask.written
        and _format_of(ask.model, ask.role) is load_format(PROVIDERS[DEFAULT_PROVIDER].wire)
        and ask.model.provider in (None, DEFAULT_PROVIDER)
        and _host(ask.model.base_url) != "api.openai.com"
        and any(field in refusal for field in _ADAPTED)
    )


@lru_cache(maxsize=64)
def _host(url: str | None) -> str:
    return urlsplit(url or "").hostname or ""


def _serves_responses(model: Model) -> bool:
    """Whether the endpoint is OpenAI's, or the one that OpenAI's SDK would call by itself."""
    if model.provider not in (None, DEFAULT_PROVIDER):
        return False
    usual = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    return model.base_url == usual or _host(model.base_url) == "api.openai.com"


def anthropic_address() -> str | None:
    """Where Anthropic's clients would call by themselves, if the environment sets them up."""
    if url := first_set("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"):
        return url.rstrip("/")
    has_key = first_set("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    return PROVIDERS["anthropic"].url if has_key else None


def messages_model(model: Model) -> Model:
    """Who answers a Messages call: `model` if it says where it is, else the user's Anthropic."""
    stated = model.provider or model.base_url or model.api_key_env or model.headers
    if stated or first_set("LLM_BASE_URL") or not (address := anthropic_address()):
        return model
    return Model(provider="anthropic", base_url=address).over(model)
