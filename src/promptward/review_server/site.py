"""The page and its requests. They lie under a secret path, so only its address gives access."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from typing import Any, Literal

import msgspec
from msgspec import Struct

from promptward.checks.base import Finding
from promptward.core.errors import InputError, PromptwardError
from promptward.core.grades import holding
from promptward.core.review import Flaw
from promptward.core.review_queue import Item
from promptward.files.text import shown
from promptward.jobs.review import ReviewQueue
from promptward.locale import Words
from promptward.reports.html.shell import page
from promptward.review_server.state import state_view
from promptward.review_server.views import item_view, settings_view
from promptward.transport.http import Response
from promptward.transport.server import Incoming, Server

_HERE = Path(__file__).parent
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class _Grading(Struct, forbid_unknown_fields=True):
    answer: str
    grade: int | None
    seen: str = ""  # the times of the reviews that the page was showing
    reason: str = ""
    failure: Flaw | None = None
    accept: bool = False
    settle: bool = False


class _Finding(Struct, forbid_unknown_fields=True):
    answer: str
    # Not every check: `python` would let a request name code to run.
    expect: dict[Literal["contains", "not_contains", "max_chars", "refuses", "judge"], Any] = {}

    @property
    def check(self) -> dict[str, Any]:
        return {str(name): options for name, options in self.expect.items()}


class Site:
    def __init__(self, queue: ReviewQueue, words: Words) -> None:
        self._queue = queue
        self._words = words
        self._items = {item.answer: item for item in queue.items}
        self.root = f"/{token_urlsafe(16)}/"

    async def handle(self, request: Incoming) -> Response:
        """Answer one request. It never awaits, so two tabs' requests cannot interleave."""
        root, route = request.path[: len(self.root)], request.path[len(self.root) :]
        if not compare_digest(root.encode(), self.root.encode()):
            return self._problem(404, "Open the address that promptward review printed.")
        media = request.headers.get("content-type", "").partition(";")[0]
        if request.method == "POST" and media != "application/json":
            return self._problem(415, "Send application/json.")
        try:
            match request.method, route:
                case "GET" | "HEAD", "":
                    return _response(200, "text/html", self._page())
                case "GET", "state":
                    return self._state()
                case "POST", "grade":
                    return self._grade(msgspec.json.decode(request.body, type=_Grading))
                case "POST", "try":
                    return self._try(msgspec.json.decode(request.body, type=_Finding))
                case "POST", "finding":
                    return self._add(msgspec.json.decode(request.body, type=_Finding))
        except (ValueError, RecursionError, InputError) as error:
            return self._problem(400, self._said(error))
        except PromptwardError as error:
            return self._problem(500, str(error))
        return self._problem(404, "There is no such page.")

    def _page(self) -> bytes:
        queue, words = self._queue, self._words
        data = {
            "settings": [settings_view(queue, words)],
            "state": [state_view(queue, words)],
            "items": [item_view(item, words, queue.blind) for item in queue.items],
        }
        title, style = f"{words.say('Review')} · promptward", _HERE / "review.css"
        return page(title, _HERE / "scripts" / "review.js", style, words, data, served=True)

    def _grade(self, given: _Grading) -> Response:
        """Store a grade, unless it would replace one that the page has not shown."""
        queue, item = self._queue, self._item(given.answer)
        settle = given.settle and not queue.blind
        for review in holding(queue.history()).get(item.answer, []):
            if (settle or review.is_by(queue.author)) and review.time not in given.seen:
                return self._state(conflict={"author": review.author, "grade": review.grade})
        queue.grade(
            item,
            given.grade,
            reason=given.reason,
            failure=given.failure,
            accept=given.accept,
            settle=settle,
        )
        return self._state()

    def _try(self, given: _Finding) -> Response:
        """Try a check on an answer. A half-typed one gets its problem back, with status 200."""
        try:
            found = self._queue.try_check(self._item(given.answer), given.check)
        except InputError as error:
            return _json({"problem": self._said(error)})
        return _json({"tried": self._tried(found)})

    def _add(self, given: _Finding) -> Response:
        added = self._queue.add_to_suite(self._item(given.answer), given.check)
        facts = {"what": added.what, "case": added.case, "listed": added.listed}
        tried = added.tried and self._tried(added.tried)
        return self._state(added=facts | {"path": shown(added.path)}, tried=tried)

    def _tried(self, found: Finding) -> dict[str, str]:
        return {"status": found.status, "reason": self._words.translate(found.reason)}

    def _said(self, error: Exception) -> str:
        """An error in the page's language."""
        if not isinstance(error, InputError):
            return self._words.translate(str(error))
        place = f"{error.where}: " if error.where.file else ""
        return place + self._words.translate(error.message)

    def _item(self, answer: str) -> Item:
        if answer not in self._items:
            raise InputError("this answer is not in the queue. Reload the page.")
        return self._items[answer]

    def _state(self, **more: object) -> Response:
        return _json(state_view(self._queue, self._words) | more)

    def _problem(self, status: int, text: str) -> Response:
        return _response(status, "text/plain", self._words.translate(text).encode(errors="replace"))


def _json(data: object) -> Response:
    return _response(200, "application/json", msgspec.json.encode(data))


def _response(status: int, media: str, body: bytes) -> Response:
    return Response(status, _HEADERS | {"content-type": f"{media}; charset=utf-8"}, body)


async def serve(queue: ReviewQueue, words: Words, port: int, ready: Callable[[str], None]) -> None:
    """Serve the review page until cancelled. `ready` is given its address."""
    site = Site(queue, words)
    server = Server(site.handle)
    await server.start(port)
    try:
        ready(server.url + site.root)
        await asyncio.Event().wait()
    finally:
        await server.close()
