"""Blame and mutate, for the report: the prompt, with a note on each edit or rule."""

from promptward.core.explanation import Blame, Coverage, Passage, Repair
from promptward.locale import Words
from promptward.reports.explanation import summary
from promptward.reports.html.overview import footer, reason_view, version_view
from promptward.reports.html.views import View, filled
from promptward.reports.summary import calls_line

_TONES = {"guarded": "good", "unguarded": "warn", "unresolved": "odd"}


def blame_view(blame: Blame, words: Words) -> View:
    """What replaces or adds to the overview of its comparison."""
    notes: list[View] = [{"tone": "plain", "title": words.say("Not a culprit")}] * len(blame.edits)
    for place, culprit in enumerate(blame.culprits, 1):
        notes[culprit.number] = filled(
            number=place,
            tone="bad",
            title=words.say("Culprit"),
            where=str(culprit.edit.where),
            old_text=culprit.edit.old_text,
            text=culprit.edit.new_text,
            detail=words.translate(summary.partners(blame, culprit)),
            cases=culprit.cases,
        )
    reasons = [reason_view(r, words) for r in blame.comparison.reasons if r.verdict != "pass"]
    for text, cases in summary.unexplained(blame, words):
        reasons.append({"verdict": "review", "text": text, "cases": cases})
    return {
        "headline": words.translate(summary.blame_headline(blame)),
        "reasons": reasons,
        "warnings": [words.translate(warning) for warning in blame.warnings],
        "annotated": _annotated(blame.passages, notes, words) if blame.edits else None,
        "repair": blame.repair and _repair(blame, blame.repair, words),
        "next": None,
    }


def _repair(blame: Blame, repair: Repair, words: Words) -> View:
    verdict = repair.comparison.verdict
    return filled(
        tone=verdict,
        title=words.say("With only the culprits reverted: "),
        badge=words.say(verdict.upper()),
        lines=[words.translate(line) for line in summary.repair_lines(blame, repair)],
        command=repair.command,
    )


def coverage_view(coverage: Coverage, words: Words) -> View:
    notes = [
        filled(
            number=number,
            tone=_TONES[rule.status],
            title=words.say(rule.status),
            where=str(rule.where),
            text=rule.text,
            detail="≈ " * rule.estimated + words.say("{count} token{s} a call", count=rule.tokens),
            cases=rule.cases + rule.drafted,
        )
        for number, rule in enumerate(coverage.rules, 1)
    ]
    remarks = summary.coverage_notes(coverage)
    return {
        "tone": {1: "bad", 3: "odd"}.get(coverage.exit_code, "warn" if remarks else "good"),
        "headline": words.translate(summary.coverage_headline(coverage)),
        "versions": [version_view(coverage.version, words)],
        "reasons": [{"verdict": "pass", "text": words.translate(remark)} for remark in remarks],
        "warnings": [words.translate(warning) for warning in coverage.warnings],
        "annotated": _annotated(coverage.passages, notes, words),
        "footer": footer(coverage.id, coverage.mode, calls_line(coverage.calls, words), words),
    }


def _annotated(passages: list[Passage], notes: list[View], words: Words) -> View:
    shown = [Passage(words.translate(p.title), p.spans) for p in passages if p.spans]
    return {"passages": shown, "notes": notes}
