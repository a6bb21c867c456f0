"""Reading the common forms of JavaScript assertion as conditions. Nothing is run."""

import ast
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.conditions import (
    MAX_PARTS,
    Condition,
    json_at,
    matches,
    quoted,
)
from promptward.integrations.promptfoo.js_syntax import UNKNOWN_FORM, parse
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.subjects import Operand

_UNDEFINED = object()
_MIRRORED = {"Lt": "Gt", "Gt": "Lt", "LtE": "GtE", "GtE": "LtE"}
_BOUNDS = {"Lt": "exclusiveMaximum", "LtE": "maximum", "Gt": "exclusiveMinimum", "GtE": "minimum"}
_OPPOSITES = {"NotEq": "Eq", "IsNot": "Is"}
_TYPES = ("string", "number", "boolean", "object")
# Separators that mean the same in both languages.
_SEPARATOR = re.compile(r"(?:\\[sn]| |\[[.,;!?。，；！？]+\])\+?")


@dataclass(frozen=True)
class _Regex:
    source: str
    flags: str


@dataclass(frozen=True)
class _Of:
    """A subject's `length` or `typeof`, which waits to be compared."""

    what: str
    subject: Operand


@dataclass(frozen=True)
class _Position:
    """What `indexOf` or `search` gives."""

    found: Condition


@dataclass(frozen=True)
class _Pieces:
    """What `split` gives, or with `counted` its `length`."""

    subject: Operand
    separator: str
    counted: bool = False


@dataclass(frozen=True)
class _Truthy:
    """What counts as a condition inside `&&` or after `!`, but is no verdict by itself."""

    condition: Condition
    else_null: bool = False


def asserted(code: str, output: Operand, variables: dict[str, Any], threshold: Any) -> Condition:
    """The condition under which a JavaScript assertion passes."""
    reader = _Interpreter(output, variables)
    value, scored = reader.program(code)
    if scored and threshold is not None and not 0 < threshold <= 1:
        raise Unconvertible(
            sentence(
                "no score of 1 or 0 can decide against a threshold of {threshold}",
                threshold=threshold,
            )
        )
    if not (scored or isinstance(value, Condition)):
        raise Unconvertible(UNKNOWN_FORM)
    return reader.guarded(_truth(value))


def transformed(code: str, output: Operand, variables: dict[str, Any]) -> Operand:
    """What a transform hands on to the assertions."""
    try:
        value, scored = _Interpreter(output, variables).program(code)
    except Unconvertible:
        value, scored = None, False
    if scored or not isinstance(value, Operand):
        raise Unconvertible(
            sentence("its transform does more than parse, pick, trim or change case")
        )
    return value


