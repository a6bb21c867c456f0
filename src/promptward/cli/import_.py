"""The `import` command."""

import sys
from typing import Any

import click

from promptward.cli.flags import CasesCommand, flag_of, flags_of
from promptward.cli.inspections import conclude, json_flag
from promptward.cli.language import echo
from promptward.core.options import LogOptions


@click.command(cls=CasesCommand)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "-o",
    "--out",
    metavar="PATH",
    help="For logs, a case file (default: imported.yaml); for promptfoo, a folder.",
)
@flags_of(LogOptions)
@click.option("--limit", type=int, metavar="N", help="Add at most N cases. Default: 50.")
@click.option("--seed", type=int, metavar="N", help="Another seed samples other requests.")
@flag_of("cases")
@flag_of("suite")
@click.option(
    "--prompt-name", metavar="NAME", help="The one of the suite's prompts that it is for."
)
@click.option(
    "--allow-code",
    is_flag=True,
    default=None,
    help="Enable a promptfoo config's own assertion code.",
)
@json_flag
def command(files: tuple[str, ...], out: str | None, **flags: Any) -> None:
    """Turn production logs into cases, or a promptfoo config into a suite. Calls no model.

    \b
    promptward import chat.jsonl.gz
    promptward import logs/
    promptward import chat.csv --field input=问题 --field output=回复 -o cases/imported.yaml
    promptward import app.log --pattern "Q: (?P<input>.*) A: (?P<output>.*)"
    promptward import promptfooconfig.yaml -o evals
    """
    from promptward.core.inspection import Inspection
    from promptward.jobs.importing import import_files

    imported = import_files(files, out, flags)
    for line in imported.summary:
        echo(line)
    if isinstance(imported, Inspection):
        conclude(imported, flags["json"])
    for line in imported.warnings:
        echo(line)
    sys.exit(imported.exit_code)
