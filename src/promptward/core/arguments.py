"""A tool call's arguments, and whether they are the ones that a case names."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from promptward.core.call import ToolCall
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, fold


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """The call's arguments, or None if they are not a JSON object."""
    try:
        return msgspec.json.decode(call.arguments, type=dict[str, Any])
    except (ValueError, RecursionError):
        return None


def differences(wanted: Any, found: Any, path: str = "") -> Iterator[str]:
    """How `found` falls short. It may have more keys than `wanted`; lists match item by item."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            place = f"{path}.{key}" if path else key
            if key in found:
                yield from differences(value, found[key], place)
            else:
                yield sentence("{place} is missing", place=place)
    elif isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        for index, (one, other) in enumerate(zip(wanted, found, strict=True)):
            yield from differences(one, other, f"{path}[{index}]")
    elif not same_value(wanted, found):
        yield sentence(
            "{path} is {found}, not {wanted}",
            path=path,
            found=excerpt(as_text(found)),
            wanted=excerpt(as_text(wanted)),
        )


def same_value(wanted: Any, found: Any, case_sensitive: bool = False) -> bool:
    """Whether two single values match: 5 is "5", 7 is not "007", and text is folded."""
    if any(value is None or isinstance(value, dict | list) for value in (wanted, found)):
        return wanted is found
    if type(found) in (int, float) and not re.match(r"0\d", str(wanted)):
        try:
            return Decimal(str(wanted)) == Decimal(str(found))
        except InvalidOperation:
            return False
    one, other = (str(v).lower() if isinstance(v, bool) else str(v) for v in (wanted, found))
    return fold(one, case_sensitive).strip() == fold(other, case_sensitive).strip()


def as_text(value: Any) -> str:
    """JSON on one line, with Chinese as itself."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def described(call: ToolCall) -> str:
    arguments = arguments_of(call)
    return f"{call.name}({excerpt(call.arguments if arguments is None else as_text(arguments))})"
