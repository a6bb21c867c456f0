"""Finding where in an application's source a text that it sent was written.

Only letters and digits are compared, so quotes, escapes, `+` and line breaks do not matter.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.text import common_start
from promptward.files.text import read_text, shown
from promptward.sides.side import ApplicationSide
from promptward.store.git import Repository, in_repository

_CODE = ".py .js .mjs .cjs .jsx .ts .mts .tsx .java .kt .scala .go .rs .rb .php .cs .swift .sh"
_DATA = ".md .txt .j2 .jinja .jinja2 .st .hbs .prompt .prompty .yaml .yml .toml .json .properties"
_NOT_SOURCE = ("node_modules", "__pycache__", "site-packages", "dist", "build", "target")
_LARGEST_FILE = 1_000_000
_MOST_FILES = 5000
_SHORTEST_PART = 12  # bytes of a text that is found only in small part: 4 Chinese characters

_WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+")
_SLOT = re.compile(r"\{\{ [^{}]+ \}\}")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})")
_NOT_LETTERS = re.compile(r"""\\[nrt]|(?<![\w'"])(?:[fFrRbu]|[fF][rR]|[rR][fF])(?=["'])""")
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?|readme|docs?)(?:[/_.]|$)", re.IGNORECASE)


class SourceFile:
    """A file's letters and digits, and the line that each is on."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name  # from the top of the source
        self.is_code = Path(name).suffix in _CODE.split()
        self.lines = ["".join(_words(line)) for line in text.split("\n")]
        self.letters = "".join(self.lines)
        self._ends = list(accumulate(map(len, self.lines)))

    def lines_with(self, letters: str, offset: int) -> Iterator[int]:
        """For each place where `letters` stand, the line of the one at `offset`."""
        at = self.letters.find(letters)
        while at >= 0:
            yield bisect_right(self._ends, at + offset) + 1
            at = self.letters.find(letters, at + 1)


class SourceTree:
    """The files of an application: those of its repository, or else of its suite's folder."""

    def __init__(self, side: ApplicationSide) -> None:
        self._folder = self._top = side.suite.folder.resolve()
        self._revision = side.label.partition(":")[0] if side.checkout else ""
        if side.checkout:
            self._top = side.checkout.root
        elif in_repository(self._folder):
            with suppress(InputError):  # git is not installed
                self._top = Repository(self._folder).top

    @cached_property
    def files(self) -> dict[str, SourceFile]:
        found: dict[str, SourceFile] = {}
        for path in (path for top in (self._folder, self._top) for path in _walk(top)):
            if len(found) == _MOST_FILES:
                break
            with suppress(OSError, ValueError, InputError):  # it is no text, or lies elsewhere
                name = path.relative_to(self._top).as_posix()
                if name not in found and path.stat().st_size <= _LARGEST_FILE:
                    text = read_text(path)
                    if not (path.suffix == ".json" and '"exit_code"' in text):  # our own report
                        found[name] = SourceFile(name, text)
        return found

    def find(self, text: str, was: str = "", old: "SourceTree | None" = None) -> Where:
        """The line where `text` first differs from `was`; NOWHERE if there are several, or none.

        Of several places, one that the `old` source lacks is meant.
        """
        words, before = _words(_SLOT.sub(" ", text)), _words(_SLOT.sub(" ", was))
        changed = common_start(words, before)
        return self._place(words, min(changed, len(words) - 1), old) if words else NOWHERE

    def find_end(self, text: str) -> Where:
        """The line where `text` ends."""
        words = _words(_SLOT.sub(" ", text))
        return self._place(words, len(words) - 1, None) if words else NOWHERE

    def code_holds(self, text: str) -> bool:
        """Whether a file of code, and not of data, holds the whole of `text`."""
        letters = "".join(_words(text))
        return any(letters in file.letters for file in self.files.values() if file.is_code)

    def _place(self, words: list[str], focus: int, old: "SourceTree | None") -> Where:
        start, end = self._run_around(words, focus)
        letters, offset = "".join(words[start:end]), len("".join(words[start:focus]))
        mostly = end - start >= min(len(words), max(3, len(words) / 2))
        if not mostly and len(letters.encode()) < _SHORTEST_PART:
            return NOWHERE
        ranked: dict[tuple[bool, ...], set[tuple[str, int]]] = {}
        for file in self.files.values():
            for line in file.lines_with(letters, offset):
                ranked.setdefault(self._rank(file, line, old), set()).add((file.name, line))
        if not ranked or len(best := ranked[min(ranked)]) > 1:
            return NOWHERE
        [(name, line)] = best
        return Where(
            f"{self._revision}:{name}" if self._revision else shown(self._top / name), line
        )

    def _run_around(self, words: list[str], focus: int) -> tuple[int, int]:
        """The longest run of words around `focus` that some file holds: values may be filled in."""
        holding = [file.letters for file in self.files.values()]
        if any("".join(words) in letters for letters in holding):
            return 0, len(words)
        runs = []
        for directions in (((0, 1), (-1, 0)), ((-1, 0), (0, 1))):
            start, end, left = focus, focus + 1, holding
            for back, forward in directions:
                while start + back >= 0 and end + forward <= len(words):
                    run = "".join(words[start + back : end + forward])
                    if not (still := [letters for letters in left if run in letters]):
                        break
                    start, end, left = start + back, end + forward, still
            runs.append((start, end))
        return max(runs, key=lambda run: run[1] - run[0])

    def _rank(self, file: SourceFile, line: int, old: "SourceTree | None") -> tuple[bool, ...]:
        """Lower for a place that is likelier to be the one that runs."""
        earlier = old.files.get(file.name) if old else None
        return (
            bool(_TEST.search(file.name)),
            bool(earlier and file.lines[line - 1] in earlier.lines),
            not (self._top / file.name).is_relative_to(self._folder),
            not file.is_code,
        )


def _walk(top: Path) -> Iterator[Path]:
    suffixes = (*_CODE.split(), *_DATA.split())
    for folder, folders, names in os.walk(top):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in _NOT_SOURCE)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(suffixes))


def _words(text: str) -> list[str]:
    """The words of a text or of a string literal. Each Chinese character is one."""
    text = _CODE_POINT.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), text)
    return _WORD.findall(_NOT_LETTERS.sub(" ", text).casefold())
