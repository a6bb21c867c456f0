"""Using the cases inside a prompt file, when the job names no others."""

from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar, cast

from promptward.engine.options import open_suite
from promptward.files.text import locate
from promptward.suite.case_files import holds_tests

T = TypeVar("T")


def with_own_tests(options: T, prompt: object) -> T:
    """A job's options, with `prompt` as the cases if it has some and the job has none."""
    given = cast("dict[str, Any]", options)
    if given.get("cases") or not isinstance(prompt, str | PathLike):
        return options
    if not holds_tests(locate(Path(), fspath(prompt))):
        return options
    settings = open_suite(given.get("suite")).settings
    if settings.prompts or settings.cases not in ([], [settings.prompt]):
        return options
    return cast("T", given | {"cases": [prompt]})
