"""Other tools' prompt files. `FORMATS` says which is which."""

import re
from pathlib import Path
from typing import NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.files.reference import load_reference
from promptward.suite.prompt_formats.source import DATA, Source


class Format(NamedTuple):
    """A kind of prompt file. A file is of it if it has all that is given here."""

    reader: str  # "module:function", from a Source to a Prompt
    suffixes: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # any one of them at the top of its JSON or YAML
    sign: str = ""  # a pattern in its text


_HERE = "promptward.suite.prompt_formats"
# A .prompt file with none of these is promptward's own.
_DOTPROMPT = (
    r"\{\{~?\s*(?:[#>!]|role\s|media\s|json\s|history\s*\}\})"
    r"|\A(?:\s*#.*\n)*\s*---[ \t]*\n(?:(?!---).*\n)*?"
    r"(?:(?:config|input|output|name|description|metadata|variant):"
    r"|model: *[\"']?(?:googleai|vertexai)/)"
)
# A file has the first format that fits. With none, it is text, unless it is structured.
FORMATS = [
    Format(f"{_HERE}.prompty:read", (".prompty",)),
    Format(f"{_HERE}.dotprompt:read", (".prompt",), sign=_DOTPROMPT),
    Format(f"{_HERE}.langchain:read", keys=("_type", "lc", "manifest", "input_variables")),
    Format(f"{_HERE}.github:read", (".prompt.yml", ".prompt.yaml"), ("messages",)),
    Format(
        f"{_HERE}.github:read", keys=("modelParameters", "jsonSchema", "testData", "evaluators")
    ),
    Format(f"{_HERE}.messages:read", keys=("messages",)),  # or the list alone
]


def read_format(path: Path, named_at: Where, text: str | None = None) -> Prompt | None:
    """The prompt in another tool's file, or None for text. Raises InputError for other data.

    With `text`, that stands for what the file holds.
    """
    source = Source(path, named_at, text)
    for reader, suffixes, keys, sign in FORMATS:
        fits = not suffixes or path.name.lower().endswith(suffixes)
        if fits and re.search(sign, source.text) and (not keys or source.data.keys() & set(keys)):
            prompt: Prompt = load_reference(reader)(source)
            return prompt
    if source.data or path.suffix.lower() in DATA:
        problem = sentence(
            "this file holds data, and no prompt of a known kind: a list of messages, GitHub's "
            ".prompt.yml, or a LangChain prompt. To send it as text, name it .txt."
        )
        raise InputError(problem, Where(source.start.file))
    return None
