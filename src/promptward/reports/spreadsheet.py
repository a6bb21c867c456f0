"""The --xlsx and --csv reports: a row for each case, what needs attention first.

Programs read them too, so the names of sheets and columns, and the CSV, are always English.
"""

import re
from collections.abc import Sequence

from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.review import Review
from promptward.core.run import CaseResult
from promptward.core.sample import Sample
from promptward.core.sentence import labelled
from promptward.core.waiver import Waiver
from promptward.files.sheets import Cell, write_csv, write_xlsx
from promptward.locale import ENGLISH, Words
from promptward.reports.sections import sections
from promptward.reports.summary import (
    calls_line,
    change_counts,
    describe,
    status_counts,
    translated,
)

_FIRST = ("regressed", "fail", "error", "unresolved", "flaky", "improved")

SheetRow = dict[str, Cell]


def as_csv(result: Result) -> bytes:
    return write_csv(_cases(result, ENGLISH))


def as_xlsx(result: Result, words: Words = ENGLISH) -> bytes:
    return write_xlsx({"Cases": _cases(result, words), "Summary": _summary(result, words)})


def _cases(result: Result, words: Words) -> list[list[Cell]]:
    if isinstance(result, Comparison):
        key, records = "change", [_change(change, result, words) for change in result.cases]
    else:
        key, records = "status", [_case(case, words) for case in result.cases]
    records.sort(key=lambda record: (*_FIRST, record[key]).index(record[key]))
    return [list(records[0]), *(list(record.values()) for record in records)] if records else []


def _case(result: CaseResult, words: Words) -> SheetRow:
    head: SheetRow = {"id": result.id, "status": result.status, "input": result.case.question}
    return head | _side(result, result.typical, words) | _about(result)


def _change(change: CaseChange, comparison: Comparison, words: Words) -> SheetRow:
    record: SheetRow = {
        "id": change.id,
        "change": change.change,
        "severity": "" if change.severity == "none" else change.severity,
        "input": change.case.question,
    }
    old, new = map(_side, (change.old, change.new), change.contrast(), (words, words))
    for key in old:
        record |= {f"old_{key}": old[key], f"new_{key}": new[key]}
    return record | _about(change.new, comparison.waivers_of(change))


def _side(result: CaseResult, sample: Sample | None, words: Words) -> SheetRow:
    """Return one side's cells. Passes and samples stay apart, or 4/5 would become a date."""
    failed = sample.failed_checks if sample else []
    errors = dict.fromkeys(taken.failure.message for taken in result.samples if taken.failure)
    problems = [*(labelled(check.label, check.reason) for check in failed), *errors]
    return {
        "output": sample.trace.output if sample else "",
        "problems": "\n".join(map(words.translate, problems)),
        "passes": result.passes,
        "samples": len(result.samples),
        "score": round(result.score, 3) if result.samples else None,
    }


def _about(result: CaseResult, waivers: Sequence[Waiver] = ()) -> SheetRow:
    case = result.case
    known: Sequence[Review | Waiver] = [result.acceptance] if result.acceptance else waivers
    return {
        "category": case.category,
        "kind": case.kind,
        "critical": "yes" if case.critical else "",
        "tags": " | ".join(case.tags),
        "variant_of": case.variant_of,
        "context": case.context,
        "accepted": "; ".join(dict.fromkeys(f"{each.author}: {each.reason}" for each in known)),
    }


def _summary(result: Result, words: Words) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["Run", result.id], ["Mode", result.mode]]
    if isinstance(result, Comparison):
        rows.append(["Verdict", words.say(result.verdict)])
        rows += [["Reason", words.reason(reason)] for reason in result.reasons]
        rows += [
            ["Old", describe(result.old.version, words)],
            ["New", describe(result.new.version, words)],
        ]
        counts = change_counts(result)
    else:
        rows.append(["Version", describe(result.version, words)])
        counts = {"passed": sum(case.status == "pass" for case in result.cases)}
        counts |= status_counts(result)
    rows += [[words.say(name).capitalize(), count] for name, count in counts.items()]
    rows.append(["Calls", re.split("[:：] ?", calls_line(result.calls, words), maxsplit=1)[-1]])
    rows += [["Warning", words.translate(warning)] for warning in result.warnings]
    rows = [[words.translate(str(name)), value] for name, value in rows]
    for section in (translated(section, words) for section in sections(result)):
        for row in ([], section.columns, *section.rows):
            rows.append([*row])
    return rows
