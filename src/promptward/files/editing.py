"""Changing a YAML, JSON or JSON Lines file as a person would: all else stays as it was typed."""

import json
import re
from collections.abc import Iterator
from math import inf
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.text import encoding_of, read_bytes, shown
from promptward.files.yaml_writing import dump_yaml

LINES = (".jsonl", ".ndjson")
EDITABLE = (".yaml", ".yml", ".json", *LINES)

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|//[^\r\n]*|\t')
_Replacement = tuple[int, int, str]  # start, end and new text


class NoPlace(Exception):
    """The file is laid out in a way that leaves no safe place for the addition."""


class EditedFile:
    """A file's text, which takes one addition. A file that is not there is an empty one."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        data = read_bytes(path) if path.exists() else b""
        self._encoding = encoding or ("utf-8" if data.isascii() else encoding_of(data))
        text = data.decode(self._encoding)
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._text = text.removeprefix("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.is_yaml = path.suffix.lower() in (".yaml", ".yml")
        self._shift = int(path.suffix.lower() in LINES)

    def content(self) -> bytes:
        try:
            return (self._mark + self._text).encode(self._encoding)
        except UnicodeEncodeError:
            problem = sentence(
                "{encoding} cannot hold the new text. Save the file as UTF-8.",
                encoding=self._encoding,
            )
            raise InputError(problem, Where(shown(self.path))) from None

    def documents(self) -> list[Node]:
        """The top node of each document, or of each line in JSON Lines."""
        text = self._text if self.is_yaml else _STRING_OR_COMMENT.sub(_blanked, self._text)
        try:
            if self._shift:  # lines are read as one list, whose "[" shifts every place
                text = re.sub(r"(?<=\})([ \r]*)\n(?=\s*\{)", r"\1,", text)
                return list(next(yaml.compose_all(f"[{text}]", _LOADER)).value)
            return [node for node in yaml.compose_all(text, _LOADER) if node.value != ""]
        except yaml.YAMLError:
            raise NoPlace from None

    def append(self, text: str) -> None:
        ended = not self._text or self._text.endswith("\n")
        self._put(len(self._text), len(self._text), text if ended else f"\n{text}")

    def add(self, node: Node, addition: list[Any] | dict[str, Any]) -> None:
        """Put items at the end of a sequence, or keys at the end of a mapping."""
        if not isinstance(node, SequenceNode if isinstance(addition, list) else MappingNode):
            raise NoPlace
        if node.flow_style:
            self._add_in_brackets(node, as_json(addition)[1:-1])
            return
        text = indent(_block(addition), " " * self._column(node))
        if end := self._text.find("\n", self._end(node) - 1) + 1:
            self._put(end, end, text)
        else:
            self.append(text)

    def _add_in_brackets(self, node: Node, text: str) -> None:
        if not node.value:
            self._put(self._start(node) + 1, self._start(node) + 1, text)
            return
        last = node.value[-1]
        first, final = last if isinstance(last, tuple) else (last, last)
        if self._start(first) < self._start(node):  # an alias, whose own place is not known
            raise NoPlace
        before = self._before(first)
        gap = " " if before.strip() else f"\n{before}"
        self._put(self._end(final), self._end(final), f",{gap}{text}")

    def extend(self, node: Node, texts: list[str]) -> None:
        """Add to a list of texts, which may be written as one text."""
        if not isinstance(node, ScalarNode):
            self.add(node, texts)
            return
        if node.style in ("|", ">") or not node.value:
            raise NoPlace
        start, end = self._start(node), self._end(node)
        plain = not node.style and re.search(r"[,\[\]{}?:]", node.value)
        first = as_json(node.value) if plain else self._text[start:end]
        self._put(start, end, f"[{first}, {as_json(texts)[1:]}")

    def _put(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text.replace("\n", self._newline) + self._text[end:]

    def _start(self, node: Node) -> int:
        return int(node.start_mark.index) - self._shift

    def _end(self, node: Node) -> int:
        return _last_index(node) - self._shift

    def _before(self, node: Node) -> str:
        return self._text[self._text.rfind("\n", 0, self._start(node)) + 1 : self._start(node)]

    def _column(self, node: Node) -> int:
        if isinstance(node, MappingNode):
            return len(self._before(node.value[0][0]))
        dash = re.compile(r"(?<!\S)-(?=\s)").search(self._text, self._start(node))
        return dash.start() - self._text.rfind("\n", 0, dash.start()) - 1 if dash else 0


def value_of(node: Node | None, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def as_json(value: object) -> str:
    """`value` as JSON that is valid YAML too: invisible characters are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def _block(addition: list[Any] | dict[str, Any]) -> str:
    if isinstance(addition, list) and all(isinstance(item, str) for item in addition):
        return "".join(f"- {as_json(item)}\n" for item in addition)
    return dump_yaml(addition)


def _blanked(match: re.Match[str]) -> str:
    """JSON as YAML of the same length: without comments, tabs, or strings that only JSON allows."""
    if not match[0].startswith('"'):
        return " " * len(match[0])
    return re.sub(r"[^ -~]|\\.", lambda found: "_" * len(found[0]), match[0])


def revised(text: str, wanted: object) -> str:
    """`text` with `wanted` as its first document. Raises NoPlace if that takes a new layout."""
    try:
        node, written = next(yaml.compose_all(text)), next(yaml.safe_load_all(text))
        for start, end, new in sorted(_changes(text, node, written, wanted), reverse=True):
            text = text[:start] + new + text[end:]
        if next(yaml.safe_load_all(text)) == wanted:
            return text
    except (yaml.YAMLError, StopIteration, KeyError):
        pass
    raise NoPlace


def _changes(text: str, node: Node, was: Any, now: Any) -> Iterator[_Replacement]:
    """The replacements that turn `node`, whose value is `was`, into `now`."""
    if was == now:
        return
    in_block = not (isinstance(node, ScalarNode) or getattr(node, "flow_style", False))
    same_keys = isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys()
    if isinstance(node, MappingNode) and isinstance(now, dict) and (in_block or same_keys):
        for key, value in node.value:
            if key.value in now:
                yield from _changes(text, value, was[key.value], now[key.value])
            else:
                yield key.start_mark.index - key.start_mark.column, _line_end(text, value), ""
        if added := {key: value for key, value in now.items() if key not in was}:
            lines = _dumped(added)
            end = _line_end(text, node)
            yield end, end, indent(lines, " " * node.value[0][0].start_mark.column)
    elif isinstance(node, SequenceNode) and isinstance(now, list) and len(was) == len(now):
        for item, before, after in zip(node.value, was, now, strict=True):
            yield from _changes(text, item, before, after)
    elif in_block:
        raise NoPlace
    else:
        start, end = node.start_mark.index, node.end_mark.index
        yield start, start + len(text[start:end].rstrip()), _in_line(now)


def _in_line(value: object) -> str:
    """`value` as one line of YAML, quoted so that it fits in a block or in brackets."""
    style = '"' if isinstance(value, str) and "\n" in value else None
    return _dumped([value], default_flow_style=True, default_style=style).strip()[1:-1]


def _dumped(value: object, **style: Any) -> str:
    return str(yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=inf, **style))


def _last_index(node: Node) -> int:
    """Where a node's last value ends. A block's own end lies past the comments that follow it."""
    if isinstance(node, SequenceNode | MappingNode) and not node.flow_style:
        last = node.value[-1]
        return max(map(_last_index, last if isinstance(last, tuple) else [last]))
    return int(node.end_mark.index)


def _line_end(text: str, node: Node) -> int:
    return text.find("\n", _last_index(node) - 1) + 1 or len(text)
