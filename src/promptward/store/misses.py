"""Why a request was not found: how it differs from the nearest recorded one."""

from promptward.core.call import Request
from promptward.core.images import json_by_digest
from promptward.core.sentence import sentence
from promptward.store.recordings import Recordings, Source

_SEARCHED = 2000
_LEAD, _SHOWN = 15, 70


def explain_miss(recordings: Recordings, source: Source, request: Request) -> str:
    """Say that `request` is not recorded, and how the nearest recording differs."""
    wanted = _parts(request)
    candidates = (_parts(recorded) for recorded in recordings.requests(source, _SEARCHED))
    nearest = min(candidates, key=lambda parts: _distance(parts, wanted), default=None)
    if nearest is None:
        model = f'"{source.model}"' + (f" at {source.endpoint}" if source.endpoint else "")
        return sentence(
            "this request is not recorded, nor is any other for the model {model}", model=model
        )
    lines = []
    for name in nearest | wanted:
        then, now = nearest.get(name, ""), wanted.get(name, "")
        if then != now:
            start = max(0, _shared_start(then, now) - _LEAD)
            lines += [f"{name}:", f"- {_clip(then, start)}", f"+ {_clip(now, start)}"]
    return sentence(
        "this request is not recorded. The nearest recording differs in\n{differences}",
        differences="\n".join(lines[:9]),
    )


def _parts(request: Request) -> dict[str, str]:
    parts = {
        f"message {number} ({message.get('role')})": _text(message.get("content") or message)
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
            same = _shared_start(a, b) + _shared_start(a[::-1], b[::-1])
            total += 2 - min(1, same / max(len(a), len(b)))
    return total


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _clip(text: str, start: int) -> str:
    piece = ("…" if start else "") + text[start : start + _SHOWN].replace("\n", "\\n")
    return piece + "…" if len(text) > start + _SHOWN else piece or "(absent)"
