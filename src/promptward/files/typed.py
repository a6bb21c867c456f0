"""Parsed documents as typed settings, with errors that name the file, line and fix.

A Struct's fields are its keys. A single value stands for a list of one, and for a Struct's
`shorthand` field if it declares one. A ValueError from `__post_init__` becomes an InputError.
"""

import math
import operator
from functools import cache
from typing import Any, TypeVar, cast

from msgspec import inspect as types

from promptward.core.errors import InputError, Where, unknown
from promptward.core.sentence import labelled, sentence
from promptward.core.text import quote
from promptward.files.nodes import is_null, place, plain

T = TypeVar("T")

YES = ("true", "yes", "y", "on", "1", "是")
NO = ("false", "no", "n", "off", "0", "否")
_BOUNDS = (
    ("ge", operator.ge, sentence("at least")),
    ("gt", operator.gt, sentence("more than")),
    ("le", operator.le, sentence("at most")),
    ("lt", operator.lt, sentence("less than")),
)


def convert(node: Any, kind: type[T], name: str, where: Where) -> T:
    """`node` as a `kind`. `name` is what messages call it."""
    return cast("T", _convert(node, _describe(cast("Any", kind)), name, where))


@cache
def _describe(kind: Any) -> types.Type:
    return types.type_info(kind)


def _convert(node: Any, kind: types.Type, name: str, where: Where) -> Any:
    if type(node) is str and node and type(kind) is types.StrType:  # by far the commonest
        return node
    match kind:
        case types.StructType():
            return _struct(node, kind, name, where)
        case types.Metadata():
            return _convert(node, kind.type, name, where)
        case types.AnyType():
            return plain(node)
        case types.CustomType():  # `object`: the node itself, for its reader to interpret
            return node
        case types.UnionType():
            return _union(node, kind, name, where)
        case types.ListType():
            items = [] if is_null(node) else node if isinstance(node, list) else [node]
            if len(items) < (kind.min_length or 0):
                raise InputError(sentence('"{name}" is empty.', name=name), where)
            return [_convert(item, kind.item_type, name, where) for item in items]
        case types.DictType():
            return {
                key: _convert(value, kind.value_type, key, place(node, key, where))
                for key, value in _mapping(node, name, where).items()
            }
    return _scalar(node, kind, name, where)


def _scalar(node: Any, kind: types.Type, name: str, where: Where) -> Any:
    if isinstance(node, dict | list) or node is None:
        raise _mismatch(node, sentence("a single value"), name, where)
    text = str(node).lower() if isinstance(node, bool) else str(node)
    word = text.strip().lower()
    match kind:
        case types.StrType():
            if kind.min_length and not text:
                raise InputError(sentence('"{name}" is empty.', name=name), where)
            return text
        case types.BoolType():
            if word not in YES + NO:
                raise _mismatch(node, sentence("true or false"), name, where)
            return word in YES
        case types.LiteralType():
            choices = {str(choice).lower(): choice for choice in kind.values}
            if word not in choices:
                raise InputError(unknown(name, text, choices), where)
            return choices[word]
        case types.IntType() | types.FloatType():
            return _number(word, kind, name, where)
    raise TypeError(f"settings cannot hold a {kind}")


def _number(word: str, kind: types.IntType | types.FloatType, name: str, where: Where) -> float:
    whole = isinstance(kind, types.IntType)
    try:
        number = float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        number = math.nan
    grouped = word[-4:] == ".000"  # 1.000 is a thousand in much of Europe
    if not math.isfinite(number) or (whole and (grouped or not number.is_integer())):
        raise _mismatch(
            word, sentence("a whole number") if whole else sentence("a number"), name, where
        )
    for attribute, holds, phrase in _BOUNDS:
        if (bound := getattr(kind, attribute)) is not None and not holds(number, bound):
            raise _mismatch(
                word, sentence("{phrase} {bound}", phrase=phrase, bound=bound), name, where
            )
    if word.isdecimal():
        return int(word) if whole else number
    return int(number) if whole else number


def _mapping(node: Any, name: str, where: Where) -> dict[str, Any]:
    if is_null(node):
        return {}
    if not isinstance(node, dict):
        raise _mismatch(node, sentence("a mapping of keys to values"), name, where)
    return node


@cache
def _fields(struct: Any) -> tuple[dict[str, types.Field], list[types.Field]]:
    """A Struct's fields by key, and its required fields."""
    fields = cast("types.StructType", _describe(struct)).fields
    return {field.encode_name: field for field in fields}, [f for f in fields if f.required]


def _struct(node: Any, kind: types.StructType, name: str, where: Where) -> Any:
    fields, required = _fields(kind.cls)
    if shorthand := getattr(kind.cls, "shorthand", None):
        # A mapping is the shorthand's own value only if that takes one and no key names it.
        own = isinstance(node, dict) and shorthand not in node
        if not isinstance(node, dict) or (own and _takes(fields[shorthand].type, node)):
            if is_null(node) and fields[shorthand].required:
                raise InputError(sentence('"{name}" needs a value.', name=name), where)
            node = {shorthand: node}
    values = {}
    for key, value in _mapping(node, name, where).items():
        at = place(node, key, where)
        if key not in fields:
            raise InputError(unknown("key", key, fields), at)
        if fields[key].required or not is_null(value) or _takes(fields[key].type, None):
            label = name if key == shorthand else key
            values[fields[key].name] = _convert(value, fields[key].type, label, at)
    for field in required:
        if field.name not in values:
            raise InputError(
                sentence('{name} needs "{key}".', name=name, key=field.encode_name),
                place(node, None, where),
            )
    try:
        return kind.cls(**values)
    except ValueError as error:
        raise InputError(labelled(name, error), where) from None


def _union(node: Any, kind: types.UnionType, name: str, where: Where) -> Any:
    """`node` as the first member of the union that has its shape and accepts it."""
    if is_null(node) and kind.includes_none:
        return None
    if type(node) is str and node and type(kind.types[0]) is types.StrType:
        return node
    members = [member for member in kind.types if not isinstance(member, types.NoneType)]
    *others, last = [member for member in members if _takes(member, node)] or members[:1]
    for member in others:
        try:
            return _convert(node, member, name, where)
        except InputError:
            continue
    return _convert(node, last, name, where)


def _takes(kind: types.Type, node: Any) -> bool:
    """Whether `kind` has the shape of `node`: mapping, list, null or single value."""
    match kind:
        case types.Metadata():
            return _takes(kind.type, node)
        case types.UnionType():
            return any(_takes(member, node) for member in kind.types)
        case types.AnyType() | types.CustomType():
            return True
        case types.DictType() | types.StructType():
            return isinstance(node, dict)
        case types.ListType():
            return isinstance(node, list)
        case types.NoneType():
            return node is None
    return node is not None and not isinstance(node, dict | list)


def _mismatch(node: Any, wanted: str, name: str, where: Where) -> InputError:
    if isinstance(node, dict):
        found = sentence("a mapping")
    elif isinstance(node, list):
        found = sentence("a list")
    else:
        found = "empty" if is_null(node) else quote(str(node))
    return InputError(
        sentence('"{name}" must be {wanted}, not {found}.', name=name, wanted=wanted, found=found),
        where,
    )
