"""Where each text of a JSON or YAML file stands, line by line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import yaml

_JSON_TEXT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
_SPACE_ESCAPES = {"n", "t", "r", "f", "v", " ", "\t", "N", "_", "L", "P", ""}
_ESCAPE = re.compile(r"\\(x\w{2}|u\w{4}|U\w{8}|.?)")


class Scalar(NamedTuple):
    value: str
    line: int  # on which it begins
    starts: list[int]  # the offsets in `value` at which the file's next lines begin


def json_scalars(text: str) -> Iterator[Scalar]:
    for number, line in enumerate(text.split("\n"), 1):
        for written in _JSON_TEXT.findall(line):
            with suppress(ValueError):  # it is in a comment
                yield Scalar(json.loads(written), number, [])


def yaml_scalars(text: str) -> Iterator[Scalar]:
    """Folding and indentation change only white space, so the other characters give the lines."""
    lines = text.split("\n")
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if not isinstance(event, yaml.ScalarEvent):
            continue
        assert event.start_mark and event.end_mark
        first, last = event.start_mark.line, event.end_mark.line
        written = lines[first:last]
        if written:
            opening = written[0][event.start_mark.column + bool(event.style) :]
            written[0] = "" if event.style in ("|", ">") else opening
        marks = [found.start() for found in re.finditer(r"\S", event.value)] if written else []
        counts = accumulate(_visible(line, event.style) for line in written)
        yield Scalar(event.value, first + 1, [marks[n] for n in counts if n < len(marks)])


def _visible(line: str, style: str | None) -> int:
    """How many characters other than white space a line of the file gives to its text."""
    if style == '"':
        line = _ESCAPE.sub(lambda found: "" if found[1] in _SPACE_ESCAPES else "x", line)
    elif style == "'":
        line = line.replace("''", "'")
    return len("".join(line.split()))
