"""How the commands that read another tool's configuration end."""

import sys
from typing import TYPE_CHECKING, NoReturn

import click

from promptward.core.sentence import sentence

if TYPE_CHECKING:
    from promptward.core.inspection import Inspection


def _result_file(context: click.Context, flag: click.Parameter, name: str | None) -> str | None:
    """Refuse a configuration file as --json's value: it would be overwritten."""
    if name and name.lower().endswith((".yml", ".yaml", ".properties", ".st")):
        raise click.UsageError(
            sentence("--json names the file to write, and {name} is no name for JSON.", name=name)
        )
    return name


json_flag = click.option(
    "--json", metavar="FILE", callback=_result_file, help="Write the result as JSON."
)


def conclude(inspection: "Inspection", json_file: str | None) -> NoReturn:
    """Print an inspection, write its JSON if asked, and exit: 1 if it has findings."""
    from promptward.jobs.json_files import write_json
    from promptward.reports.inspection import print_inspection

    print_inspection(inspection)
    if json_file:
        write_json(inspection, json_file)
    sys.exit(inspection.exit_code)
