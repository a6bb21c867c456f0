"""`expect` and `prefer` as validated checks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from promptward.checks import check_class, check_traits
from promptward.checks.base import Setup
from promptward.core.case import Expectation, Level
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import Bare, Map, is_null, place
from promptward.files.typed import convert
from promptward.suite.case_files import Notice
from promptward.templates.jinja import has_syntax, render_text

_CURLY_QUOTES = (
    'the quotation marks in {keyword} are read as part of the keyword. Use plain ones: "…".'
)


class Written(NamedTuple):
    """A check as it stands in a file."""

    name: str
    options: Any
    level: Level
    where: Where
    setup: Setup


def written(node: Any, level: Level, where: Where, setup: Setup) -> Iterator[Written]:
    """The checks in a mapping, or in a list of mappings."""
    if node is None:
        return
    for item in node if isinstance(node, list) else [node]:
        if isinstance(item, dict):
            for name, options in item.items():
                yield Written(name, options, level, place(item, name, where), setup)
        elif not is_null(item):
            raise InputError(
                sentence('"{level}" takes checks, such as "contains: [refund]".', level=level),
                where,
            )


def misread_keywords(checks: Iterable[Written]) -> Iterator[Notice]:
    """A notice for each list such as `[退款，7 天]`, which YAML reads as one keyword.

    Also for each keyword such as `“退款”`, whose quotation marks YAML reads as part of it.
    """
    for name, options, _, where, _ in checks:
        for keyword in options if isinstance(options, list) else [options]:
            if _in_curly_quotes(keyword) and check_traits(name).keywords:
                yield Notice(sentence(_CURLY_QUOTES, keyword=keyword), where)
        match options:
            case [Bare() as only] if check_traits(name).keywords and set(only) & set("，、"):
                advice = sentence('Put "," between several, or quotes around one.')
                yield Notice(
                    sentence('"{only}" is read as one keyword. {advice}', only=only, advice=advice),
                    where,
                )


def _in_curly_quotes(value: Any) -> bool:
    return isinstance(value, Bare) and value[:1] + value[-1:] in ("“”", "‘’", "””", "““")


def expectations(checks: Iterable[Written], variables: Mapping[str, Any]) -> list[Expectation]:
    """Render, validate and label each check. Raises InputError for a bad one."""
    found = []
    uses: dict[str, int] = {}
    for name, options, level, where, setup in checks:
        uses[name] = use = uses.get(name, 0) + 1
        options = _rendered(options, variables, where)
        key = name, use, level, _spelling(options)
        if key not in setup.seen:
            check = convert(options, check_class(name, setup.folder, where), name, where)
            try:
                check = check.prepared(setup)
            except ValueError as error:
                problem = sentence("{where}: {message}", where=name, message=error)
                raise InputError(problem, where) from None
            label = name if use == 1 else f"{name}#{use}"
            setup.seen[key] = Expectation(name, label, msgspec.to_builtins(check), level)
        found.append(setup.seen[key])
    return found


def _spelling(node: Any) -> Hashable:
    """A key that is equal for options written alike. `1` and `"1"` are not."""
    if isinstance(node, dict):
        return dict, *((key, _spelling(value)) for key, value in node.items())
    if isinstance(node, list):
        return list, *map(_spelling, node)
    leaf: tuple[object, object] = type(node), node
    return leaf


def _rendered(node: Any, variables: Mapping[str, Any], where: Where) -> Any:
    if isinstance(node, str):
        return render_text(node, variables, where) if has_syntax(node) else node
    if isinstance(node, list):
        return [_rendered(item, variables, where) for item in node]
    if isinstance(node, Map):
        filled = Map(node.where)
        for key, value in node.items():
            filled.put(key, _rendered(value, variables, place(node, key, where)), node.lines[key])
        return filled
    return node
