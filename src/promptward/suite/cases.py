"""Rows as cases."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from promptward.checks.base import Setup
from promptward.core.application import Fault
from promptward.core.case import Case, Kind
from promptward.core.compact import share_empties
from promptward.core.digest import digest
from promptward.core.errors import InputError, Where
from promptward.core.mock import Mock
from promptward.core.sentence import sentence
from promptward.core.text import fold, squeezed
from promptward.files.nodes import Map, place, plain
from promptward.files.text import shown
from promptward.files.typed import convert
from promptward.suite.attachments import image_url_of
from promptward.suite.case_files import Notice, Translated, read_rows
from promptward.suite.coverage import Category, Grade
from promptward.suite.expectations import Written, expectations, misread_keywords, written
from promptward.suite.references import SAME_ANSWER, reference_name, with_reference, with_rivals
from promptward.suite.shapes import ALIASES, CHECK_FIELDS, split_shape
from promptward.suite.turns import TalkFields, reject_misplaced_checks, with_talk
from promptward.suite.unread import mentioned_names

log = logging.getLogger(__name__)


class CaseFields(TalkFields, frozen=True):
    """A case's keys."""

    id: str = ""
    context: list[str] | None = None
    attach_images: list[str] = []
    vars: object = None
    category: str = ""
    kind: Kind = "standard"
    tags: list[str] = []
    description: str = ""
    critical: bool | None = None
    min_grade: Grade | None = None
    review: bool = False
    expect: object = None
    prefer: object = None
    mock: list[Mock] = []
    fault: Fault | None = None
    skip: str = ""
    variant_of: str = ""


CASE_KEYS = dict.fromkeys([*CaseFields.__struct_fields__, *ALIASES, *CHECK_FIELDS])
_A_CASE = sentence("a case")
_TEMPLATED = {"expect", "prefer", "turns", "mock", "tool_results", *CHECK_FIELDS}
_NOT_VARIABLES = {"expect", "prefer", "input", "context", "contains", "not_contains", *CHECK_FIELDS}


class Defaults(Struct, frozen=True):
    """What the suite file gives every case."""

    vars: dict[str, Any]
    checks: list[Written]
    setup: Setup
    encoding: str | None
    categories: dict[str, Category]
    context_limit: int | None = None
    input_column: str = ""


def read_cases(
    sources: Iterable[Path | list[Map]],
    defaults: Defaults,
    notices: list[Notice],
    mentioned: set[str] | None = None,
) -> list[Case]:
    """The cases in files or rows. Adds to `notices`, and to `mentioned` the names in templates."""
    doubts: dict[str, Notice] = {}
    cases: dict[str, Case] = {}
    where, repeats = Where(), Counter[str]()
    for source in sources:
        rows: Iterable[Map | Notice]
        if isinstance(source, Path):
            log.debug("reading cases from %s", source)
            setup, where = Setup(source.parent, defaults.setup.models), Where(shown(source), 1)
            has_judge = "judge" in setup.models
            rows = read_rows(source, defaults.encoding, defaults.input_column, has_judge)
        else:
            setup, rows = defaults.setup, source
        ids = []
        for row in rows:
            if isinstance(row, Notice):
                notices.append(row)
                continue
            case = build_case(row, defaults, setup)
            notices.extend(misread_keywords(_own_checks(row, setup)))
            if _unknown_keys(row):
                from promptward.suite.extra_keys import doubtful_keys  # it needs this module's keys

                for notice in doubtful_keys(row):
                    doubts.setdefault(notice.message, notice)
            if mentioned is not None:
                mentioned.update(mentioned_names([row[key] for key in row if key in _TEMPLATED]))
            is_named = row.get("id") or row.get("name")
            if case.id in cases and is_named and isinstance(row, Translated):
                message = sentence("ids repeat, from here: each repeat gets a number after it.")
                doubts.setdefault(message, Notice(message, row.where))
            if case.id in cases and (not is_named or isinstance(row, Translated)):
                repeats[case.id] += 1
                case = structs.replace(case, id=f"{case.id}-{repeats[case.id] + 1}")
            if case.id in cases:
                problem = sentence(
                    'duplicate id "{id}"; the first is at {where}.',
                    id=case.id,
                    where=cases[case.id].where,
                )
                raise InputError(problem, place(row, "id", row.where))
            cases[case.id] = case
            ids.append(case.id)
        cases |= {case.id: case for case in with_rivals([cases[name] for name in ids])}
    if not cases and notices and notices[-1].where.line:  # such as of rows that were left out
        raise InputError(sentence("no cases: {why}", why=notices[-1].message), notices[-1].where)
    if not cases:
        raise InputError('no cases. Add one, such as {"id": "hi", "input": "Hello"}.', where)
    notices.extend(doubts.values())
    return list(cases.values())


