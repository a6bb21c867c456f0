"""Writing a first suite from a prompt, an application or its recorded requests."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack, cast

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.explanation import Coverage
from promptward.core.options import CallOptions, Options
from promptward.core.sentence import sentence
from promptward.engine.job import Job
from promptward.engine.options import File, case_patterns, open_suite, path_of, plan, validated
from promptward.engine.session import Session
from promptward.engine.sync import wait_for
from promptward.files.text import locate, read_text, shown
from promptward.files.writing import write_whole
from promptward.files.yaml_writing import dump_yaml
from promptward.jobs.generate.documents import Documents
from promptward.jobs.generate.first_cases import write_cases
from promptward.jobs.generate.recorded import recorded_prompt
from promptward.sides.loading import side_to_run
from promptward.sides.side import Side
from promptward.suite.loading import Suite
from promptward.suite.suite_file import SUITE_NAMES
from promptward.suite.unread import used_names
from promptward.traffic.opening import cases_if_any

_EXAMPLES = 20  # of the suite's cases, played to see an application's requests
_OPENERS = ("Hello, I have a question.", "What can you help me with?")


@dataclass(frozen=True)
class _Unwritten(Suite):
    """A suite that may have no cases yet. Examples stand in for them."""

    examples: list[Case] = field(kw_only=True)

    def cases(self, patterns: Sequence[str] = ()) -> list[Case]:
        return self.examples


def generate(
    source: File | None = None,
    *,
    docs: File | None = None,
    out: File | None = None,
    **options: Unpack[CallOptions],
) -> Coverage:
    """Have a model draft cases for each rule of a prompt, and find which rules they guard.

    `source` is a prompt file, or a store of an application's recorded requests. Without one, the
    suite's prompt or application is meant. `docs` is a folder of text files to ask about. The cases
    go to `out`, a new YAML file, and a suite file is written if there is none.
    """
    options = validated(options, CallOptions)
    if options.get("mode") == "mock":
        raise InputError(sentence("mocks cannot draft cases. Choose another --mode."))
    suite = open_suite(options.get("suite")).named(options.get("prompt_name"))
    path = suite.folder / "generated.yaml" if out is None else path_of(out)
    if os.path.lexists(path):
        problem = sentence("this file already exists. Delete it, or name a new one with --out.")
        raise InputError(problem, Where(shown(path)))
    if path.suffix.lower() not in (".yaml", ".yml") or path.name in SUITE_NAMES:
        problem = sentence("cases go to a new file ending in .yaml. Name one with --out.")
        raise InputError(problem, Where(shown(path)))
    documents = None if docs is None else Documents(path_of(docs))
    prompt, warnings = _prompt_file(source, suite)
    examples = _examples(suite, options, path, documents)
    job = plan(cast(Options, options), _Unwritten(**vars(suite), examples=examples))
    side = side_to_run(prompt, job)
    _require_context(side, job.cases[0])

    coverage = wait_for(_generate(job, side, documents, path))
    coverage.warnings.extend(warnings + (documents.warnings if documents else []))
    if not suite.document.where.file and prompt:
        return _with_suite_file(coverage, suite.folder, prompt, path, options.get("model"))
    if not _holds(suite, path):
        coverage.warnings.append(
            sentence('To run them, add {file} to "cases" or --cases.', file=shown(path))
        )
    return coverage


async def _generate(job: Job, side: Side, documents: Documents | None, path: Path) -> Coverage:
    async with Session(job) as session:
        return await write_cases(session, side, documents, path)


def _prompt_file(source: File | None, suite: Suite) -> tuple[Path | None, list[str]]:
    """The prompt to test, with any warnings. Recorded requests are first copied to a file."""
    settings = suite.settings
    if source is None:
        if not (settings.prompt or settings.prompts or settings.target):
            raise InputError(sentence("name the prompt with --from FILE."))
        return None, []
    if not (path := path_of(source)).is_dir():
        return path, []
    text, warnings = recorded_prompt(path)
    copy = suite.folder / "recorded-prompt.txt"
    if copy.exists() and read_text(copy) != text:
        problem = sentence("this file is in the way. Name it with --from, or delete it.")
        raise InputError(problem, Where(shown(copy)))
    write_whole(copy, text.encode())
    return copy, warnings


def _examples(
    suite: Suite, options: CallOptions, path: Path, documents: Documents | None
) -> list[Case]:
    """The suite's cases, or else stock openers. It may name `path` already, for a second try."""
    others = [name for name in suite.settings.cases if not _same(locate(suite.folder, name), path)]
    without = replace(suite, settings=structs.replace(suite.settings, cases=others))
    cases = cases_if_any(without, case_patterns(options.get("cases")))
    cases = [case for case in cases if not (case.skip or case.attack or case.fault)]
    if cases:
        return cases[:_EXAMPLES] if suite.settings.target else cases
    context = documents.sample()[0].text if documents and not suite.settings.target else None
    variables = suite.defaults().vars
    return [Case(f"example-{n}", text, context, variables) for n, text in enumerate(_OPENERS, 1)]


def _require_context(side: Side, example: Case) -> None:
    for prompt in side.prompts.values():
        if example.context is None and "context" in used_names(prompt, set()):
            problem = sentence("the prompt uses a context. Name its documents with --docs FOLDER.")
            raise InputError(problem, prompt.system.where)


def _with_suite_file(
    coverage: Coverage, folder: Path, prompt: Path, cases: Path, model: str | None
) -> Coverage:
    assert coverage.generated
    file = folder / SUITE_NAMES[0]
    settings: dict[str, object] = {
        "prompt": _seen_from(folder, prompt),
        "cases": [_seen_from(folder, cases)],
    }
    if model:
        settings["model"] = {"name": model}
    write_whole(file, dump_yaml(settings).encode())
    generated = structs.replace(coverage.generated, suite=shown(file))
    return structs.replace(coverage, generated=generated)


def _seen_from(folder: Path, path: Path) -> str:
    with suppress(ValueError):  # it is on another drive
        path = Path(os.path.relpath(path, folder))
    return path.as_posix()


def _holds(suite: Suite, path: Path) -> bool:
    named = suite.settings.cases or suite.settings.prompts
    return bool(named) and any(_same(file, path) for file in suite.case_files())


def _same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()
