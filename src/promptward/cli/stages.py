"""The `stages` command."""

import sys
from typing import TYPE_CHECKING, Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.exit_code import report_only_flag, strict_flag
from promptward.cli.flags import (
    CasesCommand,
    flags_of,
    give_reports,
    prompt_flag,
    report_flags,
    take_report_files,
)
from promptward.cli.language import echo
from promptward.cli.report import open_screen
from promptward.core.options import CompareOptions

if TYPE_CHECKING:
    from promptward.jobs.stages import Stage

_OPEN = {
    "mock": "some cases have no mock, or need a model",
    "replay": "some replies are not recorded",
}


def announce(stage: "Stage") -> None:
    screen = open_screen()
    say = screen.words.say
    if stage.status == "open":
        why = _OPEN[stage.result.mode]
        screen.line(say("Stage {name}: open ({why}).", name=stage.name, why=why))
    else:
        screen.line(say("Stage {name}: {status}.", name=stage.name, status=stage.status))


@click.command(cls=CasesCommand)
@click.argument("names", metavar="[STAGE]...", nargs=-1)
@click.option("--old", metavar="OLD", help="Compare with this, as `compare` does, at each stage.")
@prompt_flag
@flags_of(CompareOptions, without=["mode"])
@dry_run_flag
@strict_flag
@report_only_flag
@report_flags
def command(names: tuple[str, ...], **flags: Any) -> None:
    """Test in stages, cheapest first, and stop at the first failure.

    A STAGE is a mode or a group. Default: mock replay live. Cases with no mock or recording pass
    on to the next stage. The reports and the exit code are those of the last stage that ran.

    \b
    promptward stages --old origin/main
    promptward stages mock core full --old baseline
    """
    from promptward.jobs.forecast.stages import estimate_stages
    from promptward.jobs.stages import DEFAULT_STAGES, stages

    if flags.pop("dry_run"):
        dry_run(flags | {"names": names}, estimate_stages)
    files = take_report_files(flags)
    names = names or DEFAULT_STAGES
    done = stages(names, after_each=announce, **flags)
    if skipped := names[len(done) :]:
        screen = open_screen()
        screen.line(screen.words.say("Not run: {stages:, }.", stages=list(skipped)))
    echo()
    sys.exit(give_reports(done[-1].result, files))
