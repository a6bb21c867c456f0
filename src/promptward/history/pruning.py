"""Finding the runs and recordings that nothing needs any more."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from promptward.core.call import Request
from promptward.core.run import Run, samples_of
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.comparisons import Comparisons
from promptward.store.recordings import Recordings, request_key
from promptward.store.runs import Runs, read_run
from promptward.store.unused import size_of, unused_recordings


class Unused(Struct, frozen=True):
    """What is stored, and nothing needs any more."""

    runs: list[Path]
    comparisons: list[Path]
    recordings: list[Path]  # one for each request: its own file, or its pack with `#<key>` added
    size: int  # in bytes
    note: str = ""  # why no recording is listed, where that is out of caution


def unused(store: Path, keep: int, cases: list[str], requests: list[Request]) -> Unused:
    """All but the newest `keep` runs, and the recordings that nothing needs.

    A recording is needed by a kept run or the old side of its comparison, by a baseline, or by
    `requests`, which today's prompt sends. Those written since the newest run stay too: an
    interrupted job or a colleague paid for them.
    """
    paths, comparisons, recordings = Runs(store).paths(), Comparisons(store), Recordings(store)
    accepted = [read_baseline(path) for path in Baselines(store).paths()]
    pinned = {run.id for run in accepted} | {path.stem for path in paths[-keep:]}
    old = [path for path in paths if path.stem not in pinned]
    compared = [other for path in old if (other := comparisons.path(path.stem)).exists()]
    models = {source.model for source in recordings.sources()}
    needed = {request_key(model, request) for model in models for request in requests}
    needed.update(*map(_keys, accepted))
    seen: set[str] = set()
    for run in (read_run(path) for path in paths if path.stem in pinned):
        comparison = comparisons.of(run)
        needed |= _keys(run) | (_keys(comparison.old) if comparison else set())
        if comparison and comparison.pairwise:
            needed.update(comparison.pairwise.recordings)
        if run.mode != "mock":
            for result in run.cases:
                if not any(sample.failure for sample in result.samples):
                    seen.add(result.id)
    unseen = [case for case in cases if case not in seen]
    if unseen or not seen:
        which = sentence(" ({cases})", cases=listed(unseen)) if unseen else ""
        note = sentence(
            "Every recording stays: the kept runs do not show what each case "
            "needs{which}. Run the whole suite first.",
            which=which,
        )
        return Unused(old, compared, [], _size(old + compared), note)
    stale = unused_recordings(recordings, needed, until=paths[-1].stat().st_mtime_ns)
    return Unused(old, compared, stale, _size(old + compared) + size_of(recordings, stale))


def _keys(run: Run) -> set[str]:
    """Return the recording keys of all the calls in a run."""
    keys = set(run.set_up)
    for sample in samples_of([run]):
        for call in sample.trace.calls + sample.check_calls:
            keys.add(request_key(call.model, call.request))
    return keys


def _size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths)
