"""YAML, read from the parser's events so that lines and spellings survive."""

from collections.abc import Iterator
from typing import Any

import yaml

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import MAX_DEPTH, Bare, Map
from promptward.files.syntax_hints import hint

MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = 200_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(text: str, start: Where) -> Any:
    """The one document in `text`, whose first line stands at `start`."""
    documents = [document for document in parse_yaml_stream(text, start) if document != ""]
    if len(documents) > 1:
        raise InputError('the file holds several documents. Remove the "---" between them.', start)
    return documents[0] if documents else None


def parse_yaml_stream(text: str, start: Where) -> list[Any]:
    """Every document in `text`."""
    first_line = start.line or 1
    try:
        return _NodeBuilder(yaml.parse(text, _LOADER), start.file, first_line).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = Where(start.file, first_line + (mark.line if mark else 0))
        context = sentence(" ({context})", context=error.context) if error.context else ""
        advice = hint("yaml", text, mark.line if mark else 0)
        raise InputError(
            sentence(
                "invalid YAML: {problem}{context}.{advice}",
                problem=error.problem,
                context=context,
                advice=advice,
            ),
            where,
        ) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        raise InputError(
            sentence("invalid YAML: {reason}.", reason=error.reason), Where(start.file, line)
        ) from None


class _NodeBuilder:
    """Builds Maps, lists and scalars from the parser's events."""

    def __init__(self, events: Iterator[Any], file: str, first_line: int) -> None:
        self._events = events
        self._file = file
        self._first_line = first_line
        self._anchors: dict[str, Any] = {}
        self._aliased_values = 0
        self._aliased_characters = 0

    def documents(self) -> list[Any]:
        return [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]

    def _where(self, event: Any) -> Where:
        return Where(self._file, self._first_line + event.start_mark.line)

    def _node(self, event: Any, depth: int) -> Any:
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            node = event.value if event.style or event.tag else Bare(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = sentence(
                    'unknown alias "*{anchor}". Put text that starts with * in quotes.',
                    anchor=event.anchor,
                )
                raise InputError(problem, self._where(event))
            self._weigh(self._anchors[event.anchor], event, depth)
            return self._anchors[event.anchor]
        elif depth >= MAX_DEPTH:
            raise InputError(
                sentence("nested more than {most} levels deep.", most=MAX_DEPTH), self._where(event)
            )
        elif isinstance(event, yaml.MappingStartEvent):
            node = self._mapping(event, depth + 1)
        else:
            node = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                node.append(self._node(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, start: Any, depth: int) -> Map:
        mapping = Map(self._where(start))
        merged: list[Any] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, value = self._node(event, depth), self._node(next(self._events), depth)
            if not isinstance(key, str):
                problem = sentence(
                    'a key must be text. Put a value that starts with "{{{{" in quotes.'
                )
                raise InputError(problem, self._where(event))
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            else:
                mapping.put(str(key), value, self._first_line + event.start_mark.line)
        for source in merged:
            if not isinstance(source, Map):
                raise InputError('"<<" merges mappings only.', mapping.where)
            for key in [key for key in source if key not in mapping]:
                mapping.put(key, source[key], source.lines[key])
        return mapping

    def _weigh(self, node: Any, event: Any, depth: int) -> None:
        """Count what an alias expands to: a few lines of them can stand for gigabytes."""
        self._aliased_values += 1
        if isinstance(node, str):
            self._aliased_characters += len(node)
        if (
            depth > MAX_DEPTH
            or self._aliased_values > MAX_ALIASED_VALUES
            or self._aliased_characters > MAX_ALIASED_CHARACTERS
        ):
            raise InputError(
                sentence(
                    "aliases expand past {max_aliased_values:,} values, "
                    "{max_aliased_characters:,} characters or {max_depth} levels.",
                    max_aliased_values=MAX_ALIASED_VALUES,
                    max_aliased_characters=MAX_ALIASED_CHARACTERS,
                    max_depth=MAX_DEPTH,
                ),
                self._where(event),
            )
        if not isinstance(node, str):
            for child in node.values() if isinstance(node, dict) else node:
                self._weigh(child, event, depth + 1)
