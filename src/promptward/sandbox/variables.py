"""The environment variables from which model clients take their base URL."""

import os

# Calls that were meant for a particular vendor have this in their path, so that the key which
# comes with them is not sent on to the suite's endpoint.
VENDOR_PATH = "/vendor"
ANTHROPIC_PATH = f"{VENDOR_PATH}/anthropic"

# Clients refuse to start without a key. This one is never sent on.
PLACEHOLDER_KEY = "promptward-sandbox"

_GENERAL = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "LLM_BASE_URL")
_ANTHROPIC = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL")
# Other clients that add the API's version to the URL themselves.
_WITHOUT_VERSION = (
    "ANTHROPIC_AWS_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
    "ANTHROPIC_GOOGLE_CLOUD_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "CO_API_URL",
    "COHERE_API_BASE",
    "GEMINI_API_BASE",
    "GOOGLE_GEMINI_BASE_URL",
    "GOOGLE_VERTEX_BASE_URL",
    "GROQ_BASE_URL",
    "OLLAMA_API_BASE",
    "OLLAMA_HOST",
)
_WITH_VERSION = (
    "DASHSCOPE_API_BASE",
    "DASHSCOPE_BASE_URL",
    "DASHSCOPE_HTTP_BASE_URL",
    "DEEPSEEK_API_BASE",
    "DEEPSEEK_BASE_URL",
    "GROQ_API_BASE",
    "MISTRAL_API_BASE",
    "MISTRAL_BASE_URL",
    "MOONSHOT_API_BASE",
    "OPENROUTER_API_BASE",
    "TOGETHER_BASE_URL",
    "XAI_API_BASE",
    "ZAI_BASE_URL",
    "ZHIPUAI_BASE_URL",
)
# Azure has no default address, and applications take these variables as the sign to use it.
_ONLY_IF_SET = ("ANTHROPIC_FOUNDRY_BASE_URL", "AZURE_API_BASE", "AZURE_OPENAI_ENDPOINT")


def url_variables(url: str) -> dict[str, str]:
    """Each variable with `url`, which ends in /v1, in the form that its client expects."""
    vendor = url.removesuffix("/v1") + VENDOR_PATH
    variables = dict.fromkeys(_GENERAL, url)
    variables |= dict.fromkeys(_ANTHROPIC, url.removesuffix("/v1") + ANTHROPIC_PATH)
    variables |= dict.fromkeys(_WITHOUT_VERSION, vendor)
    variables |= dict.fromkeys(_WITH_VERSION, f"{vendor}/v1")
    return variables | {name: vendor for name in _ONLY_IF_SET if os.environ.get(name)}
