"""What looks like a key or password in another tool's files."""

import re
from collections.abc import Iterator

HIDDEN = "***"

_NAME = (
    r"(?:api[-_ ]?key|(?:access|app|secret|private)[-_]?key|[-_]key|_[as]k|secret|token"
    r"|passw(?:or)?d|pwd|authorization|cookie|密钥|密码)"
)
SECRET_NAME = re.compile(rf"{_NAME}$", re.IGNORECASE)
_IN_TEXT = re.compile(
    r"(?<![A-Za-z0-9-])((?:sk|app|dataset|pk|xox[abp]|tvly|fc)-(?=[\w-]{0,60}[\dA-Z]|\w{20})[\w-]{20,}"
    r"|sk-\w{16,}|(?:gh[pous]|hf|gsk|jina)_\w{30,}|AKIA[0-9A-Z]{16}|LTAI\w{12,}|AIza[\w-]{30,}"
    r"|eyJ[\w-]{10,}\.[\w.-]{20,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*([^-]{16,})"
    r"|://[^\s/:@]{0,100}:([^\s/@{}]{3,200})@"
    r"|://([\w-]{16,200})@"
    r"|(?i:bearer) +((?=[\w.~+/=-]{0,60}\d|\w{16})[\w.~+/=-]{8,})"
    rf"|(?i:{_NAME}|[?&]key)[\"']? {{0,3}}[:=：] {{0,3}}[\"']?"
    r"((?=[\w.+/=-]{0,60}\d)[\w.+/=@!-]{8,})",
    re.ASCII,
)
PLACEHOLDER = re.compile(r"\{\{|^\$|^<|your|xxxx|\*\*\*|^\[__HIDDEN__\]$", re.IGNORECASE)


def secrets_in(text: str) -> Iterator[str]:
    return (found[found.lastindex or 0] for found in _IN_TEXT.finditer(text))


def hidden(text: str) -> str:
    def without_secret(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return text[found.start() : start] + HIDDEN + text[end : found.end()]

    return _IN_TEXT.sub(without_secret, text)
