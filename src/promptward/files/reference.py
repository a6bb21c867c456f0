"""Python objects named as `module:name`: users' own, and the built-in ones in lazy tables."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.user_code.loading import load, pin


def load_reference(reference: str, folder: Path | None = None, where: Where = NOWHERE) -> Any:
    """The object at `module:name`. With a `folder` it is the user's, looked for there first."""
    if folder is not None:
        return load(reference, pin(reference, folder, where), where)
    return _built_in(reference) if reference.startswith("promptward.") else load(reference)


@cache
def _built_in(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def look_up(
    what: str,
    name: str,
    table: Mapping[str, str],
    folder: Path | None = None,
    where: Where = NOWHERE,
) -> Any:
    """The entry of `table` called `name`, or the user's own if `name` is `module:name`."""
    if name in table:
        return load_reference(table[name])
    if ":" in name:
        return load_reference(name, folder, where)
    raise InputError(unknown(what, name, table), where)
