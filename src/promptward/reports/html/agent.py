"""An application's rates and confusion matrix, for the report to draw."""

from promptward.core.run import Run
from promptward.core.signals import labels, spelt
from promptward.locale import Words
from promptward.reports.html.plain import View
from promptward.reports.metrics import weighed
from promptward.reports.metrics.rates import (
    NO_INTENT,
    UNANSWERED,
    confusion,
    entity_scores,
    rates,
    taken_for,
)
from promptward.reports.sections.application import RATE_TITLES

_MOST_INTENTS = 40  # the cells grow with the square; beyond this, the most confused are shown


def rate_views(runs: list[Run], words: Words) -> list[View]:
    sides = [rates(run) for run in runs]
    views: list[View] = []
    for name in dict.fromkeys(name for side in sides for name in side):
        title = words.say(RATE_TITLES[name]) if name in RATE_TITLES else name
        shares = [side[name].value if name in side else None for side in sides]
        cases = max(side[name].cases for side in sides if name in side)
        views.append({"title": title, "shares": shares, "cases": cases})
    if any(scores := [entity_scores(run) for run in runs]):
        shares = [score.f1 if score else None for score in scores]
        views.append({"title": words.say("Entity F1"), "shares": shares, "cases": "–"})
    return views


def confusion_view(runs: list[Run], words: Words) -> View | None:
    """The last run's matrix. Each cell has its cases, the old side's, and its cases' ids."""
    matrices = [confusion(run) for run in runs]
    if not matrices[-1]:
        return None
    names: dict[str, str] = {}
    rows = (row for matrix in matrices for row in matrix.values())
    for table in (list(matrices[-1]), *map(list, rows)):
        names |= {spelt(name): name for name in table if spelt(name) not in names}
    *old, new = map(_by_pair, matrices)
    ids: dict[tuple[str, str], dict[str, None]] = {}
    for case, sample, _ in weighed(runs[-1]):
        if not case.fault and (wanted := labels(case).get("intent")):
            ids.setdefault((spelt(wanted), spelt(taken_for(sample))), {})[case.id] = None
    worst_first = sorted(new, key=lambda pair: (pair[0] == pair[1], -new[pair]))
    kept = list(dict.fromkeys([*(key for pair in worst_first for key in pair), *names]))
    keys = [key for key in names if key in kept[:_MOST_INTENTS]]

    def cell(pair: tuple[str, str]) -> list[object]:
        before = old[0].get(pair, 0) if old and old[0] else None
        return [new.get(pair, 0), before, list(ids.get(pair, ()))]

    labelled = {wanted for wanted, _ in new}
    titles, cells = [], []
    for wanted in keys:
        name = names[wanted]
        titles.append(words.say(name) if name in (NO_INTENT, UNANSWERED) else name)
        cells.append([cell((wanted, told)) for told in keys] if wanted in labelled else None)
    return {"names": titles, "cells": cells, "hidden": len(names) - len(keys)}


def _by_pair(matrix: dict[str, dict[str, float]]) -> dict[tuple[str, str], float]:
    """Return a confusion matrix's counts by (labelled intent, reported intent)."""
    counts = {}
    for wanted, row in matrix.items():
        for told, count in row.items():
            counts[spelt(wanted), spelt(told)] = count
    return counts
