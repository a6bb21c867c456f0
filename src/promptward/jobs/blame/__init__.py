"""Finding the edits that broke each case, and writing a patch that reverts them."""

import re
from os import fspath
from pathlib import Path
from typing import Unpack

from msgspec import structs

from promptward.core.errors import InputError, StoreError, Where
from promptward.core.explanation import Blame
from promptward.core.run import Run
from promptward.core.sentence import clause, message_of, sentence
from promptward.engine.options import File, Options
from promptward.engine.sync import wait_for
from promptward.files.text import locate, shown
from promptward.files.writing import write_whole
from promptward.jobs.blame.tracing import blame_sides
from promptward.sides.opening import open_sides
from promptward.suite.prompt_patch import Unpatchable, make_patch


async def blame_async(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    patch: File | None = None,
    **options: Unpack[Options],
) -> Blame:
    """`blame`, for async code."""
    with open_sides(old, new, prompt, options) as (job, old_side, side):
        path = job.suite.store / "repair.patch" if patch is None else locate(Path(), fspath(patch))
        if path.is_file() and path.suffix.lower() not in (".patch", ".diff"):
            problem = sentence("the patch would overwrite this file. Name another.")
            raise InputError(problem, Where(shown(path)))
        found = await blame_sides(job, old_side, side)
    if not (found.repair and found.repair.prompt):
        return found
    try:
        diff, folder = make_patch(side.prompts[""], found.repair.prompt)
        write_whole(path, diff)
    except (Unpatchable, StoreError, InputError) as error:
        found.warnings.append(
            sentence("No patch was written: {error}.", error=clause(message_of(error)))
        )
        return found
    words = ["git", "apply", shown(path)]
    if folder != Path().resolve():
        words = ["git", "-C", folder.as_posix(), "apply", path.resolve().as_posix()]
    command = " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in words)
    repair = structs.replace(found.repair, patch=shown(path), command=command)
    return structs.replace(found, repair=repair)


def blame(
    old: File | Run,
    new: File | Run | None = None,
    *,
    prompt: File | None = None,
    patch: File | None = None,
    **options: Unpack[Options],
) -> Blame:
    """Compare two prompts or applications, and name the edits that broke each regressed case.

    The new prompt with those reverted goes through the gate too, and is written as a patch: to
    `patch`, or to repair.patch in the store. No prompt file is changed. An application's edits
    are reverted in its requests as they pass, and no patch is written.
    """
    return wait_for(blame_async(old, new, prompt=prompt, patch=patch, **options))
