"""A git revision as a side: its files, written to a temporary folder and loaded as a suite."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import edited, joined, sentence
from promptward.files.text import locate, shown
from promptward.store.git import Repository, in_repository
from promptward.suite.loading import Suite, load_suite
from promptward.suite.named_prompts import NamedPrompt
from promptward.suite.suite_file import SuiteFile
from promptward.targets.checkout import Checkout
from promptward.user_code.loading import loading_aside

Entry = TypeVar("Entry", SuiteFile, NamedPrompt)


@dataclass(frozen=True)
class Revision:
    name: str
    commit: str
    top: Path  # of the working tree
    root: Path  # of the copy

    def at(self, path: Path) -> Path:
        """Where a path of the working tree lies in this revision. One outside it stays as it is."""
        full = path.absolute().parent.resolve() / path.name if path.name else path.resolve()
        return self.root / full.relative_to(self.top) if full.is_relative_to(self.top) else path

    def suite(self, working: Suite) -> Suite:
        """This revision's suite, or today's settings if it had none. It shares today's store."""
        name = Path(working.document.where.file).name
        file = self.at(working.folder / name) if name else None
        if file and file.is_file():
            found = load_suite(file)
        else:
            found = replace(working, folder=self.at(working.folder), notices=[])
        store = str(working.store.absolute())
        prompts = {name: self._moved(entry) for name, entry in found.settings.prompts.items()}
        settings = structs.replace(self._moved(found.settings), store=store, prompts=prompts)
        return replace(found, settings=settings)

    def _moved(self, entry: Entry) -> Entry:
        """Return `entry` with its absolute paths into the working tree pointed at this copy."""
        moved = Checkout(self.top, self.root).argument
        prompt = entry.prompt and moved(entry.prompt)
        return structs.replace(entry, prompt=prompt, cases=list(map(moved, entry.cases)))

    def runnable(self) -> Checkout:
        """Link the working tree's environments and .env files into the copy, and return it."""
        for name in Repository(self.top).untracked():
            source, link = self.top / name, self.root / name
            is_settings = name.name == ".env" or name.name.startswith(".env.")
            if is_settings or name.name == "node_modules" or any(source.glob("pyvenv.cfg")):
                with suppress(OSError):  # the revision has its own, or lacks the folder
                    _lend(source, link)
        return Checkout(self.top, self.root)

    def patterns(self, patterns: Sequence[str]) -> list[str]:
        return [str(self.at(locate(Path(), pattern))) for pattern in patterns]

    def cases(self, suite: Suite, patterns: Sequence[str]) -> list[Case]:
        """The cases that this revision had, as far as their files existed."""
        files: dict[Path, None] = {}
        for named in [[pattern] for pattern in self.patterns(patterns)] or [[]]:
            with suppress(InputError):
                files |= dict.fromkeys(suite.case_files(named))
        with loading_aside():  # these cases are compared, and never played
            named = [str(file) for file in files if patterns]
            cases = suite.cases(named) if files or suite.inline else []
            for file in self._deleted_beside(patterns, files):
                with suppress(InputError):  # it need not have been a case file
                    cases += suite.cases([str(file)])
        return list({case.id: self.named_case(case) for case in cases}.values())

    def _deleted_beside(self, patterns: Sequence[str], files: dict[Path, None]) -> list[Path]:
        """Return the files beside the named ones that this revision has and today's tree lacks.

        A shell expands `cases/*.yaml` to today's files, which would hide a deleted one.
        """
        kinds = {(path.parent, path.suffix) for path in map(Path, self.patterns(patterns))}
        return [
            path
            for folder, suffix in sorted(kinds)
            if suffix and folder.is_relative_to(self.root)
            for path in sorted(folder.glob(f"*{suffix}"))
            if path not in files and not (self.top / path.relative_to(self.root)).exists()
        ]

    def named(self, text: str) -> str:
        """`text` with the copy's paths written as git writes them: `main:prompts/a.md`."""
        for root in (self.root.as_posix(), shown(self.root)):
            text = text.replace(f"{root}/", f"{self.name}:")
        return text

    def named_place(self, where: Where) -> Where:
        return Where(self.named(where.file), where.line)

    def named_case(self, case: Case) -> Case:
        return structs.replace(case, where=self.named_place(case.where))

    def named_prompt(self, prompt: Prompt) -> Prompt:
        def moved(template: Template) -> Template:
            return structs.replace(template, where=self.named_place(template.where))

        includes = {name: moved(template) for name, template in prompt.includes.items()}
        user = prompt.user and moved(prompt.user)
        if script := prompt.script:
            script = script.using({name: moved(each) for name, each in script.named().items()})
        system = moved(prompt.system)
        return structs.replace(prompt, system=system, user=user, includes=includes, script=script)


def _lend(source: Path, link: Path) -> None:
    if source.is_file():  # on Windows, no link to a file crosses drives without a privilege
        with link.open("xb") as copy:
            copy.write(source.read_bytes())
    elif sys.platform != "win32":
        link.symlink_to(source)
    else:  # a symbolic link would need a privilege
        import _winapi

        _winapi.CreateJunction(str(source), str(link))


@contextmanager
def open_revision(name: str, folder: Path) -> Iterator[Revision]:
    """Copy the git revision `name` to a temporary folder, until the block ends.

    It is the last meaning tried for a side's name, so the error speaks of files and runs too.
    """
    problem = sentence('"{name}" is neither a file, a stored run nor a git revision.', name=name)
    meant_as_file = re.search(r"[^.]\.[A-Za-z]{2,6}$", name)
    if not in_repository(folder):
        raise InputError(
            problem
            if meant_as_file
            else sentence("{problem} This is no git repository.", problem=problem)
        )
    repository = Repository(folder)
    if not (commit := repository.commit(name)):
        raise InputError(
            problem
            if meant_as_file
            else joined(" ", filter(None, [problem, repository.advice(name)]))
        )
    with TemporaryDirectory(prefix="promptward-", ignore_cleanup_errors=True) as temporary:
        revision = Revision(name, commit, repository.top, Path(temporary).resolve() / "files")
        repository.extract(commit, revision.root, Path(temporary) / "index")
        try:
            yield revision
        except InputError as error:
            where = revision.named_place(error.where)
            message = edited(error.message, revision.named)
            if message.startswith(f"cannot read {name}:"):
                message += sentence(
                    " If it is newer than {name}, there is nothing to compare: use `run`.",
                    name=name,
                )
            raise InputError(message, where) from None
