"""The `report` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from promptward.cli.flags import CasesCommand, flag_of, report_flags
from promptward.cli.piping import is_piped

if TYPE_CHECKING:
    from promptward.reports.screen import Screen


@click.command(cls=CasesCommand)
@click.argument("run", default="latest")
@report_flags
@flag_of("suite")
def command(run: str, suite: str | None, **files: str | None) -> None:
    """Report again on a stored run or comparison, with no model call.

    RUN is its id, its file or "latest", the default. With no file named, the page is written
    beside the stored runs. Exits 0 whatever the verdict was.

    \b
    promptward report
    promptward report --html report.html --lang zh
    """
    from promptward.engine.options import open_suite
    from promptward.files.text import locate
    from promptward.jobs.report import report
    from promptward.jobs.stored import stored_result

    store = open_suite(suite).store
    result = stored_result(run, store)
    wanted = {kind: path for kind, path in files.items() if path}
    wanted = wanted or {"html": str(store / "runs" / "report.html")}
    for kind, path in wanted.items():
        report(result, path, kind=kind, suite=suite)
    report(result)
    if page := wanted.get("html"):
        point_to(locate(Path(), page))


def open_screen() -> "Screen":
    """A screen in the reader's language."""
    from promptward.reports.screen import Screen

    return Screen()


def point_to(page: Path) -> None:
    """Print a page's address, unless the page went to standard output."""
    if is_piped("html"):
        return
    screen = open_screen()
    screen.line(screen.words.say("The report is at {address}", address=page.resolve().as_uri()))
