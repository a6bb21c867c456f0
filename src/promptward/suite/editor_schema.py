"""JSON Schemas for editors, derived from the same types that files are read with.

They allow what `files.typed` allows: one value for a list, a shorthand for its mapping, and so on.
"""

import inspect
from typing import Any, Literal

import msgspec
from msgspec import inspect as types

from promptward.checks import CHECKS, check_class
from promptward.core.application import Signals
from promptward.core.errors import NOWHERE, InputError
from promptward.files.nodes import Map
from promptward.files.reference import load_reference
from promptward.files.typed import NO, YES
from promptward.suite.case_files import FILE_KEYS, WRAPPERS
from promptward.suite.cases import CASE_KEYS, CaseFields
from promptward.suite.extra_keys import extra_variables
from promptward.suite.shapes import ALIASES, CHECK_FIELDS
from promptward.suite.suite_file import SuiteFile
from promptward.targets import TARGETS

JsonSchema = dict[str, Any]
FileKind = Literal["suite", "cases"]

_NULL: JsonSchema = {"type": "null"}
_SPELT_NUMBER: JsonSchema = {"type": "string", "pattern": r"^[-+]?[0-9.]+(e[-+]?[0-9]+)?%?$|\{\{"}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def editor_schema(kind: FileKind) -> JsonSchema:
    """The JSON Schema of a suite file or a case file."""
    builder = _Builder()
    root = builder.describe(types.type_info(SuiteFile)) if kind == "suite" else builder.case_file()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"promptward {'suite' if kind == 'suite' else 'case'} file",
        "allOf": [root],
        "definitions": builder.definitions,
    }


def _reference(name: str) -> JsonSchema:
    return {"$ref": f"#/definitions/{name}"}


def _one_or_many(item: JsonSchema, least: int = 0) -> JsonSchema:
    return {"anyOf": [item, {"type": "array", "items": item, "minItems": least}]}


def _closed(properties: JsonSchema) -> JsonSchema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _summary(cls: type) -> str:
    return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())


def _mistaken_keys() -> list[str]:
    """Keys that a case may not have: misplaced checks, and the commonest slips in real keys."""
    suspects = {*CHECKS, *Signals.__struct_fields__, "checks", "assert", "assertions"}
    for key in CaseFields.__struct_encode_fields__:
        suspects.add(key + "s")
        for at in range(len(key)):
            suspects.add(key[:at] + key[at + 1 :])
            suspects.add(key[:at] + key[at : at + 2][::-1] + key[at + 2 :])
    refused = []
    for suspect in sorted(suspects.difference(CASE_KEYS)):
        case = Map(NOWHERE)
        for key in ("id", "input", suspect):
            case.put(key, "", 1)
        try:
            extra_variables(case)
        except InputError:
            refused.append(suspect)
    return refused


class _Builder:
    def __init__(self) -> None:
        self.definitions: dict[str, JsonSchema] = {}
        self._names: dict[type, str] = {}

    def case_file(self) -> JsonSchema:
        case = self.describe(types.type_info(CaseFields))
        own = self.definitions[self._names[CaseFields]]
        keys = own["properties"]
        for alias, key in ALIASES.items():
            keys[alias] = keys[key] | {"description": f'Another name for "{key}".'}
        for alias, name in CHECK_FIELDS.items():
            unused: JsonSchema = {"enum": [None, "", []]}
            options = self.describe(types.type_info(check_class(name)))
            keys[alias] = {"anyOf": [options, unused], "description": f'The check "{name}".'}
        own["additionalProperties"] = {"description": "A variable of this case."}
        own["propertyNames"] = {"not": {"enum": _mistaken_keys()}}
        keys["expected"] = {"description": "The reference answer, or a list of acceptable ones."}
        variable = {"not": {"propertyNames": {"enum": list(keys)}}}
        asking = ("input", "question", "turns", "vars", "simulated_user")
        own["anyOf"] = [*({"required": [key]} for key in asking), variable]
        cases = {"type": "array", "items": case}
        wrapped = _closed({key: {} for key in FILE_KEYS} | dict.fromkeys(WRAPPERS, cases))
        wrapped["anyOf"] = [{"required": [key]} for key in WRAPPERS]
        return {"anyOf": [cases, wrapped, case]}

    def describe(self, kind: types.Type) -> JsonSchema:
        """The JSON Schema of one type."""
        match kind:
            case types.Metadata():
                return {"allOf": [self.describe(kind.type)]} | (kind.extra_json_schema or {})
            case types.UnionType():
                return {"anyOf": [self.describe(member) for member in kind.types]}
            case types.StructType():
                return self._struct(kind)
            case types.ListType():
                return _one_or_many(self.describe(kind.item_type), kind.min_length or 0)
            case types.DictType():
                return {"type": "object", "additionalProperties": self.describe(kind.value_type)}
            case types.LiteralType():
                return {"enum": list(kind.values)}
            case types.StrType():
                return {"type": ["string", "number", "boolean"], "minLength": kind.min_length or 0}
            case types.BoolType():
                words = {"type": "string", "pattern": rf"^({'|'.join(YES + NO)})$|\{{\{{"}
                return {"anyOf": [{"type": "boolean"}, words]}
            case types.IntType() | types.FloatType():
                bounds = {word: getattr(kind, key) for key, word in _BOUNDS.items()}
                number = {"type": "integer" if isinstance(kind, types.IntType) else "number"}
                number |= {word: bound for word, bound in bounds.items() if bound is not None}
                return {"anyOf": [number, _SPELT_NUMBER]}
            case types.NoneType():
                return _NULL
        return {}

    def _struct(self, kind: types.StructType) -> JsonSchema:
        if kind.cls in self._names:
            return _reference(self._names[kind.cls])
        name = kind.cls.__name__
        if name in self.definitions:
            name = f"{kind.cls.__module__}.{name}"
        self._names[kind.cls], self.definitions[name] = name, {}  # a type may hold itself
        fields = {field.encode_name: field for field in kind.fields}
        schema = _closed({key: self._field(field) for key, field in fields.items()})
        if required := [key for key, field in fields.items() if field.required]:
            schema["required"] = required
        if shorthand := getattr(kind.cls, "shorthand", None):
            schema = {"anyOf": [schema["properties"][shorthand], schema]}
        self.definitions[name] = schema | {"description": _summary(kind.cls)}
        return _reference(name)

    def _field(self, field: types.Field) -> JsonSchema:
        if isinstance(field.type, types.CustomType):  # `object`, which its reader interprets
            if field.name in ("expect", "prefer"):
                return {"anyOf": [_one_or_many(self._table("checks", CHECKS)), _NULL]}
            if field.name == "target":
                return {"anyOf": [self._table("targets", TARGETS), _NULL]}
            return {"type": ["object", "null"]} if field.name == "vars" else {}
        schema: JsonSchema = {
            "anyOf": [self.describe(field.type), *([] if field.required else [_NULL])]
        }
        if isinstance(field.type, types.Metadata):
            schema |= field.type.extra_json_schema or {}
        if field.default not in (msgspec.NODEFAULT, None, ""):
            schema["default"] = msgspec.to_builtins(field.default)
        return schema

    def _table(self, name: str, table: dict[str, str]) -> JsonSchema:
        """A mapping from the names in one of promptward's tables to their options."""
        if name not in self.definitions:
            self.definitions[name] = entries = _closed({})
            entries["patternProperties"] = {":": {"description": "Your own, as module:name."}}
            for key, reference in table.items():
                options = self.describe(types.type_info(cls := load_reference(reference)))
                entries["properties"][key] = {"allOf": [options], "description": _summary(cls)}
        return _reference(name)
