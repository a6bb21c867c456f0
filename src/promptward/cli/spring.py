"""The `spring` command."""

from typing import TYPE_CHECKING, Any

import click

from promptward.cli.flags import CasesCommand
from promptward.cli.inspections import conclude, json_flag
from promptward.core.sentence import sentence

if TYPE_CHECKING:
    from promptward.integrations.spring.check import SpringInspection


@click.group()
def command() -> None:
    """Check the prompts and model options of a Spring Boot application.

    \b
    promptward spring check . --key app.ai.system-prompt
    """


@command.command(cls=CasesCommand)
@click.argument("folder", metavar="DIR")
@click.option(
    "--key",
    multiple=True,
    required=True,
    metavar="KEY",
    help="The prompt's key, or its file, such as prompts/system.st. May be repeated.",
)
@click.option(
    "--cases", multiple=True, metavar="FILE...", help="Cases, to find unfilled variables."
)
@click.option("--suite", metavar="FILE", help="A suite file, for its cases and variables.")
@click.option(
    "--profile",
    multiple=True,
    metavar="NAME",
    help="Only these profiles; prod,eu starts two together. Default: each one found.",
)
@click.option(
    "--intended",
    multiple=True,
    metavar="[PROFILE:]NAME",
    help="A difference that is meant: an option, a key or prompt. * is a wildcard.",
)
@click.option(
    "--syntax",
    type=click.Choice(["braces", "angle", "literal"], case_sensitive=False),
    default="braces",
    help="How variables are written: {name} (default), <name>, or not at all.",
)
@click.option(
    "--encoding",
    metavar="NAME",
    help="How the application reads .properties, if not as ISO-8859-1.",
)
@json_flag
def check(json: str | None, **flags: Any) -> None:
    """Show where profiles differ, and what would break the prompt. Exits 1 for a finding.

    \b
    promptward spring check . --key app.ai.system-prompt --cases cases.xlsx
    promptward spring check . --key chat.system --intended dev:model
    """
    from promptward.jobs.spring import check_spring

    inspection = check_spring(**flags)
    _print_profiles(inspection)
    conclude(inspection, json)


def _print_profiles(inspection: "SpringInspection") -> None:
    from promptward.core.text import excerpt
    from promptward.reports.screen import Screen

    screen = Screen()
    marks = {
        each.name: (sentence("  (differs, as intended)"), "dim")
        if each.intended
        else (sentence("  (differs)"), "red")
        for each in inspection.differences
    }
    for profile in inspection.profiles:
        together = ",".join(profile.active) != profile.name
        screen.line((profile.name, "bold"), f" ({', '.join(profile.active)})" if together else "")
        for name, setting in (profile.prompts | profile.options).items():
            screen.line(
                f"{name}: {excerpt(setting.value, 40)}",
                (f"  {setting.where.file.rpartition('/')[2]}:{setting.where.line}", "dim"),
                marks.get(name, ""),
                indent=2,
            )
    screen.line()
