"""The version table, and one case's record, from the stored runs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.digest import digest
from promptward.core.errors import InputError, nearest
from promptward.core.history import CaseRecord, RunSummary
from promptward.core.money import Money, total
from promptward.core.run import Run
from promptward.core.text import quote
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.comparisons import Comparisons
from promptward.store.runs import Runs, read_run


def summarize(run: Run) -> RunSummary:
    """Return a run's row in the version table."""
    version, prompt, prompts = run.version, run.version.prompt, run.version.every_prompt
    seconds, model = [], ""
    for result in run.cases:
        traces = [sample.trace for sample in result.samples if sample.answered]
        if traces:
            seconds.append(fmean(trace.latency for trace in traces))
        model = model or next((trace.calls[0].model for trace in traces if trace.calls), "")
    return RunSummary(
        id=run.id,
        created=run.created,
        label=version.label,
        version=prompt.version if prompt else "",
        wording=digest([each.wording() for each in prompts])[:7] if prompts else "",
        commit=version.commit,
        edited=version.edited,
        model=model or (prompt.model.name if prompt else "") or "",
        mode=run.mode,
        group=run.group,
        cases=len(run.cases),
        passed=sum(result.status in ("pass", "flaky") for result in run.cases),
        errors=sum(result.status == "error" for result in run.cases),
        cost=total(result.cost for result in run.cases if result.samples),
        spent=None if run.calls.cost is None else Money(run.calls.cost, run.calls.currency),
        latency=fmean(seconds) if seconds and run.mode != "mock" else None,
        case_set=digest(sorted(result.id for result in run.cases))[:7],
    )


def version_table(store: Path, last: int | None = None) -> list[RunSummary]:
    """Return a row for each stored run, or the `last` few, oldest first."""
    return [summary for summary, _, _ in islice(_newest_first(store), last)][::-1]


def case_record(store: Path, case: str, last: int | None = None) -> list[CaseRecord]:
    """Return how a case did in each run that holds it, oldest first."""
    records: list[CaseRecord] = []
    known: set[str] = set()
    for summary, run, comparison in _newest_first(store):
        known.update(result.id for result in run.cases)
        if result := next((result for result in run.cases if result.id == case), None):
            changes = {c.id: c.change for c in comparison.cases} if comparison else {}
            failed = {check.label for sample in result.samples for check in sample.failed_checks}
            tally = result.status, result.passes, len(result.samples)
            records.append(
                CaseRecord(
                    summary, *tally, changes.get(case, "none"), sorted(failed), result.output
                )
            )
        if len(records) == last:
            break
    if not records:
        hint = f' Did you mean "{match}"?' if (match := nearest(case, known)) else ""
        raise InputError(f"no stored run holds the case {quote(case)}.{hint}")
    return records[::-1]


def _newest_first(store: Path) -> Iterator[tuple[RunSummary, Run, Comparison | None]]:
    """Yield each stored run and baseline with its summary and comparison, newest first."""
    accepted = {run.id: run for run in map(read_baseline, Baselines(store).paths())}
    paths = {path.stem: path for path in Runs(store).paths()}
    for run_id in sorted(paths.keys() | accepted.keys(), reverse=True):
        run = read_run(paths[run_id]) if run_id in paths else accepted[run_id]
        summary = structs.replace(summarize(run), baseline=run_id in accepted)
        if comparison := Comparisons(store).of(run):
            regressed = [change.id for change in comparison.regressions]
            summary = structs.replace(summary, verdict=comparison.verdict, regressions=regressed)
        yield summary, run, comparison
