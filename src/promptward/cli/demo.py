"""The `demo` command."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from promptward.cli.flags import report_flags
from promptward.cli.language import echo
from promptward.cli.report import open_screen, point_to
from promptward.core.sentence import sentence


@click.command()
@report_flags
def command(**files: str | None) -> None:
    """Watch the gate stop a bad prompt change. Needs no key and no network.

    The page goes to a temporary folder, unless --html names a file.

    \b
    promptward demo
    promptward demo --html report.html --lang zh
    """
    from tempfile import mkdtemp

    from promptward.files.text import locate
    from promptward.jobs.demo import demo_blame, ends_well
    from promptward.jobs.report import report
    from promptward.reports.demo import print_story

    blame, screen = demo_blame(), open_screen()
    say = screen.words.say
    if not ends_well(blame):
        report(blame)
        echo(sentence("Error: the demo's recordings do not fit this release."), err=True)
        sys.exit(3)
    print_story(screen, blame)
    named_page = files.pop("html")
    for kind, path in files.items():
        if path:
            report(blame.comparison, path, kind=kind)
    page = locate(Path(), named_page or f"{mkdtemp(prefix='promptward-')}/demo.html")
    report(blame, page, kind="html")
    screen.line()
    point_to(page)
    screen.line(say("Next, your own prompt: "), ("promptward generate --from prompt.txt", "bold"))
    if not named_page:
        _offer_to_open(page, say("Open the report in your browser?"))


def _offer_to_open(page: Path, question: str) -> None:
    """Only a person at a terminal is asked."""
    if all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        with suppress(click.Abort):
            if click.confirm(question, default=True):
                import webbrowser

                webbrowser.open(page.as_uri())
