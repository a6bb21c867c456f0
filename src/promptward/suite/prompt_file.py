"""Prompt files: text, with optional YAML front matter."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from promptward.core.conversation import Truncation
from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.model import Count, Model
from promptward.core.prompt import Prompt, Template, Tool
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.nodes import place, plain
from promptward.files.text import locate, read_text, shown
from promptward.files.typed import convert
from promptward.templates.jinja import included_names

MAX_INCLUDES = 500

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_OPENS_MAPPING = re.compile(r"""\{\s*(?:[}"']|\w+\s*:|$)|["']?[\w-]+["']?\s*:(?!//)""")
# A key and its value, even if commented out, in a list, or with the wrong sign or none between.
_SETTING = re.compile(r"""[-#\s"']*(\w+(?: \w+)??)["']?(?:\s*[:：=]|\s+\S+$)""")


class FrontMatter(Struct, frozen=True):
    """The keys of a prompt file's front matter."""

    version: str = ""
    model: Model = Model()
    tools: list[Tool] = []
    schema: dict[str, Any] | str | None = None
    user: str | None = None
    max_steps: Count | None = None
    truncate: Truncation | None = None


def read_prompt(path: Path, named_at: Where = NOWHERE) -> Prompt:
    """Read a prompt file, with its front matter and includes."""
    text, file = read_text(path, named_at=named_at), shown(path)
    document, front, body = None, FrontMatter(), 0
    if (found := _FRONT_MATTER.match(text)) and _is_settings(found[1]):
        from promptward.files.yaml_document import parse_yaml

        start = Where(file, text.count("\n", 0, found.start(1)) + 1)
        document, body = parse_yaml(found[1], start), found.end()
        front = convert(document, FrontMatter, sentence("the front matter"), start)
    system = Template(text[body:], Where(file, text.count("\n", 0, body) + 1))
    user = Template(front.user, place(document, "user", system.where)) if front.user else None
    schema = front.schema
    if isinstance(schema, str):
        at = place(document, "schema", system.where)
        schema = plain(read_document(locate(path.parent, schema), named_at=at))
        if not isinstance(schema, dict):
            raise InputError(
                sentence("{schema} does not hold a JSON Schema.", schema=front.schema), at
            )
    includes = _includes(path.parent, [system, user] if user else [system])
    return Prompt(
        system,
        user,
        includes,
        front.model,
        front.tools,
        schema,
        front.version,
        front.max_steps,
        front.truncate,
    )


def has_front_matter(text: str) -> bool:
    """Whether a text opens with settings between two `---` lines, as a prompt file may."""
    return bool((found := _FRONT_MATTER.match(text)) and _is_settings(found[1]))


def _is_settings(block: str) -> bool:
    """Whether the text between two `---` rules is meant as front matter, valid or not.

    It is if it opens as a mapping does, or if any line sets a known key. Else it is prose.
    """
    lines = [line.strip() for line in block.splitlines() if line.strip()]
    keys = FrontMatter.__struct_fields__
    for line in lines:
        setting = _SETTING.match(line)
        is_heading = line.startswith("#") and ":" not in line
        if setting and not is_heading and setting[1].replace(" ", "_") in keys:
            return True
    uncommented = [line for line in lines if not line.startswith("#")]
    return bool(_OPENS_MAPPING.match(uncommented[0])) if uncommented else not lines


def _includes(folder: Path, templates: list[Template]) -> dict[str, Template]:
    found: dict[str, Template] = {}
    waiting = [("", template) for template in templates]
    while waiting:
        parent, template = waiting.pop()
        for name in included_names(template.text, parent):
            if name in found:
                continue
            if Path(name).is_absolute() or Path(name).name.startswith("."):
                problem = sentence(
                    'cannot include "{name}": use a relative path to a file that is not hidden.',
                    name=name,
                )
                raise InputError(problem, template.where)
            if len(found) >= MAX_INCLUDES:
                raise InputError(
                    sentence("more than {most} includes.", most=MAX_INCLUDES), template.where
                )
            path = locate(folder, name)
            found[name] = Template(read_text(path, named_at=template.where), Where(shown(path), 1))
            waiting.append((name, found[name]))
    return found
