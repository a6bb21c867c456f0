"""Opening a production log, and the masker and cases that go with it."""

from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.options import Cases, LogOptions
from promptward.core.prompt import Prompt
from promptward.engine.options import File, case_patterns, checked
from promptward.files.text import locate
from promptward.suite.loading import Suite
from promptward.templates.request import Renderer
from promptward.traffic.logs.log import Log
from promptward.traffic.logs.masking import Masker
from promptward.traffic.logs.names import NameFinder
from promptward.traffic.logs.plain import checked_mapping

Seed = Annotated[int, Meta(ge=0, le=10**9)]


def open_log(
    files: File | Sequence[File], options: LogOptions, suite: Suite, prompt: Prompt | None
) -> Log:
    """The log in these files. Variables of `prompt` that the suite leaves unset come from it."""
    paths: list[Path] = []
    for name in case_patterns(files):
        path = locate(Path(), name)  # Windows shells leave wildcards alone
        paths += [path] if path.exists() else sorted(map(Path, glob(str(path)))) or [path]  # noqa: PTH207
    if not paths:
        raise InputError("name a log file.")
    mapping = checked(options.get("field") or {}, dict[str, str], "field")
    only = checked(options.get("only") or {}, dict[str, str], "only")
    named = set(Renderer(prompt).variables if prompt else ()) - {"input", "context"}
    variables = {f"vars.{name}": name for name in sorted(named - suite.defaults().vars.keys())}
    pattern = options.get("pattern") or []
    pattern = [pattern] if isinstance(pattern, str) else list(pattern)
    patterns = checked(pattern, list[str], "pattern")
    encoding = checked(options.get("encoding"), str, "encoding")
    return Log(paths, variables | checked_mapping(mapping), patterns, only, encoding)


def cases_if_any(suite: Suite, files: Cases) -> list[Case]:
    """The suite's cases, or none if it names no case file yet."""
    patterns, settings = case_patterns(files), suite.settings
    return suite.cases(patterns) if patterns or settings.cases or settings.prompts else []


def masker_for(suite: Suite, prompt: Prompt | None, options: LogOptions) -> Masker:
    """A masker that spares values stated in the prompt or in the suite's own checks."""
    templates = [prompt.system, *prompt.includes.values()] if prompt else []
    defaults = suite.defaults()
    settings = [defaults.vars, [check.options for check in defaults.checks]]
    said = msgspec.json.encode(settings, enc_hook=str).decode()
    finder = NameFinder() if checked(options.get("mask_names"), bool, "mask_names") else None
    return Masker("\n".join([said, *(template.text for template in templates)]), finder)
