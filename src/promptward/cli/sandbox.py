"""The `sandbox` command."""

import time
from contextlib import suppress
from typing import Any, get_args

import click

from promptward.cli.flags import flag_of
from promptward.cli.language import echo
from promptward.core.application import FaultKind
from promptward.core.sentence import sentence
from promptward.core.text import excerpt
from promptward.sandbox.garbling import looks_garbled, texts
from promptward.sandbox.visit import Visit


@click.command()
@click.option("--port", default=8765, metavar="N", help="Default: 8765. 0 picks a free one.")
@flag_of("mode")
@click.option(
    "--fault",
    type=click.Choice(get_args(FaultKind), case_sensitive=False),
    help="Spoil the model's replies in this way.",
)
@click.option("--fault-call", type=int, metavar="N", help="Spoil only the Nth call.")
@flag_of("suite")
def command(**flags: Any) -> None:
    """Mock, record or replay an application's own model calls, until Ctrl-C.

    Point the application's OpenAI base URL at the address that is printed. The real model is the
    suite's, or the one at LLM_BASE_URL.

    \b
    promptward sandbox
    promptward sandbox --mode replay --fault truncated
    """
    from promptward.jobs.sandbox import open_sandbox

    with open_sandbox(watch=_show, **flags) as url, suppress(KeyboardInterrupt):
        echo(sentence("Give the application this base URL: {url}", url=url))
        while True:
            time.sleep(60)  # on Windows, Ctrl-C ends a sleep but not a wait on a lock


def _show(visit: Visit) -> None:
    said = [text for request in visit.requests for text in texts(request.messages)]
    what = ", ".join([*(call.origin for call in visit.calls), *visit.faults])
    if what or visit.error:
        echo(f"{what or 'error':9} {excerpt(said[-1], 60) if said else ''}")
    if visit.error:
        echo(sentence("  {error}", error=visit.error))
    if garbled := next(filter(None, map(looks_garbled, said)), ""):
        echo(
            sentence(
                '  Warning: this looks garbled on its way to the model: "{garbled}"',
                garbled=garbled,
            )
        )
