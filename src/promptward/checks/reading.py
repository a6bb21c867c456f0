"""An answer as a person reads it: without invisible characters and Markdown's inline marks."""

import re

from promptward.core.text import fold

# Unicode's default ignorable code points, which are drawn as nothing.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Innermost first. The look-arounds spare 2*3*4, snake_case_name and code fences.
_MARKED = [
    re.compile(r"(?<!`)(`{1,2})([^`\n]+)\1(?!`)"),
    re.compile(r"(\*\*|(?<![0-9A-Za-z)\\])\*)(?=\S)([^*\n]+)(?<=\S)\1"),
    re.compile(r"(?<![0-9A-Za-z_\\])(_{1,3})(?=\S)([^_\n]+)(?<=\S)\1(?![0-9A-Za-z_])"),
]
_DEEPEST_NESTING = 3


def visible(text: str) -> str:
    """`text` without zero-width spaces, soft hyphens, variation selectors and the like."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def as_read(text: str) -> str:
    """The visible text, without the marks that Markdown turns into emphasis or code."""
    text = visible(text)
    for _ in range(_DEEPEST_NESTING):
        before = text
        for marked in _MARKED:
            text = marked.sub(r"\2", text)
        if text == before:
            break
    return text


def folded_as_read(text: str) -> str:
    """`as_read`, with no difference of letter case, width or minus sign left."""
    return fold(as_read(text)).replace("\u2212", "-")
