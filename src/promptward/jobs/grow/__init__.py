"""Making perturbed and boundary variants of existing cases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

from msgspec import Meta, Struct

from promptward.checks.base import Setup
from promptward.core.case import Case
from promptward.core.errors import InputError, SampleError, Where, unknown
from promptward.core.sentence import sentence
from promptward.core.text import counted
from promptward.engine.job import Job
from promptward.engine.options import File, Options, case_patterns, checked, path_of, plan
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.files.text import read_text, shown
from promptward.files.writing import write_whole
from promptward.files.yaml_document import parse_yaml
from promptward.files.yaml_writing import dump_yaml
from promptward.jobs.grow import variants
from promptward.jobs.grow.methods import METHODS
from promptward.jobs.grow.paraphrase import paraphrases
from promptward.jobs.grow.variants import Variant
from promptward.suite.case_files import written_rows
from promptward.suite.cases import build_case, read_cases
from promptward.wire.dify_plugins import translated_model

_HEADING = "# Made by `promptward grow`, which only adds to this file. Edit or delete any case.\n"


class Grown(Struct, frozen=True):
    """The cases that `grow` added, and where."""

    path: Path
    cases: list[Case]  # those that were added
    warnings: list[str]
    exit_code: int  # 3 if a call failed


def grow(
    out: File | None = None,
    *,
    methods: Sequence[str] = (),
    seed: int = 0,
    **options: Unpack[Options],
) -> Grown:
    """Add perturbed and boundary variants of the cases to `out`, a YAML case file.

    With no `methods`, each case gets one of each kind. Only "paraphrase" calls a model.
    """
    seed = checked(seed, Annotated[int, Meta(ge=0, le=10**9)], "seed")
    names = _method_names(checked(list(methods), list[str], "methods"))
    job, patterns = plan(options), case_patterns(options.get("cases"))
    if len(prompts := job.suite.settings.prompts) > 1:
        raise InputError(
            sentence(
                "grow one prompt's cases at a time. --prompt-name: {prompts}.",
                prompts=", ".join(prompts),
            )
        )
    files, defaults = job.suite.case_files(patterns), job.suite.defaults()
    path = files[0].parent / "grown.yaml" if out is None else path_of(out)
    before, known = _already_there(path, job)
    # As the files have them: without the security group, or a prompt's name before each id.
    cases = read_cases(files, defaults, [])
    ids = [case.id for case in cases]
    written = written_rows(files, defaults.encoding, defaults.input_column)
    rows = dict(zip(ids, written, strict=True))
    chosen = {case.id.removeprefix(case.prompt and f"{case.prompt}/") for case in job.cases}
    sources = [case for case in cases if case.id in chosen and variants.can_grow(case)]
    if not sources:
        raise InputError(
            "no case to grow from: each is skipped, empty, a conversation or not standard."
        )
    made, warnings, failed = _make(job, sources, names, seed)
    made = _unseen(made, cases + known, seed)
    text = "".join(
        "\n" + dump_yaml([variants.variant_row(variant, rows[variant.source.id], seed)])
        for variant in made
    )
    added = _read_back(before, text, path, job)
    if added:
        write_whole(path, (before + text).encode())
        if path.resolve() not in [file.resolve() for file in job.suite.case_files(patterns)]:
            warnings.append(
                sentence('To run them, add {path} to "cases" or --cases.', path=shown(path))
            )
    return Grown(path, added, warnings, 3 if failed else 0)


def _method_names(given: list[str]) -> list[str]:
    names: list[str] = []
    for name in (part.strip().replace("-", "_") for text in given for part in text.split(",")):
        if name not in (known := [*METHODS, "paraphrase", "all"]):
            raise InputError(unknown("method", name, known))
        names += METHODS if name == "all" else [name]
    return list(dict.fromkeys(names))


def _already_there(path: Path, job: Job) -> tuple[str, list[Case]]:
    """Return the text and cases of the file to add to. Refuses one that grow did not make."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("grown cases are written as YAML: end the name in .yaml.")
    if not path.exists():
        return _HEADING, []
    text = read_text(path)
    if _HEADING not in text:
        problem = sentence("grow adds only to files that it made. Name another with --out.")
        raise InputError(problem, Where(shown(path)))
    held = parse_yaml(text, Where(shown(path), 1))
    return text.rstrip("\n") + "\n", read_cases([path], job.suite.defaults(), []) if held else []


def _make(
    job: Job, sources: list[Case], names: list[str], seed: int
) -> tuple[list[Variant], list[str], bool]:
    """The variants, warnings, and whether a call failed."""
    if not names:
        return [v for case in sources for v in variants.one_of_each_kind(case, seed)], [], False
    offline = [name for name in names if name in METHODS]
    made = [variant for case in sources for variant in variants.variants_of(case, offline, seed)]
    if "paraphrase" not in names:
        return made, [], False
    replies = wait_for(_reword(job, sources, seed))
    for case, reply in zip(sources, replies, strict=True):
        if reply and isinstance(reply, str):
            made.append(Variant(case, "paraphrase", "perturbed", reply))
    errors = [reply for reply in replies if isinstance(reply, SampleError)]
    warnings = (
        [sentence("{calls} failed: {error}", calls=counted(len(errors), "call"), error=errors[0])]
        if errors
        else []
    )
    if useless := replies.count(""):
        warnings.append(
            sentence(
                "Dropped {paraphrases} that copied the input or strayed from it.",
                paraphrases=counted(useless, "paraphrase"),
            )
        )
    return made, warnings, bool(errors)


async def _reword(job: Job, sources: list[Case], seed: int) -> list[str | SampleError]:
    suite, settings = job.suite, job.suite.settings
    has_prompt = settings.prompt or settings.prompts
    model = translated_model(suite.prompt()) if has_prompt else settings.model
    async with Session(job) as session:
        return await paraphrases(session, job.model.over(model), sources, seed)


def _unseen(made: list[Variant], cases: list[Case], seed: int) -> list[Variant]:
    """Return the variants that repeat no existing case and no earlier variant."""
    ids = {case.id for case in cases}
    seen = {Variant(case, "", case.kind, case.input).stimulus() for case in cases}
    fresh = []
    for variant in made:
        if variants.variant_id(variant, seed) not in ids and variant.stimulus() not in seen:
            seen.add(variant.stimulus())
            fresh.append(variant)
    return fresh


def _read_back(before: str, text: str, path: Path, job: Job) -> list[Case]:
    """The new cases as a run will load them, so that nothing is written that would not load."""
    defaults = job.suite.defaults()
    setup = Setup(path.parent, defaults.setup.models)
    rows = parse_yaml(text, Where(shown(path), before.count("\n") + 1)) or []
    try:
        return [build_case(row, defaults, setup) for row in rows]
    except InputError as error:
        problem = sentence(
            "the variants would not load from here: {message}", message=error.message
        )
        raise InputError(problem, Where(shown(path))) from None
