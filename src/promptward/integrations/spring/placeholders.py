"""`${name:default}` filled in from the configuration and the environment, but never a secret."""

import os
import re
from collections.abc import Sequence

from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.integrations.secrets import HIDDEN
from promptward.integrations.spring.documents import Document, Value

MAX_DEPTH = 32
MAX_CHARACTERS = 8_000_000
# Java or Spring Boot sets these as the application starts.
AT_RUN_TIME = re.compile(
    r"\$\{(?:(?:random|java|os)\..+|user\.(?:name|home|dir)|(?:file|line|path)\.separator|PID)\}"
)

_SECRET = re.compile(
    r"(?:api|access|secret|private|app)key$|(?:^|[._-])(?:key|ak|sk|pat|pass|dsn)$"
    r"|(?:secret|password|passwd|pwd|token)$"
    r"|credential|authorization|headers",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\\?\$\{|(?<![\w@])@([A-Za-z][\w.-]*)@(?!\w)", re.ASCII)
_SIGN = re.compile("[{}:]")
_KEBAB = re.compile(r"[a-z0-9.-]+")


def is_secret(key: str) -> bool:
    return bool(_SECRET.search(key))


class Filled:
    """One value with its placeholders filled, and what that took. `documents` start weakest."""

    def __init__(self, value: Value, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._known: dict[str, str | None] = {}
        self._open = [value.key]
        self._work = 0
        self.used = [value]
        self.unresolved: dict[str, Value] = {}  # each placeholder, and the value that holds it
        self.circular: set[str] = set()
        self.from_environment: set[str] = set()
        self.text = self._fill(value.text, value, 0)

    def _fill(self, text: str, holder: Value, depth: int) -> str:
        pieces, at = [], 0
        while found := _OPENING.search(text, at):
            pieces.append(text[at : found.start()])
            at = found.end()
            if found[1]:
                pieces.append(self._or_as_written(_variable(found[1]), found[0], holder))
            elif found[0] != "${" or not (ends := _ends(text, at)):
                pieces.append("${")
                self._work += len(text) * (found[0] == "${")
            else:
                colon, end = ends
                name = self._fill(text[at:colon], holder, self._deeper(depth, holder))
                value = self._look_up(name, depth + 1)
                if value is None and colon < end and name not in self.circular:
                    value = self._fill(text[colon + 1 : end], holder, depth + 1)
                pieces.append(self._or_as_written(value, f"${{{name}}}", holder))
                at = end + 1
            self._work += len(pieces[-1]) + 1
            self._deeper(depth, holder)
        return "".join(pieces) + text[at:]

    def _deeper(self, depth: int, holder: Value) -> int:
        if depth >= MAX_DEPTH or self._work > MAX_CHARACTERS:
            limits = sentence(
                "{max_depth} levels or {max_characters:,} characters",
                max_depth=MAX_DEPTH,
                max_characters=MAX_CHARACTERS,
            )
            raise InputError(
                sentence("placeholders expand past {limits}.", limits=limits), holder.where
            )
        return depth + 1

    def _or_as_written(self, value: str | None, written: str, holder: Value) -> str:
        if value is None:
            self.unresolved.setdefault(written, holder)
        return written if value is None else value

    def _look_up(self, name: str, depth: int) -> str | None:
        if is_secret(name):
            return HIDDEN
        if name in self._open:
            self.circular.add(name)
            return None
        if name not in self._known:
            self._known[name] = _variable(name)
            if self._known[name] is not None:
                self.from_environment.add(name)
            elif value := self._configured(name):
                self.used.append(value)
                self._open.append(name)
                self._known[name] = self._fill(value.text, value, depth)
                self._open.pop()
        return self._known[name]

    def _configured(self, name: str) -> Value | None:
        """Only a name in kebab-case finds its other spellings."""
        for document in reversed(self._documents):
            loose = document.get(name) if _KEBAB.fullmatch(name) else []
            if value := document.exact.get(name) or next(filter(_is_single, loose), None):
                return value
        return None


def _is_single(value: Value) -> bool:
    return "[" not in value.key


def _variable(name: str) -> str | None:
    if is_secret(name):
        return HIDDEN
    upper = name.upper().replace(".", "_")
    spellings = (name, upper.replace("-", ""), upper.replace("-", "_"))
    return next((os.environ[each] for each in spellings if each in os.environ), None)


def _ends(text: str, start: int) -> tuple[int, int] | None:
    """Where the placeholder's name ends, and where the placeholder does."""
    depth, colon = 0, None
    for sign in _SIGN.finditer(text, start):
        if not depth and sign[0] != "{":
            colon = colon or sign.start()
            if sign[0] == "}":
                return colon, sign.start()
        depth += {"{": 1, "}": -1, ":": 0}[sign[0]]
    return None
