"""The version table, and one case's record, from the stored runs and the shared results."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.digest import digest
from promptward.core.errors import InputError, nearest
from promptward.core.history import CaseRecord, CaseSummary, RunSummary
from promptward.core.money import Money, total
from promptward.core.run import CaseResult, Run
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.comparisons import Comparisons
from promptward.store.results import Results, StoredResult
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


def result_of(run: Run, comparison: Comparison | None) -> StoredResult:
    """Return a run's row with its verdict, and how each case did."""
    summary, changes = summarize(run), {}
    if comparison:
        regressed = [change.id for change in comparison.regressions]
        summary = structs.replace(summary, verdict=comparison.verdict, regressions=regressed)
        changes = {change.id: change.change for change in comparison.cases}
    cases: dict[CaseSummary, list[str]] = {}
    for result in run.cases:
        failed = {check.label for sample in result.samples for check in sample.failed_checks}
        tally = result.status, result.passes, len(result.samples)
        outcome = CaseSummary(*tally, changes.get(result.id, "none"), tuple(sorted(failed)))
        cases.setdefault(outcome, []).append(result.id)
    return StoredResult(summary, list(cases.items()))


def version_table(store: Path, last: int | None = None) -> list[RunSummary]:
    """Return a row for each stored or shared run, or the `last` few, oldest first."""
    return [result.run for result, _ in islice(_newest_first(store), last)][::-1]


def case_record(store: Path, case: str, last: int | None = None) -> list[CaseRecord]:
    """Return how a case did in each run that holds it, oldest first."""
    records: list[CaseRecord] = []
    known: set[str] = set()
    for result, answered in _newest_first(store):
        for outcome, ids in result.cases:
            known.update(ids)
            if case in ids:
                output = next((each.output for each in answered if each.id == case), "")
                tally = outcome.status, outcome.passes, outcome.samples
                failed = list(outcome.failed_checks)
                records.append(CaseRecord(result.run, *tally, outcome.change, failed, output))
        if len(records) == last:
            break
    if not records:
        hint = (
            sentence(' Did you mean "{match}"?', match=match)
            if (match := nearest(case, known))
            else ""
        )
        raise InputError(
            sentence("no stored run holds the case {case}.{hint}", case=quote(case), hint=hint)
        )
    return records[::-1]


def _newest_first(store: Path) -> Iterator[tuple[StoredResult, list[CaseResult]]]:
    """Yield the result of each run, baseline and shared run, with its answers where they are."""
    accepted = {run.id: run for run in map(read_baseline, Baselines(store).paths())}
    paths = {path.stem: path for path in Runs(store).paths()}
    shared = {result.run.id: result for result in Results(store)}
    for run_id in sorted(paths.keys() | accepted.keys() | shared.keys(), reverse=True):
        run = read_run(paths[run_id]) if run_id in paths else accepted.get(run_id)
        comparison = Comparisons(store).of(run) if run else None
        if run and (comparison or run_id not in shared):
            result = result_of(run, comparison)
        else:  # which also has the verdict that a baseline lacks
            result = shared[run_id]
        summary = structs.replace(result.run, baseline=run_id in accepted, shared=run is None)
        yield StoredResult(summary, result.cases), run.cases if run else []
