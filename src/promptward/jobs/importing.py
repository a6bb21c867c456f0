"""Choosing the importer for a file or a folder by its name."""

from collections.abc import Sequence
from fnmatch import fnmatch
from inspect import Parameter, signature
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.files.reference import load_reference

# The first whose wildcard fits the name, in small letters, is called as `job(files, out, **flags)`.
# Its result has a `summary` in lines. It is an Inspection, or has `exit_code` and `warnings`.
IMPORTS = {
    "*.y*ml": "promptward.jobs.import_promptfoo:import_promptfoo",
    "promptfooconfig*": "promptward.jobs.import_promptfoo:import_promptfoo",
    "*": "promptward.jobs.import_log:import_log",
}


def import_files(files: Sequence[str], out: str | None, flags: dict[str, Any]) -> Any:
    """Run the importer that the first file's name calls for, and return its result."""
    if len(files) == 1:
        files = _configs_in(Path(files[0])) or files
    name = "" if Path(files[0]).is_dir() else Path(files[0]).name.lower()
    job = load_reference(next(job for kind, job in IMPORTS.items() if fnmatch(name, kind)))
    given = {key: value for key, value in flags.items() if value not in (None, (), {})}
    given = {key: value for key, value in given.items() if value is not False}  # a flag left out
    takes = signature(job).parameters
    if all(parameter.kind != Parameter.VAR_KEYWORD for parameter in takes.values()):
        given.pop("json", None)  # the caller writes an Inspection's
        for key in given.keys() - takes.keys():
            raise InputError(
                sentence(
                    "--{key} does not apply to {file}.", key=key.replace("_", "-"), file=files[0]
                )
            )
    return job(files, out, **given)


def _configs_in(folder: Path) -> list[str]:
    """A folder's promptfoo config: the one of the default name, else all that are named as one."""
    found = sorted(filter(Path.is_file, folder.glob("promptfooconfig*")))
    usual = [path for path in found if path.stem == "promptfooconfig"]
    return list(map(str, usual or found))
