"""The plain data that the pages' scripts are given."""

from typing import Any

import msgspec

View = dict[str, Any]


def filled(**fields: Any) -> View:
    """Return a view of the fields that are not empty."""
    return {name: value for name, value in fields.items() if value}


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()


def pairs(values: dict[str, Any]) -> list[list[str]]:
    return [[name, as_text(value)] for name, value in values.items()]
