"""Spring AI's chat options, in the spellings of 1.x and 2.0."""

import math
import re
from typing import Any

from promptward.core.model import Model
from promptward.files.nodes import Bare
from promptward.files.typed import convert
from promptward.integrations.spring.documents import Value, relaxed
from promptward.integrations.spring.environment import Environment
from promptward.integrations.spring.placeholders import is_secret

_SELECTOR = "spring.ai.model.chat"
_OPTION = re.compile(r"spring\.ai\.([\w.-]+?)\.chat\.(?:options\.)?(.+)", re.IGNORECASE)
_CONNECTION = ("baseurl", "completionspath", "enabled", "projectid", "organizationid")
_SYNONYMS = {
    "deploymentname": "model",
    "numpredict": "max-tokens",
    "maxoutputtokens": "max-tokens",
    "stopsequences": "stop",
}
_TRUE, _FALSE = ("true", "on", "yes"), ("false", "off", "no")
_BOOLEANS = dict.fromkeys(_TRUE, "true") | dict.fromkeys(_FALSE, "false")
_LIMITS = ("max_tokens", "max_completion_tokens")
_SAMPLING = ("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty")
_SETTINGS = {relaxed(name): name for name in _LIMITS + _SAMPLING}


def chat_options(environment: Environment) -> dict[str, list[Value]]:
    """Return the options by kebab-case name. A second provider's start with its name."""
    selector = environment.get(_SELECTOR)
    found = {"provider": selector} if selector else {}
    for number, (provider, options) in enumerate(_by_provider(environment).items()):
        prefix = f"{provider}." if number else ""
        found |= {prefix + name: values for name, values in options.items()}
    return found


def _by_provider(environment: Environment) -> dict[str, dict[str, list[Value]]]:
    selector = environment.get(_SELECTOR)
    chosen = relaxed(environment.filled(selector[-1]).text) if selector else ""
    providers: dict[str, dict[str, list[Value]]] = {}
    for document in environment.documents:
        for values in document.settings.values():
            found = _OPTION.fullmatch(re.split(r"\[\d+\]", values[0].key)[0])
            if not found or is_secret(values[0].key) or relaxed(found[2]) in _CONNECTION:
                continue
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", found[2]).lower()
            provider = found[1].lower().replace(".", "-")
            if relaxed(provider).startswith(chosen):
                providers.setdefault(provider, {})[_SYNONYMS.get(relaxed(name), name)] = values
    return providers


def comparable(text: str) -> str:
    """Return one spelling of a value: 0.70 as 0.7, TRUE and on as true."""
    if re.fullmatch(r"\s*[-+]?[0-9]*\.[0-9]+\s*", text) and math.isfinite(float(text)):
        return repr(float(text)).removesuffix(".0")
    return _BOOLEANS.get(text.lower(), text)


def model_of(environment: Environment) -> Model:
    """Return the model name and parameters. The endpoint and its key are left to the suite."""
    model, providers = Model(), list(_by_provider(environment).values())
    # Among several providers, only the code knows which one gets this prompt.
    for name, values in providers[0].items() if len(providers) == 1 else []:
        filled = [environment.filled(value) for value in values]
        text = filled[-1].text.strip()
        if any(each.unresolved for each in filled) or not text:
            continue
        setting: dict[str, Any] = {}
        if relaxed(name) in _SETTINGS:
            setting[_SETTINGS[relaxed(name)]] = Bare(comparable(text))
        elif name in ("model", "reasoning-effort"):
            setting["name" if name == "model" else "reasoning_effort"] = text
        elif name == "stop":
            is_list = values[0].key.endswith("]")
            setting["stop"] = [each.text for each in filled] if is_list else text.split(",")
        elif name == "response-format.type" and text.lower() == "json_object":
            setting["response_format"] = {"type": "json_object"}
        model = convert(setting, Model, values[0].key, values[0].where).over(model)
    return model
