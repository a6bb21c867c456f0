"""The `accept` command."""

import click

from promptward.cli.flags import flag_of
from promptward.cli.language import echo
from promptward.core.sentence import sentence


@click.command()
@click.argument("run", default="latest")
@click.option(
    "--force", is_flag=True, help="Accept a run that would be refused, as one with errors is."
)
@flag_of("suite")
def command(run: str, force: bool, suite: str | None) -> None:
    """Make the latest run, or RUN, the baseline: a file to commit.

    \b
    promptward run --mode live --repeat 3
    promptward accept
    promptward compare --old baseline
    """
    from promptward.core.text import listed
    from promptward.files.text import shown
    from promptward.jobs.accept import accept
    from promptward.reports.screen import Screen
    from promptward.reports.summary import describe
    from promptward.store.baselines import read_baseline

    path = accept(run, force=force, suite=suite)
    accepted = read_baseline(path)
    echo(
        sentence(
            "Accepted run {id}: {version}.",
            id=accepted.id,
            version=describe(accepted.version, Screen().words),
        )
    )
    if failing := [case.id for case in accepted.cases if case.status in ("fail", "error")]:
        count = sentence("{failed:,} of {count:,}", failed=len(failing), count=len(accepted.cases))
        echo(
            sentence(
                "{count} cases did not pass in it: {failing}.",
                count=count,
                failing=listed(failing),
            )
        )
    if all(len(case.samples) < 2 for case in accepted.cases):
        echo(sentence("One answer a case can hide drift. Run with --repeat 3 to hold more."))
    group = f" --group {accepted.group}" if accepted.group else ""
    echo(
        sentence(
            "Commit {path}, then gate on: promptward compare --old baseline{group}",
            path=shown(path),
            group=group,
        )
    )
