"""--dry-run, for the commands that call a model."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from promptward.cli.flags import take_report_files
from promptward.cli.language import echo
from promptward.core.sentence import sentence

dry_run_flag = click.option(
    "--dry-run", is_flag=True, help="Estimate the calls and their cost, and make none."
)


def dry_run(flags: dict[str, Any], job: Callable[..., Any] | None = None) -> NoReturn:
    """Print the estimate for a command's flags, write it if --json is given, and exit 0."""
    from promptward.files.text import locate
    from promptward.files.writing import write_whole
    from promptward.jobs.estimate import estimate
    from promptward.locale import words_for
    from promptward.reports.estimate import estimate_json, print_estimate

    files = take_report_files(flags)
    if flags.pop("retry_failed", 0):
        echo(sentence("Retries of failed cases are not counted."), err=True)
    if job:
        found = job(**flags)
    else:
        found = estimate(flags.pop("new" if "old" in flags else "prompt"), **flags)
    if path := files.get("json"):
        write_whole(locate(Path(), path), estimate_json(found))
    print_estimate(found, words_for(None))
    sys.exit(0)
