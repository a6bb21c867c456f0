"""The `mutate` command."""

import re
from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.flags import CasesCommand, carry_out, explanation_flags, flags_of, prompt_flag
from promptward.core.options import Options


def share(text: str) -> float:
    """0.8, 80 and 80% are the same."""
    found = re.fullmatch(r"(\d*\.?\d+) *([%％]?)", text.strip())
    if not found or (number := float(found[1])) > 100:
        raise click.BadParameter("give a share such as 80%.")
    return number / 100 if number > 1 or found[2] else number


@click.command(cls=CasesCommand)
@prompt_flag
@flags_of(Options)
@click.option(
    "--min-coverage",
    type=share,
    default="0",
    metavar="SHARE",
    help="Exit 1 if fewer of the rules are guarded, such as 80%.",
)
@click.option(
    "--draft",
    metavar="FILE",
    help="Have a model draft cases for unguarded rules; write the proven ones to a new YAML file.",
)
@dry_run_flag
@explanation_flags
def command(**flags: Any) -> None:
    """Remove each rule of a prompt in turn, and report which ones no case protects.

    \b
    promptward mutate --prompt support.md --cases cases.xlsx
    promptward mutate --min-coverage 80% --draft drafts.yaml
    """
    from promptward.jobs.mutate import estimate_mutate, mutate

    if flags.pop("dry_run"):
        del flags["min_coverage"], flags["draft"]
        dry_run(flags, estimate_mutate)
    carry_out(mutate, flags)
