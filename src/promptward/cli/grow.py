"""The `grow` command."""

import sys
from collections import Counter
from typing import Any

import click

from promptward.cli.flags import CasesCommand, flags_of
from promptward.cli.language import echo
from promptward.core.options import Options
from promptward.core.sentence import sentence


@click.command(cls=CasesCommand)
@click.option(
    "-o", "--out", metavar="FILE", help="Default: grown.yaml, beside the first case file."
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="typo, homophone, no_punctuation, mixed_language, full_width, empty, long, "
    "special_characters, or all of those; paraphrase, which calls the model. "
    "Default: one perturbed and one boundary variant a case.",
)
@click.option("--seed", default=0, metavar="N", help="Another seed gives other variants.")
@flags_of(Options, without=["faults", "repeat", "scheduler", "workers"])
def command(**flags: Any) -> None:
    """Make perturbed and boundary cases from the ones you have.

    \b
    promptward grow --cases cases.xlsx
    promptward grow --category 退款 --method homophone --method paraphrase
    """
    from promptward.core.text import counted
    from promptward.files.text import shown
    from promptward.jobs.grow import grow
    from promptward.reports.progress import progress_display

    with progress_display() as progress:
        grown = grow(progress=progress, **flags)
    methods = Counter(case.tags[-1] for case in grown.cases)
    if grown.cases:
        echo(
            sentence(
                "Added {cases} to {path}:",
                cases=counted(len(grown.cases), "case"),
                path=shown(grown.path),
            )
        )
        echo(", ".join(f"{count:,} {name}" for name, count in methods.most_common()))
    else:
        echo(sentence("Nothing new to add. Try another --seed or --method."))
    for warning in grown.warnings:
        echo(warning)
    sys.exit(grown.exit_code)
