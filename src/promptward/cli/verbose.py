"""--verbose, which every command has: promptward's own log, on standard error."""

import sys

import click


def _start_logging(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    """Show the log until the command ends. Libraries' logs stay off, as they may hold headers."""
    if not wanted or context.resilient_parsing:
        return
    import logging

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("promptward")
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)

    @context.find_root().call_on_close
    def stop() -> None:
        logger.removeHandler(handler)
        logger.setLevel(level)


VERBOSE = click.Option(
    ["--verbose"],
    is_flag=True,
    expose_value=False,
    callback=_start_logging,
    help="Log each step to standard error.",
)
