"""Slips of the keyboard that a YAML or JSON parser reports without naming."""

import re

_OUTSIDE_QUOTES = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
_ANY = {
    r"^\s*```": "Remove the ``` lines around the text.",
    r"^[ \t-]*[\u00a0\u3000]|:[\u00a0\u3000]": "Replace the no-break or full-width space.",
    r'^[ -]*(?:\w+|"")：': 'Write ":" in place of the full-width "：".',
}
HINTS = {
    "yaml": _ANY
    | {
        r"^[ -]*\t": "Indent with spaces, not tabs.",
        r"^[ -]*[a-z_]+:[^ /\n]": 'Put a space after ":".',
        r"^[ -]*+[\w.-]+: +\{+ ?\w+ ?\}+[^}\n]": "Put quotes around the value.",
        r"^[ -]*\w+: +(?:[@`%*]|[^\"'\[{\n][^\n]*: )": "Put quotes around the value.",
    },
    "json": _ANY
    | {
        r",\s*[\]}]": "Remove the comma after the last item.",
        r"[“”，：]": "Use plain quotes, commas and colons around the values.",
        r"'": "JSON takes double quotes only.",
        r"\b(?:True|False|None)\b": "Write true, false and null.",
    },
}


def hint(language: str, text: str, line: int) -> str:
    """A sentence on what is odd in `line` (from 0) or the one before, after a space; or ""."""
    lines = text.split("\n", line + 1)[max(line - 1, 0) : line + 1]
    near = _OUTSIDE_QUOTES.sub('""', "\n".join(part[:2000] for part in lines))
    for slip, advice in HINTS[language].items():
        if re.search(slip, near, re.MULTILINE):
            return f" {advice}"
    return ""
