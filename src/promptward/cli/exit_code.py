"""--strict and --report-only. They change the exit code, and never the verdict or a report."""

from typing import Any

import click

from promptward.cli.language import echo
from promptward.core.sentence import sentence


def _keep(context: click.Context, flag: click.Parameter, given: bool) -> None:
    context.meta[str(flag.name)] = given


strict_flag = click.option(
    "--strict", is_flag=True, expose_value=False, callback=_keep, help="Exit 1 on conditional too."
)

report_only_flag = click.option(
    "--report-only",
    is_flag=True,
    expose_value=False,
    callback=_keep,
    help="Exit 0 whatever the result. Bad input still fails.",
)


def exit_code(result: Any) -> int:
    """Return the result's exit code, as --strict and --report-only change it."""
    flags, code = click.get_current_context().meta, int(result.exit_code)
    strict = flags.get("strict") and getattr(result, "verdict", "") == "conditional"
    if flags.get("report_only") and (code or strict):
        echo(
            sentence("--report-only: the exit code is 0 in place of {code}.", code=code or 1),
            err=True,
        )
        return 0
    if strict:
        echo(sentence("--strict: a conditional verdict fails."), err=True)
    return 1 if strict else code
