"""The demo: the bundled example, replayed from its recordings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.errors import Where
from promptward.core.explanation import Blame
from promptward.core.model import Model
from promptward.engine.job import Job
from promptward.engine.options import plan
from promptward.engine.sync import wait_for
from promptward.jobs.blame.tracing import blame_sides
from promptward.jobs.compare import compare_sides
from promptward.jobs.init import init
from promptward.sides.loading import side_to_run
from promptward.sides.side import PromptSide, Side
from promptward.store.recordings import Recordings


def demo() -> Comparison:
    """Compare the knowledge-base example's two prompts on a real model's recorded replies.

    Needs no key and no network, and leaves no file behind.
    """
    with _example() as job:
        return wait_for(compare_sides(job, _side("old", job), _side("new", job)))


def demo_blame() -> Blame:
    """Compare them, trace the regressions to their edits, and try the repair."""
    with _example() as job:
        return wait_for(blame_sides(job, _side("old", job), _side("new", job)))


def ends_well(blame: Blame) -> bool:
    """Whether a block was traced in full, and the repair passed with the whole suite cleared."""
    if blame.comparison.verdict != "block" or blame.unexplained or not blame.repair:
        return False
    repaired = blame.repair.comparison
    return repaired.verdict == "pass" and any(r.code == "cleared" for r in repaired.reasons)


@contextmanager
def _example() -> Iterator[Job]:
    with TemporaryDirectory(prefix="promptward-demo-") as folder:
        init(folder)
        job = plan({"suite": folder, "mode": "replay"})
        [source] = Recordings(job.suite.store).sources()
        # Named outright, so that LLM_MODEL and its kin have no say.
        model = Model(name=source.model, base_url=source.endpoint)
        cases = [structs.replace(c, where=Where("cases.yaml", c.where.line)) for c in job.cases]
        yield replace(job, model=model, cases=cases)


def _side(version: str, job: Job) -> Side:
    """Load one of the example's prompts, with its path shown relative to the example."""
    name = f"prompts/{version}.md"
    prompt = side_to_run(job.suite.folder / name, job).prompts[""]
    system, user = (
        part and structs.replace(part, where=Where(name, part.where.line))
        for part in (prompt.system, prompt.user)
    )
    return PromptSide(name, {"": structs.replace(prompt, system=system, user=user)})
