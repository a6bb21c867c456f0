"""A JSON Schema in the subset that Anthropic's structured output accepts."""

from typing import Any

import msgspec

from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.wire.base import JsonObject

_AS_WRITTEN = ("type", "enum", "const", "required", "title", "description", "$ref")
_FOR_VALIDATORS = ("$schema", "$id", "$comment", "additionalProperties")
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6")


def accepted_schema(schema: Any) -> Any:
    """`schema` with every object closed, and each rule that cannot be enforced as description."""
    if not isinstance(schema, dict):
        return schema
    kept: JsonObject = {}
    described: JsonObject = {}
    for key, value in schema.items():
        if key in ("properties", "$defs", "definitions"):
            kept[key] = {name: accepted_schema(part) for name, part in value.items()}
        elif key in ("anyOf", "oneOf", "allOf"):
            kept[key.replace("oneOf", "anyOf")] = list(map(accepted_schema, value))
        elif key == "items" and isinstance(value, dict):
            kept[key] = accepted_schema(value)
        elif _is_accepted(key, value):
            kept[key] = value
        elif key not in _FOR_VALIDATORS:
            described[key] = value
    if "properties" in schema or "object" in schema.get("type", ""):
        if not schema.get("properties") and schema.get("additionalProperties") is not False:
            # Closed, it could only ever be empty.
            problem = sentence('Anthropic needs "properties" for every object in a schema')
            raise SampleError("request", problem)
        kept["additionalProperties"] = False
    if described:
        rules = msgspec.json.encode(described).decode()
        kept["description"] = f"{kept.get('description', '')}\n\n{rules}".lstrip()
    return kept


def _is_accepted(key: str, value: Any) -> bool:
    if key == "format":
        return value in (*_FORMATS, "uuid")
    return value in (0, 1) if key == "minItems" else key in _AS_WRITTEN
