"""Playing a suite once among pytest-xdist's workers, so that its caps hold for the whole run."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from promptward.core.digest import digest
from promptward.reports.outcomes import CiResult

_LONGEST_WAIT = 7 * 24 * 3600


class SuiteOutcome(msgspec.Struct, frozen=True):
    cases: dict[str, CiResult]
    whole: CiResult  # the verdict, or why nothing could be played
    notes: list[str]


def once(config: pytest.Config, name: str, play: Callable[[], SuiteOutcome]) -> SuiteOutcome:
    """The first worker to ask plays, and the others wait for its result.

    SQLite is the lock: it works on every system, and lets go if its holder dies.
    """
    worker, own_folder = getattr(config, "workerinput", None), config.getoption("basetemp", None)
    if not (worker and own_folder):
        return play()
    path = Path(own_folder).parent / f"promptward-{digest(worker['testrunuid'], name)}.sqlite"
    with closing(sqlite3.connect(path, timeout=_LONGEST_WAIT, isolation_level=None)) as shared:
        shared.execute("begin exclusive")
        shared.execute("create table if not exists played (result)")
        if row := shared.execute("select result from played").fetchone():
            return msgspec.json.decode(row[0], type=SuiteOutcome)
        played = play()
        shared.execute("insert into played values (?)", [msgspec.json.encode(played)])
        shared.execute("commit")
        return played
