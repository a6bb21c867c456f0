"""Checking, downgrading, diffing and testing exported Dify apps."""

from collections.abc import Callable
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from msgspec import Struct

from promptward.core.errors import InputError, Where
from promptward.core.inspection import Changes, Inspection, Remark
from promptward.core.sentence import sentence
from promptward.engine.options import File, Options, open_suite, path_of
from promptward.files.nodes import is_null
from promptward.files.text import locate, shown
from promptward.files.writing import write_whole
from promptward.files.yaml_writing import dump_yaml
from promptward.integrations.dify.check import check, downgrade
from promptward.integrations.dify.diff import differences
from promptward.integrations.dify.export import Export, read_export
from promptward.integrations.dify.prompt import find_node
from promptward.integrations.dify.releases import find_server
from promptward.sides.revisions import open_revision
from promptward.suite.prompt_sources import split_part

if TYPE_CHECKING:
    from promptward.jobs.stages import Stage


class Staged(Struct, frozen=True):
    """The result of `stage_dify`: the check of the export, then each stage that ran."""

    load: Changes
    stages: "list[Stage]"  # empty if the export did not load

    @property
    def exit_code(self) -> int:
        return self.stages[-1].result.exit_code if self.stages else self.load.exit_code


def check_dify(file: File, *, version: str | None = None) -> Inspection:
    """Find what would fail in an exported app, on the Dify release or DSL `version` if given."""
    server = None if version is None else find_server(version)
    return check(read_export(_export_file(file)), server)


def downgrade_dify(file: File, out: File, *, version: str) -> Changes:
    """Write a copy for an older Dify release or DSL `version`, unless behaviour would be lost."""
    source, target, server = _export_file(file), path_of(out), find_server(version)
    export = read_export(source)
    if target.is_dir():
        raise InputError("this is a folder. Name the file to write.", Where(shown(target)))
    if target.resolve().exists() and target.resolve().samefile(source):
        raise InputError("the copy would replace its source. Name another.", Where(shown(target)))
    result = downgrade(export, server)
    if not result.findings:
        write_whole(target, dump_yaml(export.document).encode())
    return result


def diff_dify(old: File, new: File) -> Changes:
    """What differs, apart from the canvas. `old` is an export, or a git revision of `new`."""
    export = read_export(path := _export_file(new))
    return Changes(changes=differences(_earlier(old, path), export))


def stage_dify(
    file: File,
    *,
    old: File | None = None,
    version: str | None = None,
    after_load: Callable[[Changes], None] | None = None,
    after_each: "Callable[[Stage], None] | None" = None,
    **options: Unpack[Options],
) -> Staged:
    """Check an export, then test it from recordings, then live. Stops at the first failure.

    `file#node` is the prompt under test; with no node, the suite's prompts or target are. `old` is
    the earlier export or a git revision; without it the stages are runs, not comparisons.
    """
    from promptward.jobs.stages import stages

    path, part = split_part(path_of(file))
    export, suite = read_export(path), open_suite(options.get("suite"))
    settings, old_file = suite.settings, old is not None and _export_file(old).is_file()
    named = [settings.prompt, *(entry.prompt for entry in settings.prompts.values())]
    sources = [split_part(locate(suite.folder, name)) for name in named if name]
    parts = [node for source, node in sources if source.resolve() == path.resolve()]
    running = not part and not is_null(settings.target)
    if old_file and (running or (not part and len(parts) > 1)):
        advice = sentence("leave out --old") if running else sentence("give --old a git revision")
        raise InputError(
            sentence(
                "two files compare one node at a time. Name it as FILE#node, or {advice}.",
                advice=advice,
            )
        )
    if running or (len(parts) > 1 and not part):
        prompt = None
    else:
        parts = [part or next(iter(parts), "")]
        prompt = _with_part(path, parts[0])
    checked = check(export, None if version is None else find_server(version))
    changes = [] if old is None else differences(_earlier(old, path), export)
    untested = [] if running or checked.findings else _untested(export, changes, parts)
    load = Changes(
        findings=checked.findings,
        warnings=checked.warnings + untested,
        notes=checked.notes,
        changes=changes,
    )
    if after_load:
        after_load(load)
    if load.findings:
        return Staged(load, [])
    if old is not None and old_file:
        old = _with_part(_export_file(old), split_part(path_of(old))[1] or parts[0])
    done = stages(("replay", "live"), old=old, prompt=prompt, after_each=after_each, **options)
    return Staged(load, done)


def _untested(export: Export, changes: list[Remark], parts: list[str]) -> list[Remark]:
    """Return a warning for each changed node that the stages will not run."""
    tested = {find_node(export, part).name for part in parts if export.nodes}
    others = {change.part: change.where for change in changes if change.part not in {"", *tested}}
    problem = sentence("it changed, and the next stages do not run it.")
    return [Remark("untested", problem, where, part) for part, where in others.items()]


def _export_file(file: File) -> Path:
    """Return an export's path, without any #node after it."""
    return split_part(path_of(file))[0]


def _with_part(path: Path, part: str) -> str:
    return path.as_posix() + (f"#{part}" if part else "")


def _earlier(old: File, new: Path) -> Export:
    """Read the earlier export, from a file or a git revision of `new`."""
    if _export_file(old).is_file():
        return read_export(_export_file(old))
    with open_revision(fspath(old), new.parent) as revision:
        return read_export(revision.at(new), shown_as=f"{revision.name}:{shown(new)}")
