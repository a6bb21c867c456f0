"""The JSON files of results that are plain data: lints, inspections, matrices and histories."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct, structs

from promptward.core.history import Matrix
from promptward.core.options import File
from promptward.engine.options import path_of
from promptward.files.writing import write_whole


def write_json(result: Struct | Sequence[Struct], path: File, case: str | None = None) -> None:
    """Write a result's fields to `path`. A list is of runs, or of the records of `case`."""
    fields: dict[str, object]
    if isinstance(result, Matrix):
        fields = {"prompts": result.prompts, "models": result.models, "cells": result.cells}
    elif isinstance(result, Struct):
        fields = structs.asdict(result)
    else:
        fields = {"case": case, "records": result} if case else {"runs": result}
    data = msgspec.json.encode({"format": 1} | fields)
    write_whole(path_of(path), msgspec.json.format(data) + b"\n")