class _Interpreter:
    """Gives each expression a meaning: a known value, a Operand, or a Condition."""

    def __init__(self, output: Operand, variables: dict[str, Any]) -> None:
        self._names = {"output_": output, "context_": {"vars": variables}, "undefined_": _UNDEFINED}
        self._guards: list[Condition] = []
        self._steps = 0

    def program(self, code: str) -> tuple[Any, bool]:
        constants, result, scored = parse(code)
        try:
            for name, node in constants:
                self._names[name] = value = self._meaning(node)
                self._guard(value)
            return self._meaning(result), scored
        except RecursionError:
            raise Unconvertible(UNKNOWN_FORM) from None

    def _guard(self, value: Any) -> None:
        """Remember when a declaration throws, which it does even if nothing reads it."""
        value = value.condition if isinstance(value, _Truthy) else value
        value = value.found if isinstance(value, _Position) else value
        if isinstance(value, Condition) and value.may_throw:
            self._guards.append(value.or_(value.negated()))
        elif isinstance(value, _Pieces) and value.subject.path is not None:
            raise Unconvertible(UNKNOWN_FORM)
        elif isinstance(value, _Of):
            self._guard(value.subject)
        elif isinstance(value, Operand) and value.path is not None:
            self._guards.append(json_at(value.path, {}, if_missing=True))

    def guarded(self, condition: Condition) -> Condition:
        return reduce(Condition.given, reversed(self._guards), condition)

    def _meaning(self, node: ast.expr) -> Any:
        self._steps += 1
        if self._steps > 20 * MAX_PARTS:
            raise Unconvertible(UNKNOWN_FORM)
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.List(items):
                return [self._meaning(item) for item in items]
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.UnaryOp(ast.Invert(), operand):
                return _truth(self._meaning(operand)).negated()
            case ast.UnaryOp(ast.UAdd(), operand):
                if isinstance(subject := self._meaning(operand), Operand):
                    return _Of("typeof", subject)
            case ast.BoolOp(operator, operands):
                parts = [self._meaning(operand) for operand in operands]
                join = Condition.and_ if isinstance(operator, ast.And) else Condition.or_
                joined = reduce(join, map(_truth, parts))
                # `a && b` gives one of its operands, which promptfoo rejects unless it is boolean.
                deciding = parts[-1:] if isinstance(operator, ast.And) else parts
                is_boolean = all(isinstance(part, Condition) for part in deciding)
                return joined if is_boolean else _Truthy(joined)
            case ast.Compare(left, [comparison], [right]):
                sign = type(comparison).__name__
                return _compared(self._meaning(left), sign, self._meaning(right))
            case ast.Subscript(owner, key):
                return _member(self._meaning(owner), self._meaning(key))
            case ast.Call(ast.Name(name), arguments, []):
                return _function(name, [self._meaning(each) for each in arguments])
            case ast.Call(ast.Subscript(owner, ast.Constant(str(method))), arguments, []):
                return self._called(owner, method, arguments)
        raise Unconvertible(UNKNOWN_FORM)

    def _called(self, owner: ast.expr, method: str, arguments: list[ast.expr]) -> Any:
        match owner, method, arguments:
            case ast.Name("JSON_" | "Array_" as name), _, [argument]:
                return _method(name, method, [self._meaning(argument)], static=True)
            case _, "every" | "some", [ast.Lambda(ast.arguments(args=[parameter]), body)]:
                items, outer, parts = self._meaning(owner), self._names, []
                if not (isinstance(items, list) and items):
                    raise Unconvertible(UNKNOWN_FORM)
                for item in items:
                    self._names = outer | {parameter.arg: item}
                    parts.append(_truth(self._meaning(body)))
                self._names = outer
                return reduce(Condition.and_ if method == "every" else Condition.or_, parts)
        return _method(self._meaning(owner), method, [self._meaning(each) for each in arguments])


def _function(name: str, arguments: list[Any]) -> Any:
    match name, arguments:
        case "RegExp" | "RegExp_", [str(source)]:
            return _Regex(source, "")
        case "RegExp" | "RegExp_", [str(source), str(flags)]:
            return _Regex(source, flags)
        case "String_", [Operand(None) as subject]:
            return subject
    raise Unconvertible(UNKNOWN_FORM)


def _member(owner: Any, key: Any) -> Any:
    match owner, key:
        case _Pieces(counted=False), "length":
            return replace(owner, counted=True)
        case Operand(), "length":
            return _Of("length", owner)
        case Operand(), str() | int() if isinstance(key, str) or 0 <= key < 100:
            return Operand((*owner.json_path(), key))
        case dict(), str() if key in owner:
            return owner[key]
    raise Unconvertible(UNKNOWN_FORM)


