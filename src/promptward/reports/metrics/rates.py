"""A run's rates, its confusion matrix, and how well it finds entities."""

from collections import defaultdict
from statistics import fmean

from msgspec import Struct

from promptward.core.rates import RATES, application_rates
from promptward.core.run import Run
from promptward.core.sample import Sample
from promptward.core.signals import entity_pairs, labels, signals, spelt
from promptward.reports.metrics import is_application, weighed

NO_INTENT, UNANSWERED = "(none)", "(error)"


class Rate(Struct, frozen=True):
    value: float
    cases: int


class EntityScores(Struct, frozen=True):
    """Over all (name, value) pairs."""

    precision: float
    recall: float
    f1: float


def rates(run: Run) -> dict[str, Rate]:
    """The built-in rates that apply, then the suite's own."""
    application = is_application(run)
    if not (application or any(sample.rates for _, sample, _ in weighed(run))):
        return {}
    found: dict[str, dict[str, list[bool]]] = {name: {} for name in RATES}
    for case, sample, _ in weighed(run):
        # Worked out again so that a sample with an error stays in the total.
        for name, holds in (
            sample.rates | (application_rates(case, sample) if application else {})
        ).items():
            found.setdefault(name, {}).setdefault(case.id, []).append(holds)
    told = [
        signals(t) for _, sample, _ in weighed(run) for t in (sample.trace, *sample.trace.turns)
    ]
    for name in ("fallback", "by_rule"):  # 0% would mislead where nothing is ever reported
        if all(getattr(one, name) is None for one in told):
            del found[name]
    return {
        name: Rate(fmean(map(fmean, cases.values())), len(cases))
        for name, cases in found.items()
        if cases
    }


def taken_for(sample: Sample) -> str:
    """Return the intent that the application reported, or UNANSWERED for a sample in error."""
    return (signals(sample.trace).intent or NO_INTENT) if sample.answered else UNANSWERED


def confusion(run: Run) -> dict[str, dict[str, float]]:
    """Cases by their labelled intent, then by the reported one."""
    if not is_application(run):
        return {}
    pairs = [
        (wanted, taken_for(sample), weight)
        for case, sample, weight in weighed(run)
        if not case.fault and (wanted := labels(case).get("intent"))
    ]
    names: dict[str, str] = {}  # each intent as it was first spelt, labels first
    for name in [*(pair[0] for pair in pairs), *(pair[1] for pair in pairs)]:
        names.setdefault(spelt(name), name)
    matrix: dict[str, dict[str, float]] = {}
    for wanted, found, weight in pairs:
        matrix.setdefault(names[spelt(wanted)], defaultdict(float))[names[spelt(found)]] += weight
    for wanted, row in matrix.items():
        matrix[wanted] = {found: round(weight, 9) for found, weight in row.items()}
    return matrix


def entity_scores(run: Run) -> EntityScores | None:
    right = wanted = found = 0.0
    for case, sample, weight in weighed(run):
        if not case.fault and (entities := labels(case).get("entities")) is not None:
            labelled, told = entity_pairs(entities), entity_pairs(signals(sample.trace).entities)
            right += weight * len(labelled & told)
            wanted += weight * len(labelled)
            found += weight * len(told)
    if not (wanted + found and is_application(run)):
        return None
    return EntityScores(right / (found or 1), right / (wanted or 1), 2 * right / (wanted + found))
