"""How flags show themselves: under headings in --help, and with file names in completion."""

import click

from promptward.core.options import CALLS, HEADINGS, OWN, RESULTS, CompareOptions, declared
from promptward.reports import REPORTS

_FEW = 11  # so many flags need no headings
_PATHS = ("FILE", "PATH", "DIR", "FOLDER", "LOG", "OLD", "NEW", "OUT", "RUN")


def write_flags(command: click.Command, ctx: click.Context, out: click.HelpFormatter) -> None:
    """Write a command's flags for --help: its own first, then the shared ones by heading."""
    flags = [flag for flag in command.get_params(ctx) if isinstance(flag, click.Option)]
    headings = {option.dashed: option.flag.heading for option in declared(CompareOptions)}
    headings |= dict.fromkeys([*REPORTS, "lang", "strict", "report-only"], RESULTS)
    headings["dry-run"] = CALLS
    sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in HEADINGS}
    for flag in flags:
        heading = headings.get(flag.opts[-1].removeprefix("--"), OWN) if len(flags) > _FEW else OWN
        if record := flag.get_help_record(ctx):
            sections[heading].append(record)
    for heading, records in sections.items():
        if records:
            with out.section(heading):
                out.write_dl(records)


def complete_path(flag: click.Parameter) -> None:
    """Have the shell complete file names for a flag that takes a path."""
    if flag.type is click.STRING and (flag.metavar or flag.name or "").upper().startswith(_PATHS):
        flag.type = click.Path(readable=False)
