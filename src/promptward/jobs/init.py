"""Starting a suite from one of the packaged examples."""

import os
from collections.abc import Iterable
from pathlib import Path

from promptward.core.errors import InputError, Where, unknown
from promptward.core.sentence import sentence
from promptward.engine.options import File, path_of
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.store.folder import DEFAULT_FOLDER
from promptward.suite.suite_file import SUITE_NAMES

EXAMPLES = Path(__file__).parents[1] / "examples"
# An example's recordings lie here, where their paths stay within Windows' 260 characters.
PACKAGED_RECORDINGS = "calls"


def init(folder: File = ".", *, example: str = "knowledge-base") -> list[Path]:
    """Start a suite in `folder` from `knowledge-base`, `support-zh` or `router`. Returns its files.

    Raises InputError, with nothing written, if a file is in the way.
    """
    known = sorted(path.parent.name for path in EXAMPLES.glob("*/promptward.yaml"))
    if example not in known:
        raise InputError(unknown("example", example, known))
    source, target = EXAMPLES / example, path_of(folder)
    originals = sorted(path for path in source.rglob("*") if path.is_file())
    originals = [path for path in originals if path.suffix != ".pyc"]  # which pip adds
    copies = {target / _unpacked(path.relative_to(source)): path for path in originals}
    require_free(target, copies)
    for copy, original in copies.items():
        write_whole(copy, original.read_bytes())
    return list(copies)


def _unpacked(name: Path) -> Path:
    """Where an example's file lies in a suite."""
    first, *rest = name.parts
    return Path(DEFAULT_FOLDER, "recordings", *rest) if first == PACKAGED_RECORDINGS else name


def require_free(folder: Path, files: Iterable[Path]) -> None:
    """Raise InputError unless a new suite of these files would replace nothing."""
    # A new promptward.yaml would silently take the place of a promptward.yml.
    for path in [*(folder / name for name in SUITE_NAMES), *files]:
        if obstacle := _obstacle(path):
            problem = sentence(
                "this file already exists, so nothing was written. Name a new folder."
            )
            raise InputError(problem, Where(shown(obstacle)))


def _obstacle(path: Path) -> Path | None:
    """`path` if it exists, or a file that stands where one of its folders should."""
    nearest = next((part for part in (path, *path.parents) if os.path.lexists(part)), None)
    return nearest if nearest and (nearest == path or not nearest.is_dir()) else None
