"""Converting one assertion into the checks that pass and fail the same answers."""

import re
from dataclasses import dataclass
from functools import reduce
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.files.nodes import plain
from promptward.files.yaml_document import parse_yaml
from promptward.integrations.promptfoo import VOCABULARY, nunjucks
from promptward.integrations.promptfoo.conditions import Condition, checks, json_at, matches
from promptward.integrations.promptfoo.graded import GRADED, graded, takes_a_value
from promptward.integrations.promptfoo.javascript import asserted, transformed
from promptward.integrations.promptfoo.ledger import CheckEntry, Unconvertible
from promptward.integrations.promptfoo.references import FILE, References, is_file
from promptward.integrations.promptfoo.scripts import LANGUAGES, as_javascript
from promptward.integrations.promptfoo.subjects import Operand
from promptward.integrations.promptfoo.values import printed, stringified
from promptward.integrations.secrets import hidden

_CONTAINS = re.compile(r"(i?)contains(-all|-any)?")
_SOME_CALL = {"python": "not isinstance(output, str)", "output": "tool_calls"}
_SOME_OBJECT = r"""\{\s*(?:["']?[^{}:]+:[\s\S]*)?\}"""  # promptfoo is as lenient
_FIELD = re.compile(r'[\s,]*(?:"((?:\\["\\]|""|[^"])*)"\s*(?=,|\Z)|([^,"\s][^,]*))')


@dataclass(frozen=True)
class AssertionScope:
    """What a case's assertions are read against."""

    variables: dict[str, Any]
    transforms: list[Any]  # the provider's, then the test's
    parsed: bool  # promptfoo parses a reply that was asked for with a JSON Schema
    has_tools: bool
    references: References
    trusted: bool  # the config's code may run


def convert_assertion(
    assertion: dict[str, Any], scope: AssertionScope, where: Where
) -> list[CheckEntry]:
    """The checks that mean what an assertion does. Raises Unconvertible if there are none."""
    kind = str(assertion["type"]).removeprefix("not-")
    inverse, threshold = kind != assertion["type"], assertion.get("threshold")
    if threshold is not None and type(threshold) not in (int, float):
        raise Unconvertible(sentence("its threshold is no number"))
    if kind in ("latency", "cost"):
        if inverse or threshold is None:
            raise Unconvertible(sentence("only an upper limit is converted"))
        amount = f"${threshold:.12f}".rstrip("0").rstrip(".")
        return [{"max_cost": amount} if kind == "cost" else {"max_latency": threshold / 1000}]
    if kind in VOCABULARY["advice"]:
        raise Unconvertible(VOCABULARY["advice"][kind])
    if assertion.get("normalizeUnicode"):
        raise Unconvertible(sentence('"normalizeUnicode" has no equivalent'))
    if kind == "is-refusal":
        return [{"refuses": not inverse}]
    if kind in ("is-valid-openai-tools-call", "is-valid-function-call") and not inverse:
        return [{"tools": {"valid": True}}, {"script": _SOME_CALL}]
    try:
        return _without_code(assertion, scope, where)
    except Unconvertible as error:
        try:
            return [_script(assertion, scope, where)]
        except Unconvertible as other:
            raise (other if kind in LANGUAGES else error) from None


def _script(assertion: dict[str, Any], scope: AssertionScope, where: Where) -> CheckEntry:
    """The assertion as a `script` check, for what no other check can say."""
    kind = assertion["type"].removeprefix("not-")
    value, threshold = assertion.get("value"), assertion.get("threshold")
    transforms = [str(code) for code in [*scope.transforms, assertion.get("transform")] if code]
    if kind in LANGUAGES:
        code = _text(value) if is_file(value) else _text(_filled(value, scope, where))
        if kind == "javascript" and "\n" in code.strip() and not re.search(r"\breturn\b", code):
            raise Unconvertible(
                sentence('JavaScript of several lines needs "return": promptfoo fails it')
            )
        script = {kind: scope.references.code(code, kind), "min_score": threshold}
    elif not (transforms or scope.has_tools or scope.parsed or kind == "levenshtein"):
        raise Unconvertible(sentence("code would do no better"))
    else:
        value = _filled(value, scope, where)
        if found := _CONTAINS.fullmatch(kind):
            value = _fields(value) if found[2] else [_text(value)]
        script = {"javascript": as_javascript(kind, value, threshold)}
    code = "\n".join([*transforms, str(value) if kind in LANGUAGES else ""])
    known = {"vars": scope.variables, "config": assertion.get("config")}
    script |= {
        "transforms": [scope.references.code(each, "javascript") for each in transforms],
        "output": "tool_calls" if scope.has_tools else "json" if scope.parsed else None,
        "context": {k: v for k, v in known.items() if v and ("context" in code or FILE in code)},
        "negated": kind != assertion["type"],
        "disabled": bool(code) and not scope.trusted,
    }
    kept = {key: value for key, value in script.items() if value}
    if hidden(written := stringified(kept)) != written:
        raise Unconvertible(sentence("it holds what looks like a key, which is never copied"))
    return {"script": kept | ({"min_score": 0} if kind in LANGUAGES and threshold == 0 else {})}


