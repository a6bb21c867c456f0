"""Which edit broke it, and which rules no case protects, on one screen."""

from rich.cells import set_cell_size

from promptward.core.explanation import Blame, Coverage, Culprit, Edit, Explanation
from promptward.core.text import excerpt, listed
from promptward.locale import ENGLISH, Words
from promptward.reports.explanation import summary
from promptward.reports.screen import Screen
from promptward.reports.sections.errors import errors
from promptward.reports.summary import calls_line, describe

_TEXT = 300
_ERRORS = 3
_STYLES = {"guarded": "green", "unguarded": "yellow", "unresolved": "magenta"}
_VERDICTS = {"pass": "green", "block": "red"}


def print_explanation(found: Explanation, words: Words = ENGLISH) -> None:
    screen = Screen(words)
    words = screen.words
    if isinstance(found, Blame):
        _blame(screen, found)
    else:
        _coverage(screen, found)
    screen.line()
    for warning in found.warnings:
        screen.line((words.say("Warning: "), "yellow"), words.translate(warning))
    screen.line(calls_line(found.calls, words))


def _blame(screen: Screen, blame: Blame) -> None:
    comparison, words = blame.comparison, screen.words
    screen.line((words.translate(summary.blame_headline(blame)), "bold"))
    sides = " → ".join(describe(run.version, words) for run in (comparison.old, comparison.new))
    screen.line((sides, "dim"))
    for reason in comparison.reasons:
        if reason.verdict != "pass" and not reason.code.startswith("regressed"):
            screen.line("• ", words.reason(reason), indent=1)
    for error, named in failed.rows[:_ERRORS] if (failed := errors(comparison)) else []:
        screen.line("• ", (words.translate(error), "magenta"), (f" ({named})", "dim"), indent=1)
    for culprit in blame.culprits:
        screen.line()
        print_culprit(screen, blame, culprit)
    if blame.unexplained:
        screen.line()
    for text, _ in summary.unexplained(blame, words):
        screen.line((text, "yellow"))
    if repair := blame.repair:
        verdict = repair.comparison.verdict
        screen.line()
        badge = (words.say(verdict.upper()), f"bold {_VERDICTS.get(verdict, 'yellow')}")
        screen.line((words.say("With only the culprits reverted: "), "bold"), badge)
        for line in summary.repair_lines(blame, repair):
            screen.line("• ", words.translate(line), indent=1)
        if repair.patch:
            screen.line(words.say("Your files are unchanged. To take the repair: "), repair.command)


def print_culprit(screen: Screen, blame: Blame, culprit: Culprit) -> None:
    edit, words = culprit.edit, screen.words
    screen.line(
        (f"{words.say('Culprit')} {blame.culprits.index(culprit) + 1}", "bold"),
        (f"  {summary.place(edit.where, words)}  {words.translate(edit.part)}", "dim"),
    )
    print_edit(screen, edit)
    tallies = {change.id: change.tally() for change in blame.comparison.regressions}
    broke = listed([f"{case} ({tallies[case]})" for case in culprit.cases], 12)
    partners = words.translate(summary.partners(blame, culprit))
    screen.line(words.say("broke {cases}", cases=broke), partners and f" {partners}", indent=2)


def print_edit(screen: Screen, edit: Edit) -> None:
    for sign, text, style in (("-", edit.old_text, "red"), ("+", edit.new_text, "green")):
        if text:
            screen.line((f"{sign} {excerpt(text, _TEXT)}", style), indent=2)


def _coverage(screen: Screen, coverage: Coverage) -> None:
    words = screen.words
    style = "bold red" if coverage.exit_code == 1 else "bold"
    screen.line((words.translate(summary.coverage_headline(coverage)), style))
    screen.line((describe(coverage.version, words), "dim"))
    screen.line()
    for rule in coverage.rules:
        status = set_cell_size(words.say(rule.status), 11)
        screen.line((status, _STYLES[rule.status]), excerpt(rule.text, _TEXT))
        place = summary.place(rule.where, words)
        screen.line((f"{place} · {summary.about(rule, words)}", "dim"), indent=11)
    if notes := summary.coverage_notes(coverage):
        screen.line()
    for note in notes:
        screen.line(words.translate(note))
