"""--lang, which every command has, and printing in the language that was chosen."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import click

from promptward.core.language import VARIABLE, shows_chinese, wants_chinese


def _validate(context: click.Context, _: click.Parameter, lang: str | None) -> None:
    if lang is not None and not context.resilient_parsing:
        from promptward.core.errors import InputError
        from promptward.locale import words_for

        try:
            words_for(lang)
        except InputError as error:
            echo_error(error)
            context.exit(2)


LANG = click.Option(
    ["--lang"],
    metavar="en|zh",
    expose_value=False,
    callback=_validate,
    help="The language of all output. Default: PROMPTWARD_LANG, or the locale's.",
)


@contextmanager
def speaking(arguments: Sequence[str]) -> Iterator[None]:
    """Use the language of --lang until the command ends.

    The flag is read ahead of click, whose help and errors may come before it reaches the flag.
    """
    with ExitStack() as undo:
        if lang := _asked_for(arguments):
            if (before := os.environ.get(VARIABLE)) is None:
                undo.callback(os.environ.pop, VARIABLE)
            else:
                undo.callback(os.environ.update, {VARIABLE: before})
            os.environ[VARIABLE] = lang
        if wants_chinese() and shows_chinese(sys.stdout) and shows_chinese(sys.stderr):
            from promptward.cli.chinese import translate_click

            translate_click(undo)
        yield


def _asked_for(arguments: Sequence[str]) -> str:
    lang = ""
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.partition("=")
        if name == "--lang":
            lang = value if equals else following
    return lang


def echo(text: str = "", *, err: bool = False) -> None:
    """Print a line in the reader's language, without anything that could steer a terminal."""
    from promptward.core.text import printable

    click.echo(printable(translated(text, sys.stderr if err else sys.stdout)), err=err)


def translated(text: str, stream: object) -> str:
    """`text` as it should be written to `stream`."""
    from promptward.locale import words_on

    return words_on(stream).translate(text)


def echo_error(error: Exception | str) -> None:
    """Print an error on standard error."""
    from promptward.core.sentence import sentence

    echo(sentence("Error: {error}", error=error), err=True)
