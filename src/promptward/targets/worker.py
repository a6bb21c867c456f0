"""The program in which a Python application runs: a line of JSON in, a line of JSON out.

It may run under the application's own interpreter, so it needs only the standard library.
"""

from __future__ import annotations

import dataclasses
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any


def main(reference: str) -> None:
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What the application prints or reads must not disturb the exchange.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[0] = str(Path.cwd())

    def tell(key: str, work: Callable[[], object]) -> None:
        try:
            line = json.dumps({key: work()}, default=_plain, ensure_ascii=False, allow_nan=False)
        except Exception as error:
            line = json.dumps({"error": _described(error)}, ensure_ascii=False)
        answers.write(line.encode(errors="replace") + b"\n")
        answers.flush()

    tell("parameters", lambda: _parameters(_load(reference)))
    for line in questions:
        tell("answer", lambda: _call(_load(reference), json.loads(line)))  # noqa: B023


def _load(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return reduce(getattr, name.split("."), import_module(module))


def _parameters(function: Any) -> dict[str, bool]:
    """The parameters in order, and whether each is required. "**" stands for any."""
    found = list(inspect.signature(function).parameters.values())
    if not found:
        raise TypeError("the function must take the input as its first argument")
    required = {}
    for parameter in found:
        if parameter.kind is parameter.VAR_KEYWORD:
            required["**"] = False
        elif parameter.kind is parameter.VAR_POSITIONAL:
            required["*"] = False
        else:
            required[parameter.name] = parameter.default is parameter.empty
    return required


def _call(function: Any, arguments: dict[str, Any]) -> object:
    first = [arguments.pop("input")] if "input" in arguments else []
    result = function(*first, **arguments)
    if inspect.isawaitable(result):
        result = _loop().run_until_complete(result)
    if isinstance(result, dict) and "output" in result:
        return {**result, "output": _whole(result["output"])}
    return _whole(result)


def _whole(answer: Any) -> object:
    """An answer with any stream read to its end. Raises for an object that has no text."""
    if inspect.isawaitable(answer):
        answer = _loop().run_until_complete(answer)
    if inspect.isasyncgen(answer):
        answer = iter(_loop().run_until_complete(_gathered(answer)))
    if isinstance(answer, Iterator):
        pieces = [piece for piece in answer if piece is not None]
        if all(isinstance(piece, bytes) for piece in pieces):
            return b"".join(pieces).decode()
        return "".join(str(_whole(piece)) for piece in pieces)
    if isinstance(answer, bytes):
        return answer.decode()
    if not isinstance(answer, str) and _plain(answer) == object.__repr__(answer):
        raise TypeError(f'it gave a {type(answer).__name__}, not text or a mapping with "output"')
    return answer


async def _gathered(pieces: Any) -> list[object]:
    return [piece async for piece in pieces]


@cache
def _loop() -> Any:
    """One loop for every call: an async client keeps its connections on the first it meets."""
    import asyncio

    return asyncio.new_event_loop()


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return getattr(value, "value", None) or str(value)  # an enum, a date, a decimal


def _described(error: Exception) -> str:
    """The error, and the last line of the application's own code that it passed through."""
    place = ""
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        own = Path.cwd() in path.parents and "site-packages" not in path.parts
        if own and frame.filename != __file__:
            place = f" ({path.relative_to(Path.cwd()).as_posix()}:{frame.lineno})"
    return f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ") + place


if __name__ == "__main__":
    main(sys.argv[1])
