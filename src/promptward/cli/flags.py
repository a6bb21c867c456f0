"""The flags that commands share, and what every job does with them."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from promptward.cli.exit_code import exit_code
from promptward.cli.language import echo_error
from promptward.cli.usage import write_flags
from promptward.core.options import Declared, Options, declared
from promptward.core.sentence import sentence
from promptward.reports import EXPLANATION_REPORTS, REPORTS

F = TypeVar("F", bound=Callable[..., Any])


class CasesCommand(click.Command):
    """A command whose --cases takes several files, and whose reports may not overwrite inputs."""

    several: tuple[str, ...] = ("--cases",)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            if spread[1:] and spread[-2] in self.several and not argument.startswith("-"):
                spread.append(spread[-2])
            spread.append(argument)
        return super().parse_args(ctx, spread)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_flags(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        from promptward.jobs.sources import protect_sources

        given = ctx.params
        keys = ("prompt", "prompts", "old", "new", "source")
        versions = [version for key in keys for version in _each(given.get(key))]
        # A folder is a suite, and JSON is an earlier report, which the next one may replace.
        prompts = [v for v in versions if not (v.endswith(".json") or Path(v).is_dir())]
        for kind in REPORTS:
            for path in _each(given.get(kind) or given.get(f"{kind}_file")):
                protect_sources(path, given.get("suite"), [*_each(given.get("cases")), *prompts])
        return super().invoke(ctx)


def _each(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def flags_of(options: type, *, without: Sequence[str] = ()) -> Callable[[F], F]:
    """Return a decorator that gives a command a flag for each option of a class in core.options."""
    return together(*(_flag(each) for each in declared(options) if each.name not in without))


def flag_of(name: str) -> Callable[[F], F]:
    """Return a decorator that gives a command the flag of one shared option."""
    return next(_flag(each) for each in declared(Options) if each.name == name)


def _flag(option: Declared) -> Callable[[F], F]:
    settings: dict[str, Any] = {"metavar": option.flag.metavar, "help": option.flag.help}
    if option.kind is bool:
        settings["is_flag"] = True
    elif option.choices:
        settings["type"] = click.Choice(option.choices, case_sensitive=False)
    elif option.kind is int:  # a share stays text, and the job reads it as it would a file's
        settings["type"] = int
    if option.pairs:
        settings["callback"] = _pairs
    return click.option(f"--{option.dashed}", multiple=option.repeats, **settings)


def _pairs(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for text in given:
        name, _equals, value = text.partition("=")
        if not value:
            raise click.BadParameter(
                sentence('write it as {metavar}, not "{text}".', metavar=flag.metavar, text=text)
            )
        pairs[name.strip()] = value.strip()
    return pairs


prompt_flag = click.option(
    "--prompt", metavar="FILE", help="The prompt file, in place of the suite's."
)


report_flags = together(
    *(click.option(f"--{k}", metavar="FILE", help=e.help) for k, e in REPORTS.items()),
)

explanation_flags = together(
    *(click.option(f"--{k}", metavar="FILE", help=e.help) for k, e in EXPLANATION_REPORTS.items()),
)


def take_report_files(flags: dict[str, Any]) -> dict[str, str]:
    """Remove the report flags from `flags`, and return the file named for each kind."""
    named = {kind: flags.pop(kind, None) for kind in REPORTS}
    return {kind: path for kind, path in named.items() if path}


def carry_out(job: Callable[..., Any], flags: dict[str, Any]) -> NoReturn:
    """Run a job with a progress display, give its reports, and exit with its code."""
    from promptward.reports.progress import progress_display

    files = take_report_files(flags)
    with progress_display() as progress:
        result = job(progress=progress, **flags)
    sys.exit(give_reports(result, files))


def give_reports(result: Any, files: dict[str, str]) -> int:
    """Write and print the reports. Return the exit code, which is 3 if a pass went unwritten."""
    from promptward.core.errors import StoreError
    from promptward.jobs.report import report

    code = exit_code(result)
    suite = click.get_current_context().params.get("suite")
    for kind, path in files.items():
        try:
            report(result, path, kind=kind, suite=suite)
        except StoreError as error:
            echo_error(error)
            code = code if code == 1 else 3
    report(result)
    return code
