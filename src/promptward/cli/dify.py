"""The `dify` command."""

import sys
from typing import TYPE_CHECKING, Any

import click

from promptward.cli.exit_code import strict_flag
from promptward.cli.flags import (
    CasesCommand,
    flags_of,
    give_reports,
    report_flags,
    take_report_files,
)
from promptward.cli.inspections import conclude, json_flag
from promptward.cli.language import echo
from promptward.core.options import Options
from promptward.core.sentence import sentence

if TYPE_CHECKING:
    from promptward.core.inspection import Changes

_for_flag = click.option(
    "--for",
    "version",
    metavar="VERSION",
    help="Where it runs: a Dify release, such as 1.4.0, or a DSL version, such as 0.3.0.",
)


@click.group()
def command() -> None:
    """Check, downgrade, diff and test exported Dify apps.

    \b
    promptward dify check app.yml --for 1.4.0
    promptward compare --old old.yml#Reply --new app.yml#Reply --cases cases.yaml
    """


@command.command()
@click.argument("file")
@_for_flag
@json_flag
def check(file: str, version: str | None, json: str | None) -> None:
    """Find what would fail at run time. Exits 1 for a finding.

    \b
    promptward dify check app.yml --for 1.4.0
    """
    from promptward.jobs.dify import check_dify

    conclude(check_dify(file, version=version), json)


@command.command()
@click.argument("file")
@click.option(
    "--to",
    "version",
    required=True,
    metavar="VERSION",
    help="The target: a Dify release, such as 1.4.0, or a DSL version, such as 0.3.0.",
)
@click.option("-o", "--out", required=True, metavar="FILE", help="The file to write.")
@json_flag
def downgrade(file: str, version: str, out: str, json: str | None) -> None:
    """Write a copy for an older Dify. Exits 1 if behaviour would be lost.

    \b
    promptward dify downgrade app.yml --to 0.3.0 -o app-old.yml
    """
    from promptward.jobs.dify import downgrade_dify

    result = downgrade_dify(file, out, version=version)
    lost = sentence("Nothing was written: behaviour would be lost.")
    echo(lost if result.findings else sentence("Wrote {out}.", out=out))
    conclude(result, json)


@command.command()
@click.argument("old")
@click.argument("new")
@json_flag
def diff(old: str, new: str, json: str | None) -> None:
    """List what changed, apart from the canvas. OLD may be a git revision.

    \b
    promptward dify diff HEAD app.yml
    """
    from promptward.jobs.dify import diff_dify

    conclude(diff_dify(old, new), json)


@command.command(cls=CasesCommand)
@click.argument("file", metavar="FILE[#NODE]")
@click.option("--old", metavar="OLD", help="The earlier export, or a git revision.")
@_for_flag
@flags_of(Options, without=["mode"])
@strict_flag
@report_flags
def stages(file: str, **flags: Any) -> None:
    """Take a changed export through load, replay and live.

    It stops at the first failure. The reports and the exit code are those of the last stage.

    \b
    promptward dify stages app.yml#Reply --old HEAD --cases cases.yaml
    """
    from promptward.cli.stages import announce
    from promptward.jobs.dify import stage_dify
    from promptward.reports.inspection import print_inspection

    files = take_report_files(flags)

    def loaded(load: "Changes") -> None:
        if load.findings:
            echo(sentence("Stage load: failed. Not run: replay, live."))
            conclude(load, files.get("json"))
        print_inspection(load)
        echo(sentence("Stage load: passed."))

    staged = stage_dify(file, after_load=loaded, after_each=announce, **flags)
    echo()
    sys.exit(give_reports(staged.stages[-1].result, files))
