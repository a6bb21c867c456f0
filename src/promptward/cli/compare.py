"""The `compare` command."""

from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.exit_code import report_only_flag, strict_flag
from promptward.cli.flags import CasesCommand, carry_out, flags_of, prompt_flag, report_flags
from promptward.cli.watch import watch, watch_flag
from promptward.core.options import CompareOptions


@click.command(cls=CasesCommand)
@click.option(
    "--old",
    required=True,
    metavar="OLD",
    help='A prompt file, a suite file or folder, a git revision, "baseline", or a stored run: its '
    'file, its id or "latest".',
)
@click.option("--new", metavar="NEW", help="Likewise. Default: the suite in the working tree.")
@prompt_flag
@flags_of(CompareOptions)
@dry_run_flag
@watch_flag
@strict_flag
@report_only_flag
@report_flags
def command(**flags: Any) -> None:
    """Decide whether a change broke what used to work.

    \b
    promptward compare --old old.txt --new new.txt --cases cases.json
    promptward compare --old origin/main
    promptward compare --old baseline --mode live
    """
    from promptward.jobs.compare import compare

    if flags.pop("watch"):
        watch(flags)
    if flags.pop("dry_run"):
        dry_run(flags)
    carry_out(compare, flags)
