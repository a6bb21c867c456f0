"""Blame and mutate, for the report: the prompt, with a note on each edit or rule."""

import re

from promptward.core.explanation import Blame, Coverage, Passage, Repair, Span
from promptward.locale import Words
from promptward.reports.explanation import summary
from promptward.reports.html.head import reason_view, version_view
from promptward.reports.html.overview import footer
from promptward.reports.html.plain import View, filled
from promptward.reports.summary import calls_line
from promptward.templates.pieces import MARKER

_TONES = {"guarded": "good", "unguarded": "warn", "unresolved": "odd"}
# The space and list markers that an edit carries in front of its words, and behind them.
_LEAD = re.compile(rf"\s*(?:{MARKER.pattern})?")
_TRAIL = re.compile(rf"(?:\n[ \t]*|(?<=[。；！？，]))(?:{MARKER.pattern})?\Z")


def blame_view(blame: Blame, words: Words) -> View:
    """Return the parts of the page that blame replaces in, or adds to, its comparison's."""
    other = {"tone": "plain", "title": words.say("Not a culprit")}
    if blame.exit_code or any(change.change == "error" for change in blame.comparison.cases):
        other = {"tone": "odd", "title": words.say("Undecided: it may or may not be a culprit")}
    notes: list[View] = [other] * len(blame.edits)
    for place, culprit in enumerate(blame.culprits, 1):
        notes[culprit.number] = filled(
            number=place,
            tone="bad",
            title=words.say("Culprit"),
            where=summary.place(culprit.edit.where, words),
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
        "next": [],
        "gauges": [],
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
            where=summary.place(rule.where, words),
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
    shown = [Passage(words.translate(p.title), _tidied(p.spans)) for p in passages if p.spans]
    return {"passages": shown, "notes": notes}


def _tidied(spans: list[Span]) -> list[Span]:
    """Return `spans` with the marks on words only, not on the space or list markers around.

    A list keeps its new numbers, and a removed line is shown on a line of its own.
    """
    tidy: list[Span] = []
    for span in spans:
        lead, text, trail = _edges(span.text)
        old_lead, old, old_trail = _edges(span.old_text)
        if span.mark is None or not (text or old):
            tidy.append(Span(span.text, span.mark))
        elif text:
            tidy += [Span(lead), Span(text, span.mark, old), Span(trail)]
        elif "\n" in old_trail:  # the list marker before it belongs to the line after it
            marker = ""
            if tidy and tidy[-1].mark is None:
                before, newline, line = tidy[-1].text.rpartition("\n")
                if _LEAD.fullmatch(line):
                    marker, tidy[-1] = line, Span(before + newline)
            tidy += [Span("", span.mark, old), Span("\n"), Span(marker + span.text)]
        else:
            gap = "\n" if "\n" in old_lead else " " * old_lead[:1].isspace()
            tidy += [Span(gap), Span("", span.mark, old), Span(span.text)]
        tidy[-1:] = [last for last in tidy[-1:] if last.text or last.mark is not None]
    return tidy


def _edges(text: str) -> tuple[str, str, str]:
    start = lead.end() if (lead := _LEAD.match(text)) else 0
    end = trail.start() if (trail := _TRAIL.search(text, start)) else len(text)
    end = start + len(text[start:end].rstrip())
    return text[:start], text[start:end], text[end:]
