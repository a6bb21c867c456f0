"""--watch, for `run` and `compare`."""

import os
import sys
from typing import Any

import click

from promptward.cli.language import echo
from promptward.core.sentence import sentence

watch_flag = click.option(
    "--watch", is_flag=True, help="Run again whenever a prompt, a case or the code is saved."
)


def watch(flags: dict[str, Any]) -> None:
    """Run the command again after each edit, in a new process so that code is loaded afresh."""
    import subprocess

    from promptward.core.text import listed
    from promptward.files.text import shown
    from promptward.jobs.watch import edits

    arguments = [argument for argument in sys.argv[1:] if argument != "--watch"]
    versions = [flags[name] for name in ("prompt", "old", "new") if flags.get(name)]
    # Bytecode is dated to the second, and would hide a quick edit of the same length.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    for changed in edits(flags["suite"], versions, list(flags["cases"])):
        if changed:
            echo(sentence("\nChanged: {changed}\n", changed=listed(list(map(shown, changed)))))
        subprocess.run([sys.executable, "-P", "-m", "promptward", *arguments], env=environment)
        echo(sentence("Watching for edits. Ctrl-C stops."))
