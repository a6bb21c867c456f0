"""An application that runs from a copy of a git revision, and must not reach today's code."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_STARTUP = Path(__file__).with_name("startup")


class Checkout(NamedTuple):
    top: Path  # of the working tree
    root: Path  # of the copy

    def argument(self, text: str) -> str:
        """A command's argument, with a full path into the working tree moved into the copy."""
        with suppress(OSError, ValueError):  # it is no path, or lies elsewhere
            if (path := Path(text)).is_absolute():
                copy = self.root / (path.parent.resolve() / path.name).relative_to(self.top)
                return str(copy) if copy.exists() else text
        return text

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        """The variables that make Python import from the copy, not the working tree."""
        search_path = filter(None, [str(_STARTUP), given.get("PYTHONPATH")])
        return {
            "PYTHONPATH": os.pathsep.join(search_path),
            "PROMPTWARD_TREE": str(self.top),
            "PROMPTWARD_COPY": str(self.root),
        }
