"""The `generate` command."""

from typing import Any

import click

from promptward.cli.flags import CasesCommand, carry_out, explanation_flags, flags_of
from promptward.core.options import CallOptions


@click.command(cls=CasesCommand)
@click.option(
    "--from",
    "source",
    metavar="PATH",
    help="A prompt file, or a store of recorded requests such as .promptward. "
    "Default: the suite's prompt or application.",
)
@click.option("--docs", metavar="FOLDER", help="Also ask about these .md and .txt files.")
@click.option("-o", "--out", metavar="FILE", help="A new file. Default: generated.yaml.")
@flags_of(CallOptions, without=["scheduler", "workers"])
@explanation_flags
def command(**flags: Any) -> None:
    """Have a model draft cases for each rule of a prompt, and show which rules they guard.

    \b
    promptward generate --from prompt.txt
    promptward generate --from prompt.txt --docs help-centre --budget ¥2
    """
    from promptward.jobs.generate import generate

    carry_out(generate, flags)
