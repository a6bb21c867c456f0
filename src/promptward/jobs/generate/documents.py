"""A folder of documents as passages: something to ask about, and the context for a rule's cases."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.files.text import read_text, shown
from promptward.jobs.mutate.rule_checks import checks_in
from promptward.templates.pieces import terms
from promptward.templates.rules import Rules

_SUFFIXES = (".md", ".markdown", ".txt")
_PASSAGE_CHARACTERS = 800
_PASSAGES_ASKED = 20
_MOST_BYTES = 20 * 2**20
_PASSAGE = re.compile(
    rf"(?s)\S.{{0,{_PASSAGE_CHARACTERS}}}(?:\Z|\n|[.!?] |[。！？])|\S.{{0,{_PASSAGE_CHARACTERS}}}"
)


class Excerpt(NamedTuple):
    file: str
    text: str

    def claim(self) -> str:
        """Its first sentence that states a fact which can be checked, or else its longest."""
        sentences = Rules(Prompt(Template(self.text))).texts or [self.text]
        facts = (s for s in sentences if list(checks_in(s).expect) == ["contains_any"])
        return next(facts, max(sentences, key=len))


class Documents:
    """The text files in a folder and below it."""

    def __init__(self, folder: Path) -> None:
        files = [folder] if folder.is_file() else sorted(_visible_files(folder))
        texts = [file for file in files if file.suffix.lower() in _SUFFIXES]
        if sum(file.stat().st_size for file in texts) > _MOST_BYTES:
            problem = sentence("the documents are over 20 MiB. Name a folder with fewer.")
            raise InputError(problem, Where(shown(folder)))
        self._excerpts = [excerpt for file in texts for excerpt in _excerpts_of(file)]
        if not self._excerpts:
            problem = sentence("found no text in a .md or .txt file here.")
            raise InputError(problem, Where(shown(folder)))
        self._terms = [terms(excerpt.text) for excerpt in self._excerpts]
        self.warnings: list[str] = []
        if unread := [shown(file) for file in files if file.suffix.lower() not in _SUFFIXES]:
            self.warnings.append(
                sentence("Only .md and .txt files are read, so not {files}.", files=listed(unread))
            )
        if len(self._excerpts) > _PASSAGES_ASKED:
            self.warnings.append(
                sentence(
                    "Cases were drafted for {asked} of the {count:,} passages in the documents.",
                    asked=_PASSAGES_ASKED,
                    count=len(self._excerpts),
                )
            )

    def sample(self) -> list[Excerpt]:
        """The passages to ask about, spread evenly."""
        count = min(_PASSAGES_ASKED, len(self._excerpts))
        return [self._excerpts[n * len(self._excerpts) // count] for n in range(count)]

    def nearest(self, rule: str) -> str:
        """The passage that shares the most words with a rule."""
        wanted = terms(rule)
        shared = [len(wanted & found) for found in self._terms]
        return self._excerpts[shared.index(max(shared))].text


def _excerpts_of(file: Path) -> Iterator[Excerpt]:
    """Yield a file's passages, leaving out bare headings and those without a word."""
    for section in re.split(r"\n(?=#+ )", read_text(file)):
        for passage in _PASSAGE.findall(section):
            if not re.fullmatch(r"#+ .*\s*|\W*", passage):
                yield Excerpt(shown(file), passage.strip())


def _visible_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_file() and not hidden:
            yield file
