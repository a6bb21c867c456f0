"""The suite's `target`."""

from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import place
from promptward.files.reference import look_up
from promptward.files.typed import convert
from promptward.targets import TARGETS
from promptward.targets.application import Application


def read_target(node: object, folder: Path, where: Where) -> Application:
    """Read the suite's `target` as the application that it names."""
    if not isinstance(node, dict) or not node:
        raise InputError(
            '"target" takes a kind and its value, such as {python: app:answer}.', where
        )
    name = next((key for key in node if key in TARGETS or ":" in key), next(iter(node)))
    at = place(node, name, where)
    kind: Any = look_up(sentence("kind of target"), name, TARGETS, folder, at)
    if not (isinstance(kind, type) and issubclass(kind, Application)):
        raise InputError(
            sentence('"{name}" is not a subclass of targets.application.Application.', name=name),
            at,
        )
    for key in node:
        if key != name:
            problem = sentence('a suite has one target, and "{key}" is a second.', key=key)
            if key not in TARGETS:
                main = getattr(kind, "shorthand", "url")
                problem = sentence(
                    '"{key}" belongs inside "{name}": {name}: {{{main}: ..., {key}: ...}}.',
                    key=key,
                    name=name,
                    main=main,
                )
            raise InputError(problem, place(node, key, where))
    return convert(node[name], kind, name, at)
