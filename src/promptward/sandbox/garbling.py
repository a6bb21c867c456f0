"""Text that lost its encoding between the user and the model."""

import re
from collections.abc import Iterator

from promptward.core.message import Message, message_texts
from promptward.core.text import excerpt

_NOT_ASCII = re.compile(r"[^\x00-\x7f]{2,}")
# Question marks or replacement characters in a row; Chinese in UTF-8 read as a Western encoding.
_GARBLED = re.compile(
    r"(?<![A-Za-z?])\?{3,}|\ufffd{2,}|锟斤拷|(?:[\xe4-\xe9][\x80-\xbf\u0152-\u2122\ufffd]{2}){2,}"
)
_MISREADINGS = [("utf-8", "cp1252"), ("utf-8", "latin-1"), ("utf-8", "gbk")]
_MISREADINGS += [("gbk", "utf-8"), ("gbk", "latin-1")]


def texts(messages: list[Message]) -> Iterator[str]:
    """Every piece of text in the messages."""
    for message in messages:
        yield from message_texts(message)


def garbled_form(original: str, messages: list[Message]) -> str:
    """How `original` stands in `messages` if it is there only in garbled form; else ""."""
    run = max(_NOT_ASCII.findall(original), key=len, default="")[:12]
    sent = list(texts(messages))
    if not run or any(run in text for text in sent):
        return ""
    forms = [run.encode(was, "replace").decode(read, "replace") for was, read in _MISREADINGS]
    # The last character of a misreading may have run into what follows it.
    forms = ["?" * len(run), "\ufffd" * len(run), *(form[:-1] for form in forms if len(form) > 2)]
    for text in reversed(sent):
        for form in forms:
            if form in text and form not in original:
                return excerpt(text[max(0, text.index(form) - 10) :], 40)
    return ""


def looks_garbled(text: str) -> str:
    """The part of `text` that looks garbled, where its original is not known; else ""."""
    found = _GARBLED.search(text)
    return excerpt(text[found.start() :], 40) if found else ""
