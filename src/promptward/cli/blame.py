"""The `blame` command."""

from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.flags import CasesCommand, carry_out, explanation_flags, flags_of, prompt_flag
from promptward.core.options import Options


@click.command(cls=CasesCommand)
@click.option("--old", required=True, metavar="OLD", help="As for compare.")
@click.option("--new", metavar="NEW", help="Likewise. Default: the suite's prompt.")
@prompt_flag
@flags_of(Options)
@click.option("--patch", metavar="FILE", help="Default: .promptward/repair.patch.")
@dry_run_flag
@explanation_flags
def command(**flags: Any) -> None:
    """Name the edits that broke each case, and write a patch that reverts only those.

    Exits 0 when every regression is explained and mended, else 3. Never changes your prompt.

    \b
    promptward blame --old old.txt --new new.txt --cases cases.json
    """
    from promptward.jobs.blame import blame
    from promptward.jobs.forecast.blame import estimate_blame

    if flags.pop("dry_run"):
        del flags["patch"]
        dry_run(flags, estimate_blame)
    carry_out(blame, flags)
