"""The --markdown report: a summary that fits a pull-request comment."""

from collections.abc import Iterator

from promptward.core.case import Case
from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import Run
from promptward.core.sample import Sample
from promptward.core.text import listed
from promptward.core.verdict import MOCKED, Verdict
from promptward.locale import ENGLISH, Words
from promptward.reports.markdown_text import bullet, code, prose, table
from promptward.reports.sections import sections
from promptward.reports.summary import (
    advice,
    calls_line,
    change_counts,
    describe,
    passed_line,
    status_counts,
    translated,
    troubled,
    ways_on,
)

MOST_BYTES = 60_000  # a GitHub comment holds 65,536 characters

_IN_FULL = 10
_NAMED = 30
_ROWS = 15
_SIGNS: dict[Verdict, str] = {
    "pass": "✅",
    "conditional": "⚠️",
    "review": "👀",
    "inconclusive": "❓",
    "block": "⛔",
}
_RUN_SIGNS = {0: "✅", 1: "❌"}


def as_markdown(result: Result, words: Words = ENGLISH) -> bytes:
    """Return the report, most important blocks first. One that does not fit is left out."""
    head = _comparison(result, words) if isinstance(result, Comparison) else _run(result, words)
    footer = f"{prose(calls_line(result.calls, words))} {code(result.id)} {code(result.mode)}"
    cut = words.say("Some of this report was left out to fit a comment.")
    kept, room = [], MOST_BYTES - len(f"{cut}\n\n{footer}\n".encode())
    blocks = [*head, *_tables(result, words)]
    for block in blocks:
        if (size := len(block.encode()) + 2) <= room:
            kept.append(block)
            room -= size
    if len(kept) < len(blocks):
        kept.append(cut)
    return ("\n\n".join([*kept, footer]) + "\n").encode()


def _comparison(comparison: Comparison, words: Words) -> Iterator[str]:
    verdict, cases = comparison.verdict, comparison.cases
    yield f"## {_SIGNS[verdict]} {words.say(verdict.upper())} · {words.say(advice(comparison))}"
    yield " → ".join(code(describe(run.version, words)) for run in (comparison.old, comparison.new))
    yield from _notes([words.reason(reason) for reason in comparison.reasons], comparison, words)
    yield _counts(change_counts(comparison), words)
    yield from (words.say(step, command=code(command)) for step, command in ways_on(comparison))
    shown = troubled(comparison)
    yield from (_change(change, words) for change in shown[:_IN_FULL])
    groups = {"Also": shown[_IN_FULL:]}
    for kind in ("improved", "flaky", "unresolved"):
        groups[kind.title()] = [change for change in cases if change.change == kind]
    groups["Failing on both sides"] = [change for change in cases if change.always_fails]
    for title, changes in groups.items():
        yield from _names(title, [(c.id, f" ({prose(c.tally(), 200)})") for c in changes], words)


def _change(change: CaseChange, words: Words) -> str:
    old, new = change.contrast()
    remark = words.say(change.severity if change.severity != "none" else change.change)
    return _case(
        change.case, f"{prose(change.tally(), 200)} · {remark}", {"old": old, "new": new}, words
    )


def _run(run: Run, words: Words) -> Iterator[str]:
    yield f"## {_RUN_SIGNS.get(run.exit_code, '❓')} {passed_line(run, words)}"
    yield code(describe(run.version, words))
    yield from _notes([words.reason(MOCKED)] * (run.mode == "mock"), run, words)
    if counts := status_counts(run):
        yield _counts(counts, words)
    failed = [result for result in run.cases if result.status == "fail"]
    failed.sort(key=lambda result: not result.case.critical)
    for result in failed[:_IN_FULL]:
        tally = f"{result.passes}/{len(result.samples)}"
        yield _case(result.case, tally, {"answer": result.typical}, words)
    groups = {
        "Also failed": failed[_IN_FULL:],
        "Flaky": [result for result in run.cases if result.status == "flaky"],
        "Skipped": [result for result in run.cases if result.status == "skip"],
    }
    for title, results in groups.items():
        yield from _names(title, [(result.id, "") for result in results], words)


def _notes(reasons: list[str], result: Result, words: Words) -> Iterator[str]:
    for texts in (reasons, [words.say("Warning: ") + words.translate(w) for w in result.warnings]):
        if texts:
            more = [words.say("… and {count:,} more", count=len(texts) - _ROWS)]
            yield "\n".join(map(bullet, texts[:_ROWS] + more * (len(texts) > _ROWS)))


def _counts(counts: dict[str, int], words: Words) -> str:
    return " · ".join(f"{count:,} {words.say(name)}" for name, count in counts.items())


def _case(case: Case, remark: str, samples: dict[str, Sample | None], words: Words) -> str:
    """Return one case's block: its input, the last sample's failed checks, and the answers."""
    title = [code(case.id, 80), remark, prose(case.category, 40)]
    fields = [("input", code(case.question))]
    *_, last = samples.values()
    for check in last.failed_checks[:5] if last else []:
        fields.append(("check", f"{code(check.label)} {code(words.translate(check.reason))}"))
    for name, sample in samples.items():
        if sample:
            fields.append((name, code(sample.trace.output.strip() or words.say("(empty)"), 300)))
    lines = [f"- {_titled(words.say(name), words)}{text}" for name, text in fields]
    return "\n".join(["#### " + " · ".join(filter(None, title)), "", *lines])


def _names(title: str, cases: list[tuple[str, str]], words: Words) -> Iterator[str]:
    if cases:
        names = listed([code(name, 80) + remark for name, remark in cases], _NAMED)
        yield _titled(f"**{words.say(title)}**", words) + words.translate(names)


def _titled(title: str, words: Words) -> str:
    return words.say("{title}: ", title=title)


def _tables(result: Result, words: Words) -> Iterator[str]:
    for section in (translated(section, words) for section in sections(result)):
        more = words.say("… and {count:,} more", count=len(section.rows) - _ROWS)
        rest = f"\n\n{more}" if section.rows[_ROWS:] else ""
        yield table(section.columns, section.rows[:_ROWS]) + rest
