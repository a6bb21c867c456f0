"""The `matrix` command."""

import sys
from typing import Any

import click

from promptward.cli.dry_run import dry_run, dry_run_flag
from promptward.cli.flags import CasesCommand, flags_of, give_reports
from promptward.core.options import Options


class _MatrixCommand(CasesCommand):
    several = ("--cases", "--prompt", "--model")


@click.command(cls=_MatrixCommand)
@click.option("--prompt", "prompts", multiple=True, metavar="FILE...", help="The prompt files.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME...",
    help="The models: each a name, or a group whose model settings are meant.",
)
@flags_of(Options, without=["model"])
@dry_run_flag
@click.option("--json", "json_file", metavar="FILE", help="Write the table as JSON.")
@click.option("--html", metavar="FILE", help="Write it as a page.")
def command(
    prompts: list[str], models: list[str], json_file: str | None, html: str | None, **flags: Any
) -> None:
    """Try several prompts on several models. Exits 0 unless errors left a gap.

    \b
    promptward matrix --prompt a.md --prompt b.md --model qwen-plus --model qwen-turbo
    """
    from promptward.jobs.json_files import write_json
    from promptward.jobs.matrix import estimate_matrix, matrix
    from promptward.reports.progress import progress_display

    if flags.pop("dry_run"):
        dry_run(flags | {"prompts": prompts, "models": models, "json": json_file}, estimate_matrix)
    with progress_display() as progress:
        result = matrix(prompts, models, progress=progress, **flags)
    code = give_reports(result, {"html": html} if html else {})
    if json_file:
        write_json(result, json_file)
    sys.exit(code)
