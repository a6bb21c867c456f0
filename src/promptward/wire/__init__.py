"""The protocols in which models are called, one module each. Nothing here does I/O.

Each line of FORMATS is a name that `model.provider` takes. The sandbox serves those whose class
is a ServedFormat.
"""

from functools import cache

from promptward.files.reference import load_reference
from promptward.wire.base import ServedFormat, WireFormat

FORMATS = {
    "openai": "openai_chat:OpenAIChat",
    "openai-responses": "responses_served:ServedResponses",
    "openai-embeddings": "embeddings:Similarities",
    "openai-vectors": "embeddings:Vectors",
    "anthropic": "anthropic_served:ServedAnthropic",
}


@cache
def load_format(reference: str) -> WireFormat:
    """The format that `module:Class` names in this package."""
    wire: WireFormat = load_reference(f"{__name__}.{reference}")()
    return wire


def served_formats() -> list[ServedFormat]:
    """The formats in which an application can call the sandbox."""
    formats = map(load_format, FORMATS.values())
    return [wire for wire in formats if isinstance(wire, ServedFormat)]
