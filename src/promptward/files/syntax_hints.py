"""Slips of the keyboard that a YAML or JSON parser reports without naming."""

import re

from promptward.core.sentence import sentence

_OUTSIDE_QUOTES = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
_ANY = {
    r"^\s*```": sentence("Remove the ``` lines around the text."),
    r"^[ \t-]*[\u00a0\u3000]|:[\u00a0\u3000]": sentence(
        "Replace the no-break or full-width space."
    ),
    r'^[ -]*(?:\w+|"")：': sentence('Write ":" in place of the full-width "：".'),
}
HINTS = {
    "yaml": _ANY
    | {
        r"^[ -]*\t": sentence("Indent with spaces, not tabs."),
        r"^[ -]*[a-z_]+:[^ /\n]": sentence('Put a space after ":".'),
        r"^[ -]*+[\w.-]+: +\{+ ?\w+ ?\}+[^}\n]": sentence("Put quotes around the value."),
        r"^[ -]*\w+: +(?:[@`%*]|[^\"'\[{\n][^\n]*: )": sentence("Put quotes around the value."),
    },
    "json": _ANY
    | {
        r",\s*[\]}]": sentence("Remove the comma after the last item."),
        r"[“”，：]": sentence("Use plain quotes, commas and colons around the values."),
        r"'": sentence("JSON takes double quotes only."),
        r"\b(?:True|False|None)\b": sentence("Write true, false and null."),
    },
}


def hint(language: str, text: str, line: int) -> str:
    """A sentence on what is odd in `line` (from 0) or the one before, after a space; or ""."""
    lines = text.split("\n", line + 1)[max(line - 1, 0) : line + 1]
    near = _OUTSIDE_QUOTES.sub('""', "\n".join(part[:2000] for part in lines))
    for slip, advice in HINTS[language].items():
        if re.search(slip, near, re.MULTILINE):
            return sentence(" {advice}", advice=advice)
    return ""
