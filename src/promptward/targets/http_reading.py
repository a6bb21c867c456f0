"""Finding the answer in an application's response: text, JSON, JSON lines or an event stream."""

import re
from collections import ChainMap
from contextlib import suppress
from typing import Any

import jsonpath_rfc9535 as jsonpath
import msgspec

from promptward.core.application import Signals
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.targets.application import CrashError, as_text, read_answer, read_signals
from promptward.transport.events import events

_EVENT_STREAM = re.compile(r"\s*(?:data|event|id|retry)?:")
_NAME = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(\.\.?)([^\W\d]\w*)""")
_DONE = b"[DONE]"


class ResponseReader:
    """Reads responses by JSONPath. Over a stream, answers are joined and the last report wins."""

    def __init__(
        self, output: str | None, session: str | None, reports: dict[str, str], where: Where
    ) -> None:
        self._written = output
        self._output = _compiled(output, where) if output else None
        self._session = _compiled(session, where) if session else None
        self._reports = {name: _compiled(path, where) for name, path in reports.items()}

    def read(self, body: str) -> tuple[str, Signals, Any]:
        """The answer, what the application reports, and its session id if it gave one."""
        documents = _documents(body)
        if self._output:
            found = _found(self._output, documents)
            if not found:
                raise CrashError(
                    sentence(
                        "its response has nothing at {path}: {body}",
                        path=self._written,
                        body=quote(body, 120),
                    )
                )
            output = "".join(map(as_text, found))
            objects = [document for document in documents if isinstance(document, dict)]
            signals = read_signals(dict(ChainMap(*reversed(objects))))
        elif len(documents) == 1 and isinstance(documents[0], dict | str):
            answer = read_answer(documents[0])
            output, signals = answer.output, answer.signals
        else:
            output, signals = "".join(_event_texts(body)) or body, Signals()
        told = {k: v[-1] for k, path in self._reports.items() if (v := _found(path, documents))}
        if path := self._reports.get("context"):
            told["context"] = _all_passages(_found(path, documents))
        try:
            signals = msgspec.convert(msgspec.to_builtins(signals) | told, Signals, strict=False)
        except msgspec.ValidationError as error:
            raise CrashError(sentence("its report is malformed: {error}", error=error)) from None
        sessions = _found(self._session, documents) if self._session else []
        return output, signals, next(filter(None, reversed(sessions)), None)


def _all_passages(matches: list[Any]) -> list[Any]:
    """Every match as one list, whether the path named the list or its items."""
    passages = []
    for match in matches:
        passages += match if isinstance(match, list) else [match]
    return passages


def _compiled(path: str, where: Where) -> jsonpath.JSONPathQuery:
    whole = path if path.startswith("$") else f"$.{path}"
    try:
        return jsonpath.compile(_NAME.sub(_bracketed, whole))
    except jsonpath.JSONPathError as error:
        raise InputError(
            sentence('"{path}" is not a JSONPath: {error}.', path=path, error=error), where
        ) from None


def _bracketed(found: re.Match[str]) -> str:
    """`.name` as `['name']`, since the library misreads a Chinese name after a dot."""
    return f"{'..' if found[1] == '..' else ''}['{found[2]}']" if found[2] else found[0]


def _found(path: jsonpath.JSONPathQuery, documents: list[Any]) -> list[Any]:
    # As one item of a list, since a filter such as $[?@.event == 'message'] looks at children.
    filters = str(path).startswith("$[?")
    values = []
    for document in documents:
        searched = [document] if filters and isinstance(document, dict) else document
        values += path.find(searched).values()
    return values


def _event_texts(body: str) -> list[str]:
    if not _EVENT_STREAM.match(body):
        return []
    return [data.decode() for _, data in events(body.encode()) if data.strip() != _DONE]


def _documents(body: str) -> list[Any]:
    """The JSON values in a body: itself, or the objects among its events or lines."""
    with suppress(msgspec.DecodeError, RecursionError):
        return [msgspec.json.decode(body)]
    documents = []
    for text in _event_texts(body) or body.split("\n"):
        with suppress(msgspec.DecodeError, RecursionError):
            if isinstance(document := msgspec.json.decode(text), dict):
                documents.append(document)
    return documents
