"""A provider as model settings. No key is copied, and no URL is called."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from promptward.core.errors import Where
from promptward.core.text import listed
from promptward.integrations.promptfoo.ledger import Ledger, Unconvertible
from promptward.integrations.promptfoo.references import References, is_file
from promptward.integrations.promptfoo.values import stringified

ECHO = "echo_provider:reply"

_HOSTED = {
    "openrouter": "https://openrouter.ai/api/v1",
    "groq": "https://api.groq.com/openai/v1",
    "mistral": "https://api.mistral.ai/v1",
    "xai": "https://api.x.ai/v1",
}
_VENDORS = {name: name for name in ("openai", "anthropic", "azure", "deepseek", "ollama")}
_VENDORS |= {"azureopenai": "azure", "google": "gemini", "alibaba": "qwen", "dashscope": "qwen"}
_KINDS = ("chat", "messages", "responses", "embedding", "embeddings")
_OTHER_KINDS = ("completion", "assistant", "image", "realtime", "moderation", "live", "agents")
_PARAMETERS = (
    *("temperature", "top_p", "max_tokens", "max_completion_tokens", "seed", "stop"),
    *("presence_penalty", "frequency_penalty", "reasoning_effort", "response_format"),
)
_EXTRA = ("tool_choice", "verbosity", "top_k", "thinking", "reasoning", "service_tier", "user")
_RENAMED = {
    "num_predict": "max_tokens",
    "maxOutputTokens": "max_tokens",
    "max_output_tokens": "max_tokens",
    "topP": "top_p",
    "stopSequences": "stop",
    "stop_sequences": "stop",
    "apiKeyEnvar": "api_key_env",
    "maxRetries": "retries",
}
_WITHOUT_EFFECT = ("apiKeyRequired", "showThinking", "cost", "inputCost", "outputCost")
_REASONS = re.compile(r"(.*/)?(gpt-[5-9]|o[134])")
_ENV = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")


@dataclass(frozen=True)
class SourceProvider:
    where: Where
    id: str
    label: str = ""
    config: dict[str, Any] = field(default_factory=dict)
    prompts: Any = None
    transform: Any = None

    @property
    def name(self) -> str:
        """Safe to print: a URL or a command may hold a key."""
        vendor = self.id.partition(":")[0]
        return self.id if re.fullmatch(r"(?!exec:)[\w.-]+(:\w[\w./:@-]*)?", self.id) else vendor

    def is_among(self, wanted: Any) -> bool:
        return wanted is None or any(
            own == name or own.startswith(name[:-1] if name.endswith("*") else f"{name}:")
            for name in map(str, wanted if isinstance(wanted, list) else [wanted])
            for own in (self.id, self.label)
        )


def read_provider(data: Any, where: Where) -> SourceProvider:
    if not isinstance(data, dict):
        return SourceProvider(where, str(data))
    if "id" not in data and len(data) == 1:
        [(name, options)] = data.items()
        data = (options if isinstance(options, dict) else {}) | {"id": name}
    config = data.get("config")
    return SourceProvider(
        where,
        str(data.get("id")),
        str(data.get("label") or ""),
        config if isinstance(config, dict) else {},
        data.get("prompts"),
        data.get("transform"),
    )


@dataclass
class Settings:
    model: dict[str, Any] = field(default_factory=dict)
    tools: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def model_settings(provider: SourceProvider, references: References, ledger: Ledger) -> Settings:
    if provider.id == "echo":
        return Settings({"provider": ECHO})
    settings = Settings(_named(provider))
    model, config = settings.model, dict(provider.config)
    if isinstance(config.get("generationConfig"), dict):
        config |= config.pop("generationConfig")
    omit_defaults = config.pop("omitDefaults", False)
    for written, value in config.items():
        key = _RENAMED.get(written, written)
        if value is None or key in _WITHOUT_EFFECT:
            continue
        if key in ("tools", "response_format") and is_file(value):
            value = references.content(value, provider.where)
        if key in ("deploymentName", "apiVersion") and model.get("provider") == "azure":
            continue  # the id names the deployment, and Azure's v1 API has no versions
        if key == "apiKey":
            _take_key(str(value), model, provider.where, ledger)
        elif key in ("apiBaseUrl", "apiHost"):
            model["base_url"] = _base_url(str(value), key, model)
        elif key == "headers" and isinstance(value, dict):
            model["headers"] = _headers(value, provider.where, ledger)
        elif re.search(r'\{[{%]|"file://', stringified(value)):
            settings.left_out.append(written)
        elif key in (*_PARAMETERS, "api_key_env", "retries"):
            model[key] = value
        elif key == "responseMimeType" and value == "application/json":
            model["response_format"] = {"type": "json_object"}
        elif key in _EXTRA or (key == "passthrough" and isinstance(value, dict)):
            model.setdefault("extra", {}).update(value if key == "passthrough" else {key: value})
        elif key == "tools":
            settings.tools = [_tool(tool) for tool in (value if isinstance(value, list) else [0])]
        else:
            settings.left_out.append(written)
    if not omit_defaults and not provider.id.startswith(("ollama", "google", "mistral")):
        model.setdefault("temperature", 0)
        model.setdefault("max_tokens", 1024)
    if _REASONS.match(model["name"]):  # these refuse both, so promptfoo sends neither
        model.pop("temperature", None)
        model.pop("max_tokens", None)
    return settings


def _named(provider: SourceProvider) -> dict[str, Any]:
    vendor, _, name = _ENV.sub(r"${\1}", provider.id).partition(":")
    kind, _, rest = name.partition(":")
    if vendor not in (*_VENDORS, *_HOSTED) or kind in _OTHER_KINDS:
        raise Unconvertible('no such provider is built in. Set "model" or "target" yourself')
    if not (name := rest if kind in _KINDS else name):
        raise Unconvertible('it names no model. Set "model" yourself')
    if vendor in _HOSTED:
        key = f"{vendor.upper()}_API_KEY"
        return {"name": name, "base_url": _HOSTED[vendor], "api_key_env": key}
    responses = (vendor, kind) == ("openai", "responses")
    return {"name": name, "provider": "openai-responses" if responses else _VENDORS[vendor]}


def _take_key(value: str, model: dict[str, Any], where: Where, ledger: Ledger) -> None:
    if named := _ENV.fullmatch(value.strip()):
        model["api_key_env"] = named[1]
        return
    # A variable of its own, so that a vendor's key is never sent to another host.
    model["api_key_env"] = variable = _variable(f"{model['name']}_api_key")
    ledger.note(where, f'"apiKey" was not copied. If the endpoint needs it, set {variable}')


def _variable(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", name.upper()).lstrip("_0123456789")


def _base_url(value: str, key: str, model: dict[str, Any]) -> str:
    url = _ENV.sub(r"${\1}", value)
    if key == "apiHost" and "://" not in url:
        url = f"https://{url}" + ("" if model.get("provider") == "azure" else "/v1")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise Unconvertible(f'its "{key}" is no URL') from None
    if "@" in parts.netloc or parts.query or "{{" in url:
        raise Unconvertible(f'its "{key}" may hold a secret. Set "model" yourself')
    return url


def _headers(headers: dict[str, Any], where: Where, ledger: Ledger) -> dict[str, str]:
    """Any header may be a secret, so each value comes from the environment."""
    written, variables = {}, []
    for name, value in headers.items():
        if _ENV.search(str(value)):
            written[name] = _ENV.sub(r"${\1}", str(value))
        else:
            variables.append(_variable(f"header_{name}"))
            written[name] = f"${{{variables[-1]}}}"
    if variables:
        ledger.note(where, f"the values of its headers were not copied. Set {listed(variables)}")
    return written


def _tool(tool: Any) -> dict[str, Any]:
    function = tool.get("function", tool) if isinstance(tool, dict) else None
    if not isinstance(function, dict) or not function.get("name"):
        raise Unconvertible("one of its tools is no function")
    function = {"parameters": function.get("input_schema")} | function
    return {
        key: function[key] for key in ("name", "description", "parameters") if function.get(key)
    }
