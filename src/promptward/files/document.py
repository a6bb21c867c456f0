"""A YAML or JSON file, told apart by its name."""

from pathlib import Path
from typing import Any

from promptward.core.errors import NOWHERE, Where
from promptward.files.json_document import parse_json
from promptward.files.text import read_text, shown


def read_document(path: Path, encoding: str | None = None, named_at: Where = NOWHERE) -> Any:
    text, start = read_text(path, encoding, named_at), Where(shown(path), 1)
    if path.suffix.lower() == ".json":
        return parse_json(text, start)
    from promptward.files.yaml_document import parse_yaml

    return parse_yaml(text, start)