def _method(owner: Any, method: str, arguments: list[Any], static: bool = False) -> Any:
    """The meaning of `owner.method(arguments)`."""
    match owner, method, arguments:
        case "JSON_", "parse", [Operand() as subject] if static:
            return subject.parsed()
        case "Array_", "isArray", [Operand() as subject] if static:
            return json_at(subject.json_path(), {"type": "array"}, if_missing=False)
        case str(), "toLowerCase", []:
            return owner.lower()
        case Operand(), "toLowerCase", []:
            return replace(owner, lowered=True, raised=False)
        case Operand(), "toUpperCase", []:
            return replace(owner, lowered=True, raised=True)
        case Operand(None), "toString", []:
            return owner
        case Operand(), "split", [str(text)] if text:
            return _Pieces(owner, quoted(text))
        case Operand(), "split", [_Regex(source, "" | "g")] if _SEPARATOR.fullmatch(source):
            return _Pieces(owner, source)
        case Operand(), "trim", []:
            return replace(owner, trimmed=True)
        case Operand(), "includes", [str(text)]:
            return owner.includes(text)
        case Operand(), "indexOf", [str(text)]:
            return _Position(owner.includes(text))
        case Operand(), "search", [_Regex(source, flags)]:
            return _Position(owner.matches(source, flags))
        case Operand(), "startsWith", [str(text)]:
            return owner.starts_with(text)
        case Operand(), "endsWith", [str(text)]:
            return owner.ends_with(text)
        case Operand(), "match", [_Regex(source, flags)]:
            return _Truthy(owner.matches(source, flags), else_null=True)
        case Operand(), "hasOwnProperty", [str(key)]:
            return _compared(_member(owner, key), "NotEq", _UNDEFINED)
        case _Regex(source, flags), "test", [Operand() as subject]:
            return subject.matches(source, flags)
        case [_, *_], "includes", [Operand() as subject] if all(map(_is_scalar, owner)):
            return reduce(Condition.or_, map(subject.is_, owner))
    raise Unconvertible(UNKNOWN_FORM)


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def _truth(value: Any) -> Condition:
    """The condition under which JavaScript takes `value` as true."""
    match value:
        case Condition():
            return value
        case _Truthy(condition):
            return condition
        case _Of("length", subject):
            return subject.at_most(0).negated()
        case Operand(None):
            return value.is_("").negated()
        case Operand():
            falsy = {"enum": [None, False, 0, ""]}
            return json_at(value.json_path(), falsy, if_missing=True).negated()
    raise Unconvertible(UNKNOWN_FORM)


def _compared(left: Any, sign: str, right: Any) -> Condition:
    """The condition for a comparison; `sign` is the name of its class in `ast`."""
    if sign in _OPPOSITES:
        return _compared(left, _OPPOSITES[sign], right).negated()
    if sign == "In" and isinstance(left, str) and isinstance(right, Operand):
        return right.has(left)
    if _is_scalar(left) or left is _UNDEFINED:
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    number = type(right) in (int, float)
    match left, sign:
        case _Of("length", subject), _ if number:
            return _length(subject.at_most, sign, right)
        case _Pieces(subject, separator, True), _ if number:
            return _length(partial(subject.splits_into_at_most, separator=separator), sign, right)
        case _Position(found), _ if number:
            if (sign, right) in (("Gt", -1), ("GtE", 0)):
                return found
            if (sign, right) in (("Eq", -1), ("Is", -1), ("Lt", 0)):
                return found.negated()
        case _Truthy(found, True), "Eq" | "Is" if right is None:
            return found.negated()
        case _Of("typeof", Operand(None)), "Eq" | "Is" if right in _TYPES:
            return matches("(?:)" if right == "string" else "(?!)")
        case _Of("typeof", subject), "Eq" | "Is" if right in _TYPES:
            kinds = ["object", "array", "null"] if right == "object" else right
            return json_at(subject.json_path(), {"type": kinds}, if_missing=False)
        case Operand(), "Is" if right is None or right is _UNDEFINED:
            return json_at(left.json_path(), {"type": "null"}, if_missing=True)
        case Operand(), "Eq" if right is _UNDEFINED:
            return json_at(left.json_path(), {"not": {}}, if_missing=True)
        case Operand(), "Eq" if _is_scalar(right):
            return left.is_(right)
        case Operand(None), "Is" if isinstance(right, str):
            return left.is_(right)
        case Operand(), "Is" if number or isinstance(right, str):
            kind = {"type": "number" if number else "string"}
            return json_at(left.json_path(), {"const": right}, kind, if_missing=False)
        case Operand(), _ if number and sign in _BOUNDS:
            bound = {_BOUNDS[sign]: right}
            return json_at(left.json_path(), bound, {"type": "number"}, if_missing=False)
    raise Unconvertible(UNKNOWN_FORM)


def _length(at_most: Callable[[int], Condition], sign: str, number: float) -> Condition:
    """The condition that a length compares with `number` as `sign` says."""
    if sign not in (*_BOUNDS, "Eq", "Is") or not abs(number) < 10**15:
        raise Unconvertible(UNKNOWN_FORM)
    below, up_to = at_most(math.ceil(number) - 1), at_most(math.floor(number))
    if sign in _BOUNDS:
        return {"Lt": below, "LtE": up_to, "Gt": up_to.negated(), "GtE": below.negated()}[sign]
    return up_to if number == 0 else up_to.and_(below.negated())
