"""The files that a config names with `file://` or `$ref`. Only data is ever read."""

import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from os.path import relpath
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.nodes import Map, is_null, place, plain
from promptward.files.text import locate, read_text
from promptward.integrations.promptfoo.ledger import Unconvertible

FILE = "file://"
DOCUMENTS = (".yaml", ".yml", ".json")
MAX_HOPS = 32

_CODE = re.compile(r"\.([cm]?[jt]s|py|rb|go|sh|bash|exe|bat|cmd|ps1|pl)(:[\w.]+)?$", re.IGNORECASE)
_SUFFIXES = {"python": "py", "javascript": "[cm]?js"}
_MEDIA = re.compile(r"\.(pdf|png|jpe?g|gif|bmp|webp|svg|mp[34]|m4a|wav|webm|ogg)$", re.IGNORECASE)
_REMOTE = re.compile(r"(?!file:)[a-z][\w+]+://|exec:|package:")


def is_file(node: object) -> bool:
    return isinstance(node, str) and node.startswith(FILE)


def listed(node: Any) -> list[Any]:
    return [] if is_null(node) else node if isinstance(node, list) else [node]


def selects(wanted: Any, *labels: str) -> bool:
    """Whether a `prompts` or `providers` filter lets through the thing with these labels."""
    for name in map(str, listed(wanted)):
        prefix = name[:-1] if name.endswith("*") else f"{name}:"
        if any(label == name or label.startswith(prefix) for label in labels):
            return True
    return wanted is None


class References:
    """Finds and reads the files that one config names."""

    def __init__(self, config: Path, cases: Path) -> None:
        self._cases = cases  # the folder that the new case files go into
        self.folder = config.parent
        self._config = config
        self._documents: dict[Path, Any] = {}

    def path(self, name: str, folder: Path | None = None) -> Path:
        """The file that `name` means. Raises Unconvertible for code, media, URLs and dotfiles."""
        if remote := _REMOTE.match(name):  # the rest may hold a key
            raise Unconvertible(sentence("{remote}… is never fetched or run", remote=remote[0]))
        name = name.removeprefix(FILE)
        if _CODE.search(name):
            raise Unconvertible(sentence("{name} is code, which is never run", name=name))
        if _MEDIA.search(name) or "\0" in name:
            raise Unconvertible(sentence("{name} is not text", name=name))
        path = locate(folder or self.folder, name)
        if path.name.startswith("."):
            raise Unconvertible(
                sentence("{name} is a hidden file, which may hold secrets", name=name)
            )
        return path

    def code(self, code: str, language: str) -> str:
        """Inline code as it is, or a code file's name as a case file must write it."""
        if _REMOTE.match(code):
            self.path(code)
        if not is_file(code):
            return code
        if not (named := re.fullmatch(rf"(.+\.{_SUFFIXES[language]})(:\w+)?", code[len(FILE) :])):
            raise Unconvertible(
                sentence(
                    "{code} is no plain {language} file", code=code[len(FILE) :], language=language
                )
            )
        path = locate(self.folder, named[1]).absolute()
        with suppress(ValueError):  # it is on another drive
            path = Path(relpath(path, self._cases))
        return FILE + path.as_posix() + (named[2] or "")

    def paths(self, name: str, where: Where, folder: Path | None = None) -> list[Path]:
        """What a name or a wildcard matches."""
        path = self.path(name, folder)
        if path.exists() or not glob.has_magic(name):
            return [path]
        root, pattern = folder or self.folder, name.removeprefix(FILE).replace("\\", "/")
        found = sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
        if files := [self.path(match, root) for match in found if (root / match).is_file()]:
            return files
        raise InputError(sentence('no file matches "{pattern}".', pattern=pattern), where)

    def document(self, path: Path, where: Where) -> Any:
        if path not in self._documents:
            self._documents[path] = read_document(path, named_at=where)
        return self._documents[path]

    def content(self, name: str, where: Where) -> Any:
        """A file's data if it is YAML or JSON, else its text."""
        path = self.path(name)
        if path.suffix.lower() in DOCUMENTS:
            return plain(self.document(path, where))
        return read_text(path, named_at=where).strip()

    def followed(self, node: Any, where: Where) -> Any:
        """What `node` points to if it is a `$ref`, else itself."""
        for _ in range(MAX_HOPS):
            if not (isinstance(node, dict) and isinstance(node.get("$ref"), str)):
                return node
            where, reference = place(node, "$ref", where), node["$ref"]
            name, _hash, pointer = reference.partition("#")
            target = self.document(self.path(name) if name else self._config, where)
            for step in pointer.split("/")[1:]:
                step = step.replace("~1", "/").replace("~0", "~")
                try:
                    target = target[int(step) if isinstance(target, list) else step]
                except (LookupError, ValueError, TypeError):
                    raise InputError(
                        sentence('"{reference}" points to nothing.', reference=reference), where
                    ) from None
            node = _beside(node, target)
        raise InputError('"$ref" leads in a circle.', where)

    def items(self, node: Any, where: Where, within: tuple[int, ...] = ()) -> Iterator[Any]:
        """The entries of a list, with those of the lists and data files that it names."""
        node = self.followed(node, where)
        if id(node) in within or len(within) > MAX_HOPS:
            raise InputError("these files or lists name each other in a circle.", where)
        if is_file(node) and node.lower().endswith(DOCUMENTS):
            for path in self.paths(node, where):
                yield from self.items(self.document(path, where), where, (*within, id(node)))
        elif isinstance(node, list):
            for item in node:
                yield from self.items(item, where, (*within, id(node)))
        elif not is_null(node):
            yield node


def _beside(reference: dict[str, Any], target: Any) -> Any:
    """A `$ref`'s target, overridden by the keys written beside the `$ref`."""
    if len(reference) == 1 or not isinstance(target, Map):
        return target
    beside = {key: value for key, value in reference.items() if key != "$ref"}
    return Map.of(target | beside, place(reference, None, target.where))
