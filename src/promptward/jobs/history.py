"""Listing the stored versions or one case's record, and tidying the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from promptward.core.call import Request
from promptward.core.case import Case
from promptward.core.errors import StoreError
from promptward.core.history import CaseRecord, RunSummary
from promptward.core.model import Count
from promptward.core.sentence import sentence
from promptward.core.volatile import masked
from promptward.engine.options import File, checked, open_suite
from promptward.files.text import shown
from promptward.history.pruning import Unused, unused
from promptward.history.sharing import share_stored
from promptward.history.versions import case_record, version_table
from promptward.store.recordings import Recordings
from promptward.store.unused import delete_recordings
from promptward.suite.loading import Suite
from promptward.templates.request import Renderer


def versions(*, last: int | None = None, suite: File | None = None) -> list[RunSummary]:
    """The version table: a row for each stored run, or the `last` few, oldest first."""
    return version_table(open_suite(suite).store, checked(last, Count, "last"))


def case_history(
    case: str, *, last: int | None = None, suite: File | None = None
) -> list[CaseRecord]:
    """How one case did in each stored run that holds it, oldest first."""
    return case_record(open_suite(suite).store, case, checked(last, Count, "last"))


def prune(*, keep: int = 20, delete: bool = False, suite: File | None = None) -> Unused:
    """Find all but the newest `keep` runs, and the recordings that nothing kept still needs.

    Nothing is removed unless `delete` is true. Baselines, and what they need, always stay.
    """
    found = open_suite(suite)
    has_cases = found.settings.cases or found.settings.prompts
    cases = [case for case in found.cases() if not case.skip] if has_cases else []
    ids = [case.id for case in cases]
    stale = unused(found.store, checked(keep, Count, "keep"), ids, _requests(found, cases))
    if delete:
        with _changing(found.store):
            for path in [*stale.comparisons, *stale.runs]:
                path.unlink(missing_ok=True)
            delete_recordings(Recordings(found.store), stale.recordings)
    return stale


def convert_recordings(*, suite: File | None = None) -> int:
    """Move recordings of format 1 into one pack, and return how many files that replaced.

    Every reply keeps its key. It is safe to interrupt, and to repeat.
    """
    store = open_suite(suite).store
    with _changing(store):
        return Recordings(store).convert()


def share_history(*, suite: File | None = None) -> int:
    """Write each stored version's result where git will carry it, and return how many were new.

    From then on, `run` and `compare` add theirs, except in a replay or with mocks.
    """
    store = open_suite(suite).store
    with _changing(store):
        return share_stored(store)


@contextmanager
def _changing(store: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        path = shown(Path(error.filename or store))
        problem = sentence("cannot change {path}: {reason}.", path=path, reason=error.strerror)
        raise StoreError(problem) from None


def _requests(suite: Suite, cases: list[Case]) -> list[Request]:
    names = suite.settings.prompts or ([""] if suite.settings.prompt else [])
    renderers = {name: Renderer(suite.named(name or None).prompt()) for name in names}
    requests = (renderers[case.prompt].request(case.variables()) for case in cases if renderers)
    return [masked(request, suite.settings.volatile) for request in requests]
