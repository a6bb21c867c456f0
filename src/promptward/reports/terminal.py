"""The answer to "can I ship?", on one screen."""

from promptward.core.case import skip_reason
from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.run import CaseResult, Run
from promptward.core.sample import Sample
from promptward.core.text import excerpt, listed
from promptward.core.verdict import MOCKED, Verdict
from promptward.locale import ENGLISH, Words
from promptward.reports.screen import Screen
from promptward.reports.sections import sections
from promptward.reports.summary import (
    advice,
    calls_line,
    change_counts,
    describe,
    passed_line,
    status_counts,
    troubled,
    ways_on,
)

_IN_FULL = 8  # cases shown with their answers; the rest get their names
_ANSWER = 110
_COLOURS: dict[Verdict, str] = {
    "pass": "green",
    "conditional": "yellow",
    "review": "yellow",
    "inconclusive": "magenta",
    "block": "red",
}


def print_result(result: Result, words: Words = ENGLISH) -> None:
    screen = Screen(words)
    words = screen.words
    if isinstance(result, Comparison):
        _comparison(screen, result)
    else:
        _run(screen, result)
    for section in sections(result):
        screen.table(section)
    screen.line()
    for warning in result.warnings:
        screen.line((words.say("Warning: "), "yellow"), words.translate(warning))
    screen.line(calls_line(result.calls, words), " ", (words.say("Run {id}.", id=result.id), "dim"))


def print_verdict(screen: Screen, comparison: Comparison) -> None:
    verdict, words = comparison.verdict, screen.words
    badge = (f" {words.say(verdict.upper())} ", f"bold reverse {_COLOURS[verdict]}")
    screen.line(badge, " ", (words.say(advice(comparison)), "bold"))


def print_counts(screen: Screen, comparison: Comparison) -> None:
    screen.line(" · ".join(_counts(change_counts(comparison), screen.words)))


def _comparison(screen: Screen, comparison: Comparison) -> None:
    words = screen.words
    print_verdict(screen, comparison)
    sides = " → ".join(describe(run.version, words) for run in (comparison.old, comparison.new))
    screen.line((sides, "dim"))
    for reason in comparison.reasons:
        style = "" if reason.verdict == "pass" else _COLOURS[reason.verdict]
        screen.line(("• ", style), words.reason(reason), indent=1)
    screen.line()
    print_counts(screen, comparison)
    shown = troubled(comparison)
    for change in shown[:_IN_FULL]:
        screen.line()
        print_change(screen, change)
    groups = {
        "Also": shown[_IN_FULL:],
        "Improved": [change for change in comparison.cases if change.change == "improved"],
        "Flaky": [change for change in comparison.cases if change.change == "flaky"],
        "Unresolved": [change for change in comparison.cases if change.change == "unresolved"],
    }
    if any(groups.values()):
        screen.line()
    for title, changes in groups.items():
        if changes:
            tallies = [f"{change.id} ({change.tally()})" for change in changes]
            screen.line(
                (words.say("{title}: ", title=words.say(title)), "bold"),
                listed(tallies, 30 if title == "Also" else 8),
            )
    if steps := ways_on(comparison):
        screen.line()
    for wording, command in steps:
        before, _, after = words.say(wording, command="\n").partition("\n")
        screen.line(before, (command, "bold"), after)


def _counts(counts: dict[str, int], words: Words) -> list[str]:
    return [
        words.say("{count:,} {name}", count=n, name=words.say(name)) for name, n in counts.items()
    ]


def print_change(screen: Screen, change: CaseChange) -> None:
    case, (old, new) = change.case, change.contrast()
    remarks = [
        screen.words.say(change.severity if change.severity != "none" else change.change),
        case.category,
    ]
    screen.line((case.id, "bold"), "  ", (change.tally(), "red"), "  ", ("  ".join(remarks), "dim"))
    _field(screen, "input", case.question)
    if new:
        _checks(screen, new, change.checks)
    for name, sample in (("old", old), ("new", new)):
        if sample:
            _field(screen, name, sample.trace.output)


def _run(screen: Screen, run: Run) -> None:
    words = screen.words
    colour = {0: "green", 1: "red"}.get(run.exit_code, "yellow")
    others = "".join(f" · {count}" for count in _counts(status_counts(run), words))
    screen.line((passed_line(run, words), f"bold {colour}"), others)
    screen.line((describe(run.version, words), "dim"))
    if run.mode == "mock":
        screen.line(words.reason(MOCKED))
    failed = [result for result in run.cases if result.status == "fail"]
    for result in failed[:_IN_FULL]:
        screen.line()
        tally = f"{result.passes}/{len(result.samples)}"
        screen.line((result.id, "bold"), "  ", (tally, "red"), "  ", (result.case.category, "dim"))
        _field(screen, "input", result.case.question)
        if result.typical:
            _checks(screen, result.typical, [])
        _field(screen, "answer", result.output)
    groups = {
        "Also failed": failed[_IN_FULL:],
        "Flaky": [result for result in run.cases if result.status == "flaky"],
        "Skipped": [result for result in run.cases if result.status == "skip"],
    }
    for title, results in groups.items():
        if results:
            screen.line()
            screen.line(
                (words.say("{title}: ", title=words.say(title)), "bold"),
                listed([result.id for result in results], 30),
            )
    for why in list(dict.fromkeys(_why_skipped(groups["Skipped"])))[:_IN_FULL]:
        screen.line((words.translate(skip_reason(why)), "dim"), indent=2)


def _why_skipped(results: list[CaseResult]) -> list[str]:
    checks = [check for result in results for sample in result.samples for check in sample.checks]
    reasons = [check.reason for check in checks if check.status == "skip"]
    return [result.case.skip for result in results if result.case.skip] + reasons


def _checks(screen: Screen, sample: Sample, labels: list[str]) -> None:
    for check in sample.failed_checks:
        if check.label in labels or not labels:
            why = screen.words.translate(check.reason)
            screen.line(_name(screen, "check"), (f"{check.label}: ", "red"), why, indent=2)


def _field(screen: Screen, name: str, text: str) -> None:
    shown = excerpt(text, _ANSWER) or (screen.words.say("(empty)"), "dim")
    screen.line(_name(screen, name), shown, indent=2)


def _name(screen: Screen, name: str) -> tuple[str, str]:
    from rich.cells import set_cell_size

    return set_cell_size(screen.words.say(name), 8), "dim"
