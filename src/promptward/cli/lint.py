"""The `lint` command."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from promptward.cli.flags import CasesCommand, flag_of, prompt_flag
from promptward.core.sentence import sentence

if TYPE_CHECKING:
    from promptward.jobs.lint import Lint

_OF_A_KIND = 10
_LEVELS = {"error": (sentence("error: "), "red"), "warning": (sentence("warning: "), "yellow")}


@click.command(cls=CasesCommand)
@prompt_flag
@flag_of("cases")
@flag_of("suite")
@flag_of("input_column")
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@click.option("--json", "json_file", metavar="FILE", help="Write every problem as JSON.")
def command(strict: bool, json_file: str | None, **flags: Any) -> None:
    """Find what is wrong or weak in the cases, with no model call. Exits 1 for an error.

    \b
    promptward lint --prompt support.md --cases cases.xlsx
    """
    from promptward.jobs.json_files import write_json
    from promptward.jobs.lint import lint

    result = lint(**flags)
    _print(result)
    if json_file:
        write_json(result, json_file)
    sys.exit(1 if strict and result.problems else result.exit_code)


def _print(result: "Lint") -> None:
    from promptward.core.text import counted
    from promptward.reports.screen import Screen
    from promptward.reports.sections import Section

    screen, seen = Screen(), Counter[str]()
    for problem in result.problems:
        seen[problem.code] += 1
        if seen[problem.code] <= _OF_A_KIND:
            screen.line(
                f"{problem.where}: " if problem.where.file else "",
                _LEVELS[problem.level],
                sentence('case "{case}": ', case=problem.case) if problem.case else "",
                screen.words.translate(problem.message),
                (f" [{problem.code}]", "dim"),
            )
    for code, count in seen.items():
        if count > _OF_A_KIND:
            screen.line(
                (
                    sentence(
                        "… and {count:,} more [{code}]; --json has all",
                        count=count - _OF_A_KIND,
                        code=code,
                    ),
                    "dim",
                )
            )
    rows = [
        [
            sentence(kind),
            f"{count:,}",
            f"{count / (result.cases or 1):.0%}",
            f"{result.wanted[kind]:.0%}",
        ]
        for kind, count in result.kinds.items()
    ]
    screen.table(Section(["Kind", "Cases", "Share", "Wanted"], rows))
    levels = Counter[str](problem.level for problem in result.problems)
    screen.line()
    totals = [counted(levels["error"], "error"), counted(levels["warning"], "warning")]
    cases = counted(result.cases, "case")
    screen.line((sentence("{cases}: {totals:, }.", cases=cases, totals=totals), "bold"))
