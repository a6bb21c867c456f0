from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.exit_code import report_only_flag
from promptward.cli.flags import CasesCommand, carry_out, job_flags, report_flags
from promptward.cli.watch import watch, watch_flag


@click.command(cls=CasesCommand)
@click.option("--prompt", metavar="FILE", help="The prompt file, in place of the suite's.")
@job_flags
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
