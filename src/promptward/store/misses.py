"""Why a request was not found: how it differs from the nearest recorded one."""

from heapq import nsmallest

from promptward.core.call import Ask, Request
from promptward.core.images import json_by_digest
from promptward.core.sentence import joined, sentence
from promptward.core.text import shared_start
from promptward.core.volatile import masked, suggested
from promptward.store.recordings import Recordings, RecordingSource

_SEARCHED = 2000
_TRIED = 20  # the nearest, for a difference in volatile text alone
_LEAD, _SHOWN = 15, 70


def explain_miss(recordings: Recordings, source: RecordingSource, ask: Ask) -> str:
    """Say that a request is not recorded, and how the nearest recording differs."""
    wanted, recorded = _parts(ask.request), recordings.requests(source, _SEARCHED)
    near = nsmallest(_TRIED, recorded, key=lambda other: _distance(_parts(other), wanted))
    if not near:
        model = f'"{source.model}"'
        if source.endpoint:
            model = sentence("{model} at {endpoint}", model=model, endpoint=source.endpoint)
        return sentence(
            "this request is not recorded, nor is any other for the model {model}", model=model
        )
    near = [masked(other, ask.volatile or []) for other in near]
    for other in [] if ask.volatile is None else near:
        if patterns := suggested(other, ask.request):
            listed = ", ".join(map(_quoted, [*(ask.volatile or []), *patterns]))
            return sentence(
                "this request is not recorded. A recording differs only in what looks like a date "
                "or an id. If that does not matter, add to the suite file\n"
                "{setting}\n{differences}",
                setting=f"volatile: [{listed}]",
                differences=_differences(_parts(other), wanted),
            )
    return sentence(
        "this request is not recorded. The nearest recording differs in\n{differences}",
        differences=_differences(_parts(near[0]), wanted),
    )


def _quoted(pattern: str) -> str:
    """A pattern as YAML."""
    return "'" + pattern.replace("'", "''") + "'"


def _differences(nearest: dict[str, str], wanted: dict[str, str]) -> str:
    lines = []
    for name in nearest | wanted:
        then, now = nearest.get(name, ""), wanted.get(name, "")
        if then != now:
            start = max(0, shared_start(then, now) - _LEAD)
            lines += [name + ":", "- " + _clip(then, start), "+ " + _clip(now, start)]
    return joined("\n", lines[:9])


def _parts(request: Request) -> dict[str, str]:
    parts = {
        sentence("message {number} ({role})", number=number, role=message.get("role")): _text(
            message.get("content") or message
        )
        for number, message in enumerate(request.messages, 1)
    }
    parts["tools"] = _text(request.tools)
    return parts | {name: _text(value) for name, value in request.parameters.items()}


def _text(value: object) -> str:
    return value if isinstance(value, str) else json_by_digest(value)


def _distance(one: dict[str, str], other: dict[str, str]) -> float:
    """Return how unlike two requests are: 1 to 2 for each part that differs."""
    total = 0.0
    for name in one | other:
        a, b = one.get(name, ""), other.get(name, "")
        if a != b:
            same = shared_start(a, b) + shared_start(a[::-1], b[::-1])
            total += 2 - min(1, same / max(len(a), len(b)))
    return total


def _clip(text: str, start: int) -> str:
    piece = ("…" if start else "") + text[start : start + _SHOWN].replace("\n", "\\n")
    return piece + "…" if len(text) > start + _SHOWN else piece or sentence("(absent)")
