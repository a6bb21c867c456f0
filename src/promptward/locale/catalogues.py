"""Reads the gettext catalogues in `zh/`, when Chinese is first asked for."""

import json
import re
from functools import cache
from pathlib import Path
from string import Formatter

_FOLDER = Path(__file__).with_name("zh")
_TEXT = r'((?:".*"\s*)+)'
_ENTRY = re.compile(rf"^msgid {_TEXT}msgstr {_TEXT}", re.MULTILINE)
_LONGEST_RELAYED = 400


@cache
def chinese() -> dict[str, str]:
    """The Chinese for each English wording, from all of the catalogues."""
    return {
        wording: text for file in sorted(_FOLDER.glob("*.po")) for wording, text in _entries(file)
    }


def recognised(text: str) -> tuple[str, dict[str, str]] | None:
    """The wording in libraries.po that a library's finished message fits, and its facts."""
    for wording, pattern in _patterns() if len(text) <= _LONGEST_RELAYED else ():
        if found := pattern.fullmatch(text):
            return wording, found.groupdict()
    return None


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def pattern(wording: str) -> re.Pattern[str]:
        parts = (
            re.escape(fixed) + (f"(?P<{name}>.+?)" if name else "")
            for fixed, name, _, _ in Formatter().parse(wording)
        )
        return re.compile("".join(parts))

    return [(w, pattern(w)) for w, _ in _entries(_FOLDER / "libraries.po") if re.search(r"{\w", w)]


def _entries(file: Path) -> list[tuple[str, str]]:
    """Each msgid with its msgstr. A general reader of the format takes five times as long."""
    found = _ENTRY.findall(file.read_text("utf-8"))
    lines = (",".join(text.strip().split("\n")) for entry in found for text in entry)
    texts = ["".join(parts) for parts in json.loads(f"[[{'],['.join(lines)}]]")]
    return [entry for entry in zip(texts[::2], texts[1::2], strict=True) if all(entry)]
