"""The lines and files of a log that gave no request, and why."""

from array import array
from itertools import groupby, islice

from promptward.core.errors import Where
from promptward.core.sentence import sentence
from promptward.core.text import listed

_SHOWN = 10


class Omissions:
    """The numbers of the lines that were left out, by file and reason."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str, bool], array[int]] = {}
        self._files: dict[str, list[str]] = {}  # by reason

    def skip(self, file: str, why: str) -> None:
        """Note a file in a folder that is not read at all."""
        self._files.setdefault(why, []).append(file)

    def add(self, where: Where, why: str, damaged: bool = False) -> None:
        key = (where.file, why, damaged)
        if key not in self._lines:
            self._lines[key] = array("I")
        self._lines[key].append(where.line)

    def listing(self) -> list[dict[str, object]]:
        return [
            {"file": file, "why": why, "damaged": damaged, "lines": sorted(set(lines))}
            for (file, why, damaged), lines in self._lines.items()
        ] + [
            {"file": file, "why": why, "damaged": False, "lines": []}
            for why, files in self._files.items()
            for file in files
        ]

    def sentences(self) -> list[str]:
        said: list[str] = []
        for (file, why, damaged), lines in self._lines.items():
            facts = {"file": file, "count": len(lines), "why": why, "lines": _ranges(lines)}
            if damaged:
                said.append(
                    sentence("{file}: {count:,} damaged line{s} ({why}), at {lines}.", **facts)
                )
            else:
                said.append(
                    sentence("{file}: left out {count:,} record{s} ({why}), at {lines}.", **facts)
                )
        return said + [
            sentence("Skipped {files} ({why}).", files=listed(files, _SHOWN), why=why)
            for why, files in self._files.items()
        ]


def _ranges(lines: "array[int]") -> str:
    """Line numbers in words, such as `lines 3, 7-9`."""
    numbers = (number for number, _ in groupby(sorted(lines)))
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    parts = []
    for offset, run in islice(runs, _SHOWN + 1):
        first = next(run)[1]
        last = max((index + offset for index, _ in run), default=first)
        parts.append(str(first) if first == last else f"{first}-{last}")
    some = ", ".join(parts[:_SHOWN]) + (sentence(" and more") if parts[_SHOWN:] else "")
    return sentence("line{s} {numbers}", numbers=some, s="" if some.isdigit() else "s")
