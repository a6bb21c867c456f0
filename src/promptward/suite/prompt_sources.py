"""A prompt where it lives: a file of any format, or `FILE#part` of a tool's configuration."""

import re
from pathlib import Path
from pkgutil import resolve_name

from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.files.text import read_bytes, shown
from promptward.suite.prompt_file import read_prompt
from promptward.suite.prompt_formats import read_format

# By file type, the readers that may find a prompt in `FILE` or `FILE#part`, tried in order.
# Each is `read(path: Path, part: str, named_at: Where) -> Prompt | None`, with None for a file that
# is not its kind. Its templates stand at `Where("FILE#part", 1)`, so lines count within the part.
PROMPT_SOURCES: dict[str, list[str]] = {
    ".properties": ["promptward.integrations.spring.prompts:read_key"],
    ".st": ["promptward.integrations.spring.prompts:read_template_file"],
    ".yml": [
        "promptward.integrations.dify.prompt:read",
        "promptward.integrations.spring.prompts:read_key",
    ],
    ".yaml": [
        "promptward.integrations.dify.prompt:read",
        "promptward.integrations.spring.prompts:read_key",
    ],
}

_SOURCE_CODE = re.compile(
    r"\.(pyw?|ipynb|[cm]?[jt]s|[jt]sx|vue|java|kts?|scala|groovy|go|rs|rb|php|cs|swift|dart|lua"
    r"|c|cc|cpp|h|hpp|sh|ps1|bat)",
    re.IGNORECASE,
)


def split_part(path: Path) -> tuple[Path, str]:
    """The file, and the part after its `#`. A file whose own name holds a `#` has no part."""
    text = path.as_posix()
    for mark in re.finditer(r"(\.\w+)#", text):
        file = Path(text[: mark.end(1)])
        if mark[1].lower() in PROMPT_SOURCES and not file.is_dir():
            return file, text[mark.end() :]
    return path, ""


def find_prompt(path: Path, named_at: Where = NOWHERE) -> Prompt:
    """Read the prompt at a path, with the reader for its kind of file."""
    file, part = split_part(path)
    for reader in PROMPT_SOURCES.get(file.suffix.lower(), []):
        prompt: Prompt | None = resolve_name(reader)(file, part, named_at)
        if prompt:
            return prompt
    if part:
        read_bytes(file, named_at)
        raise InputError(
            sentence('this kind of file has no prompt at "#{part}".', part=part), Where(shown(file))
        )
    if _SOURCE_CODE.fullmatch(file.suffix):
        problem = sentence(
            'this is source code, not a prompt. Name the program as "target" in '
            "promptward.yaml and pass no prompt file: run, compare, blame and mutate then "
            "work on the requests that it sends. Or move the prompt's text to a .md or "
            ".txt file."
        )
        raise InputError(problem, Where(shown(file)))
    return read_format(file, named_at) or read_prompt(file, named_at)
