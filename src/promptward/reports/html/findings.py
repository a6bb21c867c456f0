"""The parts that lead to cases: groups, waivers, wins and losses, and changes on the wire."""

from collections import Counter
from collections.abc import Callable

from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import CaseResult
from promptward.locale import Words
from promptward.reports.html.cases import sides_of, state_of
from promptward.reports.html.plain import View
from promptward.reports.sections.categories import pass_share
from promptward.reports.sections.wire import wire_changes

_GROUPINGS: dict[str, Callable[[Case], str]] = {
    "category": lambda case: case.category,
    "kind": lambda case: case.kind,
    "prompt": lambda case: case.prompt,
}


def breakdown(result: Result) -> dict[str, list[View]]:
    """For each way to group the cases, its groups, worst first. The security group stays out."""
    found = {}
    for name, key in _GROUPINGS.items():
        groups: dict[str, list[CaseChange | CaseResult]] = {}
        for row in result.cases:
            if not row.case.attack:
                groups.setdefault(key(row.case), []).append(row)
        if len(groups) > 1 or (name != "kind" and any(groups)):
            views = [_group(value, rows) for value, rows in groups.items()]
            found[name] = sorted(views, key=_harm, reverse=True)
    return found


def _group(name: str, rows: list[CaseChange | CaseResult]) -> View:
    shares = [pass_share(side) for side in zip(*map(sides_of, rows), strict=True)]
    states = Counter(map(state_of, rows))
    return {"name": name, "cases": len(rows), "shares": shares, "states": dict(states)}


def _harm(group: View) -> tuple[int, float]:
    share = group["shares"][-1]
    return group["states"].get("regressed", 0), 0 if share is None else 1 - share


def waiver_views(result: Result, words: Words) -> list[View]:
    """Every waiver that bears on the change: those that were applied, and those that expired."""
    uses = result.waivers if isinstance(result, Comparison) else []
    return [
        {
            "name": use.waiver.name,
            "case": use.waiver.case,
            "status": use.status,
            "change": words.translate(use.waiver.change or use.waiver.accepts),
            "author": use.waiver.author,
            "until": use.waiver.until or "–",
            "reason": use.waiver.reason,
        }
        for use in uses
        if use.status != "unused"
    ]


def pairwise_view(result: Result) -> View | None:
    if not isinstance(result, Comparison) or not (pairwise := result.pairwise):
        return None
    names = ("wins", "losses", "ties", "errors", "criterion", "model", "clearest")
    return {name: getattr(pairwise, name) for name in names}


def wire_views(result: Result, words: Words) -> list[View]:
    return [
        {
            "part": words.translate(edit.part),
            "texts": [edit.old_text, edit.new_text],
            "cases": cases,
        }
        for edit, cases in wire_changes(result).items()
    ]
