"""What a name such as `--old HEAD` refers to. Each name is looked up once, here."""

from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from promptward.core.errors import InputError
from promptward.core.run import Run
from promptward.core.sentence import sentence
from promptward.files.text import locate, shown
from promptward.store.baselines import read_baseline
from promptward.store.results import Results
from promptward.store.runs import Runs, read_run, run_named_in
from promptward.suite.prompt_sources import split_part
from promptward.suite.suite_file import suite_file_at

SideName = str | PathLike[str] | Run | None


class OwnSuite:
    """The job's own suite, in the working tree."""


class OtherSuite(NamedTuple):
    file: Path


class PromptFile(NamedTuple):
    path: Path


class AcceptedRun:
    """The baseline. Which file holds it depends on the job's group."""


class GitName(NamedTuple):
    """Nothing else has this name, so it can only be a git revision."""

    name: str


SideOrigin = OwnSuite | OtherSuite | PromptFile | Run | AcceptedRun | GitName


def identify(name: SideName, store: Path) -> SideOrigin:
    """Look a name up among files and stored runs. None names the job's own suite."""
    if name is None:
        return OwnSuite()
    if isinstance(name, Run):
        return name
    path = locate(Path(), fspath(name))
    if file := suite_file_at(path):
        return OtherSuite(file)
    if run := stored_run(fspath(name), store):
        return run
    file, part = split_part(path)
    if part or (file.exists() and not file.is_dir()):
        return PromptFile(path)
    if not isinstance(name, str):
        raise no_such_side(fspath(name))
    return AcceptedRun() if name == "baseline" else GitName(name)


def no_such_side(name: str) -> InputError:
    return InputError(
        sentence('"{name}" is neither a prompt file nor a stored run nor a suite.', name=name)
    )


def stored_run(name: str, store: Path) -> Run | None:
    """The run that a file, an id or "latest" names."""
    path, runs = locate(Path(), name), Runs(store)
    if path.exists() and not path.is_dir():
        if path.match("baseline*.json"):
            return read_baseline(path)
        found = run_named_in(path, runs)
    elif name != "latest":
        if not (found := runs.find(name)):
            Results(store).refuse_if_listed(name)
    elif not (found := runs.latest_of_suite()):
        aside = sentence(", other than by shadow") if runs.paths() else ""
        raise InputError(
            sentence("no run is stored in {store} yet{aside}.", store=shown(store), aside=aside)
        )
    return read_run(found) if found else None
