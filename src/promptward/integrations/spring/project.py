"""Where an application keeps its configuration."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from promptward.core.errors import Where
from promptward.files.text import locate, read_bytes, shown
from promptward.integrations.spring.documents import EXTENSIONS, Document, read_documents

RESOURCES = Path("src/main/resources")

_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_ANNOTATION = re.compile(r"@PropertySource\s*\(([^()]*)\)")
_ARGUMENT = re.compile(r'(?:(encoding|name)\s*=\s*)?"([^"]*)"')


class PropertySource(NamedTuple):
    location: str
    encoding: str
    where: Where


class Project:
    """An application's files, from a module's root or a folder of resources."""

    def __init__(self, folder: Path, encoding: str = "") -> None:
        whole = folder.resolve()
        if whole.parts[-3:] == RESOURCES.parts:
            folder = whole.parents[2]
        self.root = folder
        self.classpath = folder / RESOURCES if (folder / RESOURCES).is_dir() else folder
        self._encoding = encoding
        self._read: dict[tuple[Path, str, str], list[Document]] = {}

    @classmethod
    def around(cls, file: Path, encoding: str = "") -> "Project":
        for folder in file.resolve().parents:
            if folder.parts[-3:] == RESOURCES.parts:
                return cls(folder, encoding)
        return cls(file.parent.parent if file.parent.name == "config" else file.parent, encoding)

    def search_groups(self) -> list[list[Path]]:
        """Packaged folders, then those beside the jar, each from the weakest."""
        packaged, outside = [self.classpath, self.classpath / "config"], self.root / "config"
        if self.classpath == self.root:
            return [packaged]
        return [packaged, [self.root, outside, *sorted(outside.glob("*/"))]]

    def find(self, location: str, beside: Path) -> Path:
        prefix, _, name = location.partition(":")
        if prefix in ("classpath", "classpath*"):
            return locate(self.classpath, name.lstrip("/"))
        return locate(self.root, name) if prefix == "file" else locate(beside, location)

    def holds(self, path: Path) -> bool:
        """Whether a pointer may be followed: a hidden or outside file could be a secret."""
        full, root = path.resolve(), self.root.resolve()
        return full.is_relative_to(root) and not any(
            step.startswith(".") for step in full.relative_to(root).parts
        )

    def documents(self, path: Path, encoding: str = "", kind: str = "") -> list[Document]:
        if (kind or path.suffix).lower() == ".properties":
            encoding = encoding or self._encoding
        key = path.resolve(), encoding, kind
        if key not in self._read:
            self._read[key] = read_documents(path, encoding, kind)
        return self._read[key]

    def other_files(self) -> list[Path]:
        """Files that Spring Boot does not look for, but that code may load."""
        pattern = "*" if self.classpath == self.root else "**/*"
        return [
            path
            for path in sorted(self.classpath.glob(f"{pattern}.properties"))
            if path.is_file() and not re.match(r"application[-.]", path.name)
        ]

    @cached_property
    def property_sources(self) -> list[PropertySource]:
        """What the Java and Kotlin sources name in @PropertySource."""
        found = []
        for path in sorted((self.root / RESOURCES.parent).rglob("*")):
            if path.suffix not in (".java", ".kt") or b"@PropertySource" not in read_bytes(path):
                continue
            code = _COMMENT.sub(r"\1", read_bytes(path).decode("latin-1"))
            for annotation in _ANNOTATION.findall(code):
                given = _ARGUMENT.findall(annotation)
                encoding = dict(given).get("encoding", "")
                found += [
                    PropertySource(text.replace("\\$", "$"), encoding, Where(shown(path)))
                    for name, text in given
                    if not name and text.endswith(EXTENSIONS)
                ]
        return found
