"""The --json report. Keys are only ever added to it."""

from typing import Any

import msgspec

from promptward.core.comparison import CaseChange, Comparison, Result, score_summaries
from promptward.core.pairwise import Pairwise
from promptward.core.review import Review
from promptward.core.run import CaseResult, Run, Version
from promptward.core.sample import CheckResult, Sample
from promptward.reports.metrics.summary import metrics
from promptward.reports.sections.segments import segment_rows
from promptward.reports.sections.wire import wire_changes

FORMAT = 1


def as_json(result: Result) -> bytes:
    head = {
        "format": FORMAT,
        "id": result.id,
        "mode": result.mode,
        "exit_code": result.exit_code,
        "calls": result.calls,
        "warnings": result.warnings,
    }
    body = _comparison(result) if isinstance(result, Comparison) else _run(result)
    return msgspec.json.format(msgspec.json.encode(head | body)) + b"\n"


def _run(run: Run) -> dict[str, Any]:
    cases = [_about(result) | _result(result, result.typical) for result in run.cases]
    return {"version": _version(run.version), "metrics": metrics(run), "cases": cases}


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "verdict": comparison.verdict,
        "overall": comparison.overall,
        "pairwise": comparison.pairwise and _pairwise(comparison.pairwise),
        "scores": score_summaries(comparison.cases),
        "behaviour": [
            {"aspect": reason.code.removeprefix("behaviour_"), **reason.facts}
            for reason in comparison.reasons
            if reason.code == "collapse" or reason.code.startswith("behaviour_")
        ],
        "waivers": [
            msgspec.structs.asdict(use.waiver) | {"status": use.status}
            for use in comparison.waivers
        ],
        "waivable": [msgspec.structs.asdict(each) for each in comparison.waivable],
        "reasons": [
            {"code": r.code, "verdict": r.verdict, "text": r.text, "cases": r.cases}
            for r in comparison.reasons
        ],
        "old": _version(comparison.old.version),
        "new": _version(comparison.new.version),
        "metrics": {"old": metrics(comparison.old), "new": metrics(comparison.new)},
        "growth": [msgspec.structs.asdict(g) | {"ratio": g.ratio} for g in comparison.growth],
        "wire_changes": _wire_changes(comparison),
        "segments": segment_rows(comparison),
        "cases": [_change(change) for change in comparison.cases],
    }


def _wire_changes(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {"part": edit.part, "old_text": edit.old_text, "new_text": edit.new_text, "cases": cases}
        for edit, cases in wire_changes(comparison).items()
    ]


def _pairwise(pairwise: Pairwise) -> dict[str, Any]:
    figures = msgspec.structs.asdict(pairwise)
    del figures["recordings"]
    keys = ("case", "outcome", "winners", "reason", "error")
    pairs = []
    for pair in pairwise.pairs:
        pairs.append({key: getattr(pair, key) for key in keys})
    return figures | {"pairs": pairs}


def _version(version: Version) -> dict[str, Any]:
    return {"label": version.label, "model": version.prompt and version.prompt.model.name}


def _about(result: CaseResult) -> dict[str, Any]:
    case = result.case
    return {
        "id": case.id,
        "category": case.category,
        "kind": case.kind,
        "critical": case.critical,
        "variant_of": case.variant_of or None,
        "input": case.input,
    }


def _change(change: CaseChange) -> dict[str, Any]:
    old, new = change.contrast()
    return _about(change.new) | {
        "change": change.change,
        "severity": change.severity,
        "changed_checks": change.checks,
        "scores": change.scores,
        "old": _result(change.old, old),
        "new": _result(change.new, new),
    }


def _result(result: CaseResult, shown: Sample | None) -> dict[str, Any]:
    return {
        "status": result.status,
        "score": result.score,
        "passes": result.passes,
        "samples": len(result.samples),
        "cost": result.cost and result.cost.amount,
        "output": shown.trace.output if shown else "",
        "checks": [_check(check) for check in shown.checks] if shown else [],
        "incomplete": next((s.incomplete for s in result.samples if s.incomplete), None),
        "reviews": [_review(review) for review in result.reviews],
        "accepted": bool(result.acceptance),
        "error": next((sample.failure for sample in result.samples if sample.failure), None),
    }


def _review(review: Review) -> dict[str, Any]:
    keys = ("grade", "reason", "failure", "accepted", "author", "time", "disputed")
    return {key: getattr(review, key) for key in keys} | {"automatic": review.automatic.grade}


def _check(check: CheckResult) -> dict[str, Any]:
    return {
        "name": check.name,
        "passed": check.status == "pass",
        "reason": check.reason,
        "status": check.status,
        "level": check.level,
        "score": check.score,
    }
