"""The `review` command."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from promptward.cli.flags import CasesCommand, flag_of
from promptward.cli.language import echo
from promptward.cli.report import open_screen

if TYPE_CHECKING:
    from promptward.jobs.review import ReviewQueue
    from promptward.reports.screen import Screen

_CONFLICTS = (
    "Grades conflict on {count} answer{s}. All are kept, and the lowest counts until you settle "
    "it in promptward review."
)


@click.command(cls=CasesCommand)
@click.argument("run", required=False)
@click.option("--sample", default=5, metavar="N", help="Add N passing cases at random. Default: 5.")
@click.option("--seed", default=0, metavar="N", help="Which ones. Default: 0.")
@click.option("--blind", is_flag=True, help="Hide which answer is new, and the automatic grades.")
@click.option("--author", metavar="NAME", help="Who is grading. Default: git's user.name.")
@click.option("--export", metavar="FILE", help="Write the queue to .xlsx or .csv, and stop.")
@click.option(
    "--import", "sheet", metavar="FILE", help="Store the grades in such a file, and stop."
)
@click.option("--status", is_flag=True, help="Show what waits and who disagrees, and stop.")
@click.option("--port", default=0, metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--cases", multiple=True, metavar="FILE...", help="Case files to add findings to.")
@flag_of("suite")
def command(
    run: str | None,
    export: str | None,
    sheet: str | None,
    status: bool,
    port: int,
    no_browser: bool,
    **flags: Any,
) -> None:
    """Grade doubtful answers in a local page, until Ctrl-C. The gate then uses the grades.

    RUN is a stored run's id or file. By default it is the latest, with the latest of production
    traffic. No model is called.

    \b
    promptward review
    promptward review --export queue.xlsx
    promptward review --import queue.xlsx
    """
    from promptward.jobs.review import review_queue
    from promptward.reports.agreement import print_agreement

    queue, screen = review_queue(run, **flags), open_screen()
    say = screen.words.say
    if sheet:
        count = len(queue.import_sheet(sheet))
        screen.line(say("Stored {count} new review{s}.", count=count))
        if conflicts := len(queue.agreement().conflicts):
            screen.line(say(_CONFLICTS, count=conflicts))
    if export and (count := queue.export_sheet(export)):
        screen.line(say("Wrote {count} answer{s} to {file}.", count=count, file=export))
        return
    if queue.items and not (export or sheet or status):
        _serve(queue, screen, port, no_browser)
    waiting, count = len(queue.waiting()), len(queue.items)
    screen.line(say("Waiting for a grade: {waiting} of {count}.", waiting=waiting, count=count))
    if not (queue.blind and waiting):  # it names the answers that the checks failed
        print_agreement(queue.agreement(), screen)


def _serve(queue: "ReviewQueue", screen: "Screen", port: int, no_browser: bool) -> None:
    import asyncio
    import webbrowser
    from threading import Thread

    from promptward.review_server.site import serve

    def ready(address: str) -> None:
        echo(screen.words.say("Review at {address}", address=address))
        screen.line(screen.words.say("Each grade is saved at once. Ctrl-C stops the server."))
        if not no_browser:  # some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with suppress(KeyboardInterrupt):
        asyncio.run(serve(queue, screen.words, port, ready))
