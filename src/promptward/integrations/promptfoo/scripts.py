"""An assertion that only code can express, as a `script` check. Nothing is run here."""

import re
from typing import Any

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.values import stringified

LANGUAGES = ("python", "javascript")

_AS_TEXT = '(typeof output === "string" ? output : JSON.stringify(output))'
_CONTAINS = re.compile(r"(i?)contains(-all|-any)?")
_EDIT_DISTANCE = """\
const [text, wanted] = [{text}, {value}];
let row = [...Array(wanted.length + 1).keys()];
for (const letter of text.split("")) {{
  const next = [row[0] + 1];
  wanted.split("").forEach((other, at) =>
    next.push(Math.min(row[at] + (letter !== other), row[at + 1] + 1, next[at] + 1)));
  row = next;
}}
return row.at(-1) <= {threshold};"""


def as_javascript(kind: str, value: Any, threshold: float | None) -> str:
    """JavaScript that means what a deterministic assertion does, whatever `output` is.

    The value of a `contains` assertion is a list of texts.
    """
    written = stringified(value)
    if found := _CONTAINS.fullmatch(kind):
        case = ".toLowerCase()" if found[1] else ""
        how_many = "some" if found[2] == "-any" else "every"
        text = _AS_TEXT.replace("(output)", "(output.valueOf())")  # null fails, as in promptfoo
        return f"{written}.{how_many}((text) => {text}{case}.includes(text{case}))"
    if kind == "equals" and isinstance(value, dict | list):
        return f'require("util").isDeepStrictEqual(JSON.parse({_AS_TEXT}), {written})'
    if kind == "is-json" and not value:
        return f"try {{ JSON.parse({_AS_TEXT}); return true }} catch {{ return false }}"
    if kind == "levenshtein" and isinstance(value, str):
        most = 5 if threshold is None else threshold
        return _EDIT_DISTANCE.format(text=_AS_TEXT, value=written, threshold=most)
    forms = {
        "equals": f"{_AS_TEXT} === String({written})",
        "starts-with": f"{_AS_TEXT}.startsWith({written})",
        "regex": f"new RegExp({written}).test({_AS_TEXT})",
    }
    if kind not in forms or value is None:
        raise Unconvertible(sentence("no check has the same meaning"))
    return forms[kind]
