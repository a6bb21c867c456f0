"""The patch that turns a prompt's files into those of another prompt."""

import codecs
import difflib
import io
import os
import re
from pathlib import Path
from typing import Any

import msgspec
import yaml

from promptward.core.model import Model
from promptward.core.prompt import Prompt
from promptward.core.sentence import sentence
from promptward.files.editing import NoPlace, revised
from promptward.files.text import encoding_of, locate, read_bytes, read_text
from promptward.suite.prompt_sources import split_part
from promptward.templates.parts import parts, rewritten

_ELSEWHERE = sentence("the new prompt is not the one in a file of the working folder")


class Unpatchable(Exception):
    """The files do not hold what would have to change. The message says what."""


def make_patch(prompt: Prompt, wanted: Prompt) -> tuple[bytes, Path]:
    """A unified diff in each file's own encoding and line ends, and the folder to apply it in.

    That is the working folder, unless a file lies outside it, where git would refuse to reach.
    """
    path = Path(prompt.system.where.file)
    if split_part(path)[1]:
        raise Unpatchable(
            sentence(
                "{path} is part of another tool's file, so revert it there", path=path.as_posix()
            )
        )
    if not path.is_file():
        raise Unpatchable(_ELSEWHERE)
    if prompt.script and prompt.script.fits:
        files = {path: _in_its_format(path, prompt, wanted)}
    else:
        files = _own_files(path, prompt, wanted)
    files = {file.resolve(): content for file, content in files.items()}
    folder = Path().resolve()
    if not all(file.is_relative_to(folder) for file in files):
        folder = Path(os.path.commonpath([file.parent for file in files]))
    return b"".join(_diff(file, content, folder) for file, content in files.items()), folder


def _own_files(path: Path, prompt: Prompt, wanted: Prompt) -> dict[Path, str]:
    files = {path: _front_matter(_head(path, prompt), prompt, wanted) + wanted.system.text}
    for name, template in wanted.includes.items():
        if name not in prompt.includes or prompt.includes[name].text != template.text:
            files[locate(path.parent, name)] = template.text
    return files


def _head(path: Path, prompt: Prompt) -> str:
    """What stands in the file before the prompt's text."""
    if not (text := read_text(path)).endswith(prompt.system.text):
        raise Unpatchable(_ELSEWHERE)
    return text.removesuffix(prompt.system.text)


def _in_its_format(path: Path, prompt: Prompt, wanted: Prompt) -> str:
    """The text of another tool's prompt file, of which only the wording can be written back."""
    from promptward.suite.prompt_formats.rewording import reworded

    was, now = ({n: part.text for n, part in parts(p).items()} for p in (prompt, wanted))
    text = None
    if prompt.script and prompt.script.marks:
        if prompt == msgspec.structs.replace(wanted, system=prompt.system):
            text = _head(path, prompt) + wanted.system.text
    elif rewritten(prompt, now) == wanted:
        text = reworded(path, was, now)
    if text is None:
        raise Unpatchable(
            sentence(
                "in the format of {path}, a patch changes only the words of a message that is "
                "written there in one piece, so revert it by hand",
                path=path.as_posix(),
            )
        )
    return text


def _diff(path: Path, text: str, folder: Path) -> bytes:
    data = read_bytes(path) if path.exists() else b""
    encoding = "utf-8" if data.isascii() else encoding_of(data)
    if b"\r\n" in data:
        text = text.replace("\n", "\r\n")
    if codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        raise Unpatchable(
            sentence(
                "{name} is {encoding} text, which a patch cannot change",
                name=path.name,
                encoding=encoding,
            )
        )
    try:
        lines = [io.BytesIO(content).readlines() for content in (data, text.encode(encoding))]
    except UnicodeEncodeError:
        raise Unpatchable(
            sentence(
                "{name} is {encoding} text, which lacks a character",
                name=path.name,
                encoding=encoding,
            )
        ) from None
    name = path.relative_to(folder).as_posix().encode()
    names = b"a/" + name if path.exists() else b"/dev/null", b"b/" + name
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in difflib.diff_bytes(difflib.unified_diff, lines[0], lines[1], *names)
    )


def _front_matter(head: str, prompt: Prompt, wanted: Prompt) -> str:
    """`head` with the values that differ changed in place, or else their top-level key anew."""
    changes: dict[str, Any] = {}
    written = next(yaml.safe_load_all(head), None) or {}
    if prompt.model != wanted.model:
        changes["model"] = _model(written.get("model") or {}, prompt.model, wanted.model)
    if (prompt.user and prompt.user.text) != (text := wanted.user and wanted.user.text):
        changes["user"] = text
    for key in ("tools", "schema"):
        if getattr(prompt, key) != getattr(wanted, key):
            changes[key] = getattr(wanted, key)
    for key, value in msgspec.json.decode(msgspec.json.encode(changes, enc_hook=str)).items():
        written = {k: v for k, v in (written | {key: value}).items() if k != key or value}
        try:
            head = revised(head, written)
        except NoPlace:
            head = _with_key(head or "---\n---\n", key, value)
    return head


def _with_key(head: str, key: str, value: object) -> str:
    block = yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False, width=100)
    found = re.search(rf"^{key}\s*:.*\n(?:(?:[ \t].*|- .*|)\n)*", head, re.MULTILINE)
    start, end = found.span() if found else (head.rindex("---"),) * 2
    return head[:start] + block * bool(value) + head[end:]


def _model(written: str | dict[str, Any], model: Model, wanted: Model) -> dict[str, Any]:
    settings: dict[str, Any] = {"name": written} if isinstance(written, str) else dict(written)
    for field, value in msgspec.structs.asdict(wanted).items():
        if value == getattr(model, field):
            continue
        if field in ("base_url", "headers"):  # as loaded, these may hold keys
            raise Unpatchable(sentence("a culprit is the model's endpoint"))
        if value not in (None, {}):
            settings[field] = int(value) if type(value) is float and value.is_integer() else value
        elif settings.pop(field, None) is None:
            raise Unpatchable(
                sentence('the setting "{field}" is not in the prompt file', field=field)
            )
    return settings
