"""A JavaScript regular expression as a Python one that matches the same texts."""

import re

import regex

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.ledger import Unconvertible

_ESCAPE = r"\\(?:k<\w+>|[pPu]\{[\w=]+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|:|<\w+>)?|\{{\d+,?\d*\}}|.", re.S
)
_IN_CLASS = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
# JavaScript knows no digits or letters beyond ASCII.
_RANGES = {
    r"\d": "0-9",
    r"\w": "A-Za-z0-9_",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\W": r"\x00-/:-@\[-\^`{-\U0010ffff",
}
_BREAKS = r"\n\r\u2028\u2029"


def python_pattern(source: str, flags: str = "", trimmed: bool = False) -> str:
    """The Python pattern for a JavaScript one; `trimmed` ignores the space around the text."""
    if unknown := set(flags) - set("gimsu"):
        raise Unconvertible(
            sentence('the regex flag "{flag}" has no equivalent', flag=min(unknown))
        )
    plain = {
        ".": r"[\s\S]" if "s" in flags else f"[^{_BREAKS}]",
        "^": f"(?<![^{_BREAKS}])" if "m" in flags else "^",
        "$": f"(?![^{_BREAKS}])" if "m" in flags else r"\Z",
        "{": r"\{",
        "[]": "(?!)",
        "[^]": r"[\s\S]",
        r"\b": r"(?a:\b)",
        r"\B": r"(?a:\B)",
    } | {name: f"[{ranges}]" for name, ranges in _RANGES.items()}
    if trimmed:
        if "m" in flags or "(?" in source.replace("(?:", ""):
            raise Unconvertible(sentence("it applies a regex that looks around to trimmed text"))
        plain |= {"^": r"(?<=\A\s*)", "$": r"(?=\s*\Z)"}
    parts, repeated = [], False
    for token in _TOKEN.findall(source):
        if token == "(?" or (repeated and token == "+"):
            raise Unconvertible(
                sentence("JavaScript rejects this regex, so promptfoo always fails it")
            )
        repeated = token in "*+?" or (token[0] == "{" and token != "{")
        if token in plain:
            parts.append(plain[token])
        elif token[0] == "[" and token != "[":
            inside = (_in_class(part, flags) for part in _IN_CLASS.findall(token[1:-1]))
            parts.append(f"[{''.join(inside)}]")
        else:
            parts.append(_escape(token, flags) if token[0] == "\\" else token)
    pattern = "".join(parts)
    if trimmed:  # start at or after the first letter, and end at or before the last
        pattern = rf"\A\s*+[\s\S]*?(?:{pattern})(?:(?<=\S)|(?=\s*\S)|(?<=\A\s*))"
    return f"(?i:{pattern})" if "i" in flags else pattern or "(?:)"


def _in_class(token: str, flags: str) -> str:
    if token in _RANGES or token in ("[", r"\b"):
        return _RANGES.get(token) or (r"\[" if token == "[" else r"\x08")
    return _escape(token, flags) if token[0] == "\\" else token


def _escape(token: str, flags: str) -> str:
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    if token == r"\c" or re.match(r"\\u[dD][89a-fA-F]", token):
        raise Unconvertible(sentence("{token} in a regex has no equivalent", token=token))
    if token[2:3] == "{" and "u" in flags:
        return rf"\U{token[3:-1]:0>8}" if token[1] == "u" else token
    if token[2:3] != "{" and (len(token) > 2 or not re.match(r"\\(?![sSnrtfv])[^\W\d]", token)):
        return token
    return regex.escape(token[1:])  # an escape that JavaScript does not know is the letter itself
