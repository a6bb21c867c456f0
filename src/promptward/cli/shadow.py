"""The `shadow` command."""

from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.flags import CasesCommand, carry_out, flags_of, report_flags
from promptward.core.options import ShadowOptions


@click.command(cls=CasesCommand)
@click.argument("log", nargs=-1, required=True, metavar="LOG...")
@click.option("--prompt", metavar="FILE", help="The new version. Default: the suite's own.")
@click.option("--segment-by", metavar="FIELD", help="Judge each value of this field by itself.")
@click.option(
    "--sample",
    type=int,
    metavar="N",
    help="Replay at most N requests. Default: 600, or 40 a segment if that is more.",
)
@click.option("--seed", default=0, metavar="N", help="Another seed samples other requests.")
@click.option("--staging", is_flag=True, help="The application is a copy that can do no harm.")
@click.option("--webhook", metavar="URL", help="Post alarms here. Default: $PROMPTWARD_WEBHOOK.")
@flags_of(ShadowOptions)
@dry_run_flag
@report_flags
def command(**flags: Any) -> None:
    """Replay real traffic against a new version, and compare with what was served.

    \b
    promptward shadow chat.jsonl.gz --prompt prompts/new.md --segment-by channel
    """
    from promptward.jobs.shadow import estimate_shadow, shadow

    if flags.pop("dry_run"):
        del flags["webhook"]
        dry_run(flags, estimate_shadow)
    carry_out(shadow, flags)
