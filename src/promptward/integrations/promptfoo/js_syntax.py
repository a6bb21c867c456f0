"""A little JavaScript as a syntax tree, by respelling it for Python's parser. Nothing is run.

`a.b` becomes `a["b"]`, `!a` is `~a`, `typeof a` is `+a`, `a == b` is `a is b`, `x => a` is a
lambda and `/a/i` is `RegExp("a", "i")`. Names gain a `_`, so that none is a Python keyword.
"""

import ast
import re
from collections.abc import Iterator

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.ledger import Unconvertible

MAX_CHARACTERS = 10_000
UNKNOWN_FORM = sentence(
    'this JavaScript is not one of the forms that convert. Write a "python" check'
)

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?\*/)
    |(?P<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{))*`)
    |(?P<number>(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?![\w.]))
    |\(\s*(?P<enclosed>[A-Za-z_]\w*)\s*\)\s*=>|(?P<parameter>[A-Za-z_]\w*)\s*=>
    |\.\s*(?P<member>[^\W\d]\w*)|(?:new\s+(?=RegExp\b))?(?P<name>[A-Za-z_]\w*)
    |(?P<sign>[=!]==?|&&|\|\||[<>]=?|[-!()\[\],;=?:])""",
    re.VERBOSE | re.DOTALL,
)
_REGEX = re.compile(r"/(?![/*])((?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)/([a-z]*)")
_SIGNS = {"===": "==", "!==": "!=", "==": "is", "!=": "is not", "&&": "and", "||": "or", "!": "~"}
_WORDS = {"true": "True", "false": "False", "null": "None", "typeof": "+", "in": "in"}
_KEYWORDS = ("const", "let", "var", "return")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
# `a ? 1 : 0` is as good as `a`, under any threshold that tells 1 from 0.
_AS_SCORE = re.compile(r" \? (1(\.0)? : 0(\.0)?|True : False)$")
_PARSED = "JSON_ ['parse'] ( output_ )"
_PARSED_IF_TEXT = f"+ output_ == ('string') ? {_PARSED} : output_"


def parse(code: str) -> tuple[list[tuple[str, ast.expr]], ast.expr, bool]:
    """The constants that `code` declares, what it gives, and whether that is a score of 1 or 0."""
    if len(code) > MAX_CHARACTERS:
        raise Unconvertible(UNKNOWN_FORM)
    *declarations, last = list(_statements(code)) or [[""]]
    if last[0] == "return":
        last = last[1:]
    elif "\n" in code.rstrip():
        raise Unconvertible(
            sentence('JavaScript of several lines needs "return": promptfoo fails it')
        )
    constants = []
    for words in declarations:
        if words[0] not in _KEYWORDS[:3] or words[2:3] != ["="]:
            raise Unconvertible(UNKNOWN_FORM)
        constants.append((words[1], _expression(" ".join(words[3:]))))
    result = " ".join(last)
    scored = _AS_SCORE.search(result)
    return constants, _expression(_AS_SCORE.sub("", result)), bool(scored and "1" in scored[0])


def _expression(source: str) -> ast.expr:
    try:
        return ast.parse(source.replace(_PARSED_IF_TEXT, _PARSED), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unconvertible(UNKNOWN_FORM) from None


def _statements(code: str) -> Iterator[list[str]]:
    words: list[str] = []
    for word in [*_words(code), ";"]:
        if words and word in (";", *_KEYWORDS):
            yield words
            words = []
        if word != ";":
            words.append(word)


def _words(code: str) -> Iterator[str]:
    """Each JavaScript token, respelt as Python."""
    at = 0
    while at < len(code):
        # Division is no known form, so a slash opens a regex or a comment.
        if found := _REGEX.match(code, at):
            yield f"RegExp({found[1]!r}, {found[2]!r})"
        elif not (found := _TOKEN.match(code, at)):
            raise Unconvertible(UNKNOWN_FORM)
        elif found["string"]:
            yield f"({_unescaped(found['string'][1:-1])!r})"
        elif name := found["enclosed"] or found["parameter"]:
            yield f"lambda {name}_:"
        elif found["member"]:
            yield f"[{found['member']!r}]"
        elif name := found["name"]:
            yield name if name in _KEYWORDS else _WORDS.get(name, f"{name}_")
        elif not found["space"]:
            yield _SIGNS.get(found[0], found[0])
        at = found.end()


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        if found[3] in ("u", "x"):
            raise Unconvertible(UNKNOWN_FORM)
        return chr(int(code, 16)) if code else _ESCAPES.get(found[3], found[3])

    escape = r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))"
    return re.sub(escape, character, text, flags=re.DOTALL)
