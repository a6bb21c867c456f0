"""The `init` command."""

from pathlib import Path

import click

from promptward.cli.language import echo
from promptward.core.sentence import sentence

_COMPARE = "promptward compare --old prompts/old.md --new prompts/new.md"

# The mode in which each example runs without a model, and what that mode uses.
_EXAMPLES = {
    "knowledge-base": ("replay", sentence("on a real model's recorded replies")),
    "support-zh": (
        "mock",
        sentence("on mocks, which are scripted and say nothing about the prompt"),
    ),
    "router": ("replay", sentence("on a real model's recorded replies")),
}


@click.command()
@click.argument("folder", default=".")
@click.option(
    "--example",
    type=click.Choice(list(_EXAMPLES), case_sensitive=False),
    default="knowledge-base",
    help="knowledge-base (default) is in English, with recordings. support-zh is a Chinese "
    "support desk, with mocks. router is a whole application with a tool, with recordings.",
)
def command(folder: str, example: str) -> None:
    """Start a suite in FOLDER from an example. Never overwrites a file.

    \b
    promptward init
    promptward init support --example support-zh
    """
    from promptward.jobs.init import init

    target = Path(folder)
    written = init(folder, example=example)
    echo(sentence("Created the {example} example:", example=example))
    for path in written:
        if "recordings" not in path.parts[len(target.parts) :]:
            echo(f"  {path}")
    mode, replies = _EXAMPLES[example]
    job, line = (sentence("Compare its two prompts"), _COMPARE)
    if example == "router":
        job, line = (sentence("Run the application"), "promptward run")
    echo(sentence("\n{job} {replies}:", job=job, replies=replies))
    if target.resolve() != Path.cwd().resolve():
        echo(f'  cd "{target}"')
    echo(f"  {line} --mode {mode}")
    echo(sentence("\nTo ask your own model, set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, and run:"))
    echo(f"  {line}")
