"""One self-contained page: a script, its styles and its data, under a strict security policy.

The page's markup is fixed. Everything else reaches the browser as JSON, and scripts set it as text.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from html import escape
from pathlib import Path

import msgspec

from promptward.locale import Words

SCRIPTS = Path(__file__).with_name("scripts")
STYLES = Path(__file__).with_name("styles")

_IMPORT = re.compile(r'^@?import (?:\{[^}]*\} from )?"(.+)";\n', re.MULTILINE)
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E%3Cpath "
    "fill='%234f5bd5' d='M12 1l9 4v7c0 5-4 9-9 11-5-2-9-6-9-11V5z'/%3E%3C/svg%3E"
)


def page(
    title: str,
    script: Path,
    style: Path,
    words: Words,
    data: Mapping[str, Iterable[object]],
    *,
    served: bool = False,
) -> bytes:
    """Each entry of `data` is a block of JSON lines, which `lines(name)` gives to the script.

    A `served` page may fetch from its own origin. Any other can reach nothing.
    """
    code, rules = inlined(script), inlined(style)
    used = {english: text for english, text in words.catalogue.items() if f'"{english}"' in code}
    policy = [
        "default-src 'none'",
        f"script-src {_hash(code)}",
        f"style-src {_hash(rules)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        *["connect-src 'self'"] * served,
    ]
    head = f"""<!doctype html>
<html lang="{"zh-CN" if words.language == "zh" else "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{"; ".join(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="{_ICON}">
<style>{rules}</style>
</head>
<body>
<noscript>{words.say("This page needs JavaScript.")}</noscript>
"""
    blocks = (_block(name, values) for name, values in {"words": [used], **data}.items())
    tail = f'<script type="module">{code}</script>\n</body>\n</html>\n'
    return b"".join([head.encode(errors="replace"), *blocks, tail.encode()])


def inlined(entry: Path) -> str:
    """A script or style sheet after all that it imports, each once. Scripts share one scope."""
    seen: set[Path] = set()

    def read(path: Path) -> str:
        if (path := path.resolve()) in seen:
            return ""
        seen.add(path)
        text = path.read_text(encoding="utf-8")
        before = "".join(read(path.parent / name) for name in _IMPORT.findall(text))
        return before + re.sub(r"(?m)^export ", "", _IMPORT.sub("", text))

    return read(entry)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _block(name: str, values: Iterable[object]) -> bytes:
    """Return a script element of JSON lines. Every "<" is escaped, so no text can end it."""
    body = b"\n".join(map(msgspec.json.encode, values)).replace(b"<", rb"\u003c")
    return b'<script type="application/json" id="data-%s">%s</script>\n' % (name.encode(), body)
