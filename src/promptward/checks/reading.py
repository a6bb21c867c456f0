"""An answer as a person reads it: without invisible characters and Markdown's inline marks."""

import html
import re
from functools import lru_cache

from promptward.checks.placing import replaced, respelt
from promptward.core.text import fold

# Unicode's default ignorable code points, which are drawn as nothing.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_LINE_BREAK = r"\n(?![^\S\n]*\n)"  # within a paragraph
# Innermost first. The look-arounds spare 2*3*4, snake_case_name and code fences.
_MARKED = [
    re.compile(r"(?<!`)(`{1,2})([^`\n]+)\1(?!`)"),
    re.compile(rf"(\*\*|(?<![0-9A-Za-z)\\])\*)(?=\S)((?:[^*\n]|{_LINE_BREAK})+)(?<=\S)\1"),
    re.compile(
        rf"(?<![0-9A-Za-z_\\])(_{{1,3}})(?=\S)((?:[^_\n]|{_LINE_BREAK})+)(?<=\S)\1(?![0-9A-Za-z_])"
    ),
]
_ANY_MARK = re.compile("[`*_]")
_ANY_MARKUP = re.compile(r"[]<~&\\]")
_DEEPEST_NESTING = 3
_LINK = re.compile(r"""\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: "[^"\n]*")?\)""")
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|code|mark|small|sub|sup|del|ins)(?:\s[^<>]*)?>|~~",
    re.IGNORECASE,
)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,31};")
_ESCAPED_MARK = re.compile(r"\\([!-/:-@\[-`{-~])")
_SPACE = re.compile(r"\s{2,}|[^\S ]")  # any but a single plain one
_WRAPPED_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff])\r?\n(?=[\u4e00-\u9fff])")


@lru_cache(maxsize=8)  # each check of a case reads the same answer, in several ways
def visible(text: str) -> str:
    """`text` without zero-width spaces, soft hyphens, variation selectors and the like."""
    return text if text.isascii() else replaced(_INVISIBLE, "", text)


def as_read(text: str) -> str:
    """The visible text, without the marks that Markdown turns into emphasis or code."""
    text = visible(text)
    for _ in range(_DEEPEST_NESTING if _ANY_MARK.search(text) else 0):
        before = text
        for marked in _MARKED:
            text = replaced(marked, r"\2", text)
        if text == before:
            break
    return text


def as_rendered(text: str) -> str:
    """`as_read`, also without link addresses, inline HTML and backslash escapes.

    An address can hold what a check forbids, so search this as well as the text, never instead.
    """
    if not _ANY_MARKUP.search(text):
        return as_read(text)
    text = replaced(_INLINE_TAG, "", replaced(_LINK, r"\1", visible(text)))
    text = replaced(_BREAK_TAG, "\n", text)
    text = replaced(_ENTITY, lambda entity: html.unescape(entity[0]), text)
    return replaced(_ESCAPED_MARK, r"\1", as_read(text))


def unwrapped(text: str) -> str:
    """`text` with each paragraph on one line, and single spaces between its words."""
    text = replaced(_WRAPPED_CHINESE, "", text)
    return replaced(_SPACE, lambda space: space[0] if space[0].count("\n") > 1 else " ", text)


def folded_as_read(text: str) -> str:
    """`as_read`, with no difference of letter case, width or minus sign left."""
    return plain_minus(respelt(fold, as_read(text)))


def plain_minus(text: str) -> str:
    return respelt(lambda part: part.replace("\u2212", "-"), text)
