"""promptward.yaml."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from promptward.core.conversation import Truncation
from promptward.core.errors import InputError, Where
from promptward.core.mock import Mock
from promptward.core.model import Count, Model, Positive
from promptward.core.money import Price
from promptward.core.pairwise import PairwiseSettings
from promptward.core.policy import Policy
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.nodes import Map, place
from promptward.files.text import shown
from promptward.files.typed import convert
from promptward.suite.coverage import Category, Mix
from promptward.suite.groups import Group
from promptward.suite.named_prompts import NamedPrompt
from promptward.suite.security import Security

SUITE_NAMES = ("promptward.yaml", "promptward.yml")

_FILE_NAME = re.compile(r".*\S\.\w+(#.*)?")
_ELSEWHERE = {
    "profiles": sentence('Did you mean "groups"?'),
    "tools": sentence("They go in the prompt file's front matter."),
}


class SuiteFile(Struct, frozen=True):
    """The suite file's keys. Paths are relative to the file."""

    prompt: str | None = None
    target: object = None
    cases: list[str] = []
    prompts: dict[str, NamedPrompt] = {}
    model: Model = Model()
    context_limit: Count | None = None
    truncate: Truncation | None = None
    security: Security | None = None
    judge: Model | None = None
    embeddings: Model | None = None
    pairwise: PairwiseSettings | None = None
    simulator: Model | None = None
    vars: object = None
    expect: object = None
    prefer: object = None
    rates: dict[str, object] = {}
    categories: dict[str, Category] = {}
    mix: Mix | None = None
    mock: list[Mock] = []
    volatile: list[str] = []
    gate: Policy = Policy()
    groups: dict[str, Group] = {}
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 8
    prices: dict[str, Price] = {}
    yuan_per_dollar: Positive | None = None
    budget: str | None = None
    max_calls: Annotated[int, Meta(ge=0)] | None = None
    encoding: str | None = None
    input_column: str | None = None
    store: str | None = None

    def __post_init__(self) -> None:
        if self.prompts and (self.prompt or self.cases):
            raise ValueError('with "prompts", each entry names its own "prompt" and "cases".')
        if self.prompts and self.target is not None:
            raise ValueError('give "prompts" or "target", not both.')

    @property
    def criterion(self) -> str:
        """What `pairwise` asks; empty without it."""
        return self.pairwise.criterion.strip() if self.pairwise else ""


def find_suite_file(folder: Path) -> Path | None:
    return next((folder / name for name in SUITE_NAMES if (folder / name).is_file()), None)


def suite_file_at(path: Path) -> Path | None:
    """The suite file that `path` is or holds; None for a prompt or any other file."""
    if path.is_dir():
        return find_suite_file(path)
    if path.suffix.lower() not in (".yaml", ".yml") or not path.exists():
        return None
    return path if path.name in SUITE_NAMES or _names_a_subject(path) else None


def _names_a_subject(path: Path) -> bool:
    """Whether a YAML file names something to test, as a suite does and a prompt does not."""
    try:
        document = read_document(path)
    except InputError:
        return False  # reading it as a prompt reports the mistake
    if not isinstance(document, Map):
        return False
    prompts = document.get("prompts")
    entries = [document, *prompts.values()] if isinstance(prompts, Map) else [document]
    files = [entry.get("prompt") for entry in entries if isinstance(entry, Map)]
    return isinstance(document.get("target"), Map) or any(
        isinstance(file, str) and _FILE_NAME.fullmatch(file) for file in files
    )


def _reject_inline(document: object) -> None:
    """Raise InputError for cases or a prompt that are written where a file's name belongs."""
    if not isinstance(document, Map) or "providers" in document:  # as promptfoo's config has
        return
    prompts = document.get("prompts")
    for entry in [document, *prompts.values()] if isinstance(prompts, Map) else [document]:
        if not isinstance(entry, Map):
            continue
        for key in ("cases", "tests", "test_cases"):
            items = entry[key] if isinstance(entry.get(key), list) else [entry.get(key)]
            if any(isinstance(item, Map) for item in items):
                problem = sentence(
                    "cases go in a file of their own. Move these to cases.yaml as they are, and "
                    'write "cases: cases.yaml" here.'
                )
                raise InputError(problem, place(entry, key, entry.where))
        if isinstance(prompt := entry.get("prompt"), str) and "\n" in prompt.strip():
            problem = sentence(
                "a prompt goes in a file of its own. Move this text to prompt.txt, and write "
                '"prompt: prompt.txt" here.'
            )
            raise InputError(problem, place(entry, "prompt", entry.where))


def read_suite_file(path: Path) -> tuple[SuiteFile, Map]:
    """The settings, and the parsed document for finding a key's line."""
    where = Where(shown(path), 1)
    document = read_document(path)
    for key, advice in _ELSEWHERE.items():
        if isinstance(document, Map) and key in document:
            raise InputError(
                sentence('unknown key "{key}". {advice}', key=key, advice=advice),
                place(document, key, where),
            )
    _reject_inline(document)
    settings = convert(document, SuiteFile, sentence("the suite file"), where)
    if settings.volatile:
        from promptward.suite.volatile import validate_patterns

        validate_patterns(settings.volatile, place(document, "volatile", where))
    return settings, document if isinstance(document, Map) else Map(where)
