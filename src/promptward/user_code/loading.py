"""Finding the object that `module:name` means.

A reference is pinned when the file that names it is read. The pin is a short text that stands for
that folder's code as it was then, and `load` gives that code whatever was loaded since.
"""

import atexit
import hashlib
import importlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.core.sentence import sentence
from promptward.user_code.folder import CodeFolder

INSTALLED = "installed"  # the pin of a module that is not in the user's folder

_folders: dict[Path, CodeFolder] = {}  # the newest version of each
_pinned: dict[str, tuple[CodeFolder, str]] = {}  # each pin's folder and module
_latest: dict[str, str] = {}  # each reference's last pin
_pins_by_folder: dict[tuple[str, Path], str] = {}
_received: dict[str, tuple[str, str]] = {}  # on a worker: each pin's job and folder
_receiving = Lock()


def pin(reference: str, folder: Path, where: Where = NOWHERE) -> str:
    """The pin of the code that `reference` means in `folder` now."""
    module, path = _split(reference, where)[0], folder.resolve()
    found = INSTALLED
    # A case file in a subfolder may name a module that its suite has loaded.
    for place in [path, *(parent for parent in path.parents if parent in _folders)]:
        if place not in _folders or not _folders[place].is_current():
            _folders[place] = CodeFolder(place)
        if _folders[place].holds(module):
            sources = sorted(_folders[place].reached_from(module).items())
            version = _digest([(name, text.splitlines()) for name, text in sources])
            found = f"{version}.{_digest([place, module])}"
            _pinned[found] = _folders[place], module
            break
    _latest[reference] = _pins_by_folder[reference, path] = found
    return found


def pin_made_in(reference: str, folder: Path) -> str:
    """The pin that `reference` was last given in `folder`, or "" if it was given none."""
    return _pins_by_folder.get((reference, folder.resolve()), "")


def version_of(pinned: str) -> str:
    """The part of a pin that depends only on the source: the same on every machine."""
    return pinned.partition(".")[0]


def find_pin(pinned: str) -> str | None:
    """A pin of this process for the same source as `pinned`, which may come from a stored run."""
    if pinned in ("", INSTALLED) or pinned in _pinned:
        return pinned
    return next((each for each in _pinned if version_of(each) == version_of(pinned)), None)


def load(reference: str, pinned: str = "", where: Where = NOWHERE) -> Any:
    """The object at `reference` in the pinned code. With no pin, in the code pinned last."""
    module_name, name = _split(reference, where)
    known = find_pin(pinned or _latest.get(reference, INSTALLED))
    if known is None:
        raise InputError(
            sentence('"{reference}" has changed since this run was stored.', reference=reference),
            where,
        )
    importer: Any = _pinned[known][0] if known in _pinned else importlib
    try:
        module = importer.import_module(module_name)
    except (Exception, SystemExit) as error:
        said = re.sub(r"_promptward_user_\d+\.", "", str(error))
        problem = sentence(
            'cannot import "{module_name}": {type}: {said}',
            module_name=module_name,
            type=type(error).__name__,
            said=said,
        )
        raise InputError(problem, where) from None
    if not hasattr(module, name):
        public = [key for key in vars(module) if not key.startswith("_")]
        raise InputError(
            unknown(sentence("name in {module_name}", module_name=module_name), name, public), where
        )
    return getattr(module, name)


@contextmanager
def loading_aside() -> Iterator[None]:
    """What is pinned inside this block does not become any reference's last pin."""
    before = dict(_latest)
    try:
        yield
    finally:
        _latest.update(before)


def _split(reference: str, where: Where) -> tuple[str, str]:
    module, _, name = reference.partition(":")
    if not module or not name:
        raise InputError(
            sentence('"{reference}" must be written as module:name.', reference=reference), where
        )
    return module, name


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


class Parcel(NamedTuple):
    """Pinned code on its way to a worker."""

    pin: str
    folder: str
    module: str
    sources: dict[str, bytes]


def pack(pins: Iterable[str]) -> list[Parcel]:
    """The source of the pinned code, to send to a worker."""
    parcels = []
    for each in sorted(_pinned.keys() & set(pins)):
        folder, module = _pinned[each]
        parcels.append(Parcel(each, str(folder.path), module, folder.reached_from(module)))
    return parcels


def receive(parcels: list[Parcel], job: str) -> None:
    """Make the parcels' pins loadable in this process. Each job imports them afresh."""
    with _receiving:
        for parcel in parcels:
            if _received.get(parcel.pin) != (job, parcel.folder):
                _pinned[parcel.pin] = CodeFolder(_unpacked(parcel)), parcel.module
                _received[parcel.pin] = job, parcel.folder


def _unpacked(parcel: Parcel) -> Path:
    """A folder that holds the parcel: the job's own if this machine has it, else a copy."""
    files = {Path(parcel.folder, name): source for name, source in parcel.sources.items()}
    if all(file.is_file() and file.read_bytes() == source for file, source in files.items()):
        return Path(parcel.folder)
    copy = Path(tempfile.mkdtemp(prefix="promptward-code-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for name, source in parcel.sources.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(source)
    return copy
