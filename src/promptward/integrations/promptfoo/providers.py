"""A provider as model settings. No key is copied, and no URL is called."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from promptward.core.errors import Where
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.integrations.promptfoo import VOCABULARY
from promptward.integrations.promptfoo.ledger import ImportLedger, Unconvertible
from promptward.integrations.promptfoo.references import References, is_file
from promptward.integrations.promptfoo.values import stringified

ECHO = "echo_provider:reply"

_KNOWN = VOCABULARY["provider"]
_REASONING_MODEL = re.compile(r"(.*/)?(gpt-[5-9]|o[134])")
_ENV = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")


@dataclass(frozen=True)
class SourceProvider:
    """A provider as the config writes it."""

    where: Where
    id: str
    label: str = ""
    config: dict[str, Any] = field(default_factory=dict)
    prompts: Any = None
    transform: Any = None

    @property
    def name(self) -> str:
        """The id, or only its vendor where the rest is a URL or command that may hold a key."""
        vendor = self.id.partition(":")[0]
        return self.id if re.fullmatch(r"(?!exec:)[\w.-]+(:\w[\w./:@-]*)?", self.id) else vendor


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
class ModelSettings:
    """A provider's model and tools, and the names of its settings that have no equivalent."""

    model: dict[str, Any] = field(default_factory=dict)
    tools: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def model_settings(
    provider: SourceProvider, references: References, ledger: ImportLedger
) -> ModelSettings:
    """The settings that send the same requests as `provider`."""
    if provider.id == "echo":
        return ModelSettings({"provider": ECHO})
    settings = ModelSettings(_named(provider))
    model, config = settings.model, dict(provider.config)
    if isinstance(config.get("generationConfig"), dict):
        config |= config.pop("generationConfig")
    omit_defaults = config.pop("omitDefaults", False)
    for written, value in config.items():
        key = _KNOWN["renamed"].get(written, written)
        if value is None or key in _KNOWN["idle"]:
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
        elif key in _KNOWN["parameters"]:
            model[key] = value
        elif key == "responseMimeType" and value == "application/json":
            model["response_format"] = {"type": "json_object"}
        elif key in _KNOWN["extra"] or (key == "passthrough" and isinstance(value, dict)):
            model.setdefault("extra", {}).update(value if key == "passthrough" else {key: value})
        elif key == "tools":
            settings.tools = [_tool(tool) for tool in (value if isinstance(value, list) else [0])]
        else:
            settings.left_out.append(written)
    if not omit_defaults and not provider.id.startswith(("ollama", "google", "mistral")):
        model.setdefault("temperature", 0)
        model.setdefault("max_tokens", 1024)
    if _REASONING_MODEL.match(model["name"]):  # these refuse both, so promptfoo sends neither
        model.pop("temperature", None)
        model.pop("max_tokens", None)
    return settings


def _named(provider: SourceProvider) -> dict[str, Any]:
    """The model's name and vendor, from a provider's id."""
    vendor, _, name = _ENV.sub(r"${\1}", provider.id).partition(":")
    kind, _, rest = name.partition(":")
    if vendor not in _KNOWN["vendors"] | _KNOWN["hosted"] or kind in _KNOWN["other_kinds"]:
        raise Unconvertible(
            sentence('no such provider is built in. Set "model" or "target" yourself')
        )
    if kind in _KNOWN["kinds"]:
        name = rest
    if not name:
        raise Unconvertible(sentence('it names no model. Set "model" yourself'))
    if url := _KNOWN["hosted"].get(vendor):
        return {"name": name, "base_url": url, "api_key_env": f"{vendor.upper()}_API_KEY"}
    if (vendor, kind) == ("openai", "responses"):
        return {"name": name, "provider": "openai-responses"}
    return {"name": name, "provider": _KNOWN["vendors"][vendor]}


def _take_key(value: str, model: dict[str, Any], where: Where, ledger: ImportLedger) -> None:
    if named := _ENV.fullmatch(value.strip()):
        model["api_key_env"] = named[1]
        return
    # A variable of its own, so that a vendor's key is never sent to another host.
    model["api_key_env"] = variable = _variable(f"{model['name']}_api_key")
    ledger.note(
        where,
        sentence(
            '"apiKey" was not copied. If the endpoint needs it, set {variable}', variable=variable
        ),
    )


def _variable(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", name.upper()).lstrip("_0123456789")


def _base_url(value: str, key: str, model: dict[str, Any]) -> str:
    url = _ENV.sub(r"${\1}", value)
    if key == "apiHost" and "://" not in url:
        url = f"https://{url}" + ("" if model.get("provider") == "azure" else "/v1")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise Unconvertible(sentence('its "{key}" is no URL', key=key)) from None
    if "@" in parts.netloc or parts.query or "{{" in url:
        raise Unconvertible(
            sentence('its "{key}" may hold a secret. Set "model" yourself', key=key)
        )
    return url


def _headers(headers: dict[str, Any], where: Where, ledger: ImportLedger) -> dict[str, str]:
    """The headers, with an environment variable for each value, since any may be a secret."""
    written, variables = {}, []
    for name, value in headers.items():
        if _ENV.search(str(value)):
            written[name] = _ENV.sub(r"${\1}", str(value))
        else:
            variables.append(_variable(f"header_{name}"))
            written[name] = f"${{{variables[-1]}}}"
    if variables:
        ledger.note(
            where,
            sentence(
                "the values of its headers were not copied. Set {variables}",
                variables=listed(variables),
            ),
        )
    return written


def _tool(tool: Any) -> dict[str, Any]:
    function = tool.get("function", tool) if isinstance(tool, dict) else None
    if not isinstance(function, dict) or not function.get("name"):
        raise Unconvertible(sentence("one of its tools is no function"))
    function = {"parameters": function.get("input_schema")} | function
    keys = ("name", "description", "parameters")
    return {key: function[key] for key in keys if function.get(key)}
