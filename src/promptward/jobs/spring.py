"""Checking a Spring Boot application's prompts across its profiles."""

from collections.abc import Sequence
from os import fspath
from typing import Literal

from promptward.core.errors import InputError
from promptward.core.options import Names
from promptward.core.sentence import sentence
from promptward.engine.options import File, case_patterns, checked, open_suite, path_of
from promptward.integrations.spring.check import SpringInspection, inspect
from promptward.integrations.spring.project import Project

SpringSyntax = Literal["braces", "angle", "literal"]


def check_spring(
    folder: File,
    *,
    key: str | Sequence[str],
    cases: File | Sequence[File] | None = None,
    profile: Names = None,
    intended: Names = None,
    syntax: SpringSyntax = "braces",
    encoding: str | None = None,
    suite: File | None = None,
) -> SpringInspection:
    """Resolve each profile's prompt and model options as Spring Boot does, and compare them.

    Nothing is run or called. Raises InputError for a file that cannot be read.
    """
    path = path_of(folder)
    if not path.is_dir():
        raise InputError(
            sentence(
                "{folder} is not a folder. Name the application's folder.", folder=fspath(folder)
            )
        )
    if not _several(key):
        raise InputError("name the prompt's key with --key.")
    try:
        b"a".decode(encoding or "ascii", "ignore")
    except (LookupError, ValueError):
        raise InputError(sentence('unknown encoding "{encoding}".', encoding=encoding)) from None
    patterns = case_patterns(cases)
    given = open_suite(suite).cases(patterns) if patterns or suite else []
    return inspect(
        Project(path, encoding or ""),
        _several(key),
        [case for case in given if not (case.skip or case.attack)],
        _several(profile),
        _several(intended),
        checked(syntax, SpringSyntax, "syntax"),
    )


def _several(names: Names) -> list[str]:
    return list(filter(None, [names] if isinstance(names, str) else names or []))
