"""What a report reads from the store: an earlier result, and the versions around a run."""

from os import fspath
from pathlib import Path

from promptward.core.comparison import Result
from promptward.core.errors import InputError, nearest
from promptward.core.history import RunSummary
from promptward.core.sentence import sentence
from promptward.engine.options import File, open_suite
from promptward.files.text import locate, shown
from promptward.store.comparisons import Comparisons
from promptward.store.results import Results
from promptward.store.runs import Runs, read_run, run_named_in

_MOST_RUNS = 20
_MOST_CASES_READ = 40_000  # a summary needs its whole run read


def stored_result(name: File, store: Path) -> Result:
    """Return the stored run with this id or file, or its comparison if it was in one as new."""
    path, runs = locate(Path(), fspath(name)), Runs(store)
    file = run_named_in(path, runs) if path.is_file() else runs.find(fspath(name))
    if not file:
        if name == "latest":
            raise InputError(
                sentence(
                    "no run is stored in {store} yet. Start with: promptward run",
                    store=shown(store),
                )
            )
        Results(store).refuse_if_listed(fspath(name))
        match = nearest(fspath(name), (each.stem for each in runs.paths()))
        hint = (
            sentence('Did you mean "{match}"?', match=match)
            if match
            else sentence("promptward history lists them.")
        )
        raise InputError(sentence('"{name}" is not a stored run. {hint}', name=name, hint=hint))
    if file.parent.name in ("runs", "comparisons"):  # it may be in another project's store
        store = file.parent.parent
        file = Runs(store).find(file.stem) or file
    run = read_run(file)
    return Comparisons(store).of(run) or run


def versions_around(result: Result, suite: File | None) -> list[RunSummary]:
    """Return the suite's latest runs, mocked or real as `result` is, if it is among them."""
    from promptward.history.versions import version_table

    try:
        store = open_suite(suite).store
        ids = [path.stem for path in Runs(store).paths()]
        last = min(_MOST_RUNS, max(2, _MOST_CASES_READ // (len(result.cases) or 1)))
        runs = version_table(store, last) if result.id in ids[-last:] and len(ids) > 1 else []
    except InputError:  # another run's damage must not cost this one its report
        return []
    alike = [run for run in runs if (run.mode == "mock") == (result.mode == "mock")]
    return alike if len(alike) > 1 else []
