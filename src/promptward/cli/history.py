"""The `history` command."""

import click

from promptward.cli.flags import CasesCommand, flag_of
from promptward.cli.language import echo
from promptward.cli.report import open_screen
from promptward.core.sentence import sentence

_LEGEND = "* the baseline   + with edits that were not committed"


@click.command(cls=CasesCommand)
@click.option("--id", "case", metavar="ID", help="Show how this case did in each run.")
@click.option("--last", default=20, metavar="N", help="Show, or keep, N runs. Default: 20.")
@click.option("--json", "json_file", metavar="FILE", help="Write the table as JSON.")
@click.option("--html", metavar="FILE", help="Write the versions as a page with a chart.")
@click.option("--prune", is_flag=True, help="List older runs, and recordings that nothing needs.")
@click.option("--yes", is_flag=True, help="With --prune: delete them.")
@click.option("--share", is_flag=True, help="Keep each version's result in git, from now on.")
@click.option("--convert", is_flag=True, help="Move recordings of format 1 into one file.")
@flag_of("suite")
def command(
    case: str | None,
    last: int,
    json_file: str | None,
    html: str | None,
    prune: bool,
    yes: bool,
    share: bool,
    convert: bool,
    suite: str | None,
) -> None:
    """List the versions that were tried, oldest first.

    \b
    promptward history
    promptward history --id refund-01
    promptward history --prune --last 10 --yes
    """
    from promptward.jobs.history import case_history, versions
    from promptward.jobs.json_files import write_json
    from promptward.jobs.report import report
    from promptward.reports.history import case_table, version_table

    if yes and not prune:
        raise click.UsageError(sentence("--yes needs --prune."))
    if prune + share + convert + bool(case or json_file or html) > 1:
        raise click.UsageError(
            sentence(
                "Choose one of --prune, --convert and --share, without --id, --json or --html."
            )
        )
    if case and html:
        raise click.UsageError("--html charts the versions, so it does not go with --id.")
    if prune:
        _prune(last, yes, suite)
        return
    if share:
        _share(suite)
        return
    if convert:
        _convert(suite)
        return
    if case:
        records = case_history(case, last=last, suite=suite)
        runs, table = [record.run for record in records], case_table(records)
        if json_file:
            write_json(records, json_file, case)
    else:
        runs = versions(last=last, suite=suite)
        table = version_table(runs)
        if json_file:
            write_json(runs, json_file)
        if html:
            report(runs, html, kind="html")
    screen = open_screen()
    say = screen.words.say
    if not table.rows:
        screen.line(say("No run is stored yet. Start with: promptward run"))
        return
    screen.table(table, most=None)
    screen.line()
    screen.line((say(_LEGEND), "dim"))
    if any(run.shared for run in runs):
        screen.line((say("~ a shared result, whose answers are not on this machine"), "dim"))
    screen.line((say("To compare two runs: promptward compare --old RUN --new RUN"), "dim"))


def _share(suite: str | None) -> None:
    from promptward.jobs.history import share_history

    count, screen = share_history(suite=suite), open_screen()
    screen.line(
        screen.words.say(
            "Shared {count} result{s}. Commit the store; later runs add theirs.", count=count
        )
    )


def _convert(suite: str | None) -> None:
    from promptward.jobs.history import convert_recordings

    screen = open_screen()
    say = screen.words.say
    if count := convert_recordings(suite=suite):
        screen.line(say("Converted {count} recording file{s}. Commit the store.", count=count))
    else:
        screen.line(say("No recording is in the old format."))


def _prune(last: int, delete: bool, suite: str | None) -> None:
    from promptward.core.model import Count
    from promptward.core.text import counted
    from promptward.engine.options import checked
    from promptward.jobs.history import prune

    found = prune(keep=checked(last, Count, "last"), delete=delete, suite=suite)
    if found.note:
        echo(found.note)
    if not (found.runs or found.recordings):
        echo(sentence("Nothing to prune."))
        return
    runs = counted(len(found.runs), "old run")
    what = sentence(
        "{runs} and {recordings}",
        runs=runs,
        recordings=counted(len(found.recordings), "unused recording"),
    )
    what += f" ({found.size / 1024:,.0f} KiB)"
    echo(
        sentence("Deleted {what}.", what=what)
        if delete
        else sentence("Found {what}. To delete them, add --yes.", what=what)
    )
