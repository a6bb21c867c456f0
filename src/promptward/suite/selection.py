"""Choosing some of a suite's cases."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from promptward.core.call import Mode
from promptward.core.case import Case, Kind
from promptward.core.errors import NOWHERE, InputError, Where, nearest
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote
from promptward.files.typed import convert
from promptward.store.runs import Runs, read_run

RUNS_SEARCHED = 50

_FAILED = ("fail", "flaky", "error")


class Selection(Struct, frozen=True, omit_defaults=True):
    """The cases that match every key given, by any of its values. `*` and `?` are wildcards."""

    id: list[str] = []
    category: list[str] = []
    kind: list[Kind] = []
    tag: list[str] = []
    failed: bool = False  # did not pass in the latest run that holds the case

    def patterns(self, key: str) -> list[str]:
        return getattr(self, key, [])


_NAMES: dict[str, Callable[[Case], Sequence[str]]] = {
    "id": lambda case: [case.id],
    "category": lambda case: [case.category],
    "kind": lambda case: [case.kind],
    "tag": lambda case: case.tags,
    "file": lambda case: _ways_to_name(case.where.file),
}


def _ways_to_name(file: str) -> list[str]:
    """Each path by which a case's file, or a folder above it, may be selected."""
    parts = re.split(r"[/\\:]", file)
    ends = range(len(parts), 0, -1)
    return ["/".join(parts[start:end]) for end in ends for start in range(end)]


def selection_in(options: Mapping[str, object]) -> Selection:
    """The selection among a job's options, each a value or a sequence of them."""
    given = {key: options.get(key) for key in Selection.__struct_fields__}
    given = {key: list(v) if isinstance(v, tuple | set) else v for key, v in given.items()}
    if isinstance(kinds := given["kind"], list):
        given["kind"] = [kind for text in kinds for kind in str(text).split(",")]
    return convert(given, Selection, sentence("the selection"), NOWHERE)


def select(
    cases: list[Case], selection: Selection, runs: Runs, mode: Mode, where: Where = NOWHERE
) -> list[Case]:
    """The cases that match. A value that matches none raises InputError."""
    chosen = cases
    for key, names_of in _NAMES.items():
        if patterns := selection.patterns(key):
            names = dict.fromkeys(name for case in cases for name in names_of(case))
            wanted = {name for text in patterns for name in _matching(key, text, names, where)}
            chosen = [case for case in chosen if wanted.intersection(names_of(case))]
    if not chosen:
        raise InputError("no case matches every part of the selection.", where)
    if selection.failed:
        failed = _failed_last_time({case.id for case in chosen}, runs, mode, where)
        chosen = [case for case in chosen if case.id in failed]
    return chosen


def _matching(key: str, pattern: str, names: Iterable[str], where: Where) -> list[str]:
    if pattern in names:
        return [pattern]
    wildcard = fold(pattern).replace("[", "[[]")
    if found := [name for name in names if fnmatchcase(fold(name), wildcard)]:
        return found
    if len(parts := pattern.replace("，", ",").split(",")) > 1:
        return [
            name for part in parts if part for name in _matching(key, part.strip(), names, where)
        ]
    known = [name for name in names if name]
    if match := nearest(pattern, known):
        hint = sentence(' Did you mean "{match}"?', match=match)
    else:
        hint = (
            sentence(
                " Known: {known}{end}",
                known=", ".join(known[:10]),
                end=", …" if known[10:] else ".",
            )
            if known
            else ""
        )
    raise InputError(
        sentence(
            "no case has the {key} {pattern}.{hint}", key=key, pattern=quote(pattern), hint=hint
        ),
        where,
    )


def _failed_last_time(ids: set[str], runs: Runs, mode: Mode, where: Where) -> set[str]:
    """The cases that did not pass in the latest run that had each of them."""
    unseen, failed = set(ids), set()
    for path in reversed(runs.paths()[-RUNS_SEARCHED:]):
        run = read_run(path)
        for result in run.cases if (run.mode == "mock") == (mode == "mock") else []:
            if result.id in unseen:
                unseen.remove(result.id)
                if result.status in _FAILED:
                    failed.add(result.id)
        if not unseen:
            break
    if unseen == ids:
        raise InputError("these cases have no stored run, so none failed last time.", where)
    if not failed:
        raise InputError("none of these cases failed last time.", where)
    return failed
