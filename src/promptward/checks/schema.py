"""The check that a JSON answer has the shape that production expects."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec
from msgspec import structs

from promptward.checks.base import HOLDS, Check, Context, Finding, Setup, Text, about, fails
from promptward.checks.json import AllowFence, read_json
from promptward.checks.json_schema import misfits, problem_at, require_valid
from promptward.checks.pinning import RUNNING_PIN, pinned
from promptward.core.errors import InputError, SampleError, nearest
from promptward.core.sample import Trace
from promptward.core.sentence import joined, labelled, message_of, sentence
from promptward.files.document import read_document
from promptward.files.nodes import plain
from promptward.files.text import locate
from promptward.user_code.loading import load, pin

_REFERENCE = re.compile(r"[\w.]{2,}:\w+")  # two letters, so that C:file is a path
_KEYWORDS = (
    *("type", "properties", "required", "items", "prefixItems", "enum", "const", "$ref", "not"),
    *("allOf", "anyOf", "oneOf", "if", "additionalProperties", "patternProperties", "pattern"),
    *("minItems", "maxItems", "minProperties", "maxProperties", "minimum", "maximum", "contains"),
    *("minLength", "maxLength", "propertyNames", "dependentRequired", "uniqueItems", "format"),
)
_SHOWN = 3


class Schema(Check, frozen=True):
    """The answer is JSON of this shape.

    Give a JSON Schema inline, a JSON or YAML file that holds one, or `module:Model`: a Pydantic
    model (its validators run), a dataclass or a TypedDict. A `$ref` may point only inside the
    schema itself. The formats `date`, `date-time`, `time`, `email`, `ipv4`, `ipv6` and `uuid` are
    checked; others are not.
    """

    shorthand = "schema"
    example = "schema: {type: object, required: [intent]}"
    title = "Right structure"
    needs_question = False

    schema: Annotated[dict[str, Any] | Text, about("A JSON Schema, a file, or `module:Model`.")]
    allow_fence: AllowFence = False

    def prepared(self, setup: Setup) -> Self:
        try:
            if isinstance(self.schema, dict):
                schema = self.schema
            elif _REFERENCE.fullmatch(self.schema):
                code = pin(self.schema, setup.folder)
                _require_model(self.schema, load(self.schema, code))
                return pinned(self, code)
            else:
                schema = plain(read_document(locate(setup.folder, self.schema)))
        except InputError as error:
            raise ValueError(message_of(error)) from None
        _require_keywords(schema)
        require_valid(schema)
        return structs.replace(self, schema=schema)

    @classmethod
    def runs_own_code(cls, options: Mapping[str, Any]) -> bool:
        return isinstance(options.get("schema"), str)

    async def check(self, trace: Trace, context: Context) -> Finding:
        data, finding = read_json(trace, self.allow_fence)
        if finding is not HOLDS:
            return finding
        if isinstance(self.schema, str):
            name, problems = self.schema, _model_problems(self.schema, data)
        else:
            name, problems = "the schema", misfits(self.schema, data)
        if not problems:
            return HOLDS
        more = (
            [sentence("and {count} more", count=len(problems) - _SHOWN)]
            if len(problems) > _SHOWN
            else []
        )
        listed = joined("; ", problems[:_SHOWN] + more)
        return fails(
            sentence(
                "expected JSON that fits {schema}; found the wrong shape: {problems}",
                schema=name,
                problems=listed,
            )
        )


def _require_keywords(schema: object) -> None:
    """Reject a sample answer or a misspelt keyword, which every answer would pass."""
    if not isinstance(schema, dict) or not any(key in _KEYWORDS for key in schema):
        raise ValueError('this is no JSON Schema: it has no "type", "properties" or the like.')
    for key in schema:
        if key not in _KEYWORDS and (match := nearest(key, _KEYWORDS, cutoff=0.87)):
            raise ValueError(
                sentence('unknown keyword "{key}". Did you mean "{match}"?', key=key, match=match)
            )
    if "allow_fence" in schema:
        raise ValueError('beside "allow_fence", the schema goes under a "schema" key of its own.')


def _require_model(reference: str, model: Any) -> None:
    if not hasattr(model, "model_validate_json"):
        try:
            msgspec.json.schema(model)
        except (TypeError, NameError) as error:
            problem = sentence(
                '"{reference}" is not a Pydantic model or a dataclass of JSON types',
                reference=reference,
            )
            raise ValueError(labelled(problem, error)) from None


def _model_problems(reference: str, data: Any) -> list[str]:
    model, encoded = load(reference, RUNNING_PIN.get()), msgspec.json.encode(data)
    try:
        if hasattr(model, "model_validate_json"):
            model.model_validate_json(encoded)
        else:
            msgspec.json.decode(encoded, type=model)
    except ValueError as error:
        if hasattr(error, "errors"):
            return [problem_at(problem["loc"], problem["msg"]) for problem in error.errors()]
        return [message_of(error)]
    except Exception as error:
        raise SampleError(
            "check",
            sentence(
                "{reference} raised {type}: {error}",
                reference=reference,
                type=type(error).__name__,
                error=error,
            ),
        ) from None
    return []