def _without_code(
    assertion: dict[str, Any], scope: AssertionScope, where: Where
) -> list[CheckEntry]:
    """The assertion as checks that run no code."""
    kind = assertion["type"].removeprefix("not-")
    inverse, threshold = kind != assertion["type"], assertion.get("threshold")
    if scope.has_tools:
        raise Unconvertible(
            sentence('promptfoo reads tool calls as the answer. Write a "tools" check')
        )
    subject = Operand(() if scope.parsed else None)
    for code in filter(None, [*scope.transforms, assertion.get("transform")]):
        subject = transformed(str(code), subject, scope.variables)
    value = _filled(assertion.get("value"), scope, where)
    if kind in GRADED:
        if subject.path or subject.lowered or assertion.get("contextTransform"):
            raise Unconvertible(sentence("a model's grade is converted only for the whole answer"))
        given = value if isinstance(value, list) else [value]
        texts = [_text(item) for item in given] if takes_a_value(kind) else []
        return [graded(kind, texts, threshold, inverse, scope.variables)]
    if kind == "contains-json" and not value and subject.path is None:
        return [{"not_regex" if inverse else "regex": _SOME_OBJECT}]
    if kind == "is-json":
        return _is_json(subject, value, inverse, where)
    if kind == "javascript":
        condition = asserted(_text(value), subject, scope.variables, threshold)
    elif kind == "equals" and isinstance(value, dict | list):
        if inverse:
            raise Unconvertible(sentence("it passes what is no JSON too, which no schema can"))
        condition = json_at(_as_json(subject), {"const": value})
    else:
        condition = _condition(kind, value, subject)
    return checks(condition.false if inverse else condition.true)


def _filled(value: Any, scope: AssertionScope, where: Where) -> Any:
    """An assertion's value, with its files read in and its templates rendered."""
    if isinstance(value, list):
        return [_filled(item, scope, where) if isinstance(item, str) else item for item in value]
    if is_file(value) or (isinstance(value, str) and value.startswith("package:")):
        return scope.references.content(value, where)
    return nunjucks.render(value, scope.variables) if isinstance(value, str) else value


def _text(value: Any) -> str:
    if value is None or value == "" or isinstance(value, dict | list):
        raise Unconvertible(sentence("it needs text as its value"))
    return printed(value)


def _condition(kind: str, value: Any, subject: Operand) -> Condition:
    """The condition that an assertion on text, such as `contains` or `regex`, stands for."""
    if found := _CONTAINS.fullmatch(kind):
        values = _fields(value) if found[2] else [_text(value)]
        parts = [subject.mentions(text, any_case=bool(found[1])) for text in values]
        joined = reduce(Condition.or_ if found[2] == "-any" else Condition.and_, parts)
        if subject.path == ():
            return joined.given(json_at((), {"not": {"type": "null"}}))
        return joined
    if kind == "equals":
        return subject.reads(value if value == "" else _text(value))
    if kind in ("starts-with", "regex", "word-count") and subject.path == ():
        raise Unconvertible(sentence("it reads a parsed answer as text"))
    if kind == "starts-with":
        return subject.starts_with(_text(value))
    if kind == "regex":
        return subject.matches(_text(value))
    if kind == "word-count" and subject.path is None:
        return _word_count(value)
    raise Unconvertible(sentence("no check has the same meaning"))


def _fields(value: Any) -> list[str]:
    """A list as it is, or text split at the commas outside double quotes."""
    if isinstance(value, list) and value:
        return [printed(item) for item in value]
    text, at, fields = _text(value).rstrip(", \t\n"), 0, []
    while found := _FIELD.match(text, at):
        inside, at = found[1], found.end()
        unescaped = re.sub(r'\\(["\\])|"(")', r"\1\2", inside or "")
        fields.append(found[2].strip() if inside is None else unescaped)
    if at < len(text) or not fields:
        raise Unconvertible(sentence("its list is empty, or has a stray double quote"))
    return fields


def _word_count(value: Any) -> Condition:
    bounds = value if isinstance(value, dict) else {"min": value, "max": value}
    least, most = printed(bounds.get("min", 0)), printed(bounds.get("max"))
    if not re.fullmatch(r"[0-9]+,[0-9]*", span := f"{least},{most}") or span == "0,":
        raise Unconvertible(sentence('it needs a whole number, or "min" and "max"'))
    return matches(rf"\A\s*+(?:\S++\s*+){{{span}}}\Z")


def _as_json(subject: Operand) -> tuple[str | int, ...]:
    return (subject.parsed() if subject.path is None else subject).json_path()


def _is_json(subject: Operand, schema: Any, inverse: bool, where: Where) -> list[CheckEntry]:
    if _as_json(subject):
        raise Unconvertible(sentence("it is converted only for the whole answer"))
    if inverse and (schema or subject.path is not None):
        raise Unconvertible(sentence('only a plain "not-is-json" is converted'))
    if isinstance(schema, str) and schema:
        try:
            schema = plain(parse_yaml(schema, where))
        except InputError:
            raise Unconvertible(sentence("its schema is no valid YAML")) from None
    if schema and not isinstance(schema, dict):
        raise Unconvertible(sentence("its value is no JSON Schema"))
    return [{"schema": {"schema": schema}} if schema else {"json": not inverse}]
