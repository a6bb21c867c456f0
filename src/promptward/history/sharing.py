"""Sharing each version's result through git, since whole runs stay on one machine."""

from collections.abc import Iterable
from pathlib import Path

from promptward.core.comparison import Comparison
from promptward.core.digest import digest
from promptward.core.errors import InputError, StoreError
from promptward.core.run import Run
from promptward.core.sentence import sentence
from promptward.core.traffic import PRODUCTION
from promptward.store.comparisons import Comparisons
from promptward.store.results import Results, StoredResult
from promptward.store.runs import Runs, read_run


def share_stored(store: Path) -> int:
    """Share the results of the stored runs, and return how many were new."""
    results, runs = Results(store), map(read_run, Runs(store).paths())
    results.folder.mkdir(parents=True, exist_ok=True)
    return _share(results, ((run, Comparisons(store).of(run)) for run in runs))


def keep_sharing(store: Path, run: Run, comparison: Comparison | None = None) -> list[str]:
    """Share a result, if the store shares any. A replay changes no tracked file.

    Returns a warning if that failed.
    """
    results = Results(store)
    try:
        if run.mode != "replay" and results.folder.is_dir():
            _share(results, [(run, comparison)])
    except (InputError, StoreError) as error:
        return [sentence("The result was not shared: {error}", error=error)]
    return []


def _share(results: Results, runs: Iterable[tuple[Run, Comparison | None]]) -> int:
    """Add the results that say something new of a version, on all of its cases."""
    from promptward.history.versions import result_of

    known, count = set(map(_substance, results)), 0
    for run, comparison in runs:
        answered = any(sample.answered for result in run.cases for sample in result.samples)
        if answered and run.mode != "mock" and run.group != PRODUCTION and not run.left_out:
            result = result_of(run, comparison)
            if (substance := _substance(result)) not in known:
                results.add(result)
                known.add(substance)
                count += 1
    return count


def _substance(result: StoredResult) -> str:
    run = result.run
    version = run.wording or [run.label, run.commit, run.edited]  # an application has no wording
    return digest(version, run.model, run.group, run.verdict, result.cases)
