"""The `demo` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from promptward.cli.flags import language, report_flags
from promptward.cli.report import open_screen, point_to

if TYPE_CHECKING:
    from promptward.core.comparison import Comparison

_STORY = """\
A bike shop's help desk said "I don't know" too often, so its prompt was made friendlier and
told to make its best guess. Is the new prompt safe to release?"""

_SOURCE = """\
Every answer below came from a real model, {model}, and was recorded.
This replay needs no key and no network."""

_BLAME = "Which edit did it? This is what promptward blame finds, on the same model."


@click.command()
@report_flags
def command(**files: str | None) -> None:
    """Watch the gate stop a bad prompt change. Needs no key and no network.

    \b
    promptward demo
    promptward demo --html report.html --lang zh
    """
    from promptward.files.text import locate
    from promptward.jobs.demo import demo, demo_blame
    from promptward.jobs.report import report

    comparison = demo()
    prompt = comparison.new.version.prompt
    say = open_screen().words.say
    click.echo(f"{say(_STORY)}\n\n{say(_SOURCE, model=prompt and prompt.model.name)}\n")
    report(comparison, lang=language())
    for kind, path in files.items():
        if path:
            report(comparison, path, kind=kind, lang=language())
    if comparison.verdict != "block":
        click.echo("Error: the demo's recordings do not fit this release.", err=True)
        sys.exit(3)
    click.echo(f"\n{say(_BLAME)}\n")
    report(demo_blame(), lang=language())
    click.echo()
    click.echo(say("In CI this comparison would exit 1 and stop the release."))
    click.echo(
        say("To get the example's prompts and cases and change them: promptward init my-suite")
    )
    if page := files["html"]:
        point_to(locate(Path(), page))
    else:
        _offer_report(comparison)


def _offer_report(comparison: "Comparison") -> None:
    """Ask a person at a terminal whether to open the page; write it only if they agree."""
    from tempfile import mkdtemp

    from promptward.jobs.report import report

    say = open_screen().words.say
    if all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        try:
            agreed = click.confirm(say("Open the report in your browser?"), default=True)
        except click.Abort:
            agreed = False
            click.echo()
        if agreed:
            import webbrowser

            page = Path(mkdtemp(prefix="promptward-")) / "report.html"
            report(comparison, page, lang=language())
            point_to(page)
            webbrowser.open(page.as_uri())
            return
    click.echo(say("To see every answer side by side: promptward demo --html report.html"))
