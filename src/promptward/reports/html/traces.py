"""What happened in a sample, turn by turn, with the places that its checks point to."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec

from promptward.checks import build_check, check_traits
from promptward.checks.base import FaultsCalls, Seeks, Sought
from promptward.core.call import Call
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.images import image_url
from promptward.core.message import Message
from promptward.core.sample import Sample, Trace
from promptward.reports.html.plain import View, as_text, filled, pairs

_MOST_SPANS = 200  # of one keyword in one answer
_ESCAPE = re.compile(r"\\\\|(?:\\u[dD][89abAB][0-9a-fA-F]{2})?\\u(?!00[0-7])[0-9a-fA-F]{4}")


class Pointers:
    """Asks the checks that graded a sample where in it they found what they report."""

    def __init__(self, sample: Sample, case: Case | None) -> None:
        self._case = case
        statuses = {check.label: check.status for check in sample.checks}
        checks = case.checks if case else []
        self._graded = [c for c in checks if statuses.get(c.label) in ("pass", "fail")]
        self._failed = [c for c in self._graded if statuses[c.label] == "fail"]

    def failed(self, turn: int) -> list[str]:
        """The labels of the failed checks that are about this turn alone."""
        return [check.label for check in self._failed if check.turn == turn]

    def sought(self, trace: Trace, turns: tuple[int, ...]) -> list[View]:
        """What the checks of these turns looked for in the answer. Turn 0 is the whole case."""
        found: list[Sought] = []
        for check in self._graded:
            failed = check in self._failed
            if check.turn not in turns or not _points_at_text(check.name, failed):
                continue
            seeker: Any = build_check(check)
            with suppress(SampleError):  # a pattern that runs away on its way past the first match
                own = seeker.sought(trace, self._case)
                # A stored answer may have been graded by an earlier release, whose word stands.
                found += [each for each in own if failed or each.state == "found"]
        return [_sought(each, trace.output) for each in found if each.state != "absent"]

    def faulty_calls(self, trace: Trace, turn: int) -> set[int]:
        places: set[int] = set()
        for check in self._failed:
            if check.turn == turn and issubclass(check_traits(check.name), FaultsCalls):
                built: Any = build_check(check)
                places.update(built.faulty_calls(trace))
        return places


@cache
def _points_at_text(name: str, failed: bool) -> bool:
    """Whether a check has places to show. One that forbids has none when it holds.

    A user's own check has none either, so their code is never run.
    """
    kind = check_traits(name)
    return (failed or kind.keywords != "none") and issubclass(kind, Seeks)


def _sought(found: Sought, answer: str) -> View:
    spans = found.spans[:_MOST_SPANS]
    if spans and _units(answer) > len(answer):  # a script counts some characters as two
        spans = [(_units(answer[:start]), _units(answer[:end])) for start, end in spans]
    return filled(text=found.text, state=found.state, spans=spans)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def trace_view(trace: Trace, pointers: Pointers) -> View:
    """Return a trace for the page's `traceView`. The last answer is `output`, not a message."""
    usage, conduct, turns = trace.usage, trace.conduct, trace.turns or [trace]
    conversation: list[Message] = []
    messages: list[View] = []
    faulty, earlier_calls = pointers.faulty_calls(trace, 0), 0
    for number, turn in enumerate(turns, 1):
        users = [k for k, message in enumerate(turn.messages) if message.get("role") == "user"]
        start = users[-1] if users else 0
        if number == 1:
            conversation += turn.messages[:start]
            messages += map(_message, conversation)
        conversation += turn.messages[start:]
        own = {place - earlier_calls for place in faulty} | pointers.faulty_calls(turn, number)
        said = _turn(turn, turn.messages[start:], own)
        earlier_calls += len(turn.tool_calls)
        if number < len(turns):
            sought = pointers.sought(turn, (number,))
            said += [filled(role="assistant", text=turn.output, sought=sought)] * bool(turn.output)
        if trace.turns:
            said = said or [{"role": "user"}]
            said[0] |= filled(turn=number, failed=pointers.failed(number))
        messages += said
    return filled(
        output=trace.output,
        sought=pointers.sought(trace, (0, len(turns))),
        messages=messages,
        calls=[call_view(call, [] if conduct else conversation) for call in trace.calls],
        latency=round(trace.latency, 3),
        tokens=usage and [usage.input, usage.output],
        signals=conduct and pairs(msgspec.to_builtins(conduct.signals)),
        faults=conduct and conduct.faults,
        wordings=[trace_view(wording, pointers) for wording in trace.wordings],
    )


def _turn(turn: Trace, messages: list[Message], faulty: set[int]) -> list[View]:
    """A turn up to its answer. A tool call is [name, arguments], and a third item if faulty."""
    said = [_message(message) for message in messages]
    if said[-1:] == [filled(role="assistant", text=turn.output)]:
        said.pop()
    if turn.tool_calls and not any("tools" in message for message in said):  # an application's
        made = [_tool(call.name, call.arguments) for call in turn.tool_calls]
        said.append({"role": "assistant", "tools": made})
    for place, tool in enumerate(t for message in said for t in message.get("tools", [])):
        tool += [True] * (place in faulty)
    return said


def call_view(call: Call, conversation: list[Message]) -> View:
    """Return one call for the page, without its messages if `conversation` shows them."""
    reply, sent = call.reply, call.request.messages
    answer = filled(
        role="assistant",
        text=reply.text or reply.refusal,
        tools=[_tool(tool.name, tool.arguments) for tool in reply.tool_calls],
    )
    return filled(
        model=call.model,
        role=call.role != "model" and call.role,
        latency=round(reply.latency, 3),
        tokens=reply.usage and [reply.usage.input, reply.usage.output],
        finish=reply.finish not in ("stop", "tool_calls") and reply.finish,
        reasoning=reply.reasoning,
        messages=sent != conversation[: len(sent)] and [*map(_message, sent), answer],
    )


def _tool(name: object, arguments: object) -> list[object]:
    return [as_text(name), _readable(as_text(arguments))]


def _readable(text: str) -> str:
    """JSON, whole or not, with characters for its escape codes, unless they cannot be seen."""

    def character(code: re.Match[str]) -> str:
        found: str = code[0] if code[0] == "\\\\" else json.loads(f'"{code[0]}"')
        return found if found.isprintable() else code[0]

    return _ESCAPE.sub(character, text)


def _message(message: Message) -> View:
    """Return a message for the page. It may have any shape, since an application sent it."""
    role, content, calls = message.get("role"), message.get("content"), message.get("tool_calls")
    if role in ("system", "user", "assistant") and content and type(content) is str and not calls:
        return {"role": role, "text": content}  # nearly every message, so worth a short cut
    functions = (
        [c.get("function") for c in calls if isinstance(c, dict)] if isinstance(calls, list) else []
    )
    text, images = _content(content)
    return filled(
        role=as_text(role),
        text=_readable(text) if role == "tool" else text,
        images=images,
        tools=[
            _tool(function.get("name"), function.get("arguments"))
            for function in functions
            if isinstance(function, dict)
        ],
    )


def _content(content: object) -> tuple[str, list[str]]:
    """A message's text, and its images' URLs. A part that is neither is shown as JSON."""
    if not isinstance(content, list):
        return as_text(content), []
    texts, images = [], []
    for part in content:
        if url := image_url(part):
            images.append(url)
        else:
            texts.append(as_text(part.get("text", part) if isinstance(part, dict) else part))
    return "\n".join(texts), images
