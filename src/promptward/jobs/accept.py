"""Making a stored run the baseline."""

from collections.abc import Iterator
from contextlib import suppress
from os import fspath
from pathlib import Path

from promptward.core.comparison import Comparison, Result
from promptward.core.digest import digest
from promptward.core.errors import InputError
from promptward.core.run import Run
from promptward.core.sentence import joined, sentence
from promptward.core.text import counted, listed
from promptward.core.traffic import PRODUCTION
from promptward.engine.options import File, open_suite
from promptward.sides.names import stored_run
from promptward.store.baselines import Baselines
from promptward.store.comparisons import Comparisons
from promptward.suite.prompt_sources import find_prompt


def accept(
    run: File | Result = "latest", *, force: bool = False, suite: File | None = None
) -> Path:
    """Make a stored run the baseline, of its group if it has one. Returns the file to commit.

    Raises InputError for a run with errors, a blocked one, one of only some cases or one by a
    stand-in model, and for the latest if its prompt was edited since, unless `force` is true.
    """
    store = open_suite(suite).store
    run = run.new if isinstance(run, Comparison) else run
    found = run if isinstance(run, Run) else stored_run(fspath(run), store)
    if found is None:
        raise InputError(
            sentence('"{run}" is not a stored run. `promptward history` lists them.', run=run)
        )
    if found.mode == "mock":
        raise InputError(
            sentence("run {id} used mocks, and a baseline holds a model's replies.", id=found.id)
        )
    if found.group == PRODUCTION:
        raise InputError(
            sentence(
                "run {id} replayed traffic, and a baseline holds a suite's cases.", id=found.id
            )
        )
    doubts = [*_doubts(found, store), *(_edits(found) if run == "latest" else ())]
    if doubts and not force:
        advice = sentence("To accept it all the same, pass --force.")
        raise InputError(
            sentence(
                "run {id} was not accepted: {doubts}. {advice}",
                id=found.id,
                doubts=joined("; ", doubts),
                advice=advice,
            )
        )
    return Baselines(store).save(found)


def _doubts(run: Run, store: Path) -> Iterator[str]:
    """Yield each reason why a run would make a poor baseline."""
    broken = []
    for result in run.cases:
        if any(sample.failure for sample in result.samples):
            broken.append(result.id)
    if broken:
        yield sentence(
            "{cases} had errors ({broken})",
            cases=counted(len(broken), "case"),
            broken=listed(broken),
        )
    if run.left_out:
        yield sentence(
            "it left out {cases}, which nothing would then guard",
            cases=counted(run.left_out, "case"),
        )
    if (comparison := Comparisons(store).of(run)) and comparison.verdict == "block":
        yield sentence("its comparison ended in block")
    if run.version.replaced_model and not run.group:  # a group has a baseline of its own
        yield sentence(
            "a stand-in answered in place of {replaced_model}",
            replaced_model=run.version.replaced_model,
        )


def _edits(run: Run) -> Iterator[str]:
    """Yield a reason for each of the run's prompt files that has changed since."""
    for prompt in run.version.every_prompt:
        with suppress(InputError):  # it came from a git revision, or has moved
            today = find_prompt(Path(file := prompt.system.where.file))
            if digest(today.wording()) != digest(prompt.wording()):
                yield sentence("{file} has been edited since", file=file)
