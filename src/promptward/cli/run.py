"""The `run` command."""

from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.exit_code import report_only_flag
from promptward.cli.flags import CasesCommand, carry_out, flags_of, prompt_flag, report_flags
from promptward.cli.watch import watch, watch_flag
from promptward.core.options import Options


@click.command(cls=CasesCommand)
@prompt_flag
@flags_of(Options)
@click.option(
    "--retry-failed",
    default=0,
    metavar="N",
    help="Try a failed case up to N more times; if it then passes, it is flaky.",
)
@dry_run_flag
@watch_flag
@report_only_flag
@report_flags
def command(**flags: Any) -> None:
    """Run the cases against one version. Exits 0 if every case passes.

    \b
    promptward run --prompt support.md --cases cases.xlsx
    promptward run --mode replay --json results.json
    """
    from promptward.jobs.run import run

    if flags.pop("watch"):
        watch(flags)
    if flags.pop("dry_run"):
        dry_run(flags)
    carry_out(run, flags)
