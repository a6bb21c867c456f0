import sys
from fnmatch import fnmatch
from pathlib import PurePath
from typing import Any

import click

from promptward.cli.flags import (
    CasesCommand,
    flag_of,
    flags_of,
)
from promptward.cli.inspections import conclude, json_flag
from promptward.core.options import LogOptions

# The job for each kind of file: the first whose wildcard fits the name, in small letters.
# It is called as `job(files, out, **flags)` with the flags that were given and that it names,
# and its result has a `summary` in lines. It is an Inspection, or has `exit_code` and `warnings`.
IMPORTS = {
    "*.y*ml": "promptward.jobs.import_promptfoo:import_promptfoo",
    "promptfooconfig*": "promptward.jobs.import_promptfoo:import_promptfoo",
    "*": "promptward.jobs.import_log:import_log",
}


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
@json_flag
def command(files: tuple[str, ...], out: str | None, **flags: Any) -> None:
    """Turn production logs into cases, or a promptfoo config into a suite. Calls no model.

    \b
    promptward import chat.jsonl.gz
    promptward import chat.csv --field input=问题 --field output=回复 -o cases/imported.yaml
    promptward import app.log --pattern "Q: (?P<input>.*) A: (?P<output>.*)"
    promptward import promptfooconfig.yaml -o evals
    """
    from inspect import Parameter, signature

    from promptward.core.inspection import Inspection
    from promptward.core.text import printable
    from promptward.files.reference import load_reference

    name = PurePath(files[0]).name.lower()
    job = load_reference(next(job for kind, job in IMPORTS.items() if fnmatch(name, kind)))
    given = {key: value for key, value in flags.items() if value not in (None, (), {})}
    takes = signature(job).parameters
    if all(parameter.kind != Parameter.VAR_KEYWORD for parameter in takes.values()):
        given.pop("json", None)
        for key in given.keys() - takes.keys():
            raise click.UsageError(f"--{key.replace('_', '-')} does not apply to {files[0]}.")
    imported = job(files, out, **given)
    for line in imported.summary:
        click.echo(printable(line))
    if isinstance(imported, Inspection):
        conclude(imported, flags["json"])
    for line in imported.warnings:
        click.echo(printable(line))
    sys.exit(imported.exit_code)
