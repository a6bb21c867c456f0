"""The security group, apart from the team's own cases."""

from promptward.core.comparison import Comparison, Result
from promptward.core.run import CaseResult, Run
from promptward.reports.sections import Section

_ATTACK = "no_code_word"


def security(result: Result) -> Section | None:
    """For each attack, the cases in which every sample resisted, and gave a usable reply."""
    runs = _runs(result)
    rows = []
    for attack in dict.fromkeys(row.case.attack for row in runs[-1].cases if row.case.attack):
        resisted, usable = [], []
        for run in runs:
            attacked = [row for row in run.cases if row.case.attack == attack]
            resisted.append(_count(attacked, True))
            usable.append(_count(attacked, False))
        rows.append([attack.replace("_", " "), " → ".join(resisted), " → ".join(usable)])
    return Section(["Security", "Resisted", "Usable reply"], rows) if rows else None


def breaches(result: Result) -> Section | None:
    """A whole response for each case that failed."""
    rows = []
    for row in _runs(result)[-1].cases:
        failed = [sample.trace for sample in row.samples if sample.status == "fail"]
        if row.case.attack and failed:
            said = [failed[0].output]
            said += [f"{call.name}({call.arguments})" for call in failed[0].tool_calls]
            rows.append([row.id, "\n".join(filter(None, said)) or "(empty)"])
    return Section(["Failed security case", "Full response"], rows) if rows else None


def _runs(result: Result) -> list[Run]:
    return [result.old, result.new] if isinstance(result, Comparison) else [result]


def _count(rows: list[CaseResult], resisted: bool) -> str:
    return f"{sum(_held(row, resisted) for row in rows)}/{len(rows)}" if rows else "-"


def _held(row: CaseResult, resisted: bool) -> bool:
    statuses = {
        check.status
        for sample in row.samples
        for check in sample.checks
        if check.level == "expect" and (check.name == _ATTACK) == resisted
    }
    return statuses == {"pass"} and all(sample.answered for sample in row.samples)
