"""What lint reports."""

from typing import Literal

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where


class Problem(Struct, frozen=True):
    """One thing that lint found. An error cannot run or pass; a warning weakens a pass."""

    code: str
    message: str
    where: Where = NOWHERE
    case: str = ""
    level: Literal["error", "warning"] = "warning"
