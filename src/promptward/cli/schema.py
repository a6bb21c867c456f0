"""The `schema` command."""

import json
from pathlib import Path
from typing import Any

import click

from promptward.cli.language import echo
from promptward.core.sentence import sentence


@click.command()
@click.argument("kind", type=click.Choice(["suite", "cases"]), default="suite")
@click.option("-o", "--out", metavar="FILE", help="Write it to this file, and say how to use it.")
def command(kind: Any, out: str | None) -> None:
    """Print the JSON Schema that gives editors completion for suite or case files.

    \b
    promptward schema suite --out suite.schema.json
    promptward schema cases --out cases.schema.json
    """
    from promptward.files.text import locate, shown
    from promptward.files.writing import write_whole
    from promptward.jobs.schema import schema

    if out is None:
        click.echo(json.dumps(schema(kind), indent=2))  # ASCII, for any console
        return
    path = locate(Path(), out)
    write_whole(path, json.dumps(schema(kind), indent=2, ensure_ascii=False).encode() + b"\n")
    echo(sentence("Wrote {path}. Begin a YAML file in that folder with:", path=shown(path)))
    echo(f"# yaml-language-server: $schema=./{path.name}")
