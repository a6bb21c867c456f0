"""The history that a team shares: `history/<time>-<random>.jsonl`, a line for each result.

A result holds a run's row of the version table and how each case did, and no prompt or answer.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from promptward.core.errors import InputError
from promptward.core.history import CaseSummary, RunSummary
from promptward.core.sentence import sentence
from promptward.files.text import read_bytes
from promptward.store.folder import require_format
from promptward.store.journal import Journal

FORMAT = 1
_ONLY_SHARED = (
    "only the result of run {id} is here, not its answers. Use its commit or its prompt file."
)


class StoredResult(Struct, frozen=True):
    run: RunSummary
    cases: list[tuple[CaseSummary, list[str]]]  # each outcome, with the cases that had it


class Results:
    def __init__(self, store: Path) -> None:
        self.folder = store / "history"
        self._journal = Journal(self.folder, FORMAT)

    def __iter__(self) -> Iterator[StoredResult]:
        """Yield every result. A torn line is passed over, and a newer format is refused."""
        for path in sorted(self.folder.glob("*.jsonl")):
            for line in read_bytes(path).splitlines():
                with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    if line.startswith(b'{"format"'):
                        require_format(line, FORMAT, path)
                    yield msgspec.json.decode(line, type=StoredResult)

    def refuse_if_listed(self, name: str) -> None:
        """Raise InputError if `name`, which no stored run has, is the id of a shared result."""
        if name[:8].isdigit() and any(result.run.id == name for result in self):
            raise InputError(sentence(_ONLY_SHARED, id=name))

    def add(self, result: StoredResult) -> None:
        self._journal.append(msgspec.json.encode(result) + b"\n")
