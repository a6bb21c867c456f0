"""A Dify node's settings are those of a model plugin, which translates some for its service."""

from typing import Any

from msgspec import structs

from promptward.core.call import Request
from promptward.core.model import PARAMETERS, Model
from promptward.core.prompt import Prompt
from promptward.wire.base import JsonObject

_OUTPUT_LIMITS = ("max_new_tokens", "max_output_tokens", "max_tokens_to_sample", "num_predict")
_SWITCHES_THINKING = ("anthropic", "deepseek", "moonshot", "zhipuai")
_QWEN_SETTINGS = ("enable_thinking", "thinking_budget", "repetition_penalty")
_AS_THEY_ARE = {
    "anthropic": ("top_k",),
    "siliconflow": ("top_k", *_QWEN_SETTINGS),
    "tongyi": ("top_k", "enable_search", *_QWEN_SETTINGS),
    "zhipuai": ("do_sample",),
}
_LEAST_THINKING_BUDGET = 1024


def as_its_plugin_sends(request: Request) -> Request:
    """`request` with the settings of its Dify plugin, if it has one, in the service's terms."""
    if not request.plugin:
        return request
    rest, translated = _translated(request.plugin, request.parameters)
    return structs.replace(request, parameters=translated | rest)


def translated_model(prompt: Prompt) -> Model:
    """A prompt's model with its settings in the service's terms, for a call that needs no tool."""
    if not (prompt.script and prompt.script.plugin):
        return prompt.model
    rest, translated = _translated(prompt.script.plugin, prompt.model.parameters())
    fields = translated | rest
    fields.pop("tools", None)
    named = {name: fields.pop(name, None) for name in PARAMETERS if name not in prompt.model.extra}
    return structs.replace(prompt.model, **named, extra=fields)


def unknown_settings(plugin: str, settings: JsonObject) -> list[str]:
    """The settings of which it is not known how this plugin sends them."""
    rest = _translated(plugin, settings)[0]
    return [name for name in rest if name not in _AS_THEY_ARE.get(plugin, ())]


def _translated(plugin: str, settings: JsonObject) -> tuple[JsonObject, JsonObject]:
    """The settings that have no translation, and the fields that stand for the others."""
    rest, fields = dict(settings), dict[str, Any]()
    for name in _OUTPUT_LIMITS:
        if name in rest:
            fields["max_tokens"] = rest.pop(name)
    if plugin in _SWITCHES_THINKING and isinstance(rest.get("thinking"), bool):
        thinks = rest.pop("thinking")
        fields["thinking"] = {"type": "enabled" if thinks else "disabled"}
        if plugin == "anthropic":
            budget = rest.pop("thinking_budget", _LEAST_THINKING_BUDGET)
            if thinks:  # which allows no say in sampling
                fields["thinking"]["budget_tokens"] = budget
                rest = {k: v for k, v in rest.items() if k not in ("temperature", "top_p", "top_k")}
    if plugin == "zhipuai" and rest.pop("web_search", False):
        search = {"enable": True, "search_engine": "search_pro"}
        fields["tools"] = [{"type": "web_search", "web_search": search}]
    return rest, fields