def _unknown_keys(row: Map) -> list[str]:
    return [key for key in row if key not in CASE_KEYS]


def _own_checks(row: Map, setup: Setup) -> Iterator[Written]:
    yield from written(row.get("expect"), "expect", row.where, setup)
    yield from written(row.get("prefer"), "prefer", row.where, setup)
    for key in filter(CHECK_FIELDS.__contains__, row):
        yield Written(CHECK_FIELDS[key], row[key], "expect", place(row, key, row.where), setup)


def build_case(row: Map, defaults: Defaults, setup: Setup) -> Case:
    """Make a validated case of one row and the suite's defaults."""
    columns = row.as_columns if isinstance(row, Translated) else None
    if columns is None:
        return _case(row, defaults, setup)
    plain_case = _case(columns, defaults, setup)
    checks = [*defaults.checks, *_own_checks(columns, setup)]
    if checks and not any(check.name == SAME_ANSWER for check in checks):
        return plain_case
    return structs.replace(_case(row, defaults, setup), id=plain_case.id)


def _case(row: Map, defaults: Defaults, setup: Setup) -> Case:
    extras = {}
    if unknown := _unknown_keys(row):
        from promptward.suite.extra_keys import extra_variables  # it needs this module's keys

        extras = read_vars(extra_variables(row) or None, row.where)
    own, shaped = split_shape(row)
    for key in unknown:
        del own[key]
    fields = convert(own, CaseFields, _A_CASE, row.where)
    category = defaults.categories.get(fold(fields.category.strip()), Category())
    critical, min_grade = category.applied(fields.critical, fields.min_grade)
    variables = read_vars(fields.vars, place(row, "vars", row.where))
    for key in extras.keys() & variables.keys():
        problem = sentence('"{key}" is given both here and under "vars". Keep one.', key=key)
        raise InputError(problem, place(row, key, row.where))
    variables |= extras
    spellings = {squeezed(key): key for key in defaults.vars}
    variables = {
        key if key in defaults.vars else spellings.get(squeezed(key), key): value
        for key, value in variables.items()
    }
    own_vars = {key: value for key, value in variables.items() if value is not None}
    attached_at = place(row, "attach_images", row.where)
    case = Case(
        id=fields.id.strip(),
        input=fields.input or "",
        context=None if fields.context is None else "\n\n".join(fields.context),
        images=[image_url_of(name, setup.folder, attached_at) for name in fields.attach_images],
        vars=variables | defaults.vars | own_vars,
        only_vars=list(own_vars) if fields.says_nothing else [],
        category=fields.category.strip(),
        kind=fields.kind,
        tags=fields.tags,
        critical=critical,
        min_grade=min_grade,
        review=fields.review,
        mock=fields.mock,
        fault=fields.fault,
        skip="" if fields.skip.lower() in ("false", "no") else fields.skip,
        variant_of=fields.variant_of.strip(),
        where=row.where,
    )
    case = with_talk(case, fields, row, setup, defaults.context_limit)
    checks = [
        *written(shaped, "expect", row.where, setup),
        *written(fields.expect, "expect", place(row, "expect", row.where), setup),
        *written(fields.prefer, "prefer", place(row, "prefer", row.where), setup),
        *defaults.checks,
    ]
    found = case.checks + expectations(checks, case.variables())
    # Named for what it asks, a case without an id keeps its name when checks or cases are added.
    name = case.id or f"case-{digest(case.input, case.context, own_vars, *case.talk())[:8]}"
    has_own_checks = case.checks or case.review or len(checks) > len(defaults.checks)
    # Beside the suite's checks, a column or an entry of `vars` may be there for any purpose.
    is_stated = bool(extras) and reference_name(variables) in extras
    is_wanted = not has_own_checks or (isinstance(row, Translated) and row.keeps_reference)
    by_default = is_wanted and (is_stated or not defaults.checks)
    case = structs.replace(case, checks=found, id=name)
    case = with_reference(case, variables, extras, by_default, setup)
    reject_misplaced_checks(case)
    share_empties(
        case, "only_vars", "images", "history", "turns", "wordings", "tool_results", "mock"
    )
    return case


def read_vars(node: object, where: Where) -> dict[str, Any]:
    """The variables under a `vars` key. A case's own key among them is an error."""
    if node is None:
        return {}
    found = convert(node, dict[str, object], "vars", where)
    for key in found:
        if key in _NOT_VARIABLES:
            problem = sentence(
                '"{key}" is indented under "vars", where it has no effect. Move it out.', key=key
            )
            raise InputError(problem, place(node, key, where))
    return {key: plain(value, as_typed=True) for key, value in found.items()}
