"""Stored comparisons: `comparisons/<id>.jsonl`, a line for the verdict and then the old run.

The new run is stored under the same id among the runs.
"""

from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

from promptward.core.comparison import CaseChange, Change, Comparison, Growth, Overall, Severity
from promptward.core.errors import InputError, Where
from promptward.core.pairwise import Pairwise
from promptward.core.run import CaseResult, Run
from promptward.core.sentence import sentence
from promptward.core.traffic import Segment
from promptward.core.verdict import Reason
from promptward.core.waiver import Concession, WaiverUse
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.store.folder import require_format
from promptward.store.runs import Runs, read_run, run_lines
from promptward.store.sentences import restore_sentences, with_sentences

FORMAT = 1


class _Row(Struct, omit_defaults=True):
    id: str
    change: Change
    severity: Severity = "none"
    checks: list[str] = []


class _Verdict(Struct):
    format: int
    reasons: list[Reason]
    growth: list[Growth]
    cases: list[_Row]
    segments: list[Segment] = []
    overall: Overall | None = None
    waivers: list[WaiverUse] = []
    waivable: list[Concession] = []
    pairwise: Pairwise | None = None


class Comparisons:
    def __init__(self, store: Path) -> None:
        self._runs = Runs(store)
        self._folder = store / "comparisons"

    def path(self, run_id: str) -> Path:
        return self._folder / f"{run_id}.jsonl"

    def save(self, comparison: Comparison) -> None:
        self._runs.save(comparison.new)
        rows = [_Row(case.id, case.change, case.severity, case.checks) for case in comparison.cases]
        head = msgspec.json.encode(
            _Verdict(
                FORMAT,
                comparison.reasons,
                comparison.growth,
                rows,
                comparison.segments,
                comparison.overall,
                comparison.waivers,
                comparison.waivable,
                comparison.pairwise,
            )
        )
        head = with_sentences(head, *comparison.reasons)
        write_whole(self.path(comparison.id), chain([head + b"\n"], run_lines(comparison.old)))

    def of(self, new: Run) -> Comparison | None:
        """The comparison in which `new` was the new side, if it was in one."""
        path = self.path(new.id)
        if not path.exists():
            return None
        try:
            with path.open("rb") as file:
                require_format(first := file.readline(), FORMAT, path)
            head = msgspec.json.decode(first, type=_Verdict)
            restore_sentences(first, *head.reasons)
        except OSError as error:
            raise InputError(
                sentence("cannot read {path}: {reason}.", path=shown(path), reason=error.strerror)
            ) from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(
                sentence("this file is damaged: {error}.", error=error), Where(shown(path), 1)
            ) from None
        old = read_run(path, skip=1)
        olds = {result.id: result for result in old.cases}
        news = {result.id: result for result in new.cases}
        cases = []
        for row in head.cases:
            absent = CaseResult((news.get(row.id) or olds[row.id]).case, "skip", [])
            sides = olds.get(row.id, absent), news.get(row.id, absent)
            cases.append(CaseChange(*sides, row.change, row.severity, row.checks))
        return Comparison(
            old,
            new,
            cases,
            head.reasons,
            head.growth,
            head.segments,
            head.overall,
            head.waivers,
            head.waivable,
            head.pairwise,
        )
