"""Damage to an answer's text: emptiness, lost characters, a wrong encoding or an early end."""

import re
from collections.abc import Iterator
from typing import Annotated

from promptward.checks.base import HOLDS, Check, Context, Finding, about, fails
from promptward.checks.json_shape import json_texts
from promptward.core.finish import is_cut_off
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import quote

_MARKS = {
    # Three after a Latin letter are emphasis: "What???"
    "a run of question marks": re.compile(r"\?{4,}|(?<![A-Za-z])\?{3}|\A(?=[\W\d]*\Z)[\W\d]*?\?\?"),
    # Inside quotes they are JSON or code.
    "escape codes": re.compile(r"""\A[^`"']*?(?:\\u[4-9][0-9a-fA-F]{3}){2}"""),
    "replacement characters": re.compile(r"[\ufffd\ud800-\udfff]+"),
    "mojibake": re.compile(r"锟斤拷|ï¿½|â€[^\w\s]|â€œ|[烫屯]{6}"),
    "control characters": re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]+"),
}
# Windows-1252 shows bytes 80 to 9F as punctuation; Latin-1 keeps them as they are.
_AS_BYTES = {
    ord(shown): byte
    for byte in range(0x80, 0xA0)
    if (shown := bytes([byte]).decode("cp1252", "ignore"))
}
_UTF8_AS_WESTERN = re.compile(
    r"[\xc2\xc3][\x80-\xbf]|(?:[\xc4-\xdf][\x80-\xbf]){2,}|\xe2[\x80-\x9e][\x80-\xbf]"
    r"|(?:[\xe0-\xef][\x80-\xbf]{2}){2,}|[\xe4-\xe8][\x80-\xbf]{2}|\xf0\x9f[\x80-\xbf]{2}"
)
_GBK_AS_WESTERN = re.compile(r"(?:[\xb0-\xd7][\xa1-\xfe]){2,}")
_WIDE = re.compile(r"[^\x00-\x7f]{3,}")
_UTF8_CHINESE = re.compile(rb"(?:[\xe4-\xe9][\x80-\xbf]{2}){2,}")


def damage_in(text: str) -> str | None:
    """What is wrong with `text`, with the place; None if nothing is."""
    if not text.strip(" \t\r\n\u3000\xa0\u200b\ufeff"):
        return "an empty reply"
    for part in (text, *(json_texts(text) or ())):
        for name, mark in _MARKS.items():
            if found := mark.search(part):
                around = part[max(found.start() - 10, 0) : found.end() + 10]
                legible = "".join(c if c.isprintable() or c.isspace() else "\ufffd" for c in around)
                return sentence("{damage} in {text}", damage=name, text=quote(legible))
        for garbled, how in _misread(part):
            return sentence("mojibake ({how}): {text}", how=how, text=quote(garbled))
    return None


def _misread(text: str) -> Iterator[tuple[str, str]]:
    """Stretches that make sense once their bytes are read in another encoding."""
    if text.isascii():
        return
    if found := _UTF8_AS_WESTERN.search(text.translate(_AS_BYTES)):
        yield text[found.start() : found.end() + 20], "UTF-8 read as Latin-1"
    for found in _GBK_AS_WESTERN.finditer(text):
        if len(set(found[0])) > 3 and not (found[0].isalpha() and found[0].istitle()):
            yield found[0], "GBK read as Latin-1"
    for run in _WIDE.findall(text):
        data = run.encode("gb18030", "ignore")
        for hidden in _UTF8_CHINESE.finditer(data):
            # Sound text can line up by chance, but not for long, nor into everyday characters.
            meant = hidden[0].decode(errors="replace")
            everyday = sum(b"\xb0" <= c.encode("gb2312", "ignore") < b"\xd8" for c in meant)
            if everyday >= 4 or (everyday == len(meant) and len(hidden[0]) >= len(data) - 6):
                yield run, "UTF-8 read as GBK"


class CleanText(Check, frozen=True):
    """The answer arrived whole and legible.

    It fails on an empty reply, a run of `?`, replacement or control characters, mojibake such as
    `ä½ å¥½` or `浣犲ソ`, Chinese left as escape codes, and a reply cut off by the token limit. A
    tool call needs no text.
    """

    shorthand = "wanted"
    example = "clean_text: true"
    title = "No garbled text"

    wanted: Annotated[bool, about("Always `true`.")] = True

    def __post_init__(self) -> None:
        if not self.wanted:
            raise ValueError('"false" would check nothing. Write "true", or remove the check.')

    async def check(self, trace: Trace, context: Context) -> Finding:
        if is_cut_off(trace.reply):
            ending = quote(trace.output.rstrip()[-30:])
            return fails(
                sentence(
                    "expected a whole reply; found one cut off by the token limit at {ending}",
                    ending=ending,
                )
            )
        if trace.reply.tool_calls and not trace.output.strip():
            return HOLDS
        damage = damage_in(trace.output)
        return (
            fails(sentence("expected clean text; found {damage}", damage=damage))
            if damage
            else HOLDS
        )
