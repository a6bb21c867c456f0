"""The JSON Schemas that editors use for suite and case files."""

from typing import Any

from promptward.core.sentence import sentence
from promptward.engine.options import checked
from promptward.suite.editor_schema import FileKind, editor_schema


def schema(kind: FileKind = "suite") -> dict[str, Any]:
    """The JSON Schema of the suite file, or of a case file."""
    return editor_schema(checked(kind, FileKind, sentence("kind of file")))
