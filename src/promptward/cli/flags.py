"""The flags that commands share, and what every job does with them."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from promptward.cli.exit_code import exit_code
from promptward.cli.usage import write_flags
from promptward.reports import EXPLANATION_REPORTS, REPORTS

F = TypeVar("F", bound=Callable[..., Any])


class CasesCommand(click.Command):
    """Lets `--cases` take several files, as a shell's wildcard gives them, and keeps them safe."""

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
        versions = [v for key in ("prompt", "prompts", "old", "new") for v in _each(given.get(key))]
        # A folder is a suite, and JSON is an earlier report, which the next one may replace.
        prompts = [v for v in versions if not (v.endswith(".json") or Path(v).is_dir())]
        for kind in REPORTS:
            for path in _each(given.get(kind) or given.get(f"{kind}_file")):
                protect_sources(path, given.get("suite"), [*_each(given.get("cases")), *prompts])
        return super().invoke(ctx)


def _each(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def leave_out(command: click.Command, *names: str) -> None:
    """Drop the shared flags that mean nothing to `command`."""
    command.params = [flag for flag in command.params if flag.name not in names]


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


suite_flag = click.option(
    "--suite", metavar="FILE", help="The suite file. Default: promptward.yaml, if there is one."
)

cases_flag = click.option(
    "--cases", multiple=True, metavar="FILE...", help="Case files, in place of the suite's."
)

selection_flags = together(
    *(
        click.option(f"--{key}", multiple=True, metavar="NAME", help=f"Only cases of this {text}.")
        for key, text in {
            "id": "id. * is a wildcard; separate several with commas",
            "category": "category",
            "kind": "kind: standard, boundary, perturbed or adversarial",
            "tag": "tag",
        }.items()
    ),
    click.option("--failed", is_flag=True, help="Only cases that did not pass last time."),
)

mode_flag = click.option(
    "--mode",
    type=click.Choice(["mock", "replay", "auto", "live"], case_sensitive=False),
    help="mock: scripted replies. replay: recordings only. auto (default): replay what is "
    "recorded, call for the rest. live: always call.",
)

# One for each of api.options.Options.
job_flags = together(
    cases_flag,
    suite_flag,
    click.option("--prompt-name", metavar="NAME", help="Only this one of the suite's prompts."),
    click.option("--group", metavar="NAME", help="A group in the suite file: cases, mode, model."),
    selection_flags,
    click.option("--faults", is_flag=True, help="Also run each case under every fault."),
    mode_flag,
    click.option("--model", metavar="NAME", help="A stand-in for the model, in every version."),
    click.option("--concurrency", type=int, metavar="N", help="Samples at a time. Default: 8."),
    click.option("--repeat", type=int, metavar="N", help="Take N samples of every case."),
    click.option("--budget", metavar="AMOUNT", help="Spend at most this, such as ¥5 or 0.5USD."),
    click.option("--max-calls", type=int, metavar="N", help="Make at most N live model calls."),
    click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask cluster."),
    click.option("--workers", type=int, metavar="N", help="Start N Dask workers here."),
)


def _keep_language(context: click.Context, _: click.Parameter, lang: str | None) -> None:
    from promptward.locale import words_for

    context.meta["lang"] = words_for(lang).language


def language() -> str | None:
    """What `lang_flag` settled on."""
    return click.get_current_context().meta.get("lang")


lang_flag = click.option(
    "--lang",
    metavar="en|zh",
    expose_value=False,
    callback=_keep_language,
    help="The language of the verdict and the page. Default: the locale's.",
)

report_flags = together(
    *(click.option(f"--{k}", metavar="FILE", help=e.help) for k, e in REPORTS.items()),
    lang_flag,
)

explanation_flags = together(
    *(click.option(f"--{k}", metavar="FILE", help=e.help) for k, e in EXPLANATION_REPORTS.items()),
    lang_flag,
)


def carry_out(job: Callable[..., Any], flags: dict[str, Any]) -> NoReturn:
    """Run a job with a progress display, give its reports, and exit with its code."""
    from promptward.reports.progress import progress_display

    files = {kind: path for kind in REPORTS if (path := flags.pop(kind, None))}
    with progress_display() as progress:
        result = job(progress=progress, **flags)
    sys.exit(give_reports(result, files))


def give_reports(result: Any, files: dict[str, str]) -> int:
    """Returns the exit code: the result's, or 3 if a pass could not be written down."""
    from promptward.core.errors import StoreError
    from promptward.jobs.report import report

    code = exit_code(result)
    suite = click.get_current_context().params.get("suite")
    for kind, path in files.items():
        try:
            report(result, path, kind=kind, lang=language(), suite=suite)
        except StoreError as error:
            click.echo(f"Error: {error}", err=True)
            code = code if code == 1 else 3
    report(result, lang=language())
    return code
