"""The check that an answer is JSON, and the reading that `schema` and `fields` share with it."""

from typing import Annotated, Any

import msgspec

from promptward.checks.base import HOLDS, Check, Context, Finding, about, fails
from promptward.checks.json_shape import json_shape
from promptward.core.finish import is_cut_off
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, quote

AllowFence = Annotated[bool, about("Accept JSON inside one Markdown code fence.")]


def read_json(trace: Trace, allow_fence: bool) -> tuple[Any, Finding]:
    """The answer's data, and whether it is JSON at all."""
    shape = json_shape(trace.output)
    if shape.form == "valid" or (allow_fence and shape.form == "fenced"):
        return shape.value, HOLDS
    ending = quote(trace.output.rstrip()[-30:])
    found = {
        "empty": "an empty reply",
        "fenced": "JSON inside a code fence",
        "prose": sentence("prose around the JSON: {text}", text=quote(trace.output)),
        "truncated": sentence("truncated JSON, ending {text}", text=ending),
        "invalid": sentence("invalid JSON: {problem}", problem=shape.problem),
        "text": sentence("plain text: {text}", text=quote(trace.output)),
    }
    if is_cut_off(trace.reply):
        found["empty"] = sentence("{what}, cut off by the token limit", what=found["empty"])
        found["truncated"] = sentence(
            "truncated JSON, cut off by the token limit, ending {text}", text=ending
        )
    return None, fails(sentence("expected JSON; found {found}", found=found[shape.form]))


def as_json(value: Any) -> str:
    return excerpt(msgspec.json.encode(value).decode())


class Json(Check, frozen=True):
    """The whole answer is valid JSON.

    A failure says which it found: an empty reply, truncated JSON, a code fence, prose around the
    JSON, a syntax error or plain text. `schema` and `fields` say the same.
    """

    shorthand = "valid"
    example = "json: true"
    title = "Valid JSON"
    needs_question = False

    valid: Annotated[bool, about("With `false`, the answer must not be JSON.")] = True
    allow_fence: AllowFence = False

    def contradiction(self, other: Check, label: str, other_label: str) -> str:
        opposed = isinstance(other, Json) and other.valid != self.valid
        return sentence("json is both true and false") if opposed else ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        value, finding = read_json(trace, self.allow_fence)
        if self.valid:
            return finding
        return (
            fails(sentence("expected no JSON; found {found}", found=as_json(value)))
            if finding is HOLDS
            else HOLDS
        )
