"""The regression gate for prompt systems. The public API is the names in __init__.pyi.

Each is imported when first used, so that `promptward --help` loads none of them.
"""

from functools import cache
from importlib import import_module


@cache
def _homes() -> dict[str, str]:
    """Return the module of each public name."""
    import ast
    from pathlib import Path

    homes = {}
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body:
        for imported in statement.names:
            homes[imported.name] = statement.module
    return homes


def __dir__() -> list[str]:
    return list(_homes())


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name not in _homes():
        raise AttributeError(f"module 'promptward' has no attribute {name!r}")
    return getattr(import_module(_homes()[name]), name)
