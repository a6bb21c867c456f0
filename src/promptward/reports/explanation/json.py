"""The --json report of blame and of mutate. Keys are only ever added to it."""

from typing import Any

import msgspec

from promptward.core.errors import Where
from promptward.core.explanation import Blame, Coverage, Edit, Explanation, Repair
from promptward.reports.json import FORMAT


def as_json(found: Explanation) -> bytes:
    head = {
        "format": FORMAT,
        "id": found.id,
        "mode": found.mode,
        "exit_code": found.exit_code,
        "calls": found.calls,
        "warnings": found.warnings,
    }
    body = _blame(found) if isinstance(found, Blame) else _coverage(found)
    return msgspec.json.format(msgspec.json.encode(head | body, enc_hook=str)) + b"\n"


def _blame(blame: Blame) -> dict[str, Any]:
    return {
        "verdict": blame.comparison.verdict,
        "regressed": [change.id for change in blame.comparison.regressions],
        "culprits": [
            _edit(c.edit) | {"cases": c.cases, "edit": c.number, "together_with": c.together_with}
            for c in blame.culprits
        ],
        "unexplained": [{"id": case, "reason": why} for case, why in blame.unexplained.items()],
        "repair": blame.repair and _repair(blame.repair),
        "edits": [_edit(edit) for edit in blame.edits],
    }


def _edit(edit: Edit) -> dict[str, Any]:
    texts = {"old_text": edit.old_text, "new_text": edit.new_text}
    return texts | {"part": edit.part, **_place(edit.where)}


def _place(where: Where) -> dict[str, Any]:
    """Return the "file" and "line" keys, which are null where the place is not known."""
    return (
        {"file": where.file, "line": where.line} if where.file else dict.fromkeys(("file", "line"))
    )


def _repair(repair: Repair) -> dict[str, Any]:
    return {
        "verdict": repair.comparison.verdict,
        "regressed": [change.id for change in repair.comparison.regressions],
        "improvements_kept": repair.kept,
        "improvements_lost": repair.lost,
        "patch": repair.patch or None,
        "text": repair.prompt and repair.prompt.system.text,
    }


def _coverage(coverage: Coverage) -> dict[str, Any]:
    return {
        "coverage": coverage.share,
        "min_coverage": coverage.minimum,
        "drafts": coverage.drafts or None,
        "generated": coverage.generated,
        "rules": [
            {
                "text": rule.text,
                "guarded": rule.guarded,
                "status": rule.status,
                "cases": rule.cases,
                "tokens": rule.tokens,
                "tokens_estimated": rule.estimated,
                "drafted": rule.drafted,
                **_place(rule.where),
            }
            for rule in coverage.rules
        ],
    }
