"""A configuration file as documents of dotted keys."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from promptward.core.errors import NOWHERE, InputError, Where
from promptward.files.nodes import Map, is_null, place
from promptward.files.text import read_bytes, read_text, shown
from promptward.files.yaml_document import parse_yaml_stream
from promptward.integrations.spring.properties import parse_properties

EXTENSIONS = (".yaml", ".yml", ".properties")  # in one folder, a later one wins

# Maven fills in @name@ before Spring reads the file. Until then, YAML refuses the first sign.
_BUILD_TOKEN, _STAND_IN = re.compile(r"(?<=[:,\[-] )@(?=[\w.-]+@)"), "\ue000"
_SEVERAL_BYTES = re.compile(r"[\x80-\xff]{4}")


class Value(NamedTuple):
    key: str
    text: str
    where: Where
    garbled: bool = False  # Spring would read other characters than the file's editor shows


def relaxed(key: str) -> str:
    """One spelling for max-tokens, maxTokens and max_tokens."""
    return re.sub("[-_]", "", key.lower())


class Document:
    def __init__(self, path: Path, values: list[Value]) -> None:
        self.path = path
        self.exact = {value.key: value for value in values}
        # A list's items stand together under the list's key.
        self.settings: dict[str, list[Value]] = defaultdict(list)
        for value in self.exact.values():
            self.settings[relaxed(re.split(r"\[\d+\]", value.key)[0])].append(value)

    def get(self, key: str) -> list[Value]:
        return self.settings.get(relaxed(key), [])


def read_documents(path: Path, encoding: str = "", kind: str = "") -> list[Document]:
    if (kind or path.suffix).lower() == ".properties":
        return [Document(path, values) for values in _properties(path, encoding)]
    start = Where(shown(path), 1)
    text = _BUILD_TOKEN.sub(_STAND_IN, read_text(path, encoding or None))
    return [
        Document(path, list(_flattened("", node, start)))
        for node in parse_yaml_stream(text, start)
        if isinstance(node, Map)
    ]


def _flattened(key: str, node: Any, where: Where) -> Iterator[Value]:
    if isinstance(node, Map):
        for name, child in node.items():
            joint = "." if key and not name.startswith("[") else ""
            yield from _flattened(key + joint + name, child, place(node, name, where))
    elif isinstance(node, list) and node:
        for index, child in enumerate(node):
            yield from _flattened(f"{key}[{index}]", child, where)
    else:
        yield Value(key, "" if is_null(node) or not node else node.replace(_STAND_IN, "@"), where)


def _properties(path: Path, encoding: str) -> list[list[Value]]:
    """The values as their editor shows them, marked where Spring's ISO-8859-1 differs."""
    file, data = shown(path), read_bytes(path, NOWHERE)
    if b"\0" in data and not encoding:
        raise InputError("Spring cannot read a .properties file saved as UTF-16.", Where(file))
    latin = data.decode("latin-1")
    saved = list(parse_properties(read_text(path, encoding or None), file))
    springs = {entry.line: entry for entry in parse_properties(latin, file)}
    documents: dict[int, list[Value]] = defaultdict(list)
    for entry in saved:
        read = entry if encoding else springs.get(entry.line)
        garbled = not read or read[:2] != entry[:2] or bool(_SEVERAL_BYTES.search(read.value))
        pairs = [(entry.key, entry.value)]
        if entry.key.endswith("[]"):
            items = enumerate(entry.value.split(","))
            pairs = [(f"{entry.key[:-2]}[{index}]", item.lstrip()) for index, item in items]
        where = Where(file, entry.line)
        documents[entry.document] += [Value(key, text, where, garbled) for key, text in pairs]
    return list(documents.values())
