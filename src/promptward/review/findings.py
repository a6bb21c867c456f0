"""Putting what a reviewer found into the suite: a check on its case, or a new case."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs
from yaml import MappingNode, Node, SequenceNode

from promptward.checks import check_traits
from promptward.checks.base import Finding
from promptward.core.case import Case, Expectation
from promptward.core.errors import InputError, Where
from promptward.core.review_queue import Item
from promptward.core.sentence import sentence
from promptward.files.editing import EDITABLE, LINES, EditedFile, NoPlace, as_json, value_of
from promptward.files.nodes import Map, plain
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.files.yaml_writing import dump_yaml
from promptward.suite.case_files import WRAPPERS, Translated, written_rows
from promptward.suite.cases import Defaults, read_cases
from promptward.suite.expectations import expectations, written
from promptward.suite.loading import Suite
from promptward.suite.references import default_check

SPARE_FILE = "reviewed.yaml"

_COPIED = ("input", "context", "history", "wordings", "fault", "category", "kind", "tags", "mock")


class Added(Struct, frozen=True):
    """A check or case that a reviewer added to a case file."""

    what: Literal["check", "case"]
    case: str  # its id
    path: Path
    listed: bool = True  # False until the user names `path` among the case files
    tried: Finding | None = None  # what the new check finds in the answer that it came from


def one_check(suite: Suite, case: Case, expect: Mapping[str, Any]) -> Expectation:
    """The check in `expect`, as the case would have it. Raises InputError if it is wrong."""
    if len(expect) != 1:
        raise InputError(sentence("add one check at a time."))
    setup = suite.named(case.prompt or None).defaults().setup
    check = written(_literal(dict(expect)), "expect", Where(), setup)
    return expectations(check, case.variables())[0]


def add_finding(
    suite: Suite, patterns: Sequence[str], item: Item, expect: Mapping[str, Any]
) -> Added:
    """Add the check in `expect` to the item's case, or else add a new case with that check.

    A new case is marked for review if no check catches its answer. Returns what was added, and
    where.
    """
    case = item.case
    if case.attack:
        raise InputError("the security group's cases are built in, and take no further checks.")
    wanted = one_check(suite, case, expect) if expect else None
    suite, check = suite.named(case.prompt or None), _literal(dict(expect))
    case = structs.replace(case, id=case.id.removeprefix(case.prompt and f"{case.prompt}/"))
    defaults, files = suite.defaults(), _case_files(suite, patterns, item)
    known = {path: _cases(path, defaults) for path in files}
    same = [
        (path, index, each)
        for path, cases in known.items()
        for index, each in enumerate(cases)
        if each.stimulus() == case.stimulus()
    ]
    if same and not check:
        raise InputError(
            sentence('the suite has this case, as "{id}". Give a check to add.', id=same[0][2].id)
        )
    for _, _, each in same:
        if wanted and (wanted.name, wanted.options) in [(c.name, c.options) for c in each.checks]:
            raise InputError(sentence('the case "{id}" has this check already.', id=each.id))
    for path, index, each in sorted(same, key=lambda found: found[2].id != case.id):
        # A check of its own would take the place of the one on its reference answer.
        if _is_editable(path, defaults) and not default_check(each):
            with suppress(NoPlace):
                _add_check(path, index, check, defaults)
                return Added("check", each.id, path)
    taken = {each.id for cases in known.values() for each in cases}
    row: dict[str, Any] = {"id": _free_id(case.id, taken)}
    if same:
        row["variant_of"] = same[0][2].id
    row |= _row(case, defaults, check, own_checks=not same)
    if not (check or item.automatic.failed):
        row["review"] = True
    for path in sorted(files, key=lambda path: shown(path) != case.where.file):
        if _is_editable(path, defaults):
            with suppress(NoPlace):
                _add_case(path, row, case, defaults)
                return Added("case", row["id"], path)
    spare = files[0].with_name(SPARE_FILE)
    try:
        _add_case(spare, row, case, defaults)
    except NoPlace:
        raise InputError("no case can be added to this file.", Where(shown(spare))) from None
    return Added("case", row["id"], spare, _list(spare, suite, patterns))


def _free_id(wanted: str, taken: set[str]) -> str:
    """Return the first of "id", "id~review", "id~review-2" and so on that is not taken."""
    numbered = (f"{wanted}~review-{number}" for number in count(2))
    return next(name for name in chain([wanted, f"{wanted}~review"], numbered) if name not in taken)


def _case_files(suite: Suite, patterns: Sequence[str], item: Item) -> list[Path]:
    """Return the suite's case files, and the item's own file unless that is a log."""
    source = Path(item.case.where.file)
    own = [source] if source.is_file() and not (item.traffic or patterns) else []
    if own and not (suite.settings.cases or suite.settings.prompts):
        return own
    files = suite.case_files(patterns)
    return files + [path for path in own if not any(map(path.samefile, files))]


def _is_editable(path: Path, defaults: Defaults) -> bool:
    """Whether our keys may go in the file. Another tool could not read them in its own."""
    if path.suffix.lower() not in EDITABLE:
        return False
    rows = written_rows([path], defaults.encoding, defaults.input_column)
    return path.name == SPARE_FILE or not any(isinstance(row, Translated) for row in rows)


def _cases(path: Path, defaults: Defaults) -> list[Case]:
    rows = written_rows([path], defaults.encoding, defaults.input_column)
    return read_cases([path], defaults, []) if rows else []


def _literal(node: Any) -> Any:
    """Return `node` with template syntax escaped, since a check's options are rendered."""
    if isinstance(node, dict):
        return {key: _literal(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return list(map(_literal, node))
    return re.sub(r"\{[{%#]", r"{{ '\g<0>' }}", node) if isinstance(node, str) else node


def _row(case: Case, defaults: Defaults, check: dict[str, Any], own_checks: bool) -> dict[str, Any]:
    """Return `case` as a row of a case file, with `check` and, if `own_checks`, its own."""
    fields = msgspec.to_builtins(case)
    row = {key: fields[key] for key in _COPIED if key in fields}
    if case.turns:
        last = {key: row.pop(key) for key in ("input", "context") if key in row}
        row["turns"] = [*fields["turns"], last]
    if case.images:
        row["attach_images"] = case.images
    if case.only_vars:
        del row["input"]
    if case.simulated_user:
        row["simulated_user"] = fields["simulated_user"]
    if case.pad:
        row["pad"] = case.pad
    if case.tool_results:
        row["tool_results"] = {
            name: list(map(_written_result, results))
            for name, results in fields["tool_results"].items()
        }
    if variables := {k: v for k, v in case.vars.items() if defaults.vars.get(k) != v}:
        row["vars"] = variables
    if case.critical:
        row["critical"] = True
    if case.min_grade != (2 if case.critical else 1):
        row["min_grade"] = case.min_grade
    shared = [(c.name, c.options) for c in expectations(defaults.checks, case.variables())]
    for level in ("expect", "prefer"):
        checks = [
            {c.name: _literal(c.options)}
            for c in case.checks
            if own_checks and c.level == level and not c.turn and (c.name, c.options) not in shared
        ]
        if check and level == "expect":
            checks.append(check)
        if checks:
            row[level] = checks if len(checks) > 1 else checks[0]
    return row


def _written_result(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a tool's result with the keys that a case file uses."""
    return {"result" if key == "content" else key: value for key, value in fields.items()}


def _holder(document: Node) -> Node:
    return next(filter(None, (value_of(document, key) for key in WRAPPERS)), document)


def _add_check(path: Path, index: int, check: dict[str, Any], defaults: Defaults) -> None:
    draft = EditedFile(path, defaults.encoding)
    holders = map(_holder, draft.documents())
    nodes = [n for h in holders for n in (h.value if isinstance(h, SequenceNode) else [h])]
    node = [node for node in nodes if isinstance(node, MappingNode)][index]
    rows = _data(written_rows([path], defaults.encoding))
    [(name, options)], checks, row = check.items(), value_of(node, "expect"), rows[index]
    if checks is None:
        draft.add(node, {"expect": check})
        row["expect"] = check
    elif isinstance(checks, SequenceNode):
        draft.add(checks, [check])
        row["expect"].append(check)
    elif (there := value_of(checks, name)) is None:
        draft.add(checks, check)
        row["expect"][name] = options
    elif check_traits(name).keywords in ("all", "none") and not isinstance(options, dict):
        # Asking for more words is one longer list.
        draft.extend(there, _listed(options))
        row["expect"][name] = _listed(row["expect"][name]) + _listed(options)
    else:
        raise NoPlace
    _save(draft, rows, defaults)


def _add_case(path: Path, row: dict[str, Any], case: Case, defaults: Defaults) -> None:
    draft = EditedFile(path, defaults.encoding)
    rows = _data(written_rows([path], defaults.encoding)) if path.exists() else []
    if path.suffix.lower() in LINES:
        draft.append(as_json(row) + "\n")
    elif documents := draft.documents():
        draft.add(_holder(documents[-1]), [row])
    else:
        draft.append(dump_yaml([row]) if draft.is_yaml else as_json([row]) + "\n")
    _save(draft, [*rows, row], defaults, case.stimulus())


def _save(draft: EditedFile, expected: list[Any], defaults: Defaults, stimulus: str = "") -> None:
    """Write the edited file if it reads back as `expected`, and raise NoPlace if not.

    Through a YAML anchor, one edit can reach other cases.
    """
    trial = draft.path.with_name(f"._{os.urandom(8).hex()}{draft.path.suffix}")
    write_whole(trial, content := draft.content())
    try:
        found = _data(written_rows([trial], defaults.encoding))
        last = read_cases([trial], defaults, [])[-1]
    except InputError:
        raise NoPlace from None
    finally:
        trial.unlink()
    if found != expected or stimulus not in ("", last.stimulus()):
        raise NoPlace
    write_whole(draft.path.resolve(), content, durable=True)


def _list(spare: Path, suite: Suite, patterns: Sequence[str]) -> bool:
    """Name `spare` in the suite file, unless a wildcard covers it."""
    if not (patterns or suite.settings.cases or suite.settings.prompts):
        return False
    if any(map(spare.samefile, suite.case_files(patterns))):
        return True
    draft = EditedFile(Path(suite.document.where.file)) if not patterns else None
    with suppress(NoPlace):
        entry: Node | None = draft.documents()[0] if draft else None
        for name in suite.settings.prompts:
            entry = value_of(value_of(entry, "prompts"), name)
        if draft and (files := value_of(entry, "cases")):
            draft.extend(files, [Path(os.path.relpath(spare, suite.folder)).as_posix()])
            write_whole(draft.path.resolve(), draft.content(), durable=True)
            return True
    return False


def _data(rows: list[Map]) -> list[Any]:
    return [plain(row) for row in rows]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
