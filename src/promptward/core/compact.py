"""Less memory for the values of which a job keeps one for each case or sample.

Their classes also set `gc=False`, which saves 16 bytes each: none may be part of a reference cycle.
"""

from typing import Any

from msgspec import Struct, structs

_EMPTY: dict[type, Any] = {list: [], dict: {}}


def share_empties(value: Struct, *fields: str) -> None:
    """Give those of a frozen value's lists and mappings that are empty one copy for all values.

    Name only fields that nothing fills later.
    """
    for field in fields:
        if not (held := getattr(value, field)):
            structs.force_setattr(value, field, _EMPTY.get(type(held), held))
