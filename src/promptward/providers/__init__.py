"""Who answers model calls, by the names that `model.provider` takes."""

from collections.abc import Callable
from typing import NamedTuple

from promptward.core.application import VECTORS
from promptward.core.model import Model
from promptward.providers.addresses import azure_root, versioned_root
from promptward.wire import FORMATS


class Preset(NamedTuple):
    """A wire format, and where a service and its key are found unless the user says."""

    wire: str  # module:Class, in the package wire
    url: str = ""
    keys: tuple[str, ...] = ("LLM_API_KEY",)  # its own variables: no key goes to another vendor
    urls: tuple[str, ...] = ()
    key_header: str = ""  # by default, the key is a bearer token
    root: Callable[[Model], str] = lambda model: ""  # between the base URL and the format's path

    def key_headers(self, key: str) -> dict[str, str]:
        if not key:
            return {}
        return {self.key_header: key} if self.key_header else {"authorization": f"Bearer {key}"}


DEFAULT_PROVIDER = "openai"
# These roles ask a provider's address, with its key, in a format of their own.
ROLE_FORMATS = {"embeddings": "openai-embeddings", VECTORS: "openai-vectors"}
WITHOUT_EMBEDDINGS = ("anthropic", "deepseek")
# Whose dialect an OpenAI-compatible address speaks, where no provider is named.
HOSTS = {
    "api.deepseek.com": "deepseek",
    "dashscope.aliyuncs.com": "qwen",
    "dashscope-intl.aliyuncs.com": "qwen",
    "api.stepfun.com": "stepfun",
    "api.stepfun.ai": "stepfun",
    "generativelanguage.googleapis.com": "gemini",
}

_OPENAI = (
    "https://api.openai.com/v1",
    ("LLM_API_KEY", "OPENAI_API_KEY"),
    ("LLM_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE"),
)
_CHAT, _JSON_MODE_CHAT = FORMATS["openai"], "dialects:JsonModeChat"

PROVIDERS = {name: Preset(wire, urls=("LLM_BASE_URL",)) for name, wire in FORMATS.items()} | {
    "openai": Preset(_CHAT, *_OPENAI),
    "openai-responses": Preset(FORMATS["openai-responses"], *_OPENAI),
    "openai-embeddings": Preset(FORMATS["openai-embeddings"], *_OPENAI),
    "openai-vectors": Preset(FORMATS["openai-vectors"], *_OPENAI),
    "anthropic": Preset(
        FORMATS["anthropic"],
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL",),
        "x-api-key",
        versioned_root,
    ),
    "azure": Preset(
        _CHAT, "", ("AZURE_OPENAI_API_KEY",), ("AZURE_OPENAI_ENDPOINT",), "api-key", azure_root
    ),
    "deepseek": Preset("dialects:DeepSeek", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",)),
    "qwen": Preset(
        _JSON_MODE_CHAT, "https://dashscope.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_API_KEY",)
    ),
    "stepfun": Preset(
        _JSON_MODE_CHAT, "https://api.stepfun.com/v1", ("STEP_API_KEY", "STEPFUN_API_KEY")
    ),
    "gemini": Preset(
        "dialects:Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    "ollama": Preset("dialects:OlderChat", "http://localhost:11434/v1", ("OLLAMA_API_KEY",)),
    "vllm": Preset(_CHAT, "http://localhost:8000/v1", ("VLLM_API_KEY",)),
}
