"""`--json -` and its like: the report goes to standard output, and all else to standard error."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from promptward.core.sentence import sentence
from promptward.reports import REPORTS

_TAKEN = "piped"


def allow_piping(flag: click.Parameter) -> None:
    """Let a report flag take "-" for standard output."""
    if flag.opts[0].removeprefix("--") in REPORTS and flag.metavar == "FILE":
        flag.type = _ReportFile(readable=False)


def is_piped(kind: str) -> bool:
    """Return whether this kind of report goes to standard output."""
    flag = click.get_current_context().meta.get(_TAKEN)
    return flag is not None and f"--{kind}" in flag.opts


class _ReportFile(click.Path):
    """For "-", a temporary file that is printed when the command ends."""

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> str:
        if value != "-" or ctx is None or ctx.resilient_parsing:
            return str(value)
        from tempfile import TemporaryDirectory

        if ctx.meta.setdefault(_TAKEN, param) is not param:
            self.fail(sentence("only one report can go to standard output."), param, ctx)
        out = sys.stdout.buffer
        file = Path(ctx.with_resource(TemporaryDirectory())) / "report"
        ctx.with_resource(redirect_stdout(sys.stderr))

        @ctx.call_on_close
        def pour() -> None:
            if file.exists():
                out.write(file.read_bytes())
                out.flush()

        return str(file)
