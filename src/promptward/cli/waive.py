"""The `waive` command."""

from typing import Any

import click

from promptward.cli.flags import flag_of
from promptward.cli.report import open_screen


@click.command()
@click.argument("cases", metavar="[CASE]...", nargs=-1)
@click.option(
    "--check",
    multiple=True,
    metavar="LABEL",
    help="Only this check. Default: all that the latest comparison flagged for the case.",
)
@click.option(
    "--setting",
    multiple=True,
    metavar="NAME",
    help="A loosened setting of the case, or of the gate if no case is named.",
)
@click.option("--reason", metavar="TEXT", help="Why it is accepted.")
@click.option("--until", metavar="DATE", help="The last day on which it holds, as 2030-01-31.")
@click.option("--author", metavar="NAME", help="Default: git's user.name.")
@click.option("--list", "listing", is_flag=True, help="Show the waivers.")
@click.option("--remove", is_flag=True, help="Remove these waivers.")
@flag_of("suite")
def command(listing: bool, remove: bool, suite: str | None, **flags: Any) -> None:
    """Accept a regression, a removed case, or a loosened check or setting: a file to commit.

    \b
    promptward waive refund-01 --reason "Legal chose the new wording" --until 2030-01-31
    promptward waive --setting max_minor --reason "Agreed for the migration"
    promptward waive --check pairwise --reason "Shorter answers are worth it"
    promptward waive refund-01 --remove
    """
    from promptward.core.text import listed
    from promptward.engine.options import open_suite
    from promptward.files.text import shown
    from promptward.jobs.waive import remove_waivers, waive, waivers
    from promptward.reports.sections.waivers import waiver_table
    from promptward.store.waivers import Waivers, today

    screen = open_screen()
    say, file = screen.words.say, shown(Waivers(open_suite(suite).store).path)
    signature = {key: flags.pop(key) for key in ("reason", "until", "author")}
    if listing and (remove or any([*flags.values(), *signature.values()])):
        raise click.UsageError("--list shows every waiver, and takes no case or other flag.")
    if listing:
        found = waivers(suite=suite)
        screen.line(say("{count} waiver{s} in {file}.", count=len(found), file=file))
        if lapsed := [waiver.name for waiver in found if waiver.expired(today())]:
            screen.line(say("Expired: {names}.", names=listed(lapsed, None)))
    elif remove:
        found = remove_waivers(**flags, suite=suite)
        screen.line(say("Removed {count} waiver{s}. Commit {file}.", count=len(found), file=file))
    else:
        signature["reason"] = signature["reason"] or ""
        found = waive(**flags, **signature, suite=suite)
        screen.line(say("Wrote {count} waiver{s}. Commit {file}.", count=len(found), file=file))
    if table := waiver_table(found):
        screen.table(table, most=None)
