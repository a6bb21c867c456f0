"""The `promptward` command. Each subcommand is a module with a `command`, imported when named."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from promptward.cli.language import LANG, echo, echo_error, speaking, translated
from promptward.core.sentence import sentence

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# What --help shows, by heading. A command's module has its name, with "_" after a keyword.
COMMANDS = {
    "Start": {
        "demo": "Watch the gate stop a bad prompt change. Needs no key.",
        "init": "Start a suite from an example.",
        "generate": "Have a model draft a first suite from a prompt.",
    },
    "Test": {
        "run": "Run the cases against one version.",
        "compare": "Decide whether a change broke what used to work.",
        "sandbox": "Mock, record or replay an application's own model calls.",
    },
    "Keep the cases healthy": {
        "lint": "Find what is wrong or weak in the cases, offline.",
        "grow": "Make perturbed and boundary cases from the ones you have.",
        "schema": "Print the JSON Schema of suite or case files, for editors.",
    },
    "Release": {
        "accept": "Make the latest run the baseline.",
        "waive": "Accept a regression, a removed case or a loosened check.",
        "stages": "Test with mocks, then recordings, then live; stop at a failure.",
        "matrix": "Try several prompts on several models.",
        "history": "List the versions tried, or one case's record; prune the store.",
    },
    "Explain and review": {
        "report": "Write a stored run or comparison as a page to read.",
        "review": "Grade doubtful answers in a browser or a spreadsheet.",
        "blame": "Name the edits that broke each case, and revert only those.",
        "mutate": "Find the rules of a prompt that no case protects.",
    },
    "Production and other tools": {
        "import": "Make cases from production logs, or a suite from promptfoo's.",
        "shadow": "Replay real traffic against a new version, segment by segment.",
        "dify": "Check, downgrade, diff and test exported Dify apps.",
        "spring": "Check a Spring Boot application's prompts across its profiles.",
    },
}

_CRASHED = 70
_INTERRUPTED = 130


def _report_crash(error: BaseException) -> None:
    """Say that promptward crashed. The error's text may hold a key, so only its type is shown."""
    if os.environ.get("PROMPTWARD_TRACEBACK", "") not in ("", "0"):
        import traceback

        traceback.print_exception(error)
    echo(
        sentence(
            "Error: promptward crashed ({type}). This is a bug in promptward, not a verdict. "
            "Set PROMPTWARD_TRACEBACK=1 to see the traceback.",
            type=type(error).__name__,
        ),
        err=True,
    )


def _equip(command: click.Command) -> None:
    """Give a command, and its subcommands, --lang, --verbose, file completion and `--json -`."""
    from promptward.cli.piping import allow_piping
    from promptward.cli.usage import complete_path
    from promptward.cli.verbose import VERBOSE

    if LANG not in command.params:
        command.params.append(LANG)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _equip(subcommand)
    elif VERBOSE not in command.params:
        command.params.append(VERBOSE)
    for flag in command.params:
        complete_path(flag)
        allow_piping(flag)


class _Promptward(click.Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        """Run the command. A crash exits 70, because Python's own 1 would read as "block"."""
        with speaking(sys.argv[1:] if args is None else args):
            try:
                return super().main(args, *more, **settings)
            except (SystemExit, KeyboardInterrupt):
                raise
            except BaseException as error:  # a cancelled task or a library's panic is no Exception
                with suppress(OSError):
                    _report_crash(error)
                sys.exit(_CRASHED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for group in COMMANDS.values() for name in group]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from keyword import iskeyword

        if cmd_name not in self.list_commands(ctx):
            if ctx.resilient_parsing:
                return None
            from promptward.core.errors import unknown

            ctx.fail(unknown("command", cmd_name, self.list_commands(ctx)))
        suffix = "_" if iskeyword(cmd_name) else ""
        module = import_module(f"promptward.cli.{cmd_name}{suffix}")
        command: click.Command = module.command
        command.name = cmd_name
        _equip(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(8), text) for name, text in group.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """Complete a command's name from the table, without importing any command."""
        from click.shell_completion import CompletionItem

        listed = (item for group in COMMANDS.values() for item in group.items())
        names = [CompletionItem(n, help=text) for n, text in listed if n.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand, turning expected errors into a message and an exit code."""
        from promptward.core.errors import InputError, PromptwardError

        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            vars(error)["message"] = translated(error.message, sys.stderr)
            raise
        except PromptwardError as error:
            echo_error(error)
            ctx.exit(2 if isinstance(error, InputError) else 3)
        except OSError as error:  # such as a full disk under the log
            if isinstance(error, BrokenPipeError):
                raise
            with suppress(OSError):
                named = f"{error.filename}: " if error.filename else ""
                echo(
                    sentence(
                        "Error: {named}{reason}.", named=named, reason=error.strerror or error
                    ),
                    err=True,
                )
            try:
                sys.stdout.flush()
            except OSError:  # Python would try once more as it exits, and change the exit code
                sys.stdout = io.StringIO()
            ctx.exit(3)
        except KeyboardInterrupt:
            echo(sentence("\nInterrupted. The replies so far are recorded."), err=True)
            ctx.exit(_INTERRUPTED)


@click.group(
    cls=_Promptward, params=[LANG], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="promptward", message="promptward %(version)s")
def promptward() -> None:
    """The regression gate for prompt systems.

    \b
    promptward demo
    promptward compare --old old.txt --new new.txt --cases cases.xlsx

    \b
    Exit codes: 0 pass, 1 block, 2 bad input, 3 inconclusive, 4 review, 70 crash.
    """


def _encoding_for(stream: io.TextIOWrapper) -> str:
    """Its own, but UTF-8 for a pipe or file that would lose Chinese, as a log on Windows does."""
    chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    return stream.encoding if chosen or "中".encode(stream.encoding, "ignore") else "utf-8"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a GBK or cp1252 console lacks many characters
            stream.reconfigure(encoding=_encoding_for(stream), errors="replace")
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")  # the HTTP client would hold 6 MiB more
    gc.set_threshold(400_000)  # a job keeps nearly all that it makes, so there is little to find
    try:
        promptward(prog_name="promptward", windows_expand_args=False)
    finally:
        gc.freeze()  # nor is it worth a last search before the process ends
